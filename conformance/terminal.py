import re
import shutil
import time
from contextlib import suppress

import pexpect
import psutil

from conformance.workspace import TIMEOUT_SECONDS, end_process_group

ESCAPE_SEQUENCE = re.compile(r"\x1b(\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b]*(\x07|\x1b\\)|.)")
CURSOR_QUERY, CURSOR_REPORT = "\x1b[6n", "\x1b[1;1R"
ENTER, DOWN = "\r", "\x1b[B"


def is_alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


class Terminal:
    """A command that runs on a pseudo-terminal for the length of a `with` block."""

    def __init__(self, workspace, program, *arguments):
        self._output = ""
        self._process = pexpect.spawn(
            shutil.which(program, path=workspace.environment["PATH"]),
            list(arguments),
            cwd=workspace.project,
            env=workspace.environment,
            dimensions=(60, 140),
            encoding="utf-8",
            codec_errors="replace",
        )

    def __enter__(self):
        return self

    def __exit__(self, *_):
        end_process_group(self._process.pid)
        self._process.close()
        print(" ".join(ESCAPE_SEQUENCE.sub(" ", self._output).split())[-3000:])

    def processes(self):
        """Those that the command has started and that still run, parents first."""
        return list(filter(is_alive, psutil.Process(self._process.pid).children(recursive=True)))

    def wait_for_exit(self):
        """Returns the status."""
        with suppress(pexpect.EOF):
            self.wait_until(lambda: not self._process.isalive())
        self._process.wait()
        return self._process.exitstatus

    def is_open(self):
        self._pause()
        return self._process.isalive()

    def wait_until(self, condition):
        deadline = time.monotonic() + TIMEOUT_SECONDS
        while not condition():
            assert time.monotonic() < deadline, "timed out"
            self._read()

    def wait_for_text(self, text):
        # Clients draw spaces by moving the cursor.
        wanted = "".join(text.split())
        self.wait_until(lambda: wanted in "".join(ESCAPE_SEQUENCE.sub("", self._output).split()))

    def press(self, *keys):
        for key in keys:
            self._pause()
            self._process.send(key)

    def _pause(self):
        # A key that follows at once is ignored by a new dialog, or taken for part of a paste.
        end = time.monotonic() + 1
        self.wait_until(lambda: time.monotonic() > end)

    def _read(self):
        with suppress(pexpect.TIMEOUT):
            chunk = self._process.read_nonblocking(65536, timeout=0.1)
            self._output += chunk
            if CURSOR_QUERY in chunk:
                self._process.send(CURSOR_REPORT)
