"""Which names label a credential, and how much their value must look like one."""

import re
from functools import lru_cache

from baker.redact.values import ANY, LONG, MEDIUM, SHORT, words

# Every name below holds one of these, so text without them needs no pattern.
KEYWORDS = ("pass", "pw", "secret", "token", "key", "_pat", "auth", "cred", "psk", "bearer", "jwt")

# How a name ends, without case or separators. The first match gives the label.
_LABELS = (
    (("password", "passwd", "passphrase", "requirepass", "storepass", "keypass"), "password"),
    (("sshpass", "masterauth", "rediscliauth"), "password"),
    (("secretaccesskey",), "AWS secret key"),
    (("secret", "secretkey", "secretkeybase", "vaultsecretid"), "secret"),
    (("token",), "token"),
    (("apikey",), "API key"),
    (("accesskey",), "access key"),
    (("privatekey",), "private key"),
    (("accountkey",), "account key"),
    (("appkey",), "app key"),
    (("masterkey", "encryptionkey", "signingkey"), "key"),
)
_SHORT_FOR_PASSWORD = words("pass pwd pw passcode psk")
# Words that have other meanings too.
_AMBIGUOUS = words(
    "key authkey privkey pat auth authorization credential cred creds credentials bearer jwt"
)
# What makes a key public or an index, a token a cursor or a unit of text, and a secret a name.
_HARMLESS_QUALIFIERS = {
    "key": words(
        "public pub publishable site cache foreign sort partition idempotency gpg pgp rsa eddsa"
        " host object row routing dedupe lookup unique project issue"
    ),
    "token": words(
        "page next continuation cancellation progress bos eos pad unk sep cls mask stop start end"
        " per max min"
    ),
    "secret": words("not existing pull"),
}
# After these a word is more often a parser's token, or the name of what is lacking.
_DOUBTFUL_QUALIFIERS = words(
    "unexpected expected invalid illegal unknown unrecognized missing bad current last previous"
    " prev design color"
)
# Endings that only say which of several is meant, or how it is written.
_VARIANTS = words(
    "prod production dev development staging stage stg test qa uat sandbox live local ci old new"
    " backup primary secondary admin root ro rw readonly v value string plain raw b base data"
)
# Endings that make it a fact about a credential, which may look just as random.
_ATTRIBUTES = words(
    "id uuid name file filename path dir url uri endpoint arn ref hash sha digest checksum etag"
    " fingerprint thumbprint commit version type prefix at regex pattern chars alphabet address"
    " contract encoding model host domain"
)

NO_CREDENTIAL = ("", ANY)


@lru_cache(maxsize=1024)
def classify(name: str) -> tuple[str, int]:
    """The label for a name's value, if any, and the evidence that the value must give."""
    parts = _words_in(name)
    has_variant = False
    while len(parts) > 1 and parts[-1] in _VARIANTS:
        parts.pop()
        has_variant = True
    # What stands before a dot is only the owner, as in `token.line`.
    own = parts[len(parts) - parts[::-1].index(".") :] if "." in parts else parts
    if parts[-3:] == ["api", ".", "key"] or (parts[-1:] == ["."] and has_variant):
        return _by_ending([part for part in parts if part != "."], name)[0], SHORT * has_variant
    label, evidence = _by_ending(own, name)
    if label:
        return label, max(evidence, SHORT) if has_variant and not name.isupper() else evidence
    if not own or own[-1].removesuffix("s") in _ATTRIBUTES or own[-1] in _HARMLESS_QUALIFIERS:
        return NO_CREDENTIAL
    # A plural, or an ending of the user's own: API_KEYS, DB_PASSWORD_BILLING.
    singular = [part if part.endswith("ss") else part.removesuffix("s") for part in own]
    for end in range(len(own), 0, -1):
        label, evidence = _by_ending(singular[:end], name)
        if label and (evidence == ANY or (name.isupper() and singular[end - 1] != "auth")):
            return label, max(evidence, MEDIUM)
    if name.isupper() and any(word in own[-1] for word in ("apikey", "password")):
        return "credential", MEDIUM
    return NO_CREDENTIAL


def _words_in(name: str) -> list[str]:
    return [part.lower() for part in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\.", name)]


def _by_ending(parts: list[str], name: str) -> tuple[str, int]:
    *_, qualifier, last = ["", "", *parts]
    if qualifier in _HARMLESS_QUALIFIERS.get(last, ()):
        return NO_CREDENTIAL
    joined = "".join(parts)
    for endings, label in _LABELS:
        if joined.endswith(endings):
            is_switch = qualifier in ("use", "require")
            is_doubtful = is_switch or (qualifier in _DOUBTFUL_QUALIFIERS and not name.isupper())
            return label, SHORT if is_doubtful else ANY
    is_setting = name.isupper() or name.lower().startswith(("--", "x-"))
    if last in _SHORT_FOR_PASSWORD or last in ("dbpass", "dbpwd", "rootpw", "bindpw"):
        return "password", ANY if qualifier and is_setting else SHORT
    return ("credential", LONG) if last in _AMBIGUOUS else NO_CREDENTIAL
