"""Copier's results, by a hash of their inputs. Losing the cache costs only time."""

import hashlib
import json
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import Any

from baker import __version__
from baker.home import make_state_folder, state_folder, write_atomically

FORMAT = 1
_ENTRIES_KEPT = 300


def cached(inputs: Iterable[bytes], compute: Callable[[], Any]) -> Any:
    key = hashlib.sha256(f"{FORMAT} {__version__}".encode())
    for part in inputs:
        key.update(b"%d:%b" % (len(part), part))
    folder = state_folder() / "cache"
    entry = folder / f"{key.hexdigest()[:32]}.json"
    with suppress(OSError, ValueError, KeyError, TypeError):
        return json.loads(entry.read_bytes())["result"]
    result = compute()
    with suppress(OSError):
        make_state_folder(folder)
        write_atomically(entry, json.dumps({"format": FORMAT, "result": result}).encode())
        entries = sorted(folder.iterdir(), key=lambda path: path.stat().st_mtime)
        for stale in entries[:-_ENTRIES_KEPT]:
            stale.unlink()
    return result
