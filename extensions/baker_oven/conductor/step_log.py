"""What a step prints is in STEP.log. A full one becomes STEP.log.1, so only the end is kept."""

import os
from contextlib import suppress
from io import BufferedReader
from pathlib import Path

PART_BYTES = 4 * 1024 * 1024
_BLOCK_BYTES = 64 * 1024


class StepLog:
    def __init__(self, folder: Path, step: str) -> None:
        self.path = folder / f"{step}.log"
        self.previous = folder / f"{step}.log.1"

    def append(self, data: bytes) -> None:
        with self.path.open("ab") as log:
            is_full = log.tell() >= PART_BYTES
            if not is_full:
                log.write(data)
        if is_full:
            self.path.replace(self.previous)
            self.path.write_bytes(data)

    def fill_from(self, pipe: int) -> None:
        """Until the step and all that it started have closed the pipe."""
        while data := os.read(pipe, _BLOCK_BYTES):
            # A full disk must not block the step.
            with suppress(OSError):
                self.append(data)
        os.close(pipe)

    def end(self, size: int) -> bytes:
        data = b""
        for path in (self.path, self.previous):
            with suppress(FileNotFoundError), path.open("rb") as part:
                data = _last_bytes(part, size - len(data)) + data
        return data


class LogFollower:
    """It holds the file open, and so reads it to its end even when the job has been discarded."""

    def __init__(self, log: StepLog, backlog_bytes: int) -> None:
        self._log, self._backlog_bytes = log, backlog_bytes
        self._part: BufferedReader | None = None

    def read(self) -> tuple[bytes, bool]:
        """What is new, and whether something was left out before it."""
        parts = [part for part in (self._log.previous, self._log.path) if part.exists()]
        # Asked before reading, since nothing is added to a part once another follows it.
        place = next((n for n, part in enumerate(parts) if self._holds(part)), -1)
        data, has_gap = self._rest()
        if self._part and parts and place < 0:
            data, has_gap = b"", True
        for part in parts[place + 1 :]:
            with suppress(FileNotFoundError):
                following = part.open("rb")
                self.close()
                self._part = following
                more, is_cut = self._rest()
                data, has_gap = (more, True) if is_cut else (data + more, has_gap)
        return data, has_gap

    def close(self) -> None:
        if self._part:
            self._part.close()

    def _holds(self, path: Path) -> bool:
        with suppress(FileNotFoundError):
            return bool(self._part and os.path.samestat(os.fstat(self._part.fileno()), path.stat()))
        return False

    def _rest(self) -> tuple[bytes, bool]:
        if not self._part:
            return b"", False
        start, data = self._part.tell(), _last_bytes(self._part, self._backlog_bytes)
        return data, self._part.tell() - start > len(data)


def _last_bytes(file: BufferedReader, size: int) -> bytes:
    """Of those that are not read yet."""
    file.seek(max(file.tell(), os.fstat(file.fileno()).st_size - size))
    return file.read(size)
