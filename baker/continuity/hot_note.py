"""memory/hot.md: what an agent meant to pass on."""

import re
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from baker.continuity.excerpt import excerpt, one_line
from baker.errors import BakerError, in_file
from baker.formats.markdown import frontmatter_end
from baker.formats.text import decode, read_bytes, to_lf
from baker.project.paths import resolve_inside

HOT_NOTE = "memory/hot.md"


class HotNote(NamedTuple):
    text: str
    branch: str
    updated: float


def read_hot_note(root: Path, skipped: list[str]) -> HotNote | None:
    try:
        with in_file(HOT_NOTE):
            path = resolve_inside(root, HOT_NOTE)
            text = to_lf(decode(read_bytes(path) or b"").body).lstrip()
    except BakerError as error:
        skipped.append(f"{HOT_NOTE}: {error.cause}")
        return None
    frontmatter, body = text[: frontmatter_end(text)], text[frontmatter_end(text) :]
    sections = re.split(r"(?m)^(?=#{1,2} (?:Goal|Done|Next|Gotchas|Open questions)\s*$)", body)
    filled = [s.strip() for s in sections if s.strip().partition("\n")[2] or s[:1] not in "#"]
    if not any(filled):
        return None
    # A copy or a checkout renews the file's time, and an agent may guess the one that it writes.
    updated = min(path.stat().st_mtime, _stated_time(_field(frontmatter, "updated")))
    branch = one_line(_field(frontmatter, "branch"), 200)
    return HotNote(excerpt("\n".join(filled), 5000), branch, updated)


def _field(frontmatter: str, name: str) -> str:
    found = re.search(rf"(?mi)^{name}:[ \t]*(.*)", frontmatter)
    return found[1].partition(" #")[0].strip().strip("\"'") if found else ""


def _stated_time(text: str) -> float:
    from datetime import datetime

    with suppress(ValueError, OverflowError, OSError):
        is_whole_day = len(text) <= len("2000-01-01")
        return datetime.fromisoformat(text).timestamp() + 86400 * is_whole_day
    return float("inf")
