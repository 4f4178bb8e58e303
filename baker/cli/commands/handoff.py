"""Print a brief from memory/hot.md, the last checkpoint, git and the last agent's transcript."""

import os
from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import Any

from baker.cli import briefing, options
from baker.cli.output import print_json, say
from baker.continuity.brief import Brief, write_brief
from baker.continuity.brief_marks import TITLE
from baker.continuity.handoff import Handoff
from baker.continuity.record import record_path
from baker.continuity.stored_session import dump_session
from baker.continuity.stored_task import dump_task
from baker.errors import BakerError


def add_arguments(parser: ArgumentParser) -> None:
    options.add_source(parser)
    parser.add_argument("-c", "--copy", action="store_true", help="copy it instead of printing it")
    parser.add_argument("-o", "--output", metavar="FILE", help="write it to FILE instead")
    options.add_json(parser)
    parser.add_argument(
        "--hook",
        action="store_true",
        help="for start hooks: give the brief once after a cut-off, and otherwise nothing",
    )


def run(arguments: Namespace) -> int:
    handoff = briefing.gather_here(arguments.source, arguments.session)
    if arguments.json and handoff.is_empty:
        print_json(_as_json(handoff, None))
        return 1
    if not arguments.json:
        briefing.require_something(handoff, arguments.source)
    brief = write_brief(handoff)
    stored = briefing.keep(handoff.root, brief, handoff.task)
    if arguments.output:
        _write(Path(arguments.output), brief)
    is_copied = arguments.copy and briefing.copy(brief, stored)
    if arguments.json:
        print_json(_as_json(handoff, brief))
    elif not (is_copied or arguments.output):
        say(brief.text.removesuffix("\n"))
    return 1 if arguments.copy and not is_copied else 0


def _write(path: Path, brief: Brief) -> None:
    if not path.parent.is_dir():
        raise BakerError("there is no such folder", "Create it first.", path=str(path.parent))
    if path.is_file():
        with path.open("rb") as old:
            if (start := old.read(len(TITLE))) and start != TITLE.encode():
                remedy = "Choose another name, or delete it first."
                raise BakerError("this file exists and is not a brief", remedy, path=str(path))
        path.chmod(0o600)
    with open(path, "wb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
        file.write(brief.text.encode())
    say(f"Wrote {path}", to_stderr=True)


def _as_json(handoff: Handoff, brief: Brief | None) -> dict[str, Any]:
    record = handoff.task.record if handoff.task else ""
    return {
        "id": brief.id if brief else None,
        "brief": brief.text if brief else None,
        "source": handoff.found.source if handoff.found else None,
        "session": dump_session(handoff.found.session) if handoff.found else None,
        "task": dump_task(handoff.task) if handoff.task else None,
        "hot_note": handoff.hot_note._asdict() if handoff.hot_note else None,
        "git": handoff.git,
        "record": record_path(record) if record else None,
        "worktree": handoff.worktree or None,
        "others": briefing.other_candidates(handoff),
        "skipped": handoff.skipped,
        "searched": handoff.searched,
    }
