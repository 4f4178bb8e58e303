"""What signals mean to baker while a client has the terminal."""

import signal
from collections.abc import Iterator
from contextlib import contextmanager

# The terminal sends these to the client too, and it decides what they mean.
_KEYS = ("SIGINT", "SIGQUIT", "SIGBREAK")
_ENDINGS = ("SIGTERM", "SIGHUP")


@contextmanager
def noted_signals(*, has_terminal: bool) -> Iterator[list[int]]:
    """Gives a list that collects the signals which ask baker to end."""
    received: list[int] = []

    def note(number: int, _: object) -> None:
        if not has_terminal or signal.Signals(number).name in _ENDINGS:
            received.append(number)

    numbers = [getattr(signal, name) for name in (*_KEYS, *_ENDINGS) if hasattr(signal, name)]
    # The client inherits a signal that is ignored, as under nohup, but not one that is handled.
    before = {n: signal.signal(n, note) for n in numbers if signal.getsignal(n) != signal.SIG_IGN}
    try:
        yield received
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
