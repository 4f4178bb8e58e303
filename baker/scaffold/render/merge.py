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
    """Copier calls git several times for each file, so texts share one where that is the same."""
    plain = [number for number, versions in enumerate(texts) if _has_one_alignment(versions)]
    groups = [plain, *([number] for number in range(len(texts)) if number not in plain)]
    files = [
        ["".join(_mark(number, texts[number][side]) for number in group) for side in range(3)]
        for group in filter(None, groups)
    ]
    if not files:
        return []
    results = cached([b"merge", json.dumps(files).encode()], lambda: _run_copier(files))
    return _parse("".join(results), len(texts))


def _has_one_alignment(versions: Versions) -> bool:
    """If the lines that two versions share pair off in order, every diff finds the same edits."""
    base, *sides = map(split_lines, versions)
    for side in sides:
        shared = set(base) & set(side)
        if [line for line in base if line in shared] != [line for line in side if line in shared]:
            return False
    return True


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


def _run_copier(files: list[list[str]]) -> list[str]:
    job = waiting_merger()
    waiting_merger.cache_clear()
    job.run({"files": files})
    return [(job.scratch / f"project/{n}.txt").read_bytes().decode() for n in range(len(files))]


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
        items = list(run)
        joined += ["".join(map(str, items))] if is_text else items
    return joined
