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
    filled = [section.strip() for section in sections if section and not _is_bare_heading(section)]
    if not any(filled):
        return None
    # Either time can be too late: a checkout renews the file's, and an agent may guess its own.
    updated = min(path.stat().st_mtime, _stated_time(_field(frontmatter, "updated")))
    branch = one_line(_field(frontmatter, "branch"), 200)
    return HotNote(excerpt("\n".join(filled), 9000), branch, updated)


def _is_bare_heading(section: str) -> bool:
    return section.startswith("#") and "\n" not in section.strip()


def _field(frontmatter: str, name: str) -> str:
    found = re.search(rf"(?mi)^{name}:[ \t]*(.*)", frontmatter)
    return found[1].partition(" #")[0].strip().strip("\"'") if found else ""


def _stated_time(text: str) -> float:
    from datetime import datetime

    with suppress(ValueError, OverflowError, OSError):
        time = datetime.fromisoformat(text).timestamp()
        # A date alone stands for the end of that day.
        return time + 24 * 3600 if len(text) <= len("2000-01-01") else time
    return float("inf")
