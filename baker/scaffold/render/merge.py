"""Three-way merges of text, all in one run of Copier."""

import json
import os
from collections.abc import Sequence
from typing import NamedTuple

from baker.formats.text import split_lines
from baker.scaffold.render.cache import cached

# Every line gets this in front, so that none can pass for a conflict marker.
_PREFIX = ":"
# Stands for a missing final newline, which git would otherwise add inside a conflict.
_UNTERMINATED_PREFIX = "\\"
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


def _run_copier(texts: list[list[str]]) -> list[str]:
    from baker.scaffold.render.sandbox import run_job, scratch_folder

    with scratch_folder() as scratch:
        (scratch / "gitconfig").write_text(_GIT_SETTINGS)
        run_job(
            "update_job",
            scratch,
            {"texts": texts},
            PATH=os.environ.get("PATH", os.defpath),
            GIT_CONFIG_GLOBAL=str(scratch / "gitconfig"),
            GIT_CONFIG_NOSYSTEM="1",
            GIT_ATTR_NOSYSTEM="1",
        )
        return [(scratch / f"project/{n}.txt").read_bytes().decode() for n in range(len(texts))]


def _mark(text: str) -> str:
    return "".join(
        _PREFIX + line if line.endswith("\n") else f"{_UNTERMINATED_PREFIX}{line}\n"
        for line in split_lines(text)
    )


def _parse(result: str) -> Merged:
    merged: Merged = []
    passages = [""]
    for line in split_lines(result):
        if line.startswith("<<<<<<<"):
            merged.append(passages.pop())
            passages = [""]
        elif line.startswith(("|||||||", "=======")):
            passages.append("")
        elif line.startswith(">>>>>>>"):
            mine, base, baker = passages
            merged.append(Versions(base, mine, baker))
            passages = [""]
        else:
            passages[-1] += line[1:] if line.startswith(_PREFIX) else line[1:-1]
    return merged + passages
