"""A dialog that asks for one line."""

from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import BindingType
from textual.containers import Vertical
from textual.screen import ModalScreen
from textual.widgets import Input, Static

from baker.api import printable


class Question(ModalScreen[str | None]):
    """Its result is None after Esc."""

    BINDINGS: ClassVar[list[BindingType]] = [("escape", "dismiss", "Back")]
    DEFAULT_CSS = """
    Question { align: center middle; }
    Question > Vertical { width: 80%; height: auto; padding: 1 2; border: round $accent; }
    """

    def __init__(self, text: str) -> None:
        super().__init__()
        self._text = text

    def compose(self) -> ComposeResult:
        with Vertical():
            yield Static(printable(self._text), markup=False)
            yield Input(placeholder="Enter sends, Esc goes back")

    def on_input_submitted(self, event: Input.Submitted) -> None:
        self.dismiss(event.value.strip())
