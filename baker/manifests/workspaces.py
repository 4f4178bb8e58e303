"""The members of a workspace, and what a folder takes over from those above it."""

import posixpath
import re
from fnmatch import fnmatchcase
from functools import cache

from baker.manifests import places
from baker.manifests.formats import FORMATS, format_of
from baker.manifests.shared_files import SharedFiles
from baker.project.worktree import Worktree
from baker.report import Report

_DEPTH = 3
_PLAIN = r"(?:\./)?(?:\w[\w.-]*/?)++"
# Where a build simply takes in all below it, this many members say enough about it.
_MEMBERS_READ = 100
# Tools look for these in each folder up to the root.
_SETTINGS_FROM_ABOVE = {
    *(".nvmrc", ".node-version", ".python-version", ".ruby-version", ".java-version"),
    *(".tool-versions", "rust-toolchain", "rust-toolchain.toml", ".pre-commit-config.yaml"),
    *("global.json", "Directory.Build.props", "Directory.Packages.props"),
    *(".golangci.yml", ".golangci.yaml", ".golangci.toml"),
}


def files_in(worktree: Worktree, report: Report, folder: str) -> SharedFiles:
    """A folder's files, with the version files above it and its workspace's lock file."""

    @cache
    def home_of(path: str) -> str:
        owner = next((format_ for format_ in FORMATS if path in format_.locks), None)
        if not (owner or path in _SETTINGS_FROM_ABOVE):
            return folder
        homes = (home for home in upwards(folder) if worktree.shares(posixpath.join(home, path)))
        home = next(homes, folder)
        if owner and home != folder:
            above = members(SharedFiles(worktree, report, home), owner.names[0])
            return home if posixpath.relpath(folder, home or ".") in above else folder
        return home

    return SharedFiles(worktree, report, folder, home_of if folder else None)


def upwards(folder: str) -> list[str]:
    """The folder and each one above it. The last is the root, which is empty."""
    names = folder.split("/") if folder else []
    return ["/".join(names[:count]) for count in range(len(names), -1, -1)]


def members(files: SharedFiles, manifest: str) -> list[str]:
    """The folders that the manifest at the top declares as its workspace."""
    return sorted(set(map(posixpath.dirname, member_manifests(files, manifest))))


def member_manifests(files: SharedFiles, manifest: str) -> list[str]:
    format_ = format_of(manifest) if "/" not in manifest else None
    if not (format_ and (patterns := format_.workspace(files, manifest))):
        return []
    names = format_.member_names or (manifest,)
    present = [path for name in names for path in files.matching(f"**/{name}") if "/" in path]
    if patterns == ["**"]:
        own = (p for p in present if not (places.is_foreign(p) or places.is_sample(p)))
        return list(own)[:_MEMBERS_READ]
    wanted = [posixpath.normpath(pattern) for pattern in patterns if pattern[:1] != "!"]
    excluded = [posixpath.normpath(pattern[1:]) for pattern in patterns if pattern[:1] == "!"]
    # A member that is named outright counts even where a sparse checkout lacks it.
    named = (f"{pattern}/{names[0]}" for pattern in wanted if re.fullmatch(_PLAIN, pattern))
    paths = sorted({*present, *named})
    return [path for path in paths if _matches(path, wanted) and not _matches(path, excluded)]


def folders_with(files: SharedFiles, name: str) -> list[str]:
    """The workspace's members or, where none is declared, the folders that have such a file."""
    return members(files, name) or [
        folder
        for folder in sorted(map(posixpath.dirname, files.matching(f"**/{name}")))
        if folder and folder.count("/") < _DEPTH
        if not (places.is_foreign(folder) or places.is_sample(folder) or places.is_in_tests(folder))
    ]


def _matches(manifest: str, globs: list[str]) -> bool:
    folder = posixpath.dirname(manifest)
    return any(
        fnmatchcase(folder, glob) and ("**" in glob or glob.count("/") == folder.count("/"))
        for glob in globs
    )
