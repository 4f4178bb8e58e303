"""Three-way merges of text, all in one run of Copier."""

import json
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from baker.formats.text import split_lines
from baker.scaffold.render.cache import cached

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
    marked = [[_mark(text) for text in versions] for versions in texts]
    results = cached([b"merge", json.dumps(marked).encode()], lambda: _run_copier(marked))
    return [_parse(result) for result in results]


def git_variables(scratch: Path) -> dict[str, Any]:
    """For a git that obeys none of the user's settings."""
    (scratch / "gitconfig").write_text(_GIT_SETTINGS)
    return {
        "PATH": os.environ.get("PATH", os.defpath),
        "GIT_CONFIG_GLOBAL": str(scratch / "gitconfig"),
        "GIT_CONFIG_NOSYSTEM": "1",
        "GIT_ATTR_NOSYSTEM": "1",
    }


def _run_copier(texts: list[list[str]]) -> list[str]:
    from baker.scaffold.render.sandbox import run_job, scratch_folder

    with scratch_folder() as scratch:
        run_job("update_job", scratch, {"texts": texts}, **git_variables(scratch))
        return [(scratch / f"project/{n}.txt").read_bytes().decode() for n in range(len(texts))]


def _mark(text: str) -> str:
    """Each line as a JSON string.

    Then none can pass for a conflict marker, a NUL does not make the text binary, and git cannot
    add a final newline.
    """
    return "".join(json.dumps(line) + "\n" for line in split_lines(text))


def _parse(result: str) -> Merged:
    merged: Merged = []
    passages: list[list[str]] = [[]]
    for line in split_lines(result):
        if line.startswith("<<<<<<<"):
            merged.append("".join(passages[0]))
            passages = [[]]
        elif line.startswith(("|||||||", "=======")):
            passages.append([])
        elif line.startswith(">>>>>>>"):
            mine, base, baker = map("".join, passages)
            merged.append(Versions(base, mine, baker))
            passages = [[]]
        else:
            passages[-1].append(json.loads(line))
    return [*merged, "".join(passages[0])]
