import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest
import yaml
from helpers import BAKER, Folder
from notes import INDEX, NOTE, SLUG, TITLE, add_note, codes, days_ago, note_text
from secret_samples import github_token


def slugs(project, *arguments):
    return [note["slug"] for note in project.baker_json("memory", *arguments)["notes"]]


def test_add_writes_a_note_and_its_line_which_undo_takes_back(ready):
    before = ready.snapshot()
    ready.baker("memory", "add", TITLE, "They keep old code. So restart.", "--tags", "Queues,#ops")
    today = days_ago(0)
    assert ready.read(NOTE) == (
        f"---\ntype: lesson\nscope: project\ntags: [queues, ops]\nas_of: {today}\n"
        f"last_verified: {today}\nsource: session {today}\nconfidence: medium\n---\n"
        f"\n# {TITLE}\n\nThey keep old code. So restart.\n"
    )
    line = f"- [{TITLE}](lessons/{SLUG}.md) — They keep old code\n"
    assert f"## Lessons\n\n{line}\n## Knowledge" in ready.read(INDEX)
    assert codes(ready) == []
    ready.baker("undo", "-y")
    assert ready.snapshot() == before


@pytest.mark.parametrize(
    "title",
    [
        "Use [brackets] and (parens): it's `fine` #1",
        "../../etc/passwd is no place for {{ notes }}",
        "支払いは毎週火曜日に行われる",
        "Очередь нужно перезапускать всегда",
        "A very long claim " * 30,
    ],
)
def test_any_title_and_source_stay_text(ready, title):
    source = 'a: "b" # c'
    added = ready.baker_json(
        "memory", "add", title, "-t", "Decisions", "--source", source, "--tag", "no"
    )
    [note] = added["notes"]
    assert note["path"].startswith("memory/decisions/")
    assert note["title"] == title.strip()
    fields = yaml.safe_load(ready.read(note["path"]).split("---\n")[1])
    assert (fields["source"], fields["tags"]) == (source, ["no"])
    assert codes(ready) == []


def test_add_reads_standard_input_and_keeps_a_windows_index(ready):
    ready.write({INDEX: "\ufeff# Index\r\n\r\n## lessons\r\n- Mine"})
    command = [*BAKER, "memory", "add", TITLE, "-", "--summary", "why"]
    subprocess.run(command, cwd=ready.root, input=b"One.\r\nTwo.\r\n", check=True)
    assert ready.read(NOTE).endswith("\n\nOne.\nTwo.\n")
    line = f"- [{TITLE}](lessons/{SLUG}.md) — why\r\n"
    assert ready.read(INDEX) == f"\ufeff# Index\r\n\r\n## lessons\r\n- Mine\r\n{line}"


@pytest.mark.parametrize(
    ("arguments", "cause", "status"),
    [
        (["Deploys need this token", github_token()], "holds a secret", 1),
        (["Deploys need a token", "--source", github_token()], "holds a secret", 1),
        ([TITLE.upper()], "a note of this name exists", 1),
        (["?!"], "no letters", 2),
        (["Deploys need care", "-t", "leson"], "Did you mean 'lesson'?", 2),
    ],
)
def test_add_refuses_and_writes_nothing(ready, arguments, cause, status):
    add_note(ready)
    before = ready.snapshot()
    output = ready.baker("memory", "add", *arguments, status=status)
    assert cause in output
    assert github_token() not in output
    assert ready.snapshot() == before


def test_agents_that_add_at_once_lose_no_line(ready):
    titles = [f"Shop {number} needs a restart" for number in range(6)]
    with ThreadPoolExecutor(6) as pool:
        list(pool.map(lambda title: ready.baker("memory", "add", title), titles))
    assert all(ready.read(INDEX).count(title) == 1 for title in titles)
    assert codes(ready) == []


def test_list_filters_by_type_tag_and_staleness(ready):
    add_note(ready, tags="Queues deploy")
    add_note(
        ready, "We bill monthly", path="decisions/bill.md", type="Decision", tags="[billing/tax]"
    )
    add_note(ready, "Caches go cold", last_verified=days_ago(91))
    add_note(ready, "This one is broken", source="a: b")
    assert slugs(ready, "list", "--type", "decision") == ["bill"]
    assert slugs(ready, "list", "--tag", "#billing") == ["bill"]
    assert slugs(ready, "list", "--tag", "queues", "--tag", "deploy") == [SLUG]
    assert slugs(ready, "list", "--stale") == ["caches-go-cold"]
    assert "skipped memory/lessons/this-one-is-broken.md:7" in ready.baker("memory", "list")


def test_recall_ranks_project_and_global_notes_as_they_are_now(ready):
    add_note(ready, "Invoices are sent monthly", "A worker makes them.")
    add_note(ready, "Prices are whole cents", "Nothing else.")
    add_note(ready)
    ready.baker("memory", "add", "--global", "A restart hides leaks", "Measure first.")
    question = "why do we keep restarting the workers?"
    found = slugs(ready, "recall", question)
    assert (found[0], set(found[1:])) == (
        SLUG,
        {"a-restart-hides-leaks", "invoices-are-sent-monthly"},
    )
    assert slugs(ready, "recall", question, "--global") == ["a-restart-hides-leaks"]
    (ready / NOTE).unlink()
    assert SLUG not in slugs(ready, "recall", question)


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("火曜日", ["pay"]),
        ("CAFE", ["menu"]),
        ("payouts", ["pay"]),
        ("confidence", []),
        ("(.*", []),
        ("pi", []),
    ],
)
def test_recall_matches_words_in_any_script_and_no_frontmatter_keys(ready, query, expected):
    add_note(ready, "支払いは毎週火曜日", path="lessons/pay.md", tags="\n  - payout")
    add_note(ready, "The café has an API", "Pinned.", path="lessons/menu.md")
    assert slugs(ready, "recall", query) == expected


def test_recall_prints_no_secret_and_no_control_character(ready):
    add_note(ready, body=f"Workers \x1b[31m use {github_token()}")
    output = ready.baker("memory", "recall", "workers")
    assert github_token() not in output
    assert "\x1b" not in output


@pytest.mark.parametrize("name", [SLUG, f"[[{SLUG.upper()}]]", NOTE, f"./lessons/{SLUG}.md"])
def test_verify_changes_only_the_date(ready, name):
    text = "\ufeff" + note_text(last_verified='"2020-01-01T10:00"  # by hand').replace("\n", "\r\n")
    ready.write({NOTE: text})
    ready.baker("memory", "verify", name)
    assert ready.read(NOTE) == text.replace('"2020-01-01T10:00"', days_ago(0))


def test_verify_refuses_invalid_frontmatter_and_suggests_a_name(ready):
    add_note(ready, source="a: b")
    before = ready.snapshot()
    assert f"{NOTE}:7: invalid YAML" in ready.baker("memory", "verify", SLUG, status=1)
    assert f"Did you mean '{SLUG}'?" in ready.baker("memory", "verify", f"{SLUG}s", status=2)
    assert ready.snapshot() == before


def test_promote_moves_a_lesson_and_leaves_no_broken_link(ready, home):
    other = add_note(
        ready, "Deploys use a script", f"See [[{SLUG}]], [[{SLUG}|this]] and `[[{SLUG}]]`."
    )
    add_note(ready, body="See [[deploys-use-a-script]]. ![[flow.png]]")
    hub = add_note(
        ready, "Queues", f"- [[{SLUG}]] — x\n- [[deploys-use-a-script]]", path="lessons/_q.md"
    )
    ready.write({"memory/flow.png": b"\0PNG", "memory/log/2026-01-01.md": f"Wrote [[{SLUG}]].\n"})
    before = ready.snapshot()
    ready.baker("memory", "promote", SLUG, status=1)
    assert ready.snapshot() == before

    ready.baker("memory", "promote", SLUG, "-y")

    personal = Folder(home / ".baker/memory")
    moved = personal.read(f"lessons/{SLUG}.md")
    assert "scope: global\n" in moved
    assert moved.endswith(f"See “Deploys use a script”. ![](../attachments/{SLUG}/flow.png)\n")
    assert personal.has(f"attachments/{SLUG}/flow.png")
    assert f"- [{TITLE}](lessons/{SLUG}.md) — why\n" in personal.read("MEMORY.md")
    assert ready.read(other).endswith(f"See “{TITLE}”, this and `[[{SLUG}]]`.\n")
    assert ready.read(hub).endswith("\n\n- [[deploys-use-a-script]]\n")
    assert ready.read("memory/log/2026-01-01.md") == f"Wrote “{TITLE}”.\n"
    assert not ready.has(NOTE)
    assert codes(ready) == []
    ready.baker("undo", "-y")
    assert ready.snapshot() == before
    assert not personal.has("lessons")


def test_promote_never_replaces_a_global_note(ready):
    add_note(ready)
    ready.baker("memory", "add", "--global", TITLE)
    assert "a note of this name exists" in ready.baker("memory", "promote", SLUG, "-y", status=1)
    assert ready.has(NOTE)


def test_recall_finds_all_that_a_note_says_about_itself(ready):
    fields = {"source": "interview with Mori", "description": "autumn leaves", "aliases": "[trip]"}
    add_note(ready, "The temples open early", path="knowledge/japan/Kyōto.md", **fields)
    add_note(ready, source="session 2026-01-31")
    for word in ("kyoto", "Japan", "mori", "autumn", "trip"):
        assert slugs(ready, "recall", word) == ["Kyōto"]
    assert slugs(ready, "recall", "session lessons description high") == []


def test_show_prints_a_note_by_any_of_its_names(ready):
    add_note(ready, body=f"They keep {github_token()}.")
    add_note(ready, "Workers log to a file", source="a: b")
    ready.baker("memory", "add", "--global", "Restart", "Mine.")
    for name in (SLUG, "must-restart", "Must Restart", f"[[{SLUG}]]", TITLE, NOTE):
        assert slugs(ready, "show", name) == [SLUG]
    output = ready.baker("memory", "show", "deploy")
    assert f"confidence: high\n---\n# {TITLE}" in output
    assert github_token() not in output
    assert "source: a: b" in ready.baker("memory", "show", "log-to")
    assert "Mine." in ready.baker_json("memory", "show", "restart")["notes"][0]["text"]
    assert "Give more of its name" in ready.baker("memory", "show", "workers", status=2)
    for wrong in ("", "-", "decisions/deploy"):
        assert "has no note" in ready.baker("memory", "show", wrong, status=2)


def test_remove_leaves_no_broken_link_and_can_be_undone(ready, home):
    add_note(ready)
    add_note(ready, "Caches must be cleared", source="a: b")
    other = add_note(ready, "Deploys use a script", f"See [[{SLUG}]] and [[{SLUG}|this]].")
    before = ready.snapshot()
    assert f"delete  {NOTE}" in ready.baker("memory", "remove", "restart", status=1)
    ready.baker("memory", "remove", "must", "-y", status=2)
    assert ready.snapshot() == before
    ready.baker("memory", "remove", "restart", "caches", "-y")
    assert f"See “{TITLE}” and this." in ready.read(other)
    assert ready.read(INDEX).count("- [") == 1
    assert codes(ready) == []
    ready.baker("undo", "-y")
    assert ready.snapshot() == before
    ready.baker("memory", "add", "--global", TITLE)
    assert "`baker global undo`" in ready.baker("memory", "remove", "--global", "restart", "-y")
    assert slugs(ready, "list", "--global") == []
    ready.baker("global", "undo", "-y")
    assert slugs(ready, "list", "--global") == [SLUG]


def test_add_mentions_a_note_that_says_the_same(ready):
    body = "The provider cannot reach localhost."
    ready.baker("memory", "add", "Webhooks need ngrok", body)
    output = ready.baker("memory", "add", "Webhooks require ngrok", f"So: {body}")
    assert "webhooks-need-ngrok.md seems to say the same" in output
    assert ready.baker_json("memory", "add", "Webhooks need keys", "Sign them.")["similar"] == []
    assert ready.baker_json("memory", "add", "Webhooks never need ngrok", body)["similar"] == []
    ready.baker("doctor", "--strict")
