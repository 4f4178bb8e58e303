"""Values that a name gives away: assignments, settings, query parameters and flags."""

import re

from baker.redact.secret import MARKER_OPENING, Secret
from baker.redact.values import (
    REACH,
    is_call,
    is_expression,
    is_literal,
    is_prose_word,
    is_sentence,
    is_unwordlike,
    is_variable_name,
    mentions_credential,
    words,
)

# How a name ends, without case or separators. The first match gives the label.
_LABELS = (
    (("password", "passwd", "passphrase"), "password"),
    (("secretaccesskey",), "AWS secret key"),
    (("secret", "secretkey", "secretkeybase"), "secret"),
    (("token",), "token"),
    (("apikey",), "API key"),
    (("accesskey",), "access key"),
    (("privatekey",), "private key"),
    (("accountkey",), "account key"),
    (("appkey",), "app key"),
    (("masterkey", "encryptionkey", "signingkey"), "key"),
)
# Last words that have other meanings too, so the value must also look like a credential.
_AMBIGUOUS_ENDINGS = words("key pat auth credential credentials")
# A flag that opens with one of these takes no value.
_SWITCH_OPENINGS = words("no use with without ask show hide skip require prompt")
# What makes a key public or an index, and a token a cursor or a unit of text.
_HARMLESS_QUALIFIERS = {
    "secret": words("not"),
    "key": words("public pub publishable site cache foreign sort partition idempotency gpg host"),
    "token": words(
        "page next continuation cancellation progress bos eos pad unk sep cls mask stop start end"
        " per max min"
    ),
}

_ENDINGS = ("pass", "pwd", "secret", "token", "key", "_pat", "auth", "credential")
_ANCHOR = r"""(?x)
    (?:pass(?:word|wd|phrase)?|pwd|secret|token|key(?:_base)?|_pat|auth|credentials?)
    (?P<closing>\\{0,3}["'`]\]?|\]|\*\*)?
    (?P<separator>
        [ \t]{0,40}+ (?:=>|:=|\?=|=(?![=~])|:-|:\*\*|:(?!:)) [ \t]{0,40}+
      | ,\s{0,80}+(?:[+-]\s{1,80}+)?(?=\\{0,3}["'])
      | \r?\n[+ ]{0,40}+-[ ]
      | [ ](?:is[ ]|\\\n[ \t]{0,40}+)?
    )
"""
_TYPE_ANNOTATION = r"""&?[A-Za-z][\w.\[\]| ]{0,40} = (?=["'])"""
_OPENING_QUOTE = r"""[brfu]?(\\{0,3}+(?:"{3}|'{3}|["'`]))"""
# A backslash ends an unquoted value only where it escapes a line break or a quote.
_BARE = r"""(?:[^\s"'`\\%s]++|\\(?![nrt\s"'`\\]|\Z))*+"""
_PASSPHRASE = r"[\w-]{1,20}(?: [\w-]{1,20}){3,9}+(?=[ \t]{0,40}(?:#|\r?\n|\Z))"


class _Name:
    """A name that may label a credential, and what surrounds it."""

    def __init__(self, text: str, anchor: re.Match[str]) -> None:
        end = anchor.start("closing" if anchor["closing"] else "separator")
        line = text[max(0, end - REACH) : end].rpartition("\n")[2].rpartition("\\n")[2]
        self.before = line.rstrip(
            "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_.-"
        )
        self.spelling = line[len(self.before) :]
        self.closing: str = anchor["closing"] or ""
        self.separator: str = anchor["separator"]
        self.operator = self.separator.strip(" \t*")
        self.is_flag = self.spelling.startswith("--")
        self.is_variable = self.spelling.isupper()
        self.is_header = self.spelling.lower().startswith("x-")
        self.in_query = self.before.endswith(("?", "&", "&amp;"))
        self.opens_line = not self.before.strip(" \t+-#>*\"'")


def find_named_values(text: str, lowered: str) -> list[Secret]:
    if not any(ending in lowered for ending in _ENDINGS):
        return []
    found = []
    anchors = re.compile(_ANCHOR)
    position = 0
    while anchor := anchors.search(lowered, position):
        position = anchor.end()
        if secret := _secret_after(text, _Name(text, anchor), position):
            found.append(secret)
            position = secret.end
    return found


def _secret_after(text: str, name: _Name, start: int) -> Secret | None:
    if not _introduces_value(name):
        return None
    label, needs_evidence = _classify(name)
    if not label:
        return None
    if name.operator == ":" and (annotation := re.compile(_TYPE_ANNOTATION).match(text, start)):
        start = annotation.end()
    if opening := re.compile(_OPENING_QUOTE).match(text, start):
        start, pattern = opening.end(), _quoted_pattern(opening[1])
    elif passphrase := _unquoted_passphrase(text, name, start):
        return Secret(label, start, start + len(passphrase))
    else:
        pattern = _BARE % _delimiters(name)
    # Judge a sample: reading every rejected value to its end would take quadratic time.
    extent = re.compile(pattern)
    value = _read(extent, text, start, start + REACH, bare=not opening)
    if not is_literal(value) or is_variable_name(value):
        return None
    if needs_evidence and not (re.fullmatch(r"[\w+/=.~:-]{16,}", value) and is_unwordlike(value)):
        return None
    if opening:
        is_credential = _is_quoted_credential(name, opening[1], value)
    else:
        after = text[start + len(value) : start + len(value) + 40].partition("\n")[0]
        is_credential = _is_bare_credential(name, value, after)
    if not is_credential:
        return None
    return Secret(label, start, start + len(_read(extent, text, start, len(text), not opening)))


def _introduces_value(name: _Name) -> bool:
    if name.closing == "]" and MARKER_OPENING in name.before[-40:]:
        return False
    if name.operator == ":-":
        return name.before.endswith("${")
    if name.operator == "is":
        return True
    if name.operator.startswith(","):
        # An argument list, or the likes of define("DB_PASSWORD", "...").
        is_definition = name.is_variable and name.before[:-1].endswith("(")
        return bool(name.closing) and (name.is_flag or is_definition)
    if name.operator.startswith(("=", ":", "?")):
        # In `ok ? "token" : "other"` the name is itself a value.
        return not (name.separator.startswith(" :") and "? " in name.before)
    return name.is_flag and not name.closing


def _classify(name: _Name) -> tuple[str, bool]:
    """The label for a name's value, if any, and whether the value must look like a credential."""
    identifier = name.spelling.rpartition(".")[2]
    parts = [part.lower() for part in re.findall("[A-Z]+(?![a-z])|[A-Z]?[a-z]+", identifier)]
    *qualifiers, last = parts or [""]
    if qualifiers and qualifiers[-1] in _HARMLESS_QUALIFIERS.get(last, ()):
        return "", False
    if name.is_flag and name.operator != "=" and _SWITCH_OPENINGS.intersection(qualifiers[:1]):
        return "", False
    joined = "".join(parts)
    if name.before.lower().endswith(("api ", "access ", "secret ")) and joined == "key":
        return "API key", False
    if name.spelling.lower().endswith("api.key"):
        return "API key", False
    for endings, label in _LABELS:
        if joined.endswith(endings):
            return label, False
    is_setting = name.is_variable or name.is_flag or name.is_header
    if last in ("pass", "pwd") and ((qualifiers and is_setting) or name.before.endswith(";")):
        return "password", False
    if last in _AMBIGUOUS_ENDINGS and (is_setting or name.in_query):
        return "credential", True
    return "", False


def _unquoted_passphrase(text: str, name: _Name, start: int) -> str:
    if not (name.opens_line and name.operator in (":", "=") and "pass" in name.spelling.lower()):
        return ""
    match = re.compile(_PASSPHRASE).match(text, start) if name.separator.endswith(" ") else None
    return (
        match[0] if match and not (is_sentence(match[0]) or mentions_credential(match[0])) else ""
    )


def _quoted_pattern(quote: str) -> str:
    # A missing closing quote means the text was cut, so the line's end will do.
    return rf"(?:[^\r\n\\{quote[-1]}]++|(?!{re.escape(quote)})(?:\\.|[^\r\n]))*+"


def _delimiters(name: _Name) -> str:
    if name.in_query:
        return "&#)<>"
    if name.operator == ":-":
        return "}"
    if name.is_variable or name.is_flag or name.operator != "=":
        return ""
    return ";&" if name.separator == "=" else ""


def _read(extent: re.Pattern[str], text: str, start: int, limit: int, bare: bool) -> str:
    match = extent.match(text, start, limit)
    value = match[0] if match else ""
    if not bare:
        return value
    # Punctuation at the end belongs to the sentence or the code around the value.
    closers = "".join(pair[1] for pair in ("()", "[]", "{}") if pair[0] not in value)
    trimmed = value.rstrip(",;:" + closers)
    return trimmed if trimmed.endswith("..") else trimmed.removesuffix(".").rstrip(closers)


def _is_quoted_credential(name: _Name, quote: str, value: str) -> bool:
    # In `input("Password: ")` the quote closes a string.
    if (name.before + name.closing).count(quote) % 2 and not value[0].isalnum():
        return False
    if name.separator == "=" and (name.is_variable or name.is_flag):
        return True
    if is_sentence(value) or (name.is_flag and value.startswith("-")):
        return False
    # HTML's accesskey attribute, a lexer's token, or a regular expression.
    if len(value) == 1 or re.search(r"\[\^|\(\?[:P]|\\[wds][*+]|\][*+]", value):
        return False
    if quote == "`" or name.operator == "is":
        is_code = is_expression(value) or mentions_credential(value) or " " in value
        return not is_code and (is_unwordlike(value) or "pass" in name.spelling.lower())
    # A form label, or a constant that spells its own name: ACCESS_TOKEN = "access_token".
    is_own_name = mentions_credential(value) and _letters(name.spelling).endswith(_letters(value))
    return not is_own_name or value in ("password", "secret")


def _is_bare_credential(name: _Name, value: str, after: str) -> bool:
    if name.in_query or name.operator == ":-":
        return True
    is_tight = name.separator == "="
    if name.is_flag and not is_tight:
        is_argument = name.operator not in (":", "is") and not value.startswith(("-", "<", ">"))
        neighbours = [*name.before.split()[-1:], *after.split()[:1]]
        in_sentence = value.isalpha() and any(map(is_prose_word, neighbours))
        return is_argument and not (in_sentence or is_prose_word(value) or is_call(value))
    if name.is_flag or (name.is_header and name.operator == ":" and not name.closing):
        return not (is_call(value) or is_prose_word(value))
    if is_tight and name.is_variable:
        return not (is_expression(value) and (mentions_credential(value) or value[-1] in "([)]"))
    if is_expression(value) or (name.closing not in ("", "**", "]") and value.isidentifier()):
        return False
    if name.separator == ":":
        # Scopes, image tags and file positions: `token:read`, `secret:1.2`, `token:12`.
        return name.opens_line and is_unwordlike(value) and not name.closing
    if is_unwordlike(value) and not _names_a_variable(name, value, after):
        return True
    return _is_plain_word_credential(name, value, after)


def _names_a_variable(name: _Name, value: str, after: str) -> bool:
    """Whether a word with a number in it, such as `sha256`, stands in code."""
    if re.fullmatch("[A-Za-z_]+[0-9]{1,3}[A-Za-z_]*", value) is None:
        return False
    in_brackets = name.opens_line or "(" in name.before or "{" in name.before
    is_item = in_brackets and after.startswith((",", ")", ";"))
    return is_item or "_" in value or value.endswith(("Token", "Key", "Secret"))


def _is_plain_word_credential(name: _Name, value: str, after: str) -> bool:
    """A plain word may be a weak password, a variable or a type: only the layout can tell."""
    # Names with dashes are not code, so their values are not variables.
    is_reference = mentions_credential(value) and "-" not in value + name.spelling
    if is_reference and not (value in ("password", "secret") and not after.strip()):
        return False
    if value.isdigit() and len(value) < 4:
        return False
    if name.separator == "=":
        is_argument = after.startswith((",", ")")) or name.before.endswith(("(", ", "))
        return not is_argument and not (value == name.spelling and name.before)
    ends_line = not after.strip() or after.lstrip().startswith("# ")
    if name.operator == ":":
        if name.before.endswith(("'", '"')) and "-" in name.spelling:
            return not is_prose_word(value)
        is_type = re.fullmatch("(?:[A-Z]+[a-z]+){2,}", value) and not name.is_variable
        return name.opens_line and ends_line and not is_type and not is_prose_word(value)
    # INI files do not indent their settings; code nearly always does.
    is_setting = name.before in ("", "+") and "." not in name.spelling and "_" not in value
    return name.operator == "=" and is_setting and ends_line and not is_reference


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text)).lower()
