"""The parts of a monorepo."""

import posixpath
import re
from typing import Any

from baker.errors import in_file
from baker.formats.values import get
from baker.manifests.dependency import as_list
from baker.manifests.shared_files import SharedFiles
from baker.project.folders import THIRD_PARTY

_SAMPLES = {
    "example",
    "examples",
    "fixtures",
    "__fixtures__",
    "templates",
    "test",
    "testdata",
    "tests",
}
_DEPTH = 3
_PLAIN = r"(?:\./)?(?:\w[\w.-]*/?)++"


def members(files: SharedFiles, manifest: str) -> list[str]:
    """The folders that the manifest at the top declares as its workspace."""
    patterns = [str(pattern) for pattern in _patterns(files, manifest)]
    wanted = [pattern for pattern in patterns if pattern[:1] != "!"]
    excluded = [pattern[1:] for pattern in patterns if pattern[:1] == "!"]
    present = map(posixpath.dirname, files.worktree.files_named(manifest) if wanted else ())
    # A member that is named outright counts even where a sparse checkout lacks it.
    named = (posixpath.normpath(pattern) for pattern in wanted if re.fullmatch(_PLAIN, pattern))
    folders = sorted({*present, *named})
    return [f for f in folders if _matches(f, wanted) and not _matches(f, excluded)]


def folders_with(files: SharedFiles, name: str) -> list[str]:
    """The workspace's members or, where none is declared, the folders that have such a file."""
    folders = map(posixpath.dirname, files.worktree.files_named(name))
    return members(files, name) or [
        folder
        for folder in folders
        if folder.count("/") < _DEPTH
        and folder[0] != "."
        and (THIRD_PARTY | _SAMPLES).isdisjoint(folder.split("/"))
    ]


def _patterns(files: SharedFiles, manifest: str) -> list[Any]:
    if manifest == "go.mod":
        return re.findall(r"(?m)^(?:use)?[ \t]+(\./\S+)", files.text("go.work") or "")
    if manifest == "package.json":
        listed = get(files.data(manifest), ("workspaces",))
        listed = get(listed, ("packages",)) or listed
        return _pnpm_patterns(files.text("pnpm-workspace.yaml") or "") or as_list(listed)
    keys = {"pyproject.toml": ("tool", "uv", "workspace"), "Cargo.toml": ("workspace",)}
    workspace = get(files.data(manifest), keys[manifest]) if manifest in keys else None
    excluded = [f"!{pattern}" for pattern in as_list(get(workspace, ("exclude",)))]
    return as_list(get(workspace, ("members",))) + excluded


def _pnpm_patterns(text: str) -> list[Any]:
    if not text:
        return []
    from baker.formats import yaml

    with in_file("pnpm-workspace.yaml"):
        return as_list(get(yaml.load(text, as_text=True), ("packages",)))


def _matches(folder: str, patterns: list[str]) -> bool:
    from fnmatch import fnmatchcase

    return any(
        fnmatchcase(folder, glob) and ("**" in glob or glob.count("/") == folder.count("/"))
        for glob in map(posixpath.normpath, patterns)
    )
