"""Credentials whose place is fixed by a syntax: URLs, HTTP headers and curl's arguments."""

import re

from baker.redact.form import Form, is_argument_of
from baker.redact.secret import Secret
from baker.redact.values import (
    LONG,
    MEDIUM,
    is_expression,
    is_prose_word,
    is_unwordlike,
    is_value,
)

_QUOTE = r"""(?:\\{0,3}["'`])"""
_HEADER_SEPARATOR = rf"{_QUOTE}?\]?[ \t]{{0,8}}(?:=>|[:=]|(?P<comma>,)(?= ?{_QUOTE}))[ \t]{{0,40}}"
# A vendor's own scheme is any word, so it counts only before something with a digit in it.
_SCHEMES = (
    "bearer|basic|token|bot|api-?key|key|negotiate|ntlm|oauth|ssws"
    r"|[a-z-]{2,20}(?= (?=[\w.-]{0,40}[0-9])[\w.+/=-]{6,200}+(?:[\"'\r\n]|\Z))"
)
_CREDENTIAL = r"""[^\s"'`\\,;&]*[^\s"'`\\,;&.)]"""
_TOKEN_AS_USER = Form(
    "", r"://(?=[\w%+=.~-]{16,400}+(?::|:x-oauth-basic|:[xX])?@)", "token", LONG, ":@"
)
_PASSWORD_WITH_SLASH = Form(
    "", r"://[\w.%+-]{1,100}+:(?![0-9]+/)(?=[\w+/=]{10,100}+@\w)", evidence=MEDIUM, ends="@"
)


def find_protocol_credentials(text: str, lowered: str) -> list[Secret]:
    found = []
    if "://" in text and "@" in text:
        found += _find_url_passwords(text)
        found += _TOKEN_AS_USER.find(text)
        found += _PASSWORD_WITH_SLASH.find(text)
    if "authorization" in lowered:
        found += _find_authorizations(text, lowered)
    if "Bearer " in text:
        found += _find_bearer_tokens(text)
    if "cookie" in lowered:
        found += _find_cookies(text, lowered)
    if "curl" in text:
        found += _find_curl_passwords(text)
    return found


def _find_url_passwords(text: str) -> list[Secret]:
    user = r"""[^\s:/?#"'`<>\[\\]*+"""
    port = r"[0-9]{1,5}[?#,;)|']"
    matches = re.finditer(rf"""://{user}:(?!{port})([^\s/"`\\]+)@(?!sha256:)""", text)
    # In `${env:USER}` the colon belongs to the reference.
    return [
        Secret("password", *match.span(1))
        for match in matches
        if is_value(password := _after_user(match[0][3:-1])) and len(password) <= len(match[1])
    ]


def _after_user(user_and_password: str) -> str:
    user, _, password = user_and_password.partition(":")
    return password.partition(":")[2] if "{" in user and "}" not in user else password


def _find_authorizations(text: str, lowered: str) -> list[Secret]:
    pattern = (
        rf"authorization{_HEADER_SEPARATOR}(?P<quote>[bf]?{_QUOTE})?+"
        rf"(?P<scheme>(?:{_SCHEMES}) {{1,8}})?+"
        rf"(?P<value>{_CREDENTIAL})"
    )
    found = []
    for match in re.finditer(pattern, lowered):
        start, end = match.span("value")
        value = text[start:end]
        if match["scheme"]:
            is_credential = not is_prose_word(value) and value != "realm="
        elif match["comma"]:
            is_credential = False
        elif text.startswith(" ", end):
            is_credential = is_unwordlike(value)
        else:
            is_header = text.startswith("A", match.start()) and not text.startswith(",", end)
            is_credential = bool(match["quote"]) or is_unwordlike(value) or is_header
        if is_credential and is_value(value) and not is_expression(value):
            found.append(Secret("authorization", start, end))
    return found


def _find_bearer_tokens(text: str) -> list[Secret]:
    found = []
    for match in re.finditer(r"Bearer ([\w.~+/-]*[\w~+/-]=*)", text, re.ASCII):
        value = match[1]
        is_whole_value = text.endswith(("=", '"', "'", ": "), 0, match.start()) and (
            text[match.end() : match.end() + 1] in "\"'\\\r\n"
        )
        if is_whole_value:
            is_credential = not is_prose_word(value)
        else:
            is_credential = len(value) >= 16 and is_unwordlike(value)
        if is_credential and is_value(value):
            found.append(Secret("bearer token", *match.span(1)))
    return found


def _find_cookies(text: str, lowered: str) -> list[Secret]:
    crumb = r"""[^\s"'`\\;]"""
    pairs = rf"[\w.%-]{{1,100}}={crumb}*+(?:; ?[\w.%-]{{1,100}}(?:={crumb}*+|(?=[;\"'\r\n]|$)))*+"
    found = []
    for match in re.finditer(rf"cookie{_HEADER_SEPARATOR}{_QUOTE}?(?P<pairs>{pairs})", lowered):
        start, end = match.span("pairs")
        values = (pair.partition("=")[2] for pair in text[start:end].split(";"))
        if any(is_value(value) and not is_expression(value) for value in values):
            found.append(Secret("cookie", start, end))
    return found


def _find_curl_passwords(text: str) -> list[Secret]:
    pattern = (
        r"""[ \t](?:-[a-zA-Z]{0,4}u ?|--(?:proxy-)?user[ =])(["']?)[^\s:"']{0,200}:"""
        r"""((?<=:)(?:(?!\1)[^\n]){1,200}(?=\1)|[^\s"'`\\]+)"""
    )
    found = []
    for match in re.finditer(pattern, text):
        # Other programs give -u another meaning, as in `docker run -u 1000:1000`.
        in_curl = is_argument_of(["curl"], text, match.start() + 1)
        if in_curl and is_value(match[2]) and is_value(_after_user(match[0]).strip("\"'")):
            found.append(Secret("password", *match.span(2)))
    return found
