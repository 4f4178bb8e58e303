"""The pages of tickets and runs over plain HTTP, as a browser without scripts uses them."""

import re
from html import unescape

import pytest
from oven_people import Visitor

from baker_oven.server.web.diff import files_of
from baker_oven.server.web.steps import steps_of


class Reader:
    def __init__(self, world, rank):
        self._visitor = Visitor(world.url)
        self.open(world.apis[rank].call("POST", "me/sign-in-link")["meta"]["path"])

    def open(self, path, fields=None):
        """The status and the page."""
        return self._visitor.open(path, fields), self._visitor.text

    def form(self, path, name):
        return hidden_fields(self.open(path)[1], name)


def hidden_fields(page, name):
    (form,) = re.findall(f'<form id="{name}-.*?</form>', page, re.DOTALL)
    fields = re.findall('type="hidden" name="(.*?)" value="(.*?)"', form)
    return {field: unescape(value) for field, value in fields}


def test_pages_show_only_what_is_in_sight_and_a_guest_cannot_write(world):
    world.admin.create("projects", workspace=world.workspace, key=world.key[:9], name="Hidden")
    world.admin.create("tickets", project=world.key[:9], title="Plan", labels=["layoffs-q1"])
    key, agent = world.file(), world.start()
    board, ticket = f"/projects/{world.key}", f"/tickets/{key}"
    paths = (
        board,
        f"{board}/tickets",
        f"{board}/new",
        ticket,
        f"{ticket}/edit",
        f"/runs/{agent.run}",
    )
    guest, teamless, contributor = (Reader(world, n) for n in ("guest", "teamless", "contributor"))
    for path in paths:
        status, page = guest.open(path)
        assert (status, "hx-post" in page, teamless.open(path)[0]) == (200, False, 404), path
        assert "layoffs-q1" not in page + contributor.open(path)[1], path
    token = re.search('name="csrfmiddlewaretoken" value="(.*?)"', guest.open(ticket)[1])[1]
    comment = contributor.form(ticket, "NewComment") | {"csrfmiddlewaretoken": token, "body": "Hi"}
    assert guest.open(ticket, comment)[0] == 409
    assert list(world.admin.find("comments", ticket=key)) == []


def test_a_sign_in_link_works_once(world):
    link = world.contributor.call("POST", "me/sign-in-link")["meta"]["path"]
    first, second = Visitor(world.url), Visitor(world.url)
    for visitor in (first, second):
        visitor.open(link)
    assert (first.is_signed_in, second.is_signed_in) == (True, False)


def test_a_form_sent_twice_writes_once_unless_its_text_differs(world):
    reader, path = Reader(world, "contributor"), f"/projects/{world.key}/new"
    form = reader.form(path, "NewTicket") | {"ticket_type": "feature", "priority": 2}
    for title in ("One", "One", "Two"):
        assert reader.open(path, form | {"title": title, "body": "a\r\nb"})[0] == 200
    filed = [
        (each["title"], each["body"]) for each in world.admin.find("tickets", project=world.key)
    ]
    assert filed == [("Two", "a\nb"), ("One", "a\nb")]


def test_what_the_api_refuses_a_form_refuses_too_and_keeps_the_text(world):
    reader, path = Reader(world, "contributor"), f"/projects/{world.key}/new"
    form = reader.form(path, "NewTicket")
    form |= {"ticket_type": "feature", "priority": 2, "title": "Keep me"}
    for fields, words in (
        ({"body": "a\0b"}, "Null characters"),
        ({"body": "x" * 100_001}, "at most 100000 characters"),
        ({"priority": 4}, "valid choice"),
        ({"new_labels": "<b>"}, "starts with a letter"),
        ({"new_labels": ",".join(f"l{n}" for n in range(51))}, "50 labels"),
        ({"blockers": "NO-1"}, "no ticket NO-1"),
        ({"assignee": world.members["teamless"]["user"]}, "valid choice"),
    ):
        status, page = reader.open(path, form | fields)
        assert (status, words in page, 'value="Keep me"' in page) == (400, True, True), words
    assert list(world.admin.find("tickets", project=world.key)) == []


@pytest.mark.parametrize("version", ["1", "", "x"])
def test_a_decision_without_the_present_version_is_refused(world, version):
    reader, key = Reader(world, "contributor"), world.file(frozen=True)
    form = reader.form(f"/tickets/{key}", "Release")
    assert reader.open(f"/tickets/{key}", form | {"version": version})[0] == 409
    assert world.ticket(key)["frozen"]


def test_another_refusal_does_not_bring_a_stale_form_up_to_date(world):
    reader, key = Reader(world, "contributor"), world.file()
    form = reader.form(f"/tickets/{key}", "Hold")
    world.admin.change("tickets", key, title="Changed")
    status, page = reader.open(f"/tickets/{key}", form | {"reason": "x" * 2001})
    assert (status, hidden_fields(page, "Hold")["version"]) == (400, form["version"])


def test_a_cap_is_lifted_and_a_repeat_of_that_is_not_called_a_failure(world):
    world.admin.change("projects", world.key, max_runs=1)
    reader, key = Reader(world, "contributor"), world.file()
    world.work("plan")
    form = reader.form(f"/tickets/{key}", "Retry")
    assert [reader.open(f"/tickets/{key}", form)[0] for _ in range(2)] == [200, 200]
    assert world.waiting(key) == ["queued"]


@pytest.mark.slow
def test_paging_reaches_every_ticket_and_an_old_question_stays_in_sight(world):
    key, agent = world.file(), world.start()
    agent.change("tickets", key, frozen=True, frozen_reason="An old question")
    world.server.fill(world.key, 120)
    reader, path = Reader(world, "contributor"), f"/projects/{world.key}/tickets"

    def walk(query, direction):
        while query:
            page = reader.open(path + unescape(query))[1]
            yield query, [int(number) for number in re.findall(r'"/tickets/\w+-(\d+)"', page)]
            query = next(iter(re.findall(f'rel="{direction}" href="(.*?)"', page)), None)

    onward = list(walk("?state=open", "next"))
    assert [n for _, numbers in onward for n in numbers] == list(range(121, 0, -1))
    assert "state=open" in onward[-1][0]
    assert [n for _, n in walk(onward[-1][0], "prev")] == [n for _, n in reversed(onward)]
    assert "An old question" in reader.open("/needs-you?kind=questions")[1]
    for query in ("?q=%00", "?label=%00", "?after=%00", "?state=none", f"?q={'x' * 300}"):
        assert reader.open(path + query)[0] == 200, query


@pytest.mark.slow
def test_the_page_for_a_failure_needs_no_database(world):
    code = "from django.db import connection\nconnection.cursor = None\n"
    code += "from baker_oven.server.web.frame import failed\nprint(failed().text)"
    assert "Nothing was half-saved" in world.server.in_django(code)


def test_a_patch_is_read_with_odd_names_renames_and_a_cut():
    files = files_of(
        'diff --git "a/t\\tb é" "b/t\\tb é"\nnew file mode 100644\n--- /dev/null\n+++ x\n'
        "@@ -0,0 +1,2 @@\n+diff --git a/x b/x\n+++ y\n\\ No newline at end of file\n"
        "diff --git a/old name b/new\nrename from old name\nrename to new\n"
        "diff --git a/a b/c.png b/a b/c.png\nBinary files a/a b/c.png and b/a b/c.png differ\n"
        "diff --git a/z b/z\n@@ -9,3 +9,3 @@\n same\n-limit = 10\n+limit = 250\n"
    )
    assert [(file.path, file.notes, file.added, file.removed) for file in files] == [
        ("t\tb é", ["new"], 2, 0),
        ("new", ["was old name"], 0, 0),
        ("a b/c.png", ["binary"], 0, 0),
        ("z", [], 1, 1),
    ]
    assert [(line.place, line.pieces) for line in files[-1].lines[2:]] == [
        ("old line 10", ("limit = ", "1", "0")),
        ("line 10", ("limit = ", "25", "0")),
    ]


def test_a_transcript_is_read_into_steps():
    text = "--- hook\nplain\n  more\nAgent: One\n  \n      code\n"
    text += "$ a\n  b\n    Denied: no\n| > Read x\n"
    assert [(s.kind, s.text, s.has_failed, s.is_from_subagent) for s in steps_of(text)] == [
        ("part", "hook", False, False),
        ("output", "plain\n  more", False, False),
        ("said", "One\n\n    code", False, False),
        ("command", "a\nb", True, False),
        ("tool", "Read x", False, True),
    ]


def test_a_short_comment_cannot_make_a_huge_table(world):
    key = world.file()
    table = "|a" * 250 + "\n" + "|-" * 250 + "\n" + "x\n" * 250
    for body in (table, "|a|b|\n|-|-|\n|1|2|"):
        world.contributor.create("comments", ticket=key, body=body)
    assert Reader(world, "guest").open(f"/tickets/{key}")[1].count("<td") == 2


def test_a_review_that_is_left_to_people_needs_them(world):
    world.machine.change("conductors", world.conductor, served_states=["working"])
    key = world.file(method="quick")
    world.work("review")
    page = Reader(world, "contributor").open("/needs-you?kind=unserved")[1]
    assert f"/tickets/{key}#review" in page


def test_a_request_to_merge_can_be_withdrawn(world):
    world.machine.change("conductors", world.conductor, checks=True)
    key, owner = world.file(method="quick"), Reader(world, "contributor")
    world.work("done")
    world.machine.act(key, "check", moves=1, verdict="passed")
    world.contributor.act(key, "merge")

    owner.open(f"/tickets/{key}", owner.form(f"/tickets/{key}", "WithdrawMerge"))

    assert not world.ticket(key)["merge_asked"] and "withdrew" in world.ticket(key)["merge_note"]
