"""Values that a name gives away: in assignments, settings, queries, flags, code and sentences."""

import re

from baker.redact.names import KEYWORDS, classify
from baker.redact.reading import Value
from baker.redact.secret import MARKER_OPENING, Secret
from baker.redact.values import (
    ANY,
    LONG,
    MEDIUM,
    REACH,
    SHORT,
    is_call,
    is_convincing,
    is_expression,
    is_own_name,
    is_prose_word,
    is_sentence,
    is_technical_term,
    is_unwordlike,
    is_value,
    mentions_credential,
    words,
)

# A flag that opens with one of these takes no value.
_SWITCH_OPENINGS = words("no use with without ask show hide skip require prompt")
_DECLARATIONS = words("const let var val")
_LANGUAGE_WORDS = words(
    "export import if else for while return class function def const let var end new identifier"
    " keyword eof EOF"
)
_NAME_LENGTH = 80
_NAME_CHARACTERS = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_.-"

_SEPARATOR = r"""(?x)
    (?P<closing>\\{0,3}["'`]\]?|\]|\*\*)?
    (?P<separator>
        [ \t]{0,40}+ (?:=>|:=|\?=|=(?![=~])|:-|:\*\*|:(?!:)) [ \t]{0,40}+
      | ,\s{0,80}+(?:[+-]\s{1,80}+)?(?=\\{0,3}["'])
      | \r?\n[+ ]{0,40}+-[ ]
      | \((?=["'])
      | [ ](?:is[ ]|\\\n[ \t]{0,40}+)?
    )
"""
# A type, or the line break that a formatter puts before a long string.
_BEFORE_STRING = r"""(?:&?[A-Za-z][\w.\[\]|? ]{0,40} =)?\s{1,80}+(?=(["'])[^\n"']*+\1(?! ?:))"""
_PASSPHRASE = r"[\w-]{1,20}(?: [\w-]{1,20}){3,9}+(?=[ \t]{0,40}(?:#|\r?\n|\Z))"

# The ways from a name to a value further off, which must then look made up. In code, that is the
# statement's first string: after a type, a wrapper, a default's `||` or a line break.
_IN_CODE = r"""(?x)
    (?:\\{0,3}["'][\])]?)?+
    (?: ,\s{0,80}+ | \{ | \ ?=\ ?[\w.]{1,40}\(["']\w{1,60}["'],\ ?(?:\w{1,20}=)?
      | (?=[^\n"']{0,40}(?:[=(:]|<-|\|\||\?\?|\ or\ )) (?:&'|[gs]et;|[^\n;,"'`]){0,60}+ (?<!\ in\ )
        (?:(?:(?<=[=>(\[\\])|(?<=[=>(\[\\]\r))\n[+\s]{0,80}+)? )
    (?=["'])
"""
_IN_PROSE = r"""(?x)
    (?:'s|[*`"']{0,2})
    (?: \ \([^()\n]{1,40}\)
      | \ (?:for|of|on|in|from|to|at|used|I|we|you) (?:\ (?!is\b|was\b|to\b)[\w.@/'-]{1,40}+){1,6}+
        (?=:|\ (?:is|was|to|=)\W) )?
    (?:\ (?:is|was|are|to|as|be|now|here|still|should|will|has|been|set|changed|reset)\b){0,4}+
    (?: (?:\ ?[:\uff1a]\**(?:\ [|>]-?)? | (?<=\ is)(?=\r?\n)) \s{0,80}+ (?:```\w{0,10}\s{1,4})?
      | [ \t]{1,40}+(?:(?:[=|\u2013\u2014\u2192-]|[-=]>)\ {1,40}+)? )
    (?:\*\*)?
"""


class Name:
    """A name that may label a credential, and what surrounds it."""

    def __init__(self, text: str, end: int) -> None:
        line = text[max(0, end - REACH) : end].rpartition("\n")[2].rpartition("\\n")[2]
        self.end = end
        self.before = line.rstrip(_NAME_CHARACTERS)
        self.spelling = line[len(self.before) :]
        # A sentence writes API_KEY as two words.
        word = (
            self.before[:-1].rpartition(" ")[2].lstrip("*\"'(") if self.before[-1:] == " " else ""
        )
        is_phrase = word.isalpha() and self.spelling.isalpha()
        self.word_before = word.lower() if is_phrase else ""
        self.label, self.evidence = classify(
            f"{word} {self.spelling}" if is_phrase else self.spelling
        )
        if not self.label:
            return
        match = re.compile(_SEPARATOR).match(text, end)
        self.closing: str = (match and match["closing"]) or ""
        self.separator: str = match["separator"] if match else ""
        self.value_start = match.end() if match else end
        self.operator = self.separator.strip(" \t*")
        self.is_flag = self.spelling.startswith("--")
        self.is_variable = self.spelling.isupper()
        self.is_header = self.spelling.lower().startswith("x-")
        self.in_query = self.before.endswith(("?", "&", "&amp;"))
        self.opens_line = not self.before.strip(" \t+-#>*\"'")


def find_names(text: str, lowered: str) -> list[Name]:
    ends = set()
    for keyword in KEYWORDS:
        position = lowered.find(keyword)
        while position >= 0:
            ahead = lowered[position : position + _NAME_LENGTH]
            rest_of_name = ahead.removesuffix(ahead.lstrip(_NAME_CHARACTERS)).rstrip(".-")
            ends.add(position + len(rest_of_name))
            position = lowered.find(keyword, position + len(rest_of_name))
    names = (Name(text, end) for end in sorted(ends))
    return [name for name in names if name.label and not _is_no_label(name)]


def find_named_values(text: str, names: list[Name]) -> list[Secret]:
    found: list[Secret] = []
    for name in names:
        if found and name.end <= found[-1].end:
            continue
        for way in (_assigned_secret, _secret_in_prose, _secret_in_code, _secret_named_afterwards):
            if secret := way(text, name):
                found.append(secret)
                break
    return found


def _is_no_label(name: Name) -> bool:
    if name.closing == "]" and MARKER_OPENING in name.before[-40:]:
        return True
    if name.is_flag and name.operator != "=":
        return name.spelling[2:].partition("-")[0] in _SWITCH_OPENINGS
    # A test's verdict, a placeholder in SQL, or the first choice in `ok ? "token" : "other"`.
    if (name.spelling == "PASS" and name.operator != "=") or name.separator == " :":
        return True
    return name.separator.startswith(" :") and "? " in name.before


def _assigned_secret(text: str, name: Name) -> Secret | None:
    """The value right after the name, however weak."""
    if not _introduces_value(name):
        return None
    start = name.value_start
    if name.operator in (":", "=") and (gap := re.compile(_BEFORE_STRING).match(text, start)):
        is_empty_variable = name.separator == "=" and "\n" in gap[0]
        start = start if is_empty_variable else gap.end()
    if passphrase := _unquoted_passphrase(text, name, start):
        return Secret(name.label, start, start + len(passphrase))
    value = Value(text, start, _delimiters(name))
    if not is_value(value.sample) or not _has_evidence(name, value.sample, _evidence_for(name)):
        return None
    if value.quote:
        is_credential = _is_quoted_credential(name, value.quote, value.sample)
    else:
        is_credential = _is_bare_credential(name, value.sample, value.after)
    return value.as_secret(name.label) if is_credential else None


def _secret_in_prose(text: str, name: Name) -> Secret | None:
    # Most sentences go on in plain words, and are not worth compiling the pattern for.
    ahead = text[name.end : name.end + REACH].split()[:12]
    if all(_is_plain(word) for word in ahead):
        return None
    if not (gap := re.compile(_IN_PROSE).match(text, name.end)):
        return None
    is_announced = gap[0].strip() != "" or name.word_before in ("with", "and", "using")
    may_be_short = name.label == "password" and is_announced
    return _made_up_value(text, name, gap.end(), SHORT if may_be_short else MEDIUM)


def _secret_in_code(text: str, name: Name) -> Secret | None:
    ahead = text[name.end : name.end + 100]
    if '"' not in ahead and "'" not in ahead:
        return None
    # The next item of a list, as opposed to the second argument of put("password", ...).
    if name.operator.startswith(",") and not name.before[:-1].endswith("("):
        return None
    gap = re.compile(_IN_CODE).match(text, name.end)
    return _made_up_value(text, name, gap.end(), MEDIUM) if gap else None


def _secret_named_afterwards(text: str, name: Name) -> Secret | None:
    """As in "... is my API key"."""
    for link in (" is my ", " is the ", " is your ", " as the "):
        head, found, adjectives = name.before.rpartition(link)
        if found and adjectives.count(" ") <= 2:
            start = name.end - len(name.before + name.spelling) + head.rfind(" ") + 1
            # "3f9a1c07be12 is the token fix" is about a commit.
            next_word = text[name.end : name.end + 20].split(" ")[1:2] if name.separator else []
            if all(map(is_prose_word, next_word)):
                return _made_up_value(text, name, start, MEDIUM)
    return None


def _is_plain(word: str) -> bool:
    letters = word.strip("\"'`*()[].,:;?")
    return len(word) < SHORT or (
        letters.isalpha() and letters[1:].islower() and len(letters) < LONG
    )


def _made_up_value(text: str, name: Name, start: int, evidence: int) -> Secret | None:
    evidence = max(name.evidence, evidence)
    first_word = text[start : start + REACH].partition(" ")[0]
    if len(first_word) < evidence:
        return None
    value = Value(text, start)
    if not (_has_evidence(name, value.sample, evidence) and is_value(value.sample)):
        return None
    is_next_setting = value.after[len(value.quote) :].startswith(":")
    is_variable = not value.quote and _names_a_variable(name, value.sample, value.after)
    if is_next_setting or is_variable or is_expression(value.sample):
        return None
    return value.as_secret(name.label)


def _introduces_value(name: Name) -> bool:
    if name.operator == ":-":
        return name.before.endswith("${")
    if name.operator == "(":
        method = name.spelling.rpartition(".")[2].lower()
        return method.startswith(("set", "with")) or (method == "password" and "." in name.spelling)
    if name.operator.startswith(","):
        # An argument list, or the likes of define("DB_PASSWORD", "...").
        is_definition = name.is_variable and name.before[:-1].endswith("(")
        return bool(name.closing) and (name.is_flag or is_definition)
    if name.operator.startswith(("=", ":", "?", "is")):
        return True
    return name.is_flag and bool(name.separator) and not name.closing


def _evidence_for(name: Name) -> int:
    if name.spelling.lower() == "pwd" and name.before.endswith(";"):
        return ANY
    # "The token is opaque", or a parser's "error near token: 'export'".
    in_sentence = name.operator == ":" and name.word_before not in ("", *_DECLARATIONS)
    if name.label != "password" and (name.operator == "is" or in_sentence):
        return max(name.evidence, SHORT)
    return name.evidence


def _has_evidence(name: Name, value: str, evidence: int) -> bool:
    # A lone `key` is as often a map's or a cache's, whose values are hashes and ids in one case.
    is_lone_key = name.spelling in ("key", "Key", "keys") and not (
        name.word_before or name.in_query
    )
    if evidence == LONG and is_lone_key and (value.islower() or value.isupper()):
        return False
    return evidence == ANY or is_convincing(value, name.label, evidence)


def _unquoted_passphrase(text: str, name: Name, start: int) -> str:
    if not (name.opens_line and name.operator in (":", "=") and "pass" in name.spelling.lower()):
        return ""
    match = re.compile(_PASSPHRASE).match(text, start) if name.separator.endswith(" ") else None
    return (
        match[0] if match and not (is_sentence(match[0]) or mentions_credential(match[0])) else ""
    )


def _delimiters(name: Name) -> str:
    if name.in_query:
        return "&#)<>"
    if name.operator == ":-":
        return "}"
    if name.is_variable or name.is_flag or name.operator != "=":
        return ""
    return ";&" if name.separator == "=" else ""


def _is_quoted_credential(name: Name, quote: str, value: str) -> bool:
    # In `input("Password: ")` the quote closes a string.
    if (name.before + name.closing).count(quote) % 2 and not value[0].isalnum():
        return False
    if name.separator == "=" and (name.is_variable or name.is_flag):
        return True
    if is_sentence(value) or (name.is_flag and value.startswith("-")):
        return False
    # HTML's accesskey attribute, or a regular expression.
    if len(value) == 1 or re.search(r"\[\^|\(\?[:P]|\\[wds][*+]|\][*+]", value):
        return False
    if quote == "`" or name.operator == "is":
        is_code = is_expression(value) or mentions_credential(value) or " " in value
        if is_technical_term(value):
            return False
        return not is_code and (is_unwordlike(value) or "pass" in name.spelling.lower())
    is_lexers = value in _LANGUAGE_WORDS or (" " in value and not is_unwordlike(value))
    if name.label == "token" and is_lexers:
        return False
    return not is_own_name(value, name.spelling)


def _is_bare_credential(name: Name, value: str, after: str) -> bool:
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
    if is_technical_term(value):
        return False
    if is_unwordlike(value) and not _names_a_variable(name, value, after):
        return True
    return _is_plain_word_credential(name, value, after)


def _names_a_variable(name: Name, value: str, after: str) -> bool:
    """Whether a word with a number in it, such as `sha256`, stands in code."""
    if re.fullmatch("[A-Za-z_]+[0-9]{1,5}[A-Za-z_]*", value) is None:
        return False
    in_brackets = name.opens_line or "(" in name.before or "{" in name.before
    is_item = in_brackets and after.startswith((",", ")", ";"))
    return is_item or "_" in value or value.endswith(("Token", "Key", "Secret"))


def _is_plain_word_credential(name: Name, value: str, after: str) -> bool:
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
