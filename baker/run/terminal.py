"""Give the terminal back as it was, whatever a client left switched on."""

import os
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress

_SAVE_CURSOR, _RESTORE_CURSOR = "\x1b7", "\x1b8"
# The kitty keyboard protocol, which each of the two screens keeps for itself.
_PLAIN_KEYS = "\x1b[<u"
_RESET = "".join(
    (
        "\x18",  # Abandon a sequence that was half written.
        "\x1b[?2026l",  # Stop holding output back for a redraw.
        _PLAIN_KEYS,
        # Leaving the alternate screen restores the cursor, even if it was never entered.
        f"{_SAVE_CURSOR}\x1b[?1049l",
        _PLAIN_KEYS,
        "\x1b[>4;0m\x1b[?1l\x1b>",  # xterm's modified keys, the cursor keys and the keypad.
        "\x1b[?1000l\x1b[?1002l\x1b[?1003l\x1b[?1006l\x1b[?1015l\x1b[?1016l",  # The mouse.
        "\x1b[?1004l\x1b[?2004l\x1b[?2031l\x1b[?2048l",  # Reports of focus, paste, theme and size.
        f"{_SAVE_CURSOR}\x1b[r{_RESTORE_CURSOR}",  # Scroll the whole screen.
        "\x1b(B\x0f",  # Letters, not line-drawing characters.
        "\x1b[?7h\x1b[0m\x1b[0 q\x1b[?25h",  # Line wrap, colours and the cursor.
    )
)


@contextmanager
def restored_terminal() -> Iterator[None]:
    with _restored_modes():
        try:
            yield
        finally:
            if os.isatty(1) and os.environ.get("TERM") != "dumb":
                # The terminal may have been closed.
                with suppress(OSError):
                    _take_back_foreground(1)
                    os.write(1, _RESET.encode())


if sys.platform == "win32":

    @contextmanager
    def _restored_modes() -> Iterator[None]:
        yield

    def _take_back_foreground(terminal: int) -> None:
        """Windows has no process groups."""

else:
    import termios

    @contextmanager
    def _restored_modes() -> Iterator[None]:
        if not os.isatty(0):
            yield
            return
        modes, is_blocking = termios.tcgetattr(0), os.get_blocking(0)
        try:
            yield
        finally:
            with suppress(OSError, termios.error):
                os.set_blocking(0, is_blocking)
                _take_back_foreground(0)
                if termios.tcgetattr(0) != modes and not _is_in_background():
                    # Keys and mouse reports that were meant for the client are thrown away.
                    termios.tcsetattr(0, termios.TCSAFLUSH, modes)

    def _is_in_background() -> bool:
        """After Ctrl-Z and `bg`, the terminal is the shell's again."""
        with suppress(OSError):
            return os.tcgetpgrp(0) != os.getpgrp()
        return False

    def _take_back_foreground(terminal: int) -> None:
        """A client that made a process group of its own died with the terminal in its hands."""
        try:
            os.killpg(os.tcgetpgrp(terminal), 0)
        except ProcessLookupError:
            before = signal.signal(signal.SIGTTOU, signal.SIG_IGN)
            os.tcsetpgrp(terminal, os.getpgrp())
            signal.signal(signal.SIGTTOU, before)
        except OSError:
            # It is not baker's controlling terminal, so there is no foreground to hold.
            pass
