"""Made-up secrets, assembled at run time so that no file holds anything a scanner would flag."""

import random
import string
from typing import NamedTuple

ALNUM = string.ascii_letters + string.digits
URL_SAFE = ALNUM + "_-"
BASE64 = ALNUM + "+/"
HEX = "0123456789abcdef"
BASE32 = string.ascii_uppercase + "234567"


class Sample(NamedTuple):
    shape: int
    label: str
    value: str
    before: str = ""
    after: str = ""

    @property
    def text(self):
        return self.before + self.value + self.after

    @property
    def redacted(self):
        return f"{self.before}[redacted {self.label}]{self.after}"


def noise(length, alphabet=ALNUM, seed=0):
    return "".join(random.Random(f"{seed}:{length}").choices(alphabet, k=length))


def github_token(seed=0):
    return "ghp_" + noise(36, seed=seed)


def pem_line(edge, title):
    return f"-----{edge} {title}-----"


def pem(title="RSA PRIVATE KEY", seed=0):
    body = [noise(64, BASE64, f"{seed}:{row}") for row in range(4)]
    return "\n".join([pem_line("BEGIN", title), *body, pem_line("END", title)])


def prefixed_samples(seed=0):
    """Tokens that are recognised with nothing around them, even when cut short."""

    def body(length, alphabet=ALNUM):
        return noise(length, alphabet, seed)

    rows = [
        (1, "Anthropic key", "sk-ant-api03- sk-ant-admin01-", body(93, URL_SAFE) + "AA"),
        (2, "Anthropic key", "sk-ant-oat01- sk-ant-ort01-", body(95, URL_SAFE)),
        (3, "OpenAI key", "sk-proj- sk-svcacct- sk-admin-", body(156, URL_SAFE)),
        (4, "OpenAI key", "sk-", body(48)),
        (5, "OpenRouter key", "sk-or-v1-", body(64, HEX)),
        (6, "Groq key", "gsk_", body(52)),
        (6, "xAI key", "xai-", body(80)),
        (7, "Perplexity key", "pplx-", body(48)),
        (8, "Hugging Face token", "hf_ api_org_", body(34, string.ascii_letters)),
        (9, "Google API key", "AIza", body(35, URL_SAFE)),
        (10, "Google OAuth secret", "GOCSPX-", body(28, URL_SAFE)),
        (10, "Google access token", "ya29. ya29.c.", f"{body(90, URL_SAFE)}.{body(40)}"),
        (11, "AWS key id", "AKIA ASIA ABIA ACCA", body(16, BASE32)),
        (13, "AWS Bedrock key", "ABSK", body(130, BASE64) + "=="),
        (14, "Azure client secret", body(3) + "8Q~", f"{body(20, URL_SAFE)}.~{body(12)}"),
        (16, "GitHub token", "ghp_ gho_ ghu_ ghs_ ghr_", body(36)),
        (17, "GitHub token", "github_pat_", f"{body(22)}_{body(59)}"),
        (18, "GitLab token", "glpat- gldt- glrt-", body(20, URL_SAFE)),
        (18, "GitLab token", "glpat-", f"{body(60, URL_SAFE)}.01.{body(9)}"),
        (19, "npm token", "npm_", body(36)),
        (20, "PyPI token", "pypi-AgE", body(150, URL_SAFE)),
        (21, "RubyGems key", "rubygems_", body(48, HEX)),
        (22, "Docker Hub token", "dckr_pat_", body(27, URL_SAFE)),
        (
            23,
            "Slack token",
            "xoxb- xoxp- xoxe- xoxa- xoxr- xoxo- xoxs- xapp-",
            f"{body(12, string.digits)}-{body(13, string.digits)}-{body(24)}",
        ),
        (25, "Stripe key", "sk_live_ sk_test_ sk_prod_ rk_live_", body(24)),
        (26, "Stripe webhook secret", "whsec_", body(32, BASE64)),
        (27, "SendGrid key", "SG.", f"{body(22, URL_SAFE)}.{body(43, URL_SAFE)}"),
        (28, "Twilio key", "SK", body(32, HEX)),
        (29, "Telegram bot token", body(10, string.digits) + ":A", body(34, URL_SAFE)),
        (30, "Shopify token", "shpat_", body(32, HEX)),
        (31, "DigitalOcean token", "dop_v1_ doo_v1_ dor_v1_", body(64, HEX)),
        (32, "Supabase key", "sbp_", body(40, HEX)),
        (32, "Supabase key", "sb_secret_", body(31, URL_SAFE)),
        (33, "Sentry token", "sntryu_", body(64, HEX)),
        (33, "Sentry token", "sntrys_", f"{body(120, BASE64)}=_{body(43, BASE64)}"),
        (34, "Linear key", "lin_api_", body(40)),
        (34, "Notion token", "ntn_", body(11, string.digits) + body(35)),
        (35, "Vault token", "hvs.", body(100, URL_SAFE)),
        (35, "Doppler token", "dp.pt.", body(43)),
        (36, "1Password token", "ops_eyJ", body(250, BASE64)),
        (36, "age key", "AGE-SECRET-KEY-1", body(58, BASE32)),
        (37, "JWT", f"eyJ{body(33)}.eyJ", f"{body(60, URL_SAFE)}.{body(43, URL_SAFE)}"),
        (40, "Django secret key", "django-insecure-", body(50, ALNUM + "!@#$%^&*(-_=+)")),
    ]
    return [
        Sample(shape, label, prefix + rest)
        for shape, label, prefixes, rest in rows
        for prefix in prefixes.split()
    ]


def anchored_samples(seed=0):
    """Secrets that are recognised by what stands next to them."""

    def body(length, alphabet=ALNUM):
        return noise(length, alphabet, seed)

    hook = f"T{body(8)}/B{body(9)}/{body(24)}"
    return [
        Sample(12, "AWS secret key", body(40, BASE64), "AWS_SECRET_ACCESS_KEY="),
        Sample(12, "AWS secret key", body(40, BASE64), "aws_secret_access_key = "),
        Sample(12, "token", body(600, BASE64), '{"SessionToken": "', '"}'),
        Sample(15, "account key", body(86, BASE64) + "==", "Name=a;AccountKey=", ";Suffix=b"),
        Sample(24, "Slack webhook", hook, "https://hooks.slack.com/services/"),
        Sample(24, "Slack webhook", hook, "https://hooks.slack.com/workflows/"),
        Sample(24, "Slack webhook", hook, "https://hooks.slack.com/triggers/"),
        Sample(38, "private key", pem(seed=seed)),
        Sample(38, "private key", pem("OPENSSH PRIVATE KEY", seed)),
        Sample(38, "private key", pem("PGP PRIVATE KEY BLOCK", seed)),
        Sample(38, "private key", pem("PRIVATE KEY", seed).replace("\n", "\\n"), '"', '"'),
        Sample(39, "app key", f"base64:{body(43, BASE64)}=", "APP_KEY="),
        Sample(40, "key", body(32, HEX), "RAILS_MASTER_KEY="),
        Sample(40, "secret", body(128, HEX), "SECRET_KEY_BASE="),
        Sample(40, "secret", body(128, HEX), "secret_key_base: "),
        Sample(41, "password", body(12), "postgres://app:", "@db:5432/app"),
        Sample(41, "password", f"{body(5)}@{body(6)}", "redis://:", "@cache"),
        Sample(42, "bearer token", body(29) + "7", "sent Bearer ", " again"),
        Sample(42, "authorization", body(30), "Authorization: Bearer "),
        Sample(42, "authorization", body(22, BASE64) + "==", "Authorization: Basic "),
        Sample(42, "authorization", body(40, HEX), "-H 'authorization: token ", "'"),
        Sample(42, "API key", body(20), "X-Api-Key: "),
        Sample(42, "cookie", f"sid={body(20)}; theme=dark", "Cookie: "),
        Sample(43, "password", body(10), "DB_PASSWORD="),
        Sample(43, "secret", body(24), '{"clientSecret": "', '", "port": 1}'),
        Sample(43, "access key", body(19) + "7", "  access_key: ", "  # staging"),
        Sample(43, "password", body(10), "'passwd' => '", "',"),
        Sample(43, "token", body(20), "https://example.test/?a=1&access_token=", "&b=2"),
        Sample(43, "private key", body(64, HEX), 'private_key = "', '"'),
        Sample(44, "password", body(10), "mysql --password=", " app"),
        Sample(44, "token", body(20), "deploy --token ", " --yes"),
        Sample(44, "API key", body(20), "serve --api-key '", "'"),
        Sample(44, "password", body(10), "curl -s -u admin:", " https://example.test"),
    ]


def samples(seed=0):
    return prefixed_samples(seed) + anchored_samples(seed)
