"""With a stand-in for each client. The conformance suite runs the real ones."""

import json
import sys

import pytest
from bakery import eventually

from baker.formats.toml import quote
from baker.transcripts.accounts import account_folder

RECORDER = """
import json, os, sys
seen = {"arguments": sys.argv[1:], "stdin": sys.stdin.read(), "variables": dict(os.environ)}
with open(os.path.expanduser("~/seen"), "w") as file:
    json.dump(seen, file)
os.rename(file.name, file.name + ".json")
"""
HARNESSES = ["claude", "codex", "gemini", "opencode", "copilot", "pi", "kimi", "grok"]


@pytest.mark.slow
def test_each_harness_gets_the_ticket_its_account_and_its_model(bakery):
    home = bakery.home
    home.write({"recorder.py": RECORDER})
    for name in HARNESSES:
        variable, suffix = account_folder(name).variable, account_folder(name).subfolder
        (home / f"work/{suffix}").mkdir(parents=True, exist_ok=True)
        home.write(
            {
                ".baker/machine.toml": profile(
                    name, f"unsandboxed = {json.dumps(name not in HARNESSES[:2])}"
                )
            }
        )
        key = bakery.file(title="--help me")

        bakery.oven("once")

        eventually(lambda: home.has("seen.json"))
        seen = home.json("seen.json")
        assert f"{key}: --help me" in (seen["stdin"] or seen["arguments"][-1]), name
        assert seen["arguments"][seen["arguments"].index("--model") + 1] == "small"
        assert seen["variables"][variable] == str(home / "work")
        assert not {"bypassPermissions", "danger-full-access"} & set(seen["arguments"])
        bakery.api.change("tickets", key, state="cancelled")
        (home / "seen.json").unlink()


@pytest.mark.parametrize("line", ["unsandboxed = true", 'allow = ["rm"]', 'copy = ["../secret"]'])
def test_a_project_cannot_widen_what_agents_get(bakery, line):
    bakery.set(line)
    assert "baker.toml:" in bakery.oven("start", "--trust", status=1)


def profile(name, line):
    command = f'command = [{quote(sys.executable)}, "~/recorder.py"]'
    return f'[agents.{name}]\n{command}\nconfig_dir = "~/work"\nmodel = "small"\n{line}\n'
