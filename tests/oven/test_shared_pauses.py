"""The conductor and the rest of baker keep one record of who is paused."""

import pytest
from bakery import eventually
from helpers import REPOSITORY, stand_in

CLIENT = REPOSITORY / "tests/continuity/stand_in_client.py"
MACHINE = """\
fallback = ["small"]

[agents.large]
harness = "claude"
model = "opus"

[agents.small]
harness = "claude"
model = "sonnet"
"""


@pytest.mark.slow
def test_only_a_limit_on_all_models_pauses_the_account(bakery, tmp_path, monkeypatch):
    def held():
        agents = bakery.project.baker_json("oven", "status")["agents"]
        return [agent["name"] for agent in agents if agent["obstacle"]]

    def is_paused():
        return bakery.project.baker_json("limits")["accounts"][0]["paused"]

    line = f'PYTHONPATH={REPOSITORY}/tests/transcripts exec python {CLIENT} claude "$@"'
    monkeypatch.setenv("PATH", stand_in(tmp_path / "bin", "claude", line)["PATH"])
    script = "limit 3600 seven_day_opus, exit 1\nlimit 3600, exit 1"
    bakery.home.write({".baker/machine.toml": MACHINE, "script": script})
    bakery.file()
    bakery.oven("start")

    eventually(lambda: held() == ["large", "small"])
    starts = bakery.home.read("starts").splitlines()
    assert len(starts) == 2 and "opus" in starts[0] and "sonnet" in starts[1]
    assert is_paused()
    bakery.oven("stop")
    bakery.project.baker("limits", "--unpause")
    assert held() == [] and not is_paused()
