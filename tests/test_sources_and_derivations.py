"""The two ways in which the engine is more general than today's agents and recipes need."""

import sys

LOCK = ".baker/lock.toml"
OTHER_SOURCE = """
[source.tools]
name = "tools"
origin = "remote"
source = "gh:acme/tools"
commit = "0123abcd"

[[unit]]
path = "tool.md"
kind = "file"
source = "tools"
text = "A tool.\\n"
"""
# baker, with a derivation added to one agent's record.
WITH_RULES = """
import sys
from baker.agents import AGENTS, DERIVATIONS
from baker.agents.agent import CannotExpressError, Derivation
from baker.cli.main import main

def as_mdc(path, content):
    if b"odd" in content:
        raise CannotExpressError("it is odd")
    return path + "c", content.upper()

DERIVATIONS.append(Derivation(".agents/rules", ".cursor/rules", as_mdc))
AGENTS["cursor"] = AGENTS["cursor"]._replace(derived=(DERIVATIONS[-1],))
sys.exit(main(sys.argv[1:]))
"""


def test_units_of_another_source_outlast_a_change_of_recipe_and_go_with_an_eject(ready):
    ready.write({"tool.md": "A tool.\n"})
    ready.append(LOCK, OTHER_SOURCE)
    ready.baker("sync", "-y", "-r", "python")
    lock = ready.toml(LOCK)
    assert (lock["recipe"]["name"], lock["source"]["tools"]["commit"]) == ("python", "0123abcd")
    assert [unit["path"] for unit in lock["unit"] if unit.get("source") == "tools"] == ["tool.md"]
    ready.assert_settled()
    ready.baker("eject", "-y")
    assert not ready.has("tool.md")


def test_a_derivation_can_rename_translate_and_decline(ready):
    def sync(*flags, status=0):
        return ready.baker(
            "sync", *flags, command=[sys.executable, "-c", WITH_RULES], status=status
        )

    ready.write({".agents/rules/a.md": "one\n", ".agents/rules/b.md": "odd\n"})
    assert "gets nothing from .agents/rules/b.md: it is odd" in sync("-y")
    assert ready.read(".cursor/rules/a.mdc") == "ONE\n"
    sync("--check")
    ready.write({".cursor/rules/a.mdc": "MINE\n"})
    assert "differs from .agents/rules/a.md" in sync("-y", status=1)
    sync("-y", "--force")
    (ready / ".agents/rules/a.md").unlink()
    sync("-y")
    assert not ready.has(".cursor/rules")
