import asyncio
import os
from functools import partial

import pexpect
import pytest
from helpers import COLD_BAKER
from textual.events import Paste
from textual.widgets import DataTable, RichLog, TextArea

from baker_oven.cli.ticket_diff import change_of
from baker_oven.ui.board import Board, Commands


class User:
    def __init__(self, pilot):
        self.pilot, self.press, self.board = pilot, pilot.press, pilot.app

    async def until(self, check):
        async with asyncio.timeout(60):
            while not check():
                await self.pilot.pause(0.1)

    def shown(self, name):
        return "".join(str(widget.render()) for widget in self.board.screen.query(name))

    async def sees(self, name, text):
        await self.until(lambda: text in self.shown(name))


def on_the_board(api, project, use):
    async def run():
        board = Board(api, project, Commands(partial(change_of, api), print, print))
        async with board.run_test(size=(80, 24)) as pilot:
            await use(User(pilot))

    asyncio.run(run())


def done(world, title="Done"):
    key = world.file(title, method="quick")
    world.contributor.change("tickets", key, state="done")
    return key


def in_a_terminal(bakery):
    variables = os.environ | {"TERM": "xterm-256color"}
    arguments = [*COLD_BAKER[1:], "ui"]
    return pexpect.spawn(
        COLD_BAKER[0], arguments, cwd=bakery.project.root, env=variables, timeout=90
    )


def test_the_board_answers_a_question_and_cancels_a_run(bakery):
    running = bakery.file("qualification: wait", title="[red]Markup[/] \x1b[2J stays text")
    asking = bakery.file()
    bakery.api.change("tickets", asking, frozen=True, frozen_reason="Which [b]currency?")
    bakery.oven("once")

    async def use(user):
        await user.sees("#ticket", "[red]Markup[/]")
        assert f"{running}  qualification  first" in user.shown("#runs")
        assert "\x1b" not in user.shown("#ticket")
        await user.press("c", *"stuck", "enter")
        await user.sees("#runs", "None")
        await user.press("down", "a", *"Euro", "enter")
        await user.sees("#ticket", "Euro")
        assert not bakery.ticket(asking)["frozen"]

    on_the_board(bakery.api, "APP", use)
    assert "stuck" in bakery.runs(running)[0]["error_log"]


def test_the_board_files_a_ticket_after_a_refusal_and_moves_it(world):
    async def use(user):
        await user.sees("#ticket", "Press n")
        await user.press("n", *"Cart", "tab", *"Sum", "tab", "enter", *"bug", "enter")
        await user.press("tab", "tab", "space", "tab", "x", "ctrl+s")
        await user.sees("#refusal", "blockers")
        await user.press("backspace", "enter")
        await user.sees("#ticket", "Cart")
        await user.press("m", "down", "enter")
        await user.until(lambda: world.ticket(f"{world.key}-1")["state"] == "working")

    on_the_board(world.contributor, world.key, use)
    (ticket,) = world.admin.find("tickets", project=world.key)
    filed = [ticket[name] for name in ("title", "body", "ticket_type", "method", "frozen")]
    assert filed == ["Cart", "Sum", "bug", "bug", True]


def test_the_board_shows_a_diff_and_sends_the_work_back(world):
    key = done(world)
    change = {"commits": [{"id": "a" * 40, "subject": "Add [b]tax"}], "diff": "+rate\x1b[2J\n"}
    attributes = change | {"diffstat": "tax.py | 1 +"}
    body = {"data": {"type": "tickets", "attributes": attributes}}
    world.contributor.call("POST", f"tickets/{key}/change", body)

    async def use(user):
        def diff():
            return [
                line.text.rstrip() for log in user.board.screen.query(RichLog) for line in log.lines
            ]

        await user.sees("#ticket", key)
        await user.press("d")
        await user.until(diff)
        assert {"aaaaaaaa Add [b]tax", "tax.py | 1 +", "+rate\\x1b[2J"} <= set(diff())
        await user.press("q", "r", *"No:", "ctrl+j")
        user.board.post_message(Paste("one\ntwo"))
        await user.press("enter")
        await user.sees("#ticket", "No:")

    on_the_board(world.contributor, world.key, use)
    assert world.ticket(key)["state"] == "working"
    assert [c["body"] for c in world.admin.find("comments", ticket=key)] == ["No:\none\ntwo"]


def test_typed_text_survives_a_refusal(world):
    key = world.file()

    async def use(user):
        await user.sees("#ticket", key)
        await user.press("r", *"Again", "enter")
        await user.sees("#refusal", "no work to send back")
        assert user.board.screen.query_one(TextArea).text == "Again"
        world.contributor.change("tickets", key, state="working")
        await user.press("enter")
        await user.sees("#ticket", "Again")

    on_the_board(world.contributor, world.key, use)


def test_every_done_ticket_stays_on_the_board_until_it_is_merged(world):
    keys = [done(world) for _ in range(12)]
    world.contributor.act(keys[0], "merged", how="hand")

    async def use(user):
        await user.sees("#ticket", keys[1])
        assert [str(key) for key in user.board.query_one(DataTable).get_column_at(1)] == keys[1:]

    on_the_board(world.contributor, world.key, use)


def test_merging_from_a_real_terminal(bakery):
    key = bakery.file(title="Cart", method="quick")
    bakery.oven("start")
    bakery.finish(key)
    tip = bakery.project.git("rev-parse", bakery.ticket(key)["branch"]).strip()

    with in_a_terminal(bakery) as ui:
        ui.expect("Cart")
        for answer in ("\x03", "y\r"):
            assert not bakery.ticket(key)["merged"]
            ui.send("g")
            ui.expect("(?i)y/n")
            ui.send(answer)
            ui.expect("Press Enter")
            ui.send("\r")
            ui.expect("Live runs")
        ui.send("q")
        ui.expect(pexpect.EOF)

    assert bakery.ticket(key)["merged"] and tip in bakery.project.git("rev-list", "main")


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

    with in_a_terminal(bakery) as ui:
        ui.expect("Cart")
        ui.send("w")
        ui.expect("Waiting for a go")
        ui.send(leave)
        ui.expect("Live runs")
        ui.send("q")
        ui.expect(pexpect.EOF)

    assert bakery.run_states(key) == ["running"] and bakery.processes("BAKER_JOB")
