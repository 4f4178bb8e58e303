"""Each note by itself: one claim, a fitting name, a small size and true frontmatter."""

import re
from collections.abc import Iterator
from datetime import date
from shlex import quote

from baker.cache import cached
from baker.doctor import rules
from baker.doctor.finding import Finding
from baker.doctor.subject import Subject
from baker.formats.text import line_at
from baker.memory import frontmatter
from baker.memory.graph import Graph
from baker.memory.names import slug_of, stem_of, words_of
from baker.memory.note import CONFIDENCES, STALE_DAYS, Note, kind_named
from baker.memory.vault import FOLDERS, GLOBAL, PROJECT
from baker.redact import find_secrets

REQUIRED_FIELDS = ("as_of", "last_verified", "source")
WORD_LIMIT = 400
_CHOICES = {"type": tuple(FOLDERS), "scope": (PROJECT, GLOBAL), "confidence": CONFIDENCES}
_CHANGE_OF_SUBJECT = r"\n[*_]*(?:Unrelated(?:ly)?|Separately|On another note)[*_]*[:,]"


def check(subject: Subject) -> Iterator[Finding]:
    if not (memory := subject.memory):
        return
    vault = memory.vault
    yield from map(rules.NOTE_UNREADABLE.about, vault.problems)
    for path, note in memory.notes.items():
        yield from check_note(vault.label(path), note)
    yield from _check_secrets(subject, memory)


def _check_secrets(subject: Subject, memory: Graph) -> Iterator[Finding]:
    vault, texts = memory.vault, {}
    for path in vault.files:
        if path in memory.pages:
            texts[path] = memory.pages[path].text
        elif path.lower().endswith((".md", ".txt", ".canvas")):
            texts[path] = subject.text(vault.label(path))
    # Searching is a quarter of doctor's work, and most runs find the notes as they were.
    suspects = cached(
        "secrets",
        (part.encode(errors="replace") for pair in texts.items() for part in pair),
        lambda: [path for path, text in texts.items() if find_secrets(text)],
    )
    # The index and the log quote notes, so what any note overrules holds for them.
    in_any_note = tuple(value for note in memory.notes.values() for value in note.overruled)
    for path in suspects:
        text = texts[path]
        overruled = memory.notes[path].overruled if path in memory.notes else in_any_note
        for secret in find_secrets(text, overruled):
            whose = "the note's" if path in memory.notes else "any note's"
            fix = (
                "Name the variable that holds it instead. If it was ever committed, revoke it. "
                f"If it is no secret, list {secret.fingerprint(text)} under `not_secret` "
                f"in {whose} frontmatter."
            )
            place = vault.label(path), line_at(text, secret.start)
            yield rules.SECRET_IN_MEMORY.at(*place, f"this holds a secret ({secret.label})", fix)


def check_note(label: str, note: Note) -> Iterator[Finding]:
    yield from _check_title(label, note)
    yield from _check_size(label, note)
    yield from _check_fields(label, note)


def _check_title(label: str, note: Note) -> Iterator[Finding]:
    if not note.titles:
        fix = "Start the text with `# `, then the note's claim as a sentence."
        yield rules.NOTE_TITLE.at(label, None, "the note has no title", fix)
        return
    if note.is_hub:
        return
    title, line = note.title, line_at(note.text, note.titles[0].start)
    words = words_of(title)
    # Words cannot be counted in every script.
    if title.endswith(("?", "\uff1f")) or (len(words) < 3 and "".join(words).isascii()):
        fix = "State the claim as a sentence: the index shows agents only the title."
        yield rules.NOTE_TITLE.at(label, line, "the title names a topic and claims nothing", fix)
    elif not _fits(words_of(stem_of(note.path)), words):
        fix = f"Rename it to {slug_of(title)}.md, and update the links to it."
        yield rules.NOTE_SLUG.at(label, line, "the file name is not the title's slug", fix)
    aside = re.search(_CHANGE_OF_SUBJECT, note.prose)
    if len(note.titles) > 1 or aside:
        offset = note.titles[1].start if len(note.titles) > 1 else aside.start() + 1 if aside else 0
        sign = "a second title" if len(note.titles) > 1 else "a change of subject"
        fix = "Move that part into a note of its own, and link the two."
        line = line_at(note.text, offset)
        yield rules.NOTE_SECOND_CLAIM.at(label, line, f"{sign} suggests a second claim", fix)


def _fits(name: list[str], title: list[str]) -> bool:
    """A name may leave words out. One in Latin letters may spell a title in another script."""
    joined_name, joined_title = "".join(name), "".join(title)
    if joined_name == joined_title or (joined_name.isascii() and not joined_title.isascii()):
        return True
    position = 0
    for word in name:
        if (position := joined_title.find(word, position)) < 0:
            return False
        position += len(word)
    return len(name) >= 3 or len(joined_name) * 2 >= len(joined_title)


def _check_size(label: str, note: Note) -> Iterator[Finding]:
    if len(note.text) < 2 * WORD_LIMIT or note.is_hub:
        return
    body = note.body
    # Chinese and Japanese put no spaces between words, which average two characters.
    unspaced = 0 if body.isascii() else len(re.findall(r"[\u3040-\u30ff\u3400-\u9fff]", body))
    count = sum(any(map(str.isalnum, word)) for word in body.split()) + unspaced // 2
    if count > WORD_LIMIT:
        message = f"the note has {count:,} words, and the limit is {WORD_LIMIT}"
        yield rules.NOTE_TOO_LONG.at(label, None, message, "Split it. Aim for under 200 words.")


def _check_fields(label: str, note: Note) -> Iterator[Finding]:
    if missing := [key for key in REQUIRED_FIELDS if not note.values(key)]:
        lack = f"the frontmatter lacks {', '.join(missing)}"
        message = "the note has no frontmatter" if note.fields is None else lack
        yield rules.FRONTMATTER_MISSING.at(label, 1, message, "Run `baker doctor --fix`.")
    for key, message, fix in _wrong_values(note):
        yield rules.FRONTMATTER_VALUE.at(label, frontmatter.line_of(note.text, key), message, fix)
    if (age := note.age) and age > STALE_DAYS:
        line = frontmatter.line_of(note.text, "last_verified")
        fix = f"Check it, then run `baker memory verify {quote(stem_of(note.path))}`."
        yield rules.NOTE_STALE.at(label, line, f"last verified {age} days ago", fix)


def _wrong_values(note: Note) -> Iterator[tuple[str, str, str]]:
    for key, choices in _CHOICES.items():
        value = note.value(key).lower()
        if value and value not in choices and not (key == "type" and kind_named(value)):
            yield key, f"'{key}' cannot be '{value[:40]}'", f"Write one of: {', '.join(choices)}."
    if note.folder_kind not in ("", note.kind) and not note.is_hub:
        fix = f"Move it to {FOLDERS[note.kind]}/, or correct its type."
        yield "type", f"a {note.kind} note is in {FOLDERS[note.folder_kind]}/", fix
    dates = {key: note.date(key) for key in ("as_of", "last_verified")}
    for key, day in dates.items():
        if not day and (value := note.value(key)):
            yield key, f"'{value[:40]}' is not a date with the year first", "Write YYYY-MM-DD."
    as_of, verified = dates.values()
    # A teammate's today can be this machine's tomorrow.
    if verified and (verified - date.today()).days > 1:
        yield "last_verified", "'last_verified' is in the future", "Give the day it was checked."
    elif verified and as_of and verified < as_of:
        yield "last_verified", "'last_verified' is before 'as_of'", "Correct one of them."
