"""The scripts and targets that a project's manifests define."""

import json
import re

from baker.doctor.subject import Subject

NODE = ("package.json",)
COMPOSER = ("composer.json",)
MAKE = ("Makefile", "makefile", "GNUmakefile")
JUST = ("justfile", "Justfile", ".justfile")
# With one of these, a file defines more than it spells out.
_OPEN_ENDED = r"(?m)^(?:-?include|import|mod)\b|^(?:[\w-]*%|\$[({]\w+[)}]|\.DEFAULT) *:(?!=)"


def defined_scripts(subject: Subject, manifests: tuple[str, ...]) -> set[str] | None:
    """From every such manifest, since a monorepo's instructions speak of all. None is unknown."""
    paths = list(filter(subject.worktree.shares, manifests))
    paths += [path for name in manifests for path in subject.worktree.files_named(name)]
    found = [_names_in(subject.text(path), manifests) for path in paths]
    if not found or None in found:
        return None
    return {name for names in found for name in names or ()}


def _names_in(text: str, manifests: tuple[str, ...]) -> list[str] | None:
    if manifests in (NODE, COMPOSER):
        # Yarn and Bun run a dependency's program with the same words.
        parts = ("scripts", "dependencies", "devDependencies")
        try:
            manifest = json.loads(text)
            return [name for part in parts for name in manifest.get(part) or ()]
        except (ValueError, RecursionError, AttributeError, TypeError):
            return None
    if re.search(_OPEN_ENDED, text):
        return None
    if manifests == JUST:
        return re.findall(r"(?m)^(?:alias +|@)?([\w-]+)[^\n]*:", text)
    rules = re.findall(r"(?m)^((?:[\w ./-]|\\:)+):(?!=)", text)
    return " ".join(rules).replace("\\", "").split()
