"""The small JSON files in which the oven remembers things across a restart."""

import json
from pathlib import Path
from typing import Any

from baker.api import BakerError
from baker.api.home import write_atomically

FORMAT = 1


def write_record(path: Path, **fields: Any) -> None:
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    write_atomically(path, json.dumps({"format": FORMAT, **fields}).encode())


def read_record(path: Path) -> dict[str, Any]:
    """Empty if there is none."""
    try:
        record: dict[str, Any] = json.loads(path.read_bytes())
    except (FileNotFoundError, ValueError):
        return {}
    if record.pop("format") > FORMAT:
        raise BakerError("a newer baker wrote this file", "Upgrade baker.", path=str(path))
    return record
