"""The form that files a ticket."""

from collections.abc import Callable
from typing import Any, ClassVar

from textual.app import ComposeResult
from textual.binding import BindingType
from textual.containers import HorizontalGroup
from textual.widgets import Checkbox, Input, Select, TextArea

from baker_oven.client.api import Resource
from baker_oven.ui.dialog import Dialog
from baker_oven.ui.texts import plain


class NewTicket(Dialog):
    BINDINGS: ClassVar[list[BindingType]] = [("ctrl+s", "file", "File")]
    DEFAULT_CSS = "NewTicket Select { width: 1fr; }"

    def __init__(self, terms: list[Resource], file: Callable[..., object]) -> None:
        super().__init__("File a ticket", "Tab goes on, Ctrl-S files")
        self._file = file
        self._title = Input(placeholder="Title", select_on_focus=False)
        self._body = TextArea(placeholder="What done means")
        self._choices = {
            field: Select(
                [(plain(t["name"]), t["name"]) for t in terms if t["vocabulary"] == vocabulary],
                prompt=vocabulary.capitalize(),
            )
            for field, vocabulary in (("ticket_type", "type"), ("method", "method"))
        }
        self._hold = Checkbox("Hold")
        self._blockers = Input(placeholder="Blocked by, as keys", select_on_focus=False)

    def fields(self) -> ComposeResult:
        row = HorizontalGroup(*self._choices.values(), self._hold)
        yield from (self._title, self._body, row, self._blockers)

    def on_input_submitted(self) -> None:
        self.action_file()

    def action_file(self) -> None:
        fields: dict[str, Any] = {
            "title": self._title.value,
            "body": self._body.text,
            "blockers": self._blockers.value.upper().replace(",", " ").split(),
            **{name: each.value for name, each in self._choices.items() if not each.is_blank()},
        }
        if self._hold.value:
            fields |= {"frozen": True, "frozen_reason": "Held until a person unfreezes it."}
        self.send(lambda: self._file(**fields))
