"""Titles, slugs and file names, compared as people mean them."""

import re
import unicodedata

_SLUG_LENGTH = 80
# File systems allow 255 bytes, and a character can take four.
_SLUG_BYTES = 200


def fold(text: str) -> str:
    """The same whatever the letter case, and however the system composes accents."""
    return text.lower() if text.isascii() else unicodedata.normalize("NFC", text.casefold())


def without_accents(text: str) -> str:
    """Only Latin letters lose their marks: in other scripts a mark changes the word."""
    if text.isascii():
        return text
    parts = unicodedata.normalize("NFKD", text)
    return unicodedata.normalize("NFC", re.sub(r"(?<=[A-Za-z])[\u0300-\u036f]+", "", parts))


def words_of(text: str) -> list[str]:
    text = without_accents(fold(text)).replace("'", "").replace("\u2019", "")
    if text.isascii():
        return re.findall(r"[a-z0-9]+", text)
    return "".join(c if unicodedata.category(c)[0] in "LMN" else " " for c in text).split()


def slug_of(title: str) -> str:
    slug = "-".join(words_of(title))
    cut = slug[:_SLUG_LENGTH].encode()[:_SLUG_BYTES].decode(errors="ignore")
    return cut if cut == slug else cut.rpartition("-")[0] or cut


def stem_of(path: str) -> str:
    return path.rpartition("/")[2][:-3]
