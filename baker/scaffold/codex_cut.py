"""Name the instructions that Codex will never see."""

import posixpath
from contextlib import suppress

from baker.agents import codex
from baker.errors import BakerError
from baker.report import Report
from baker.scaffold.draft import Draft
from baker.scaffold.render.layers import INSTRUCTIONS


def note_cut_instructions(draft: Draft, nested_folders: list[str], report: Report) -> None:
    """Codex joins each AGENTS.md from the root down to where it starts, then cuts the end off."""
    sizes = {}
    for folder in ("", *nested_folders):
        with suppress(BakerError):
            sizes[folder] = len(draft.read(posixpath.join(folder, INSTRUCTIONS)) or b"")
    for folder, size in sizes.items():
        chain = [other for other in sizes if not other or f"{folder}/".startswith(f"{other}/")]
        excess = sum(sizes[other] for other in chain) - codex.INSTRUCTIONS_LIMIT
        if size and excess > 0:
            report.note(
                f"{posixpath.join(folder, INSTRUCTIONS)}: Codex drops its last "
                f"{min(excess, size):,} bytes, which lie past its limit of "
                f"{codex.INSTRUCTIONS_LIMIT // 1024} KiB for all instructions together."
            )
