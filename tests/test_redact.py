import json
import shlex
import subprocess
import sys
from itertools import pairwise
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from labelled_samples import CLEAR, DOUBTFUL, ORDINARY, lines_of
from secret_samples import (
    BASE32,
    BASE64,
    HEX,
    URL_SAFE,
    github_token,
    noise,
    pem,
    pem_line,
    prefixed_samples,
    samples,
)

from baker.redact import Secret, find_secrets, redact

UUID = "-".join(noise(length, HEX, seed) for seed, length in enumerate((8, 4, 4, 4, 12)))

IDENTIFIERS = [
    *(f"commit {noise(length, HEX)}" for length in (7, 12, 40, 64)),
    UUID,
    f"session_id={UUID}",
    "01" + noise(24, BASE32),
    "toolu_" + noise(24),
    "call_" + noise(24),
    f"app@sha256:{noise(64, HEX)}",
    f'"integrity": "sha512-{noise(86, BASE64)}=="',
    f"CACHE_KEY={noise(40, HEX)}",
    f'{{"key": "{UUID}"}}',
    "Auth/PasswordResetLinkController.php",
    "database/migrations/2014_10_12_100000_create_password_reset_tokens_table.php",
    "feature/sk-1234-rotate-the-api-key",
    "task-runner-configuration",
    "sk-learn",
    "sk-admin-dashboard-layout-v2",
    "hf_hub_download",
    "npm_config_registry",
    "ASIA",
    "SKILL.md",
    "https://example.test:8080/a?mail=me@example.test",
    "https://example.test:8080?mail=me@example.test",
    '["http://localhost:3000","me@example.test"]',
    "ssh://git@example.test:22/a/b.git",
    "git@example.test:a/b.git",
    "host:8080",
    f"docker://node:22@sha256:{noise(64, HEX)}",
    "package@1.2.3",
    f"ssh-ed25519 {noise(68, BASE64)} me@laptop",
    pem("PUBLIC KEY"),
    pem("CERTIFICATE"),
    "pk_live_" + noise(24),
    "STRIPE_KEY=pk_live_" + noise(24),
    "STRIPE_PUBLISHABLE_KEY=pk_test_" + noise(24),
]
PROSE = [
    "reset the password",
    "the token expired",
    "the password is wrong",
    "Bearer authentication",
    "Basic usage",
    "Invalid token: expired",
    "Authorization: only owners may delete a project",
    "Send an Authorization: Bearer header.",
    "- Token: what the lexer produces",
    "Pass --token to authenticate, or the `--password` flag.",
    "It is handy, but --password suffers from the same problem.",
    "usage: deploy --token TOKEN [--api-key KEY]",
    f"The file starts with {pem_line('BEGIN', 'PRIVATE KEY')} and is not encrypted.",
    '"password": "The provided password is incorrect."',
    '"password": "Password"',
    '"password": "Mot de passe"',
    "tests/test_auth.py::test_token PASSED",
    "Refresh the token: see RFC6749 for details",
]
CODE = [
    "max_tokens=4096",
    "token_type: bearer",
    "password: str",
    "token: CancellationToken",
    "def login(user: str, password: str | None = None):",
    "primary_key=True",
    "PWD=/srv/app",
    "'password' => 'required|min:8|confirmed',",
    "'password' => ['required', Password::defaults()],",
    "'password' => 'hashed',",
    "connect(user=user, password=pw)",
    "    token = lexer.next()",
    "    self.password = password",
    "    secret = value",
    "const apiKey = process.env.API_KEY;",
    "{ token: data.token, password: pw }",
    'if token == "end":',
    'input("Password: ") + "x"',
    'ACCESS_TOKEN = "access_token"',
    'parser.add_argument("--token", "-t")',
    "ERRORTOKEN = 60",
    "token: JWTAccessTokenClaims | None,",
    "def refresh(self, token: OAuth2Token | None = None):",
    "Output(token=Element(id=1425, text='x'))",
    'Token: "#d8dee9",',
    'HEX_PAT = "[0-9A-Fa-f]{1,4}"',
    r'name_token = r"[^\W\d]\w*"',
    'HEADER_X_ACCESS_TOKEN = "X-Access-Token"',
    "id-token: write",
    '"**/.databag_secret": "deny"',
    '"jsonwebtoken": "^9.0.2"',
    '<a accesskey="N">',
    "['proxy-authorization', 'te']",
    "docker run -u 1000:1000 app",
    "login --no-password example.test",
    "login --password-stdin example.test",
]
REFERENCES = [
    "API_KEY=${API_KEY}",
    "API_KEY=${API_KEY:-}",
    "API_KEY=${API_KEY:?missing}",
    "API_KEY=$API_KEY",
    "API_KEY=%API_KEY%",
    "API_KEY={env:V}",
    "API_KEY={file:~/.key}",
    "API_KEY=${env:V}",
    "API_KEY=${input:x}",
    "API_KEY=op://vault/item/field",
    "API_KEY=<your-key>",
    "API_KEY=<your key here>",
    "API_KEY=your-api-key",
    "API_KEY=sk-...",
    "API_KEY=",
    'API_KEY=""',
    "API_KEY=\nDEBUG=abc",
    "DB_PASSWORD=null",
    "TOKEN=$(gh auth token)",
    "TOKEN_FILE=./x",
    "FILE_PATH=task.json",
    "PRIVATE_KEY=~/.ssh/id_ed25519",
    "GOOGLE_APPLICATION_CREDENTIALS=/srv/Keys/project-123456.json",
    "token: ${{ secrets.GITHUB_TOKEN }}",
    'password: "{{ vault_password }}"',
    "'password' => env('DB_PASSWORD'),",
    'API_KEY=os.environ["API_KEY"]',
    'bearer_token_env_var = "GITHUB_TOKEN"',
    '"token": null',
    "Authorization: Bearer ${TOKEN}",
    "Authorization: Bearer {env:TOKEN}",
    "Authorization: Bearer <token>",
    "Authorization:${AUTH_HEADER}",
    'headers = {"Authorization": f"Bearer {token}"}',
    'headers = {"Authorization": "Bearer " + token}',
    "X-Api-Key: ${input:key}",
    "Cookie: sid=${SID}",
    "postgres://u:${PW}@h",
    "postgres://${env:U}:${env:PW}@h",
    "postgres://${env:U}@h",
    "https://example.test/mcp?api_key=${KEY}&v=2",
    'curl -u "$USER:$PASS" https://example.test',
    shlex.join(["serve", "--token=${T}", "--api-key", "${K}"]),
    shlex.join(["serve", "--token", "--verbose"]),
    shlex.join(["docker", "run", "-e", "GITHUB_TOKEN", "example/server"]),
]
SURVIVORS = IDENTIFIERS + PROSE + CODE + REFERENCES

# The value stands between the guillemets.
WEAK_SECRETS = [
    "API_KEY=«abc»",
    "api_key=«abc»",
    "PGPASSWORD=«abc» psql",
    "POSTGRES_PASSWORD=«password»",
    "DB_PASS=«abc»",
    "CACHE_PASSWORD=«abc»",
    "PROMPT_API_KEY=«abc»",
    'DB_PASSWORD="«this is the one»"',
    "MYSQL_PWD=«1234»",
    "DB_PASSWORD=«a;b&c)d»",
    "DB_PASSWORD=«pa$$word»",
    "DB_PASSWORD=«first.second»",
    "DB_PASSWORD=«a\\bc»",
    "DB_PASSWORD=«abc»\r\nDEBUG=1",
    "DB_PASSWORD=${DB_PASSWORD:-«abc»}",
    "AUTH_HEADER=Bearer «abc123»",
    "Set `API_KEY=«abc»` first.",
    "export TOKEN='«a b»'",
    "İİİ TOKEN=«abc» é",
    "serve --api-key «abc»",
    "serve --access-token «abc» --port 1",
    "serve --apiKey=«abc»",
    "serve --token \\\n  «abc»",
    "serve --header 'X-Api-Key: «abc»'",
    "serve --header X-Api-Key:«abc»",
    "docker run -e 'GITHUB_TOKEN=«abc»' image",
    "curl --user 'me:«a b»' https://example.test",
    "https://example.test/mcp?api_key=«abc»",
    "https://example.test/mcp?v=2&token=«abc»#top",
    "postgres://${USER}:«abc»@h",
    "me:«P@ssw0rd»@tcp(db)/shop",
    "postgres://me:«aB3d/eF5gh+7»@db/shop",
    "Server=db;Pwd=«abc»;Timeout=5",
    "Authorization: Bearer «abc123»",
    "Authorization: «abc»",
    "X-Api-Key: «abc»",
    "Api-Key: «abc»",
    "Api-Key: «my_secret»",
    "X-Api-Key: «abc.def»",
    "Authorization: Custom «abc123»",
    "serve --token «abc.def»",
    f"token: «a{noise(20)}1.bcd.e{noise(26)}2»",
    "PRIVATE-TOKEN: «abc»",
    '+      "API_KEY": "«abc»",',
    '-      "Authorization": "Bearer «abc»"',
    '"args": ["--api-key", "«abc»"]',
    '+    "--api-key",\n+    "«abc»",',
    "args:\n  - --token\n  - «abc»\n",
    '"password": "«a\\"b»", "user": "me"',
    '{\\"password\\": \\"«abc»\\"}',
    '"password": "«cut sho»',
    "+  password: «swordfish»",
    "  password: «correct horse battery staple»  # staging",
    "password = «swordfish»",
    "  access_key: «AbCDefGhIJklMnOPqr»",
    'password = "«correct horse battery staple»"',
    'password = """«abc»"""',
    'password: str = "«abc»"',
    "config['password'] = '«abc»'",
    "define('DB_PASSWORD', '«abc»');",
    "**Password:** «hunter2»",
    "The admin password is «hunter2».",
    "Log in with password: «hunter2», then wait.",
]


def sample_id(sample):
    return f"{sample.shape}-{sample.label}"


def values_in(text):
    return [text[secret.start : secret.end] for secret in find_secrets(text)]


def test_samples_cover_every_shape():
    assert {sample.shape for sample in samples()} == set(range(1, 45))


@pytest.mark.parametrize("sample", samples(), ids=sample_id)
def test_replaces_only_the_value(sample):
    redacted = redact(f"before\n{sample.text}\nafter")
    assert redacted == f"before\n{sample.redacted}\nafter"
    assert find_secrets(redacted) == []


@pytest.mark.parametrize(
    "sample", [sample for sample in prefixed_samples() if len(sample.value) > 34], ids=sample_id
)
def test_finds_truncated_tokens(sample):
    cut = sample.value[: max(34, len(sample.value) // 2)]
    assert redact(f"saw {cut}…") == f"saw [redacted {sample.label}]…"


@pytest.mark.parametrize("marked", WEAK_SECRETS)
def test_finds_any_literal_that_is_labelled(marked):
    before, value, after = marked.replace("«", "»").split("»")
    text = before + value + after
    assert [(s.start, s.end) for s in find_secrets(text)] == [(len(before), len(before + value))]
    assert find_secrets(redact(text)) == []


@pytest.mark.parametrize("form", lines_of(CLEAR))
def test_a_clear_label_gives_away_a_plain_word(form):
    assert values_in(form.replace("§", "swordfish")) == ["swordfish"]


@pytest.mark.parametrize("form", lines_of(CLEAR) + lines_of(DOUBTFUL))
def test_finds_a_random_value_however_it_is_labelled(form):
    for value in (noise(16), noise(32, HEX), noise(43, URL_SAFE)):
        for newline in ("\n", "\r\n"):
            text = f"Before.\n{form}\nAfter.".replace("§", value).replace("\n", newline)
            assert values_in(text) == [value]
            assert find_secrets(redact(text)) == []


@pytest.mark.parametrize("text", ["", *SURVIVORS, *lines_of(ORDINARY)], ids=lambda text: text[:24])
def test_keeps_ordinary_text(text):
    assert redact(text) == text


@pytest.mark.parametrize("name", ["MAPS_KEY=", "AZURE_PAT=", "X-Service-Key: ", "/maps?key="])
def test_an_ambiguous_name_needs_a_convincing_value(name):
    assert values_in(name + noise(32, HEX)) == [noise(32, HEX)]
    assert values_in(name + "name") == []


def test_reports_in_order_with_the_most_specific_label():
    assert find_secrets(f"PASSWORD=abc TOKEN={github_token()}") == [
        Secret("password", 9, 12),
        Secret("GitHub token", 19, 59),
    ]


def test_overlapping_findings_become_one():
    assert redact(f'password="x {github_token()} y"') == 'password="[redacted password]"'


def test_a_reference_does_not_hide_a_token_beside_it():
    assert values_in(f"TOKEN=${{A}}:{github_token()}") == [github_token()]


def test_removes_a_secret_that_only_shows_once_its_neighbour_is_gone():
    assert (
        redact(f"{github_token()}--token abc") == "[redacted GitHub token]--token [redacted token]"
    )


def test_a_prefix_must_open_a_word():
    assert values_in("x" + github_token()) == []
    assert values_in(json.dumps("line\n" + github_token())) == [github_token()]
    assert values_in("q%3D" + github_token()) == [github_token()]


def test_a_cut_private_key_is_removed_to_the_end():
    assert redact("key:\n" + pem()[:120]) == "key:\n[redacted private key]"


def test_a_private_key_is_removed_from_a_diff():
    diff = "".join(f"+  {line}\n" for line in pem().splitlines())
    assert redact(diff + " next") == "+  [redacted private key]\n next"


def test_a_long_value_is_removed_whole():
    assert redact(f'token = "{noise(50_000)}" # end') == 'token = "[redacted token]" # end'


def test_loads_only_re_and_compiles_nothing_for_plain_text():
    script = """
import re, sys
loaded = set(sys.modules)
re._compile = None
from baker.redact import redact
print(redact("Renamed the task list."), {name.split(".")[0] for name in set(sys.modules) - loaded})
"""
    root = Path(__file__).parents[1]
    output = subprocess.check_output([sys.executable, "-ESc", script], cwd=root, text=True)
    assert output == "Renamed the task list. {'baker'}\n"


quick = settings(derandomize=True, database=None, deadline=None, max_examples=150)
CONTEXTS = ["{}", "+{}", "-    {}", "> {}", "# {}", "\t{}\r", "é {} ", "Ran `{}` twice."]


@quick
@given(st.data(), st.integers(0, 1000))
def test_removes_secrets_and_keeps_survivors_in_any_mix(data, seed):
    pairs = st.one_of(
        st.sampled_from([(sample.text, sample.redacted) for sample in samples(seed)]),
        st.sampled_from([(text, text) for text in SURVIVORS]),
    )
    lines = data.draw(st.lists(st.tuples(st.sampled_from(CONTEXTS), pairs), max_size=8))
    text = "\n".join(context.format(original) for context, (original, _) in lines)
    assert redact(text) == "\n".join(context.format(wanted) for context, (_, wanted) in lines)


FRAGMENTS = [
    *"\"'`\\\n =:,;&?@()[]{}",
    *("password", "TOKEN", "--token ", "Authorization: ", "Bearer ", "Cookie: ", "curl -u "),
    *("x://u:", "abc", "hunter2", "${V}", "[redacted token]", github_token(), pem()),
]


@quick
@given(st.lists(st.sampled_from(FRAGMENTS), max_size=14).map("".join))
def test_any_text_gives_ordered_spans_and_a_stable_result(text):
    found = find_secrets(text)
    assert all(0 <= secret.start < secret.end <= len(text) for secret in found)
    assert all(first.end <= second.start for first, second in pairwise(found))
    assert redact(redact(text)) == redact(text)
