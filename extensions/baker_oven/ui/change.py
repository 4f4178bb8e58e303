"""A ticket's own commits and diff, on a screen of their own."""

from typing import ClassVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import BindingType
from textual.screen import ModalScreen
from textual.widgets import Footer, RichLog

from baker_oven.client.api import Resource
from baker_oven.ui.texts import change_lines, plain

# Drawing takes time for each line and column, during which no key works.
_LINES_SHOWN, _COLUMNS_SHOWN = 5000, 500


class Change(ModalScreen[None]):
    BINDINGS: ClassVar[list[BindingType]] = [("escape,q", "dismiss", "Back")]
    DEFAULT_CSS = """
    Change { background: $background; }
    Change RichLog { border: round $primary; }
    """

    def __init__(self, key: str, change: Resource) -> None:
        super().__init__()
        self._key, self._change = key, change

    def compose(self) -> ComposeResult:
        yield from (RichLog(auto_scroll=False, min_width=1), Footer())

    def on_mount(self) -> None:
        lines = change_lines(self._change)
        if len(lines) > _LINES_SHOWN:
            lines[_LINES_SHOWN:] = [
                plain(f"`baker ticket diff {self._key}` has the rest.", "yellow")
            ]
        for line in lines:
            line.truncate(_COLUMNS_SHOWN, overflow="ellipsis")
        log = self.query_one(RichLog)
        log.border_title = self._key
        log.write(Text("\n").join(lines), shrink=False)
