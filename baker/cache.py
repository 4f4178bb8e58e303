"""Slow results, such as Copier's, by a hash of their inputs. Losing them costs only time."""

import hashlib
import json
import os
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import Any

from baker import __version__
from baker.home import make_state_folder, read_state, state_folder

FORMAT = 1


def cached(shelf: str, inputs: Iterable[bytes], compute: Callable[[], Any], kept: int = 300) -> Any:
    """Each shelf keeps its own newest results, so that many small ones push no render out."""
    key = hashlib.sha256(__version__.encode())
    for part in inputs:
        key.update(b"%d:%b" % (len(part), part))
    folder = state_folder() / "cache" / shelf
    file = folder / f"{key.hexdigest()[:32]}.json"
    if "result" in (stored := read_state(file, FORMAT)):
        return stored["result"]
    result = compute()
    # A half-written file reads as a missing one, so it need not wait for the disk.
    with suppress(OSError):
        make_state_folder(folder)
        file.write_text(json.dumps({"format": FORMAT, "result": result}))
        if len(os.listdir(folder)) > kept:
            for stale in sorted(folder.iterdir(), key=os.path.getmtime)[: kept // 4]:
                stale.unlink()
    return result
