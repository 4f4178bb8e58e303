import asyncio
import os

import pexpect
import pytest
from helpers import COLD_BAKER

from baker_oven.ui.board import Board


def test_the_board_answers_a_question_and_cancels_a_run(bakery):
    running = bakery.file("qualification: wait", title="[red]Markup[/] \x1b[2J stays text")
    asking = bakery.file()
    bakery.api.change("tickets", asking, frozen=True, frozen_reason="Which [b]currency?")
    bakery.oven("once")
    board = Board(bakery.api, "APP", print)

    async def use():
        async with board.run_test(size=(120, 36)) as pilot:

            async def until(check):
                async with asyncio.timeout(60):
                    while not check():
                        await pilot.pause(0.1)

            def shown(name):
                return str(board.query_one(name).render())

            await until(lambda: "[red]Markup[/]" in shown("#ticket"))
            assert f"{running}  qualification  first" in shown("#runs")
            assert "\x1b" not in shown("#ticket")
            await pilot.press("c", *"stuck", "enter")
            await until(lambda: "None" in shown("#runs"))
            await pilot.press("down", "a", *"Euro", "enter")
            await until(lambda: "Euro" in shown("#ticket") and not bakery.ticket(asking)["frozen"])

    asyncio.run(use())
    assert "stuck" in bakery.runs(running)[0]["error_log"]


@pytest.mark.parametrize(
    ("executor", "leave"),
    [
        ("process", "\x03"),
        pytest.param("tmux", "\x02d", marks=[pytest.mark.needs("tmux"), pytest.mark.slow]),
    ],
)
def test_watching_an_agent_from_a_real_terminal(bakery, executor, leave):
    bakery.project.edit("baker.toml", '"process"', f'"{executor}"')
    key = bakery.file("qualification: wait", title="Cart")
    bakery.oven("once")
    bakery.wait_for_act(key)
    variables = os.environ | {"TERM": "xterm-256color"}

    with pexpect.spawn(
        COLD_BAKER[0], [*COLD_BAKER[1:], "ui"], cwd=bakery.project.root, env=variables
    ) as ui:
        ui.expect("Cart", timeout=60)
        ui.send("w")
        ui.expect("Waiting for a go")
        ui.send(leave)
        ui.expect("Live runs")
        ui.send("q")
        ui.expect(pexpect.EOF)

    assert bakery.run_states(key) == ["running"] and bakery.processes("BAKER_JOB")
