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
_VERSION_COLOUR_OR_PUBLISHABLE_KEY = (
    r"[~^>=v]{0,2}[0-9]{1,3}\.[0-9]{1,3}(?:[.-]|$)|#[0-9A-Fa-f]{6}$|pk_|sb_publishable_"
)
_VALIDATION_RULES = r"(?:required|nullable|sometimes|confirmed|string|bail|min:[0-9]+)(?:\||$)"
_CREDENTIAL_WORD = r"(?i)pass(?:w|phrase|$)|secret|token|key|pwd|credential"


def words(listing: str) -> frozenset[str]:
    return frozenset(listing.split())


_SETTINGS = words(
    "null nil none undefined true false yes no on off 0 1 n/a empty unset required optional hashed"
    " encrypted redacted filtered hidden masked placeholder todo tbd read write inherit auto"
    " enabled disabled str string bytes int integer number float bool boolean any unknown object"
    " text bearer basic allow deny ask"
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
    patterns = (
        _REFERENCE,
        _PLACEHOLDER,
        _LOCATION,
        _VERSION_COLOUR_OR_PUBLISHABLE_KEY,
        _VALIDATION_RULES,
    )
    return not any(re.match(pattern, value) for pattern in patterns)


def is_prose_word(value: str) -> bool:
    return value.lower().rstrip(".:") in _PROSE


def is_sentence(value: str) -> bool:
    """Whether `value` reads as a message or a description, which a passphrase seldom does."""
    parts = value[:REACH].split()
    if len(parts) < 2:
        return False
    if parts[-1].endswith((".", ":", "?")) or (len(parts) > 2 and any(map(is_prose_word, parts))):
        return True
    is_short_label = len(parts) <= 3 and "".join(parts).isalpha()
    return parts[0].istitle() and (is_short_label or mentions_credential(value))


def mentions_credential(value: str) -> bool:
    return re.search(_CREDENTIAL_WORD, value[:REACH]) is not None


def is_variable_name(value: str) -> bool:
    """Whether `value` is the likes of GITHUB_TOKEN, naming a credential kept elsewhere."""
    return re.fullmatch("[A-Z][A-Z_-]*", value) is not None and mentions_credential(value)


def is_call(value: str) -> bool:
    """Whether an unquoted `value` opens a call, a subscript or a collection."""
    arguments = r"\(\)|[(\[<{][\w$.:*&(\[<,|=-]*(?:[)\]>}](?!\w)|$)"
    pattern = rf"[(\[{{]|[:@&*!]*+[A-Za-z_][\w$.:>?!-]*+(?:{arguments})"
    return re.match(pattern, value[:REACH]) is not None


def is_expression(value: str) -> bool:
    """Whether an unquoted `value` is a call, an attribute or a name with a sigil."""
    value = value[:REACH]
    attribute = r"[A-Za-z_]\w{0,30}+(?:(?:[?!]?\.|::|->)[A-Za-z_]\w{0,40}+)+[!?]?"
    if re.fullmatch(f"[:@&*!]*+{attribute}|[:@&*!]+[A-Za-z_.]+", value):
        # Some tokens have dots in them too.
        return not any(len(part) >= 16 and is_unwordlike(part) for part in value.split("."))
    return is_call(value)


def is_unwordlike(value: str) -> bool:
    """Whether `value` mixes cases, digits or symbols as words and identifiers seldom do."""
    value = value[:REACH]
    if len(value) < 6 or not value.isascii() or not any(map(str.isalpha, value)):
        return False
    if re.fullmatch("[A-Za-z+/]{16,}+=*", value):
        # Random letters are capitals half the time, those of camelCase far less often.
        return 1 / 3 <= sum(map(str.isupper, value)) / len(value) <= 0.8
    return re.search("[0-9!@#$%^&*](?:(?<=[0-9])|(?<=[A-Za-z].)[A-Za-z])", value) is not None
