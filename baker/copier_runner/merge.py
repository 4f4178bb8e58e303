"""Three-way merges of text, all in one run of Copier."""

import json
from collections.abc import Sequence
from contextlib import ExitStack
from functools import cache
from itertools import groupby
from typing import TYPE_CHECKING, NamedTuple

from baker.cache import cached
from baker.formats.text import split_lines

if TYPE_CHECKING:
    from baker.copier_runner.sandbox import Job


class Versions(NamedTuple):
    base: str
    mine: str
    theirs: str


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
    results = cached("merges", [json.dumps(files).encode()], lambda: _run_copier(files))
    return _parse("".join(results), len(texts))


def _has_one_alignment(versions: Versions) -> bool:
    """If the lines that two versions share pair off in order, every diff finds the same edits."""
    base, *sides = map(split_lines, versions)
    for side in sides:
        shared = set(base) & set(side)
        if [line for line in base if line in shared] != [line for line in side if line in shared]:
            return False
    return True


@cache
def waiting_merger() -> "Job":
    """Importing Copier is half of a merge. Called early, this does that while a render runs."""
    import atexit

    from baker.copier_runner.sandbox import scratch_folder, start_git_job

    resources = ExitStack()
    atexit.register(resources.close)
    scratch = resources.enter_context(scratch_folder())
    job = start_git_job("update_job", scratch)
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
                mine, base, theirs = ("".join(t for n, t in p if n == number) for p in passages)
                merged[number].append(Versions(base, mine, theirs))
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
