"""Move the instructions that a team wrote for one agent into AGENTS.md, where all get them."""

import posixpath
import re
from collections.abc import Collection
from contextlib import suppress

from baker.agents import VENDOR_FILES
from baker.changes.draft import Draft
from baker.errors import BakerError
from baker.formats import blocks, markdown
from baker.formats.text import Text, decode, newline_of, to_lf, with_newline
from baker.places import INSTRUCTIONS
from baker.project.generators import find_sections, outside_sections
from baker.sync.ownership import Ownership
from baker.sync.reconcile.block_file import frame_of
from baker.sync.setup import Setup

_NAME = rf"[`*]*(?i:{'|'.join(map(re.escape, (INSTRUCTIONS, *VENDOR_FILES)))})[`*]*"
_DASH = r"(?::| +[-|\u2013\u2014]+) +"
_NAME_AS_TITLE = rf"\s*(?:#+ +{_NAME}[ #]*|{_NAME} *\r?\n=+ *)(?:\r?\n|\Z)(?:[ \t]*\r?\n)*"
_NAME_IN_TITLE = rf"\A(\s*#+ +)(?:{_NAME}{_DASH}|([^\r\n]{{1,200}}?){_DASH}{_NAME} *(?=\r?\n|\Z))"


def move_vendor_text(
    setup: Setup, bridged: Collection[str], rendered: bytes, ownership: Ownership
) -> str | None:
    """With no AGENTS.md yet, a vendor's file is the project's notes. Returns the moved text."""
    draft = setup.draft
    # Whatever stops the move is reported when the file's own turn comes.
    with suppress(BakerError):
        is_locked = any(address.path == INSTRUCTIONS for address in setup.locks.addresses())
        if is_locked or draft.read(INSTRUCTIONS) is not None:
            return None
        for name in VENDOR_FILES:
            text = _teams_text(decode(draft.read(name) or b"").body)
            if not text.strip() or imports(name, INSTRUCTIONS, draft) or ownership.owner_of(name):
                continue
            if draft.ignored([name]) and not draft.ignored([INSTRUCTIONS]):
                setup.report.note(f"{name} is ignored by git, so its text stays private.")
                continue
            blocks.find_blocks(text, fenced=True)
            blocks.refuse_open_fence(text)
            moves = name in bridged and _may_give_up_text(name, INSTRUCTIONS, draft)
            if moves:
                draft.require_writable(name)
            notes = with_newline(frame_of(INSTRUCTIONS, rendered) + "\n", newline_of(text)) + text
            detail = f"{'move in' if moves else 'copy'} the text of {name}"
            draft.write(INSTRUCTIONS, notes.encode(), detail)
            return text
    return None


def replace_copy(path: str, moved_text: str | None, bridge: str, draft: Draft) -> bool:
    """Make a vendor file that only repeats AGENTS.md a bridge. Returns whether it was one."""
    instructions = posixpath.join(posixpath.dirname(path), INSTRUCTIONS)
    whole, bom = decode(draft.read(path) or b"")
    text = _teams_text(whole)
    if not text.strip() or "bridge" in blocks.find_blocks(whole, fenced=True):
        return False
    original = moved_text or _teams_text(draft.text(instructions))
    is_copy = to_lf(text).strip("\n") == to_lf(original).strip("\n")
    if not (is_copy and _may_give_up_text(path, instructions, draft)):
        return False
    newline = newline_of(whole)
    staying = "".join(whole[start:end] + 2 * newline for _, start, end in find_sections(whole))
    content = Text(staying + with_newline(bridge, newline), bom).encode()
    draft.write(path, content, f"becomes a bridge, since its text is in {INSTRUCTIONS}")
    return True


def imports(path: str, instructions: str, draft: Draft) -> bool:
    folder = posixpath.dirname(path)
    found = (posixpath.join(folder, name) for name in markdown.find_imports(draft.text(path)))
    return instructions in map(posixpath.normpath, found)


def _teams_text(text: str) -> str:
    """Without another generator's section, and without a heading that only names the file."""
    if len(pieces := outside_sections(text)) > 1:
        newline = newline_of(text)
        # A generator may draw a line of = between the team's text and its own.
        pieces = [re.sub(r"(?m)(?:\A|^[ \t]*\r?\n)===\s*\Z", "", piece) for piece in pieces]
        text = newline.join(
            piece.rstrip().lstrip("\r\n") + newline for piece in pieces if piece.strip()
        )
    top = markdown.frontmatter_end(text)
    if title := re.compile(_NAME_AS_TITLE).match(text, top):
        return text[:top] + text[title.end() :]
    return text[:top] + re.sub(_NAME_IN_TITLE, r"\1\2", text[top:], count=1)


def _may_give_up_text(path: str, instructions: str, draft: Draft) -> bool:
    """Text that teammates have must not end up only in a file that they lack."""
    ignored = draft.ignored([path, instructions])
    return (path in ignored or instructions not in ignored) and not draft.is_link(path)
