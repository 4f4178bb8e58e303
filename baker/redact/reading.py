"""Read the value that starts at a place in a text, quoted or bare."""

import re

from baker.redact.secret import Secret
from baker.redact.values import REACH

_OPENING_QUOTE = r"""[brfuEN@]?(\\{0,3}+(?:"{3}|'{3}|["'`\u201c\u2018]))"""
# A backslash ends an unquoted value only where it escapes a line break or a quote, and
# only the last @ parts a password from its host.
_BARE = r"""(?:[^\s"'`\\%s]++|@(?=[^\s@/]{0,60}+@)|\\(?![nrt\s"'`\\]|\Z))*+"""


class Value:
    def __init__(self, text: str, start: int, delimiters: str = "") -> None:
        opening = re.compile(_OPENING_QUOTE).match(text, start)
        self.quote: str = opening[1] if opening else ""
        self.start = opening.end() if opening else start
        self._text = text
        self._extent = re.compile(_quoted(self.quote) if opening else _BARE % delimiters)
        # Only a sample is judged: reading every rejected value to its end takes quadratic time.
        self.sample = self._read(self.start + REACH)
        end = self.start + len(self.sample)
        self.after = text[end : end + 40].partition("\n")[0]

    def as_secret(self, label: str) -> Secret:
        return Secret(label, self.start, self.start + len(self._read(len(self._text))))

    def _read(self, limit: int) -> str:
        match = self._extent.match(self._text, self.start, limit)
        value = match[0] if match else ""
        if self.quote:
            return value
        # Punctuation at the end belongs to the sentence or the code around the value.
        closers = "".join(pair[1] for pair in ("()", "[]", "{}") if pair[0] not in value)
        trimmed = value.rstrip(",;:" + closers)
        return trimmed if trimmed.endswith("..") else trimmed.removesuffix(".").rstrip(closers)


def _quoted(quote: str) -> str:
    quote = quote.replace("\u201c", "\u201d").replace("\u2018", "\u2019")
    # A missing closing quote means the text was cut, so the line's end will do.
    return rf"(?:[^\r\n\\{quote[-1]}]++|(?!{re.escape(quote)})(?:\\.|[^\r\n]))*+"
