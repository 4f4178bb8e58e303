"""A dialog that closes only once the server has taken its request, so nothing typed is lost."""

from asyncio import to_thread
from collections.abc import Callable
from typing import ClassVar

from textual import work
from textual.app import ComposeResult
from textual.binding import BindingType
from textual.containers import VerticalScroll
from textual.screen import ModalScreen
from textual.widgets import Static

from baker.api import BakerError
from baker_oven.ui.texts import plain


class Dialog(ModalScreen[None]):
    AUTO_FOCUS = "Input, TextArea, OptionList"
    BINDINGS: ClassVar[list[BindingType]] = [("escape", "back", "Back")]
    DEFAULT_CSS = """
    Dialog { align: center middle; }
    Dialog > VerticalScroll {
        width: 90%; max-width: 100; height: auto; max-height: 100%;
        padding: 0 1; border: round $accent;
    }
    Dialog TextArea { height: 6; }
    Dialog #refusal { display: none; color: $text-error; }
    """

    def __init__(self, heading: str, keys: str) -> None:
        super().__init__()
        self._heading, self._keys = heading, keys
        self._refusal = Static(id="refusal")
        self._is_sending = False

    def fields(self) -> ComposeResult:
        raise NotImplementedError

    def compose(self) -> ComposeResult:
        with VerticalScroll(can_focus=False) as frame:
            frame.border_subtitle = f"{self._keys}, Esc goes back"
            yield Static(plain(self._heading, "bold"))
            yield from self.fields()
            yield self._refusal

    def action_back(self) -> None:
        if not self._is_sending:
            self.dismiss()

    def send(self, request: Callable[[], object]) -> None:
        if not self._is_sending:
            self._is_sending = True
            self._carry_out(request)

    @work
    async def _carry_out(self, request: Callable[[], object]) -> None:
        try:
            await to_thread(request)
        except BakerError as error:
            self._refusal.update(plain(str(error)))
            self._refusal.display = True
            self.call_after_refresh(self._refusal.scroll_visible)
            self._is_sending = False
        else:
            self.dismiss()
