"""Choose a remote recipe's commit, and keep its files on this machine."""

import hashlib
import json
import os
import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

from baker.errors import BakerError, UsageError, suggest
from baker.home import make_state_folder, state_folder, write_atomically
from baker.scaffold.recipes.lookup import FALLBACK_RECIPE
from baker.scaffold.recipes.recipe import (
    MANIFEST,
    Origin,
    Recipe,
    Revision,
    has_template,
    is_recipe_name,
    load_recipe,
)
from baker.scaffold.remote.source import Source, parse_source

FORMAT = 1
# Copier may record a commit as git describes it: v1.0-3-g1a2b3c4.
_COMMIT = r"(?:.*-g)?([0-9a-f]{7,64})"


def fetch_revision(source: Source) -> Revision:
    """The pinned ref; else the newest release tag; else, with no tags, the default branch."""
    from baker.scaffold.remote.git_remote import list_refs

    refs = list_refs(source)
    tags = [name.removeprefix("refs/tags/") for name in refs if name.startswith("refs/tags/")]
    name = source.ref or newest_of(tags) or "HEAD"
    ref = next((r for r in (f"refs/tags/{name}", f"refs/heads/{name}", name) if r in refs), None)
    commit = refs.get(ref or "", "")
    if not (commit and _is_here(source, commit)):
        spelled = re.fullmatch(_COMMIT, name)
        commit = _download(source, wanted) if (wanted := ref or (spelled and spelled[1])) else ""
    if not commit and name == "HEAD":
        raise UsageError(f"{source.place} has no commit yet", "Push the recipe first.")
    if not commit:
        remedy = suggest(name, tags[-20:]) if tags else "It has no tags at all."
        raise UsageError(f"{source.place} has no tag, branch or commit '{name}'", remedy)
    revision = Revision(str(source), source.repository, name if name in tags else "", commit)
    with suppress(OSError):
        content = {"format": FORMAT, "tag": revision.tag, "commit": commit}
        write_atomically(_answer_file(source), json.dumps(content).encode())
    return revision


def known_revision(source: Source, tag: str = "", commit: str = "") -> Revision | None:
    """That commit or, without one, what the last fetch found; if its files are here."""
    with suppress(OSError, ValueError, KeyError, TypeError):
        if not commit:
            answer = json.loads(_answer_file(source).read_bytes())
            tag, commit = answer["tag"], answer["commit"]
        if _is_here(source, commit):
            return Revision(str(source), source.repository, tag, commit)
    return None


def load_remote(revision: Revision, choose: Callable[[list[Recipe]], str]) -> Recipe:
    """`choose` picks among the recipes of a fork of baker, where the source names none."""
    source = parse_source(revision.source)
    tree = (_folder(source) / revision.commit).resolve()
    label = f"{source.place}@{revision.tag or revision.commit[:7]}"
    if (tree / MANIFEST).exists():
        recipe = load_recipe(tree, Origin.REMOTE, label)
        names = (recipe.table.string("name", "").strip(), source.repository.rpartition("/")[2])
        return recipe._replace(
            name=next(filter(is_recipe_name, names), "remote"), revision=revision
        )
    folders = {path.parent.name: path.parent for path in sorted(tree.glob(f"recipes/*/{MANIFEST}"))}
    folders = {name: f for name, f in folders.items() if is_recipe_name(name) and f.resolve() == f}
    if not folders:
        remedy = f"A recipe has a {MANIFEST} at its top. `baker recipe new` starts one."
        raise BakerError(f"{label} is no recipe", remedy)

    def load(name: str) -> Recipe:
        return load_recipe(folders[name], Origin.REMOTE, f"{label}/recipes/{name}")

    name = source.inner or (choose(list(map(load, folders))) if len(folders) > 1 else min(folders))
    if name not in folders:
        cause = (
            f"has no recipe '{name}'"
            if source.inner
            else f"has several recipes and no {FALLBACK_RECIPE}"
        )
        raise UsageError(f"{label} {cause}", f"End the URL with #NAME. {suggest(name, folders)}")
    revision = revision._replace(source=str(source._replace(inner=name)))
    return load(name)._replace(
        revision=revision, template_root=tree if has_template(tree) else None
    )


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


def _download(source: Source, ref: str) -> str:
    from tempfile import TemporaryDirectory

    from baker.scaffold.remote.git_remote import download

    make_state_folder(_folder(source))
    with TemporaryDirectory(prefix=".", dir=_folder(source)) as staging:
        tree = Path(staging, "tree").resolve()
        tree.mkdir()
        commit = download(source, ref, tree) or ""
        # Another baker may have been quicker.
        with suppress(OSError):
            if commit:
                tree.rename(_folder(source) / commit)
    return commit


def _is_here(source: Source, commit: str) -> bool:
    return commit.isalnum() and os.path.isdir(_folder(source) / commit)


def _folder(source: Source) -> Path:
    return state_folder() / "recipes" / _digest(source.repository)


def _answer_file(source: Source) -> Path:
    return _folder(source) / f"{_digest(source.ref)}.json"


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:24]
