"""A person overrules a refusal: it lasts, and covers nothing else."""

import re

import pytest
from notes import INDEX, NOTE, SLUG, TITLE, add_note, findings
from secret_samples import github_token

from baker.redact import labels_by_fingerprint

LOOKALIKE = "DEMO_PASSWORD=" + "letmein1"
SERVER = 'command = "db"\nenv = { DEMO_PASSWORD = "letmein1" }'
[FINGERPRINT] = labels_by_fingerprint([LOOKALIKE])
OVERRULED = f'{SERVER}\nnot_secret = ["{FINGERPRINT}"]'


def assert_healthy_for_a_teammate(project, home):
    project.commit()
    teammate = project.clone("clone", "--config", "core.autocrlf=true")
    teammate.baker("doctor", "--strict", env={"HOME": str(home / "teammate")})


@pytest.mark.parametrize(
    "arguments",
    [
        [TITLE, f"The demo runs with {LOOKALIKE}."],
        [f"The demo runs with {LOOKALIKE}"],
        [TITLE, "--summary", LOOKALIKE],
        [TITLE, "--source", f'"{LOOKALIKE}"'],
    ],
)
def test_an_overruled_note_passes_doctor_on_a_clone(ready, home, arguments):
    before = ready.snapshot()
    assert "add --not-secret" in ready.baker("memory", "add", *arguments, status=1)
    assert ready.snapshot() == before
    ready.baker("memory", "add", *arguments, "--not-secret")
    assert_healthy_for_a_teammate(ready, home)


def test_an_overruled_note_covers_no_later_secret(ready):
    ready.baker("memory", "add", TITLE, LOOKALIKE, "--not-secret")
    assert LOOKALIKE in ready.baker("memory", "recall", "workers")
    ready.baker("memory", "add", "The demo has one password", LOOKALIKE, status=1)
    ready.edit(NOTE, "letmein1", "letmein2")
    ready.append(INDEX, f"\n{github_token()}\n")
    found = [f["path"] for f in findings(ready) if f["code"] == "secret-in-memory"]
    assert sorted(found) == [INDEX, NOTE]


def test_a_refusal_names_every_kind_that_the_flag_would_cover(ready):
    output = ready.baker("memory", "add", TITLE, f"{LOOKALIKE} {github_token()}", status=1)
    assert "(password, GitHub token)" in output


def test_doctor_gives_the_fingerprint_for_a_note_written_by_hand(ready):
    add_note(ready, body=LOOKALIKE)
    [finding] = findings(ready)
    fingerprint = re.search(r"list (\w+) under `not_secret`", finding["fix"])[1]
    ready.edit(NOTE, "source:", f"not_secret: {fingerprint}\nsource:")
    assert findings(ready) == []


def test_promote_can_be_overruled_and_keeps_an_earlier_overrule(ready, home):
    add_note(ready, body=f"{LOOKALIKE} API_KEY=abc", not_secret=f"[{FINGERPRINT}]")
    output = ready.baker("memory", "promote", SLUG, "-y", status=1)
    assert "(API key)" in output
    assert "add --not-secret" in output
    ready.baker("memory", "promote", SLUG, "-y", "--not-secret")
    assert re.search(rf'not_secret: "?{FINGERPRINT} \w+', (home / ".baker" / NOTE).read_text())


def test_an_overruled_server_is_written_and_covers_no_later_secret(ready, home):
    ready.add_server("db", OVERRULED)
    ready.baker("sync", "-y")
    written = ready.json(".mcp.json")["mcpServers"]["db"]
    assert written == {"command": "db", "args": [], "env": {"DEMO_PASSWORD": "letmein1"}}
    assert_healthy_for_a_teammate(ready, home)

    ready.edit(".mcp.json", '"command": "db"', '"command": "db", "timeout": 5')
    assert "secret-in-mcp" not in ready.baker("doctor", status=None)
    ready.edit(".mcp.json", "letmein1", "letmein2")
    assert "secret-in-mcp" in ready.baker("doctor", status=1)
    ready.edit("baker.toml", "letmein1", "letmein3")
    assert "holds a literal secret" in ready.baker("sync", "-y", status=1)
    assert "letmein3" not in ready.read(".baker/lock.toml")


def test_a_recipe_overrules_even_for_a_teammate_who_lacks_it(project, team, home):
    team.append("recipe.toml", f'[[mcp]]\nname = "db"\n{OVERRULED}\n')
    project.baker("init", "-y", "-r", "team", "--trust")
    assert "letmein1" in project.read(".mcp.json")
    assert_healthy_for_a_teammate(project, home)


def test_a_refused_server_and_a_refused_answer_each_say_how_to_overrule(project, team):
    team.write({"questions.yml": "demo_password: none\n"})
    project.baker("init", "-y", "-r", "team")
    for lines in ('[answers]\ndemo_password = "letmein1"', f'[[mcp]]\nname = "db"\n{SERVER}'):
        project.append("baker.toml", f"\n{lines}\n")
        remedy = re.search(r"not_secret = \[.*?\]", project.baker("sync", "-y", status=1))[0]
        project.append("baker.toml", f"{remedy}\n")
        assert "warning" not in project.baker("sync", "-y")


def test_a_refused_personal_rule_says_how_to_overrule(outside, home):
    (home / ".codex").mkdir()
    (home / ".baker/AGENTS.md").write_text(f"Demos use {LOOKALIKE}\n")
    assert FINGERPRINT in outside.baker("global", "sync", "-y", status=1)
    (home / ".baker/config.toml").write_text(f'not_secret = ["{FINGERPRINT}"]\n')
    outside.baker("global", "sync", "-y")
    assert LOOKALIKE in (home / ".codex/AGENTS.md").read_text()
