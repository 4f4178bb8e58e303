"""Credentials that identify themselves, mostly by a vendor's prefix."""

import re

from baker.redact.secret import Secret

# Minimum lengths, not exact ones: vendors change formats and pastes get cut.
_ALNUM = "[A-Za-z0-9]{16,}"
_HEX = "[0-9a-f]{16}[A-Za-z0-9]*"
_BASE64 = "[A-Za-z0-9+/]{16,}=*"
# Lower-case words joined by dashes or underscores are a name that happens to share the prefix.
_NOT_WORDS = r"(?!(?:[a-z]{1,15}[0-9]{0,2}[_.-]){1,12}[a-z]{1,15}[0-9]{0,2}(?![\w-]))"
_URL_SAFE = _NOT_WORDS + r"[\w-]{16,}"
_DOTTED = _URL_SAFE + r"(?:\.[\w-]+)*+"
# After a prefix short enough to open an identifier, ask for more than a word or camelCase.
_UNWORDLIKE = "(?=[A-Za-z]{0,64}(?:[0-9]|[A-Z]{2}))"

_PREFIXED = (
    ("Anthropic key", ("sk-ant-",), _URL_SAFE),
    ("OpenAI key", ("sk-proj-", "sk-svcacct-", "sk-admin-"), _URL_SAFE),
    ("OpenRouter key", ("sk-or-v1-",), _ALNUM),
    ("OpenAI key", ("sk-",), _UNWORDLIKE + _ALNUM),
    ("Groq key", ("gsk_",), _ALNUM),
    ("xAI key", ("xai-",), _ALNUM),
    ("Perplexity key", ("pplx-",), _ALNUM),
    ("Hugging Face token", ("hf_", "api_org_"), f"(?:{_UNWORDLIKE}|(?=[A-Za-z]{{34}})){_ALNUM}"),
    ("Google API key", ("AIza",), _URL_SAFE),
    ("Google OAuth secret", ("GOCSPX-",), _URL_SAFE),
    ("Google access token", ("ya29.",), r"(?:[a-z]\.)?" + _DOTTED),
    ("AWS key id", ("AKIA",), "[A-Z0-9]{12,}+(?![a-z])"),
    ("AWS key id", ("ASIA", "ABIA", "ACCA"), "[A-Z2-7]{16}(?![A-Za-z0-9])"),
    ("AWS Bedrock key", ("ABSK",), _BASE64),
    ("GitHub token", ("ghp_", "gho_", "ghu_", "ghs_", "ghr_"), _ALNUM),
    ("GitHub token", ("github_pat_",), _NOT_WORDS + r"\w{16,}"),
    ("GitLab token", ("glpat-", "gldt-", "glrt-"), _DOTTED),
    ("npm token", ("npm_",), _UNWORDLIKE + _ALNUM),
    ("PyPI token", ("pypi-AgE",), _URL_SAFE),
    ("RubyGems key", ("rubygems_",), _HEX),
    ("Docker Hub token", ("dckr_pat_",), _URL_SAFE),
    ("Slack token", ("xox",), r"(?:e\.xox)?[bpearos]-[0-9][A-Za-z0-9-]{15,}"),
    ("Slack token", ("xapp-",), "[0-9][A-Za-z0-9-]{15,}"),
    ("Stripe key", ("sk_", "rk_"), "(?:live|test|prod)_[A-Za-z0-9]{10,}"),
    ("Stripe webhook secret", ("whsec_",), _BASE64),
    ("SendGrid key", ("SG.",), rf"(?:(?=[\w-]{{22}}\.)|{_UNWORDLIKE}){_DOTTED}"),
    ("Twilio key", ("SK",), "[0-9a-fA-F]{16,}+(?![A-Za-z])"),
    ("Shopify token", ("shpat_",), _HEX),
    ("DigitalOcean token", ("dop_v1_", "doo_v1_", "dor_v1_"), _HEX),
    ("Supabase key", ("sbp_",), _HEX),
    ("Supabase key", ("sb_secret_",), _URL_SAFE),
    ("Sentry token", ("sntryu_", "sntrys_"), r"[A-Za-z0-9+/]{16}[\w+/=]*"),
    ("Linear key", ("lin_api_",), _ALNUM),
    ("Notion token", ("ntn_",), _ALNUM),
    ("Vault token", ("hvs.",), _URL_SAFE),
    ("Doppler token", ("dp.pt.",), _ALNUM),
    ("1Password token", ("ops_",), r"(?:eyJ|(?=[A-Za-z0-9+/]{100}))[\w+/-]{16,}=*"),
    ("age key", ("AGE-SECRET-KEY-1",), _ALNUM),
    ("Django secret key", ("django-insecure-",), _NOT_WORDS + r"[\w!@#$%^&*()=+-]{16,}"),
)

# Label, keyword, and a pattern whose only group is the value.
_IRREGULAR = (
    ("JWT", ".ey", r"(ey[\w-]{17,}+\.ey[\w-]{8,}(?:\.[\w-]+)?)"),
    ("Azure client secret", "Q~", r"([\w.~-]{3}[0-9]Q~[\w.~-]{15,}[\w~-])"),
    ("Telegram bot token", ":A", r"(?:bot)?([0-9]{5,16}:A[\w-]{16,})"),
    (
        "Slack webhook",
        "hooks.slack.com/",
        r"hooks\.slack\.com/(?:services|workflows|triggers)/([A-Za-z0-9/]{16,})",
    ),
    ("Discord webhook", "/api/webhooks/", r"api/webhooks/[0-9]{15,22}/([\w-]{16,})"),
)

# In raw JSON and in URLs, the separator in front of a token ends in a letter or digit.
_AFTER_ESCAPE = r"(?<=\\[nrt])|(?<=%[0-9A-F]{2})"

_PEM_TITLE = "[A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----"
# Without key material after it, an opening line is only being talked about.
_PEM_MATERIAL = (
    r"(?:[\s\"'+,.>#*-]|\\{1,4}[nr]){0,80}+"
    r"(?:[A-Za-z0-9+/]{16}|[A-Za-z0-9+/=]{1,15}\s*+(?:\Z|-----)|(?:Proc-Type|Version|Comment):)"
)


def find_shapes(text: str) -> list[Secret]:
    found = _find_private_keys(text)
    # Looking for so many prefixes is slow, and only a long word can be one of these.
    long_words = " ".join({word for word in text.split() if len(word) >= 16})
    if not long_words:
        return found
    for label, prefixes, body in _PREFIXED:
        for prefix in prefixes:
            if prefix in long_words:
                found += _find_prefixed(text, label, prefix, body)
    for label, keyword, pattern in _IRREGULAR:
        if keyword in long_words:
            matches = re.finditer(rf"(?:(?<![\w-])|{_AFTER_ESCAPE}){pattern}", text, re.ASCII)
            found += [Secret(label, *match.span(1)) for match in matches]
    return found


def _find_prefixed(text: str, label: str, prefix: str, body: str) -> list[Secret]:
    # Most sightings are inside a word ("task-list") and need no pattern at all.
    found = []
    start = text.find(prefix)
    while start >= 0:
        end = start + len(prefix)
        if _opens_word(text, start) and (match := re.compile(body, re.ASCII).match(text, end)):
            end = match.end()
            found.append(Secret(label, start, end))
        start = text.find(prefix, end)
    return found


def _opens_word(text: str, position: int) -> bool:
    before = text[max(0, position - 3) : position]
    if not (before[-1:].isalnum() and before[-1].isascii()):
        return True
    return before.endswith(("\\n", "\\r", "\\t")) or (len(before) == 3 and before[0] == "%")


def _find_private_keys(text: str) -> list[Secret]:
    if "PRIVATE KEY" not in text:
        return []
    pattern = f"(?s)-----BEGIN {_PEM_TITLE}(?={_PEM_MATERIAL}).*?(?:-----END {_PEM_TITLE}|\\Z)"
    return [Secret("private key", *match.span()) for match in re.finditer(pattern, text)]
