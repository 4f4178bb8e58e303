"""Tell a literal value from a reference, a placeholder, code or prose."""

import re

from baker.redact.secret import MARKER_OPENING

# No judgement looks further than this, which keeps the whole search linear.
REACH = 200

_REFERENCE_OPENINGS = ("{{", "{%", "<%", "$(", "${", "#{", "%{", "%(", MARKER_OPENING.strip())
_REFERENCE = r"""(?x)
    \$[A-Za-z_][\w:]*(?:$|[-/.\[\s\\]) | \$[0-9@*]$ | %\w+%$ | %[a-z]$ | @\w+@$
  | \{[\w.:!\[\]()'" -]*(?:\}|$) | <[^<>]*> | <[A-Za-z_-]+$ | \[[A-Za-z_ .-]*\]$ | __\w+__$
  | (?:env|file|cmd|keyring|secret|vault|arn|input):
  | .*[:_/-]\$[A-Z_]+$ | .*\{[A-Za-z_][\w.]*\}
"""
_PLACEHOLDER = r"""(?xi)
    (?:[a-z]{2,10}[_-]){0,3}(?:x{3,}|\*{3,}|\.{3}|\u2026)[x*._-]*$ | [\w-]{0,16}(?:\.{3}|\u2026)$
  | (?:[a-z]+[_-])?(?:your|insert|replace|enter|paste)[_ -][a-z_ -]*$ | [a-z_ -]+[_ -]here$
"""
_LOCATION = r"""(?x)
    (?:\.{1,2}|~)[/\\] | [A-Za-z]:\\ | /[a-z_.-]+(?:/[\w.-]*)*$ | /Users/ | [a-z][a-z0-9+]*://
  | [\w./-]+\.(?:pem|key|json|txt|p8|p12|pub|env|ya?ml|toml|md|html|php|py|rb|go|[jt]sx?)$
"""
_VALIDATION_RULES = r"(?:required|nullable|sometimes|confirmed|string|bail|min:[0-9]+)(?:\||$)"
_CREDENTIAL_WORD = r"(?i)pass(?:w|phrase|$)|secret|token|key|pwd|credential"


def words(listing: str) -> frozenset[str]:
    return frozenset(listing.split())


_SETTINGS = words(
    "null nil none undefined true false yes no on off 0 1 n/a empty unset required optional hashed"
    " encrypted redacted filtered hidden masked placeholder todo tbd read write inherit auto"
    " enabled disabled str string bytes int integer number float bool boolean any unknown object"
    " text bearer basic"
)
_PROSE = words(
    "a an and are as at be but by can for from has if in instead is it may must not of only or"
    " that the then this to was when which will with without you your argument arguments auth"
    " authentication authorization credential credentials flag flags header headers option options"
    " parameter scheme switch token tokens value values"
)


def is_literal(value: str) -> bool:
    """Whether `value` could be the credential itself, rather than stand in for one."""
    value = value[:REACH].strip()
    if not any(map(str.isalnum, value)) or value.lower() in _SETTINGS:
        return False
    if any(opening in value for opening in _REFERENCE_OPENINGS):
        return False
    patterns = (_REFERENCE, _PLACEHOLDER, _LOCATION, _VALIDATION_RULES)
    return not any(re.match(pattern, value) for pattern in patterns)


def is_prose_word(value: str) -> bool:
    return value.lower().rstrip(".:") in _PROSE


def is_sentence(value: str) -> bool:
    """Whether `value` reads as a message or a description, which a passphrase seldom does."""
    parts = value[:REACH].split()
    if len(parts) < 2:
        return False
    return (
        parts[-1].endswith((".", ":", "?"))
        or any(map(is_prose_word, parts))
        or (parts[0].istitle() and parts[0].isalpha() and mentions_credential(value))
    )


def mentions_credential(value: str) -> bool:
    return re.search(_CREDENTIAL_WORD, value[:REACH]) is not None


def is_variable_name(value: str) -> bool:
    """Whether `value` is the likes of GITHUB_TOKEN, naming a credential kept elsewhere."""
    return re.fullmatch("[A-Z][A-Z_-]*", value) is not None and mentions_credential(value)


def is_expression(value: str) -> bool:
    """Whether an unquoted `value` is a call, a subscript or an attribute."""
    call = r"[A-Za-z_][\w.:>?!-]*+(?:\(\)|[(\[<{][\w$.:*&(\[<,|-]*(?:[)\]>}](?!\w)|$))"
    attribute = r"[A-Za-z_]\w{0,30}(?:(?:[?!]?\.|::|->)[A-Za-z_]\w{0,40})+[!?]?$"
    operand = r"[(\[{]|[:@&*!]+[A-Za-z_.]+$"
    return re.match(f"[:@&*!]*+(?:{call}|{attribute})|{operand}", value[:REACH]) is not None


def is_unwordlike(value: str) -> bool:
    """Whether `value` mixes letters with digits or symbols as words and identifiers seldom do."""
    value = value[:REACH]
    if len(value) < 6 or not value.isascii() or not any(map(str.isalpha, value)):
        return False
    if re.fullmatch("[A-Za-z0-9+/]{32,}=*", value) and re.search("[A-Z]{3}|[+=]", value):
        return True
    return re.search("[0-9]|[A-Za-z][!@#$%^&*][A-Za-z]", value) is not None
