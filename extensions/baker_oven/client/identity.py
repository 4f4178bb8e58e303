"""A conductor's proof that it is the one the server knows, and not a copy of it on another host."""

import secrets
from pathlib import Path
from typing import Any

from baker_oven.records import read_record, write_record


class Identity:
    def __init__(self, folder: Path | None, place: str, usual_name: str) -> None:
        """`place` names the server and the project. With no folder, nothing is kept."""
        self._file = folder and folder / "identity.json"
        self._place, self._usual_name = place, usual_name
        self._all = read_record(self._file) if self._file else {}
        self._own = self._all.get(place) or _new(usual_name)

    @property
    def name(self) -> str:
        return str(self._own["name"])

    def next_beat(self) -> dict[str, Any]:
        """It is stored before it is sent, so the server is never ahead of the true conductor."""
        self._own["beat"] += 1
        if self._file:
            write_record(self._file, **self._all | {self._place: self._own})
        return {"instance": self._own["instance"], "beat": self._own["beat"]}

    def start_anew(self) -> None:
        self._own = _new(f"{self._usual_name}-{secrets.token_hex(2)}")


def _new(name: str) -> dict[str, Any]:
    return {"name": name, "instance": secrets.token_hex(16), "beat": 0}
