"""Skills that an agent would reject, or show the model wrongly."""

import os
from collections.abc import Iterator

from baker.doctor import rules
from baker.doctor.finding import Finding
from baker.doctor.subject import Subject
from baker.errors import BakerError
from baker.formats.text import to_lf
from baker.memory import frontmatter
from baker.places import SKILLS
from baker.sync.units import Address, Kind

_NAME_LIMIT, _DESCRIPTION_LIMIT = 64, 1024


def check(subject: Subject) -> Iterator[Finding]:
    generated = subject.sync.wanted.units if subject.sync else {}
    for name in skill_names(subject.root / SKILLS):
        path = f"{SKILLS}/{name}/SKILL.md"
        text, unit = subject.text(path), generated.get(Address(path, Kind.FILE))
        # The built-in ones are tested, and parsing YAML would slow every run.
        is_built_in = unit and to_lf(text) == unit.text and not unit.author
        if not is_built_in and (text or not subject.draft.is_link(f"{SKILLS}/{name}")):
            for line, message, fix in faults_of(name, text):
                yield rules.SKILL_INVALID.at(path, line, message, fix)


def skill_names(folder: os.PathLike[str] | str) -> list[str]:
    """Not a folder that is empty, or that only groups other skills."""
    if not os.path.isdir(folder):
        return []
    folders = [
        entry for entry in os.scandir(folder) if entry.is_dir() and entry.name[0] not in "._"
    ]
    return sorted(f.name for f in folders if any(n.lower().endswith(".md") for n in os.listdir(f)))


def faults_of(folder: str, text: str) -> Iterator[tuple[int | None, str, str]]:
    if not text.startswith("---"):
        fix = "Start SKILL.md with a line ---, then `name:` and `description:`, then ---."
        lack = "does not start with frontmatter" if text else "is missing or empty"
        yield 1 if text else None, f"the file {lack}, so some agents reject the skill", fix
        return
    try:
        fields = frontmatter.parse(text)[0] or {}
    except BakerError as error:
        yield error.line, error.cause, "Put a value that holds a colon in quotes."
        return
    name, description = (
        " ".join(frontmatter.texts_in(fields.get(k))) for k in ("name", "description")
    )
    if not description:
        yield 1, "there is no description, so some agents reject the skill", "Say when to use it."
    elif len(description) > _DESCRIPTION_LIMIT:
        message = f"agents cut or reject a description over {_DESCRIPTION_LIMIT:,} characters"
        yield frontmatter.line_of(text, "description"), message, "Shorten it."
    if len(name or folder) > _NAME_LIMIT:
        message = f"some agents reject a name over {_NAME_LIMIT} characters"
        yield frontmatter.line_of(text, "name"), message, "Shorten it."
    elif name not in ("", folder):
        message = f"some agents call this skill '{name}', and others '{folder}'"
        yield frontmatter.line_of(text, "name"), message, "Give it its folder's name."
