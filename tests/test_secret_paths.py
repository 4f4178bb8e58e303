"""Labelled values stay out of what baker stores, and ordinary ones are let in."""

import json

import pytest
from notes import NOTE, TITLE
from secret_samples import noise

VALUE = noise(24)
SERVERS = {
    "suffix": f'command = "x"\nenv = {{ API_KEY_PROD = "{VALUE}" }}',
    "attached": f'command = "mysql"\nargs = ["-u", "root", "-p{VALUE}"]',
    "apart": f'command = "sshpass"\nargs = ["-p", "{VALUE}", "ssh", "host"]',
    "flag": f'command = "x"\nargs = ["--api-key-prod", "{VALUE}"]',
    "docker": f'command = "docker"\nargs = ["run", "-e", "DB_PASSWORD_2={VALUE}", "x"]',
    "shell": f'command = "sh"\nargs = ["-c", "redis-cli -a {VALUE} ping"]',
    "user": f'url = "https://{VALUE}@example.test/mcp"',
    "signed": f'url = "https://example.test/mcp?sv=1&sig={VALUE}"',
    "header": f'url = "https://example.test"\nheaders = {{ Subscription-Key = "{VALUE}" }}',
}


def test_no_labelled_value_reaches_the_lock_or_an_agents_file(ready):
    for name, lines in SERVERS.items():
        ready.add_server(name, lines)
    ready.add_server("plain", 'command = "x"\nenv = { S3_KEY = "exports/2024/report1.csv" }')
    output = ready.baker("sync", "-y", status=1)
    assert [name for name in SERVERS if f"'{name}' holds a literal secret" not in output] == []
    assert list(ready.json(".mcp.json")["mcpServers"]) == ["plain"]
    files = ready.snapshot().items()
    holders = [path for path, (content, _) in files if VALUE.encode() in (content or b"")]
    assert holders == ["baker.toml"]


@pytest.mark.parametrize("body", ["The token is base64-encoded", "Unexpected token: 'export'"])
def test_a_note_may_talk_about_tokens(ready, body):
    ready.baker("memory", "add", TITLE, body)
    assert body in ready.read(NOTE)
    ready.baker("doctor", "--strict")


def test_a_brief_is_redacted_even_where_a_note_overrules(ready):
    sentence = f"my API key is: {VALUE}"
    ready.baker("memory", "add", TITLE, sentence, "--not-secret")
    ready.write({"memory/hot.md": f"# Goal\n\nDeploy; {sentence}\n"})
    brief = json.dumps(ready.baker_json("handoff"))
    assert "my API key is: [redacted API key]" in brief
    assert VALUE not in brief
