"""Tell a literal value from a reference, a placeholder, code or prose."""

import re

from baker.redact.secret import MARKER_OPENING

# No judgement looks further than this, which keeps the whole search linear.
REACH = 200
# Evidence: the fewest characters of a value that must also look made up. ANY takes every literal.
ANY, SHORT, MEDIUM, LONG = 0, 6, 10, 16

_REFERENCE_OPENINGS = ("{{", "{%", "<%", "$(", "${", "#{", "%{", "%(", MARKER_OPENING.strip())
_REFERENCE = r"""(?x)
    \$[A-Za-z_][\w:]*(?:$|[-/.\[\s\\]) | \$[0-9@*]$ | %\w+%$ | %[a-z]$ | @[a-z]+\.[a-z.]+$
  | @[\w.]+@$ | \{[\w.:!\[\]()'" -]*(?:\}|$) | <[^<>]*> | <[A-Za-z_-]+$ | \[[A-Za-z_ .-]*\]$
  | __\w+__$ | (?:env|file|cmd|keyring|secret|vault|arn|input|catalog|workspace):
  | .*[:_/-]\$[A-Z_]+$ | .*\{[A-Za-z_][\w.]*\}
"""
_PLACEHOLDER = r"""(?xi)
    (?:[a-z]{2,10}[_-]){0,3}(?:x{3,}|\*{3,}|\.{3}|\u2026)[x*._-]*$ | [\w-]{0,16}(?:\.{3}|\u2026)$
  | (?:[a-z]+[_-])?(?:your|insert|replace|enter|paste|placeholder)[_ -][a-z_ -]*$
  | [a-z_ -]+[_ -]here$
"""
_LOCATION = r"""(?x)
    (?:\.{1,2}|~)[/\\] | [A-Za-z]:\\ | /[a-z_.-]+(?:/[\w.-]*)*$ | /Users/ | [a-z][a-z0-9+]*://
  | [\w./-]+\.(?:pem|key|crt|jsonl?|txt|p8|p12|pub|env|ya?ml|toml|md|html|php|py|rb|go|[jt]sx?
      |csv|tsv|xml|pdf|png|jpe?g|svg|zip|gz|parquet|log|sql)(?::[0-9]+)*$
"""
_VERSION_COLOUR_OR_PUBLISHABLE_KEY = (
    r"[~^>=v]{0,2}[0-9]{1,3}\.[0-9]{1,3}(?:[.-]|$)|#[0-9A-Fa-f]{6}$|pk_|sb_publishable_"
)
_VALIDATION_RULES = r"(?:required|nullable|sometimes|confirmed|string|bail|min:[0-9]+)(?:\||$)"
# What a sentence says of a credential: "base64-encoded", "HS256", "32-byte", "v2-only".
_TECHNICAL_TERM = r"""(?xi)
    (?: (?:base|sha|md|aes|rsa|utf|[ehpr]s|ed|x|pkcs|rfc|iso|oauth|argon|pbkdf|uuid|hmac-sha
        |u?int|fido)
        [-_.v]?[0-9]{1,5}(?:url|id|mb4|[abid])? (?:[-/:+].*|'?e?d)?
      | [0-9]{1,5}\+?-?(?:bit|byte|char|digit|hex|sec|min|hour|day)[a-z-]*
      | [a-z0-9]{1,12}-(?:[a-z]{3,}ed|only|safe|compatible|compliant|specific|style|like) )$
"""
# One part of a path or a compound name: a word or two, perhaps with a number, or a number.
_WORD = (
    "[A-Za-z]?[a-z]{0,15}(?:[A-Z][a-z]{2,15}){0,4}[0-9]{0,5}|[A-Z]{1,12}[0-9]{0,5}"
    "|[0-9T]+[A-Za-z]{0,2}|[a-z][0-9]{1,2}[a-z]"
)
_IDENTIFIER = r"(?:[A-Z]{1,6}|[A-Z]?[a-z]{1,15})[0-9]{0,5}(?:[A-Z][a-z]{2,15}[0-9]{0,4}){2,8}"
_UNPRONOUNCEABLE = (
    "[a-z](?=[A-Z](?![a-z]{2}))|[A-Z]{2}[a-z](?![a-z])"
    "|[b-df-hj-np-tv-xz]{4}|[jqJQ][b-df-hj-np-tv-z]"
)
_CREDENTIAL_WORD = r"(?i)pass(?:w|phrase|$)|secret|token|key|pwd|credential"


def words(listing: str) -> frozenset[str]:
    return frozenset(listing.split())


_SETTINGS = words(
    "null nil none undefined true false yes no on off 0 1 n/a empty unset required optional hashed"
    " encrypted redacted filtered hidden masked placeholder todo tbd read write inherit auto"
    " enabled disabled str string bytes int integer number float bool boolean any unknown object"
    " text bearer basic allow deny ask x-oauth-basic"
)
_PROSE = words(
    "a an and are as at be but by can for from has if in instead is it may must not of on only or"
    " that the then this to was when which will with without you your argument arguments auth"
    " authentication authorization credential credentials flag flags header headers option options"
    " parameter scheme switch token tokens value values"
)


def is_value(value: str) -> bool:
    """Whether `value` could be the credential itself, rather than stand in for one."""
    value = value[:REACH].strip()
    if not any(map(str.isalnum, value)) or value.lower() in _SETTINGS or _is_variable_name(value):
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


def _is_variable_name(value: str) -> bool:
    """Whether `value` is the likes of GITHUB_TOKEN, naming a credential kept elsewhere."""
    return re.fullmatch("[A-Z][A-Z_-]*", value) is not None and mentions_credential(value)


def is_own_name(value: str, name: str) -> bool:
    """A form's label, or a constant that spells its name: ACCESS_TOKEN = "access_token"."""
    if value in ("password", "secret") or not mentions_credential(value):
        return False
    return _letters(name).endswith(_letters(value))


def is_technical_term(value: str) -> bool:
    return re.match(_TECHNICAL_TERM, value[:REACH]) is not None


def is_convincing(value: str, label: str, shortest: int) -> bool:
    """Whether `value` looks made up, for where the words before it leave room for doubt."""
    value = value.partition(",")[0]
    if len(value) < shortest or " " in value or not is_unwordlike(value):
        return False
    if is_technical_term(value):
        return False
    # People build passwords from words and any symbol. Tokens are not built so.
    if label != "password":
        return bool(re.fullmatch(r"[\w+/.~:%!@#$^&*|-]+=*", value)) and not _is_made_of_words(value)
    if re.search(r"\][*+{]|\\[wds]|^[a-z0-9_]+=[^=]|^pass:", value):
        return False
    may_be_a_name = re.search("[_/]" if shortest <= SHORT else "[_/.-]", value)
    return not (may_be_a_name and _is_made_of_words(value))


def _is_made_of_words(value: str) -> bool:
    """A path, a compound such as `user:42:v2`, or an identifier such as `oauth2AccessToken`."""
    if (re.match("[a-z]{3,15}/", value) and value.islower()) or re.fullmatch(_IDENTIFIER, value):
        return True
    parts = re.split("[-_./:=,@]", value)
    return len(parts) > 1 and all(re.fullmatch(f"{_WORD}|{_IDENTIFIER}", part) for part in parts)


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
        return not any(is_convincing(part, "token", LONG) for part in value.split("."))
    return is_call(value)


def is_unwordlike(value: str) -> bool:
    """Whether `value` mixes cases, digits or symbols as words and identifiers seldom do."""
    value = value[:REACH]
    if len(value) < 6 or not value.isascii() or not any(map(str.isalpha, value)):
        return False
    if re.fullmatch("[A-Za-z+/_-]{10,}+=*", value):
        # Random letters change case every few places, and run to many consonants.
        return len(re.findall(_UNPRONOUNCEABLE, value)) >= 2
    return re.search("[0-9!@#$%^&*](?:(?<=[0-9])|(?<=[A-Za-z].)[A-Za-z])", value) is not None


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text)).lower()
