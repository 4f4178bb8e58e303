"""The data of a Kubernetes Secret, in YAML or JSON. It is secret under any name."""

import re

from baker.redact.reading import Value
from baker.redact.secret import Secret
from baker.redact.values import is_value

# `kind` may come before the data or after it, so the text is taken one object at a time.
_OBJECT = r"(?s).+?(?=apiVersion|\n---|\Z)"
_KIND = r"""kind"?: ?["']?Secret\b"""
_DATA = r"""(?xm)
    ^(?P<indent>[+ ]{0,40}+) (?:data|stringData): \ *+\r?\n (?:(?P=indent)\ .*+\n?)++
  | \b(?:data|stringData)"?: \ ?\{ [^{}]*+
"""
_ENTRY = r"""(?m)(?:^[+ ]|[{,]) {0,40}+"?[\w.-]{1,253}+(?:": ?|: )(?:[|>]-?\s{1,80}+)?"""


def find_secret_data(text: str) -> list[Secret]:
    found: list[Secret] = []
    if "kind" not in text or "Secret" not in text or not re.search(_KIND, text):
        return found
    for manifest in re.finditer(_OBJECT, text):
        if re.search(_KIND, manifest[0]):
            for data in re.compile(_DATA).finditer(text, *manifest.span()):
                found += _find_entries(text, *data.span())
    return found


def _find_entries(text: str, position: int, end: int) -> list[Secret]:
    found = []
    while entry := re.compile(_ENTRY).search(text, position, end):
        position = entry.end()
        value = Value(text, position)
        if is_value(value.sample):
            found.append(value.as_secret("secret"))
            position = found[-1].end
    return found
