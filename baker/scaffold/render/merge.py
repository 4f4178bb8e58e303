"""Three-way merges of text, all in one run of Copier."""

import json
import os
from collections.abc import Sequence
from contextlib import ExitStack
from functools import cache
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from baker.formats.text import split_lines
from baker.scaffold.render.cache import cached

if TYPE_CHECKING:
    from baker.scaffold.render.sandbox import Job

_GIT_SETTINGS = """\
[user]
name = baker
email = baker@localhost
[merge]
conflictStyle = diff3
[core]
fsync = none
[maintenance]
auto = false
"""


class Versions(NamedTuple):
    base: str
    mine: str
    baker: str


# Merged text, and between it the three versions of each passage that conflicts.
Merged = list[str | Versions]


def merge_texts(texts: Sequence[Versions]) -> list[Merged]:
    if not texts:
        return []
    # Copier calls git several times for each file, so all the texts go into one.
    joined = [
        "".join(_mark(n, text) for n, text in enumerate(side)) for side in zip(*texts, strict=True)
    ]
    result = cached([b"merge", json.dumps(joined).encode()], lambda: _run_copier(joined))
    return _parse(result, len(texts))


def git_variables(scratch: Path) -> dict[str, Any]:
    """For a git that obeys none of the user's settings."""
    (scratch / "gitconfig").write_text(_GIT_SETTINGS)
    return {
        "PATH": os.environ.get("PATH", os.defpath),
        "GIT_CONFIG_GLOBAL": str(scratch / "gitconfig"),
        "GIT_CONFIG_NOSYSTEM": "1",
        "GIT_ATTR_NOSYSTEM": "1",
    }


@cache
def waiting_merger() -> "Job":
    """Importing Copier is half of a merge. Called early, this does that while a render runs."""
    import atexit

    from baker.scaffold.render.sandbox import Job, scratch_folder

    resources = ExitStack()
    atexit.register(resources.close)
    scratch = resources.enter_context(scratch_folder())
    job = Job("update_job", scratch, **git_variables(scratch))
    resources.callback(job.stop)
    return job


def _run_copier(texts: list[str]) -> str:
    job = waiting_merger()
    waiting_merger.cache_clear()
    job.run({"texts": texts})
    return (job.scratch / "project/texts").read_bytes().decode()


def _mark(number: int, text: str) -> str:
    """Each line as JSON, with its text's number, after a line that only keeps the texts apart.

    Then none can pass for a conflict marker or for a line of another text, a NUL does not make
    the text binary, and git cannot add a final newline.
    """
    return "".join(json.dumps([number, line]) + "\n" for line in ["", *split_lines(text)])


def _parse(result: str, count: int) -> list[Merged]:
    merged: list[Merged] = [[] for _ in range(count)]
    passages: list[list[tuple[int, str]]] = []
    for line in split_lines(result):
        if line.startswith(("<<<<<<<", "|||||||", "=======")):
            passages.append([])
        elif line.startswith(">>>>>>>"):
            for number in sorted({number for passage in passages for number, _ in passage}):
                mine, base, baker = ("".join(t for n, t in p if n == number) for p in passages)
                merged[number].append(Versions(base, mine, baker))
            passages = []
        elif passages:
            passages[-1].append(json.loads(line))
        else:
            number, text = json.loads(line)
            merged[number].append(text)
    return [_joined(parts) for parts in merged]


def _joined(parts: Merged) -> Merged:
    """One string for each run of lines, and one at either end."""
    joined: Merged = []
    for is_text, run in groupby(["", *parts, ""], lambda part: isinstance(part, str)):
        joined += ["".join(map(str, run))] if is_text else run
    return joined
