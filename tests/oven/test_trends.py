"""What the measurements count, and that each says so."""

import re
import sqlite3
from contextlib import closing
from datetime import date, timedelta

import pytest
from oven_people import newcomer
from oven_world import status_of

from baker_oven.server.web.admin.charts import DayChart, in_short


def totals(visitor, path):
    visitor.open(path)
    return dict(re.findall("<dt>(.*?)</dt><dd>(.*?)</dd>", visitor.text))


def change_database(world, statement, *values):
    with closing(sqlite3.connect(world.server.database, timeout=30)) as database, database:
        database.execute(statement, values)


def test_trends_count_a_ticket_once_each_sending_back_and_only_the_period(world):
    twice, reopened, old = (world.file(method="quick", conductor=world.conductor) for _ in range(3))
    for tokens in (1000, 2000, 40_000):
        agent = world.start()
        agent.change("tickets", agent.ticket, state="done")
        world.finalise(agent, tokens=tokens)
    for key in (twice, reopened):
        world.contributor.act(key, "rework", text="Again")
    world.contributor.change("tickets", twice, state="done")
    for table in ("oven_event", "oven_run"):
        earlier = f"UPDATE {table} SET created = datetime(created, '-10 days') WHERE ticket_id = ?"
        change_database(world, earlier, old)
    visitor, path = newcomer(world, "guest").browser(), f"/projects/{world.key}/measurements"

    assert list(totals(visitor, f"{path}?days=7").values()) == ["1", "2", "3k", "3k"]
    assert "By a person: " in visitor.text and f"/tickets/{old}" not in visitor.text
    assert list(totals(visitor, f"{path}?days=x").values()) == ["2", "2", "43k", "21.5k"]
    assert "claude: 40,000 tokens" in visitor.text


def test_a_measurement_of_tokens_is_never_silently_a_count_of_runs(world):
    world.file()
    world.finalise(world.start(), state="failed", tokens=1234)
    fields = {"project": world.key, "name": "Tokens", "subject": "runs"}

    def create(**more):
        return world.admin.create("measurements", **fields, **more)["id"]

    def value(number):
        return world.admin.call("GET", f"measurements/{number}/result")["meta"]["rows"][0]["value"]

    assert status_of(create, function="count", field="tokens") == 400
    assert value(create(field="tokens")) == 1234
    stored = create()
    change_database(world, "UPDATE oven_measurement SET field = 'tokens' WHERE id = ?", stored)
    world.admin.change("measurements", stored, name="Spent")
    assert value(stored) == 1
    visitor = newcomer(world, "guest").browser()
    visitor.open(f"/projects/{world.key}/measurements")
    assert "This counts runs. It does not show tokens." in visitor.text


def test_days_without_data_keep_their_place_and_series_are_stacked():
    days = [date(2026, 2, 25) + timedelta(days=number) for number in range(10)]
    chart = DayChart("tokens", days, {"a": {days[0]: 1000, days[9]: 1500}, "b": {days[9]: 2000}})
    assert [line["label"] for line in chart.grid] == ["0", "1k", "2k", "3k", "4k"]
    shapes = [(round(bar["x"] + bar["width"] / 2), bar["y"], bar["height"]) for bar in chart.bars]
    assert shapes == [(5, 75, 25), (95, 62.5, 37.5), (95, 12.5, 50)]
    assert chart.dates[0] == {"x": 95, "day": date(2026, 3, 6)}
    assert chart.table[:2] == [(days[9], ["1,500", "2,000"]), (days[8], ["0", "0"])]


@pytest.mark.parametrize(
    ("amount", "short"), [(0, "0"), (100, "100"), (1500, "1.5k"), (999_960, "1M"), (10**7, "10M")]
)
def test_an_amount_in_short(amount, short):
    assert in_short(amount) == short
