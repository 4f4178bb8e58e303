"""Choose a source's commit, and keep its files on this machine."""

import hashlib
import os
import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from baker.errors import UsageError, suggest
from baker.home import make_state_folder, read_state, state_folder, write_state
from baker.json_fields import string
from baker.sources.url import GitUrl

FORMAT = 1
# Copier may record a commit as git describes it: v1.0-3-g1a2b3c4.
_COMMIT = r"(?:.*-g)?([0-9a-f]{7,64})"


class Revision(NamedTuple):
    """A commit whose files are on this machine."""

    url: GitUrl
    # Empty where the commit has none.
    tag: str
    commit: str

    @property
    def name(self) -> str:
        return self.tag or self.commit[:7]

    @property
    def folder(self) -> Path:
        return (_folder(self.url) / self.commit).resolve()


def fetch_revision(url: GitUrl) -> Revision:
    """The pinned ref; else the newest release tag; else, with no tags, the default branch."""
    from baker.sources.git_server import list_refs

    refs = list_refs(url)
    tags = [name.removeprefix("refs/tags/") for name in refs if name.startswith("refs/tags/")]
    name = url.ref or newest_of(tags) or "HEAD"
    ref = next((r for r in (f"refs/tags/{name}", f"refs/heads/{name}", name) if r in refs), None)
    if ref:
        commit = refs[ref] if _is_here(url, refs[ref]) else _download(url, ref)
    else:
        spelled = re.fullmatch(_COMMIT, name)
        commit = _download(url, spelled[1]) if spelled else ""
    if not commit and name == "HEAD":
        raise UsageError(f"{url.place} has no commit yet", "Push one first.")
    if not commit:
        remedy = suggest(name, tags[-20:]) if tags else "It has no tags at all."
        raise UsageError(f"{url.place} has no tag, branch or commit '{name}'", remedy)
    revision = Revision(url, name if name in tags else "", commit)
    with suppress(OSError):
        write_state(_last_fetch_file(url), FORMAT, tag=revision.tag, commit=commit)
    return revision


def known_revision(url: GitUrl, tag: str = "", commit: str = "") -> Revision | None:
    """That commit or, without one, what the last fetch found. None if its files are not here."""
    if not commit:
        last = read_state(_last_fetch_file(url), FORMAT)
        tag, commit = string(last, "tag"), string(last, "commit")
    return Revision(url, tag, commit) if _is_here(url, commit) else None


def version_of(tag: str) -> Any:
    """None for a tag that is no version."""
    from packaging.version import InvalidVersion, Version

    try:
        return Version(tag)
    except InvalidVersion:
        return None


def newest_of(tags: Iterable[str]) -> str | None:
    releases = [tag for tag in tags if (v := version_of(tag)) and not v.is_prerelease]
    return max(releases, key=version_of, default=None)


def _download(url: GitUrl, ref: str) -> str:
    from tempfile import TemporaryDirectory

    from baker.sources.git_server import download

    make_state_folder(_folder(url))
    with TemporaryDirectory(prefix=".", dir=_folder(url)) as staging:
        tree = Path(staging, "tree").resolve()
        tree.mkdir()
        commit = download(url, ref, tree)
        # Another baker may have been quicker.
        with suppress(OSError):
            if commit:
                tree.rename(_folder(url) / commit)
    return commit


def _is_here(url: GitUrl, commit: str) -> bool:
    return commit.isalnum() and os.path.isdir(_folder(url) / commit)


def _folder(url: GitUrl) -> Path:
    return state_folder() / "recipes" / _digest(url.repository)


def _last_fetch_file(url: GitUrl) -> Path:
    return _folder(url) / f"{_digest(url.ref)}.json"


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:24]
