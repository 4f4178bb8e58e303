"""Dialogs that ask for a text, or for one of a few choices."""

from collections.abc import Callable, Sequence

from textual import on
from textual.app import ComposeResult
from textual.events import Key
from textual.message import Message
from textual.widgets import OptionList, TextArea

from baker_oven.ui.dialog import Dialog


class _Answer(TextArea):
    """Enter sends it. An Input does that too, but keeps only the first line of a paste."""

    class Sent(Message):
        pass

    def on_key(self, event: Key) -> None:
        # Not a binding with priority, which would overtake the keys that were typed before it.
        if event.key == "enter":
            event.prevent_default()
            self.post_message(self.Sent())
        elif event.key == "ctrl+j":
            self.insert("\n")


class Question(Dialog):
    def __init__(self, heading: str, use: Callable[[str], object]) -> None:
        super().__init__(heading, "Enter sends, Ctrl-J starts a line")
        self._answer, self._use = _Answer(), use

    def fields(self) -> ComposeResult:
        yield self._answer

    @on(_Answer.Sent)
    def _send_answer(self) -> None:
        text = self._answer.text.strip()
        self.send(lambda: self._use(text))


class Choice(Dialog):
    def __init__(self, heading: str, choices: Sequence[str], use: Callable[[str], object]) -> None:
        super().__init__(heading, "Enter chooses")
        self._choices, self._use = choices, use

    def fields(self) -> ComposeResult:
        yield OptionList(*self._choices)

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        self.send(lambda: self._use(self._choices[event.option_index]))
