"""A fixed place for a credential in a language's syntax or in a program's arguments."""

import re

from baker.redact.names import classify
from baker.redact.reading import Value
from baker.redact.secret import Secret
from baker.redact.values import (
    ANY,
    SHORT,
    is_call,
    is_convincing,
    is_own_name,
    is_prose_word,
    is_sentence,
    is_value,
)

_COMMAND_LENGTH = 1000
_COMMAND_ENDS = ("\n", " | ", "&&", "; ", "`")
# What stands in a quoted argument neither starts a command nor ends one.
_QUOTED_WORDS = r"""(?<= )(?:"[^"\n; ]*+[; ][^"\n]*+"|'[^'\n; ]*+[; ][^'\n]*+')(?= )"""


class Form:
    """`pattern` ends where the value starts. It is tried only if one of `keywords` is in the text.

    A group `name` in it must be a credential's name, which then gives the label. An unquoted value
    stops at any character of `ends`.
    """

    def __init__(
        self,
        keywords: str,
        pattern: str,
        label: str = "password",
        evidence: int = ANY,
        ends: str = "",
    ) -> None:
        self.keywords = keywords.split("|")
        self.pattern = pattern
        self.label = label
        self.evidence = evidence
        self.ends = ends

    def find(self, text: str) -> list[Secret]:
        found: list[Secret] = []
        for match in self._matches(text):
            if found and match.end() < found[-1].end:
                continue
            name = match.groupdict().get("name", "")
            label, evidence = classify(name) if name else (self.label, ANY)
            if label:
                value = Value(text, match.end(), self.ends)
                if _is_credential(value, name, label, max(evidence, self.evidence)):
                    found.append(value.as_secret(label))
        return found

    def _matches(self, text: str) -> list[re.Match[str]]:
        return list(re.finditer(self.pattern, text))


class Option(Form):
    """The keywords are programs. After any other, the option means something else."""

    def _matches(self, text: str) -> list[re.Match[str]]:
        if not any(opening + self.pattern[:2] in text for opening in " \t\"'"):
            return []
        matches = re.finditer(rf"""(?<=[\s"']){self.pattern}""", text)
        return [match for match in matches if is_argument_of(self.keywords, text, match.start())]


def is_argument_of(programs: list[str], text: str, position: int) -> bool:
    before = text[max(0, position - _COMMAND_LENGTH) : position]
    if not any(program in before for program in programs):
        return False
    before = before.replace("\\\r\n", " ").replace("\\\n", " ")
    before = re.sub(_QUOTED_WORDS, "", before)
    for end in _COMMAND_ENDS:
        before = before.rpartition(end)[2]
    return re.search(rf"""(?:{"|".join(programs)})(?:\.exe)?[ "']""", before) is not None


def _is_credential(value: Value, name: str, label: str, evidence: int) -> bool:
    text = value.sample
    if not is_value(text) or is_sentence(text) or is_own_name(text, name):
        return False
    if is_convincing(text, label, evidence or SHORT):
        return True
    if evidence or text.startswith(("-", "<", ">")):
        return False
    if value.quote:
        return value.quote != "`"
    # A plain word with more words after it is a sentence about the command.
    in_sentence = text.isalpha() and any(map(is_prose_word, value.after.split()[:1]))
    return not (in_sentence or is_prose_word(text) or is_call(text) or len(text) < 3)
