"""An import files each item once, however many share its title and however often it is run."""

import pytest

ISSUES = "https://github.com/acme/shop/issues"


@pytest.fixture
def imported(world, outside):
    """Imports a file, and returns the titles that were filed. A repeat must file nothing."""
    env = {"BAKER_URL": world.url, "BAKER_TOKEN": world.contributor.connection["token"]}

    def imported(content, name="plan.md"):
        outside.write({name: content})
        command = ("ticket", "import", name, "--project", world.key)
        planned, filed, again = (
            [each["title"] for each in outside.baker_json(*command, *flags, env=env)["tickets"]]
            for flags in (["--dry-run"], [], [])
        )
        assert (planned, again) == (filed, [])
        return filed

    return imported


def tickets(world, *fields):
    found = world.admin.find("tickets", project=world.key, sort="created")
    return [tuple(ticket[name] for name in fields) for ticket in found]


def test_one_title_under_two_parents_is_two_tickets(world, imported):
    imported(
        "- [ ] Billing\n  - [ ] Write tests\n- [ ] Search\n  - [ ] Write tests\n    - [ ] Slow"
    )
    assert tickets(world, "title", "parent") == [
        ("Billing", None),
        ("Write tests", f"{world.key}-1"),
        ("Search", None),
        ("Write tests", f"{world.key}-3"),
        ("Slow", f"{world.key}-4"),
    ]
    assert imported("- [ ] Mail\n  - [ ] Write tests\n") == ["Mail", "Write tests"]


@pytest.mark.parametrize(
    "section", ["## {}\n", "{}\n---\n", "\n**{}:**\n", "- {}\n  ", "- [x] {}\n  "]
)
def test_one_title_in_several_sections_is_a_ticket_for_each(world, imported, section):
    billing, search, mail = (
        section.format(name) + "- [ ] Write tests\n" for name in ("Billing", "Search", "Mail")
    )
    assert len(imported(billing + search)) == 2
    assert len(imported(mail + billing.replace("[ ]", "[x]") + search)) == 1
    assert tickets(world, "body") == [
        (f"Listed under: {n}",) for n in ("Billing", "Search", "Mail")
    ]


def test_an_edited_list_files_only_what_is_new(world, imported):
    imported("# Monday\n## Now\n- [ ] Cart\n## Later\n- [ ] Tax\n- [ ] Mail\n- [ ] Mail\n")
    moved = "# Tuesday\n## Now\n- [x] Cart\n  - [ ] Icon\n- [ ] Tax\n## Later\n- [ ] Mail\n"
    assert imported(moved) == ["Icon"]
    assert tickets(world, "title", "parent")[2:] == [("Mail", None), ("Icon", f"{world.key}-1")]


def test_a_renamed_ticket_and_a_copied_file_are_recognised(world, imported):
    imported("- [ ] Cart\n")
    world.admin.change("tickets", f"{world.key}-1", title="Basket")
    assert imported("- [ ] Cart\n", "copy.md") == []


def test_another_list_may_use_a_title_again(imported):
    imported("# Billing\n- [ ] Invoices\n- [ ] Write tests\n")
    assert imported("# Search\n- [ ] Index\n- [ ] Write tests\n") == ["Index", "Write tests"]
    assert imported("# Mail\n- [ ] Write tests\n", "mail.md") == ["Write tests"]


def test_tickets_without_a_source_are_kept_and_what_was_dropped_is_filed(world, imported):
    billing = world.file("Billing")
    world.file("Write tests", parent=billing)
    search = world.file("Search")
    world.file("Icon")
    text = "# Plan\n- [ ] Billing\n  - [ ] Write tests\n- [ ] Search\n  - [ ] Write tests\n"
    assert imported(text + "- [x] Cart\n  - [ ] Icon\n") == ["Write tests"]
    assert tickets(world, "parent")[-1] == (search,)


def test_an_issue_is_known_by_its_address(world, imported):
    first, second, third = ({"title": "Crash", "url": f"{ISSUES}/{n}"} for n in (1, 2, 3))
    assert imported([first, second, first], "issues.json") == ["Crash", "Crash"]
    assert imported([third, first | {"title": "Crash on start"}], "issues.json") == ["Crash"]
    assert tickets(world, "source", "body") == [(f"{ISSUES}/{n}",) * 2 for n in (1, 2, 3)]


def test_issues_without_addresses_are_told_apart_by_their_text(world, imported):
    on_start, on_exit = ({"title": "Crash", "body": body} for body in ("On start.", "On exit."))
    imported([on_start], "issues.json")
    imported([on_exit | {"url": f"{ISSUES}/2"}, on_start | {"url": f"{ISSUES}/1"}], "issues.json")
    assert tickets(world, "body") == [("On start.",), (f"On exit.\n\n{ISSUES}/2",)]


def test_an_agent_imports_children_once(world, outside):
    key, agent = world.file(), world.start()
    env = {"BAKER_URL": world.url, "BAKER_TOKEN": agent.connection["token"], "BAKER_TICKET": key}
    outside.write({"parts.md": "- [ ] Write tests\n"})
    outside.baker("ticket", "import", "parts.md", env=env)
    assert "(already filed)" in outside.baker("ticket", "import", "parts.md", env=env)
    assert tickets(world, "title", "parent")[1:] == [("Write tests", key)]


@pytest.mark.parametrize("bad", [{"title": "\ud83d"}, {"title": "B", "url": "x" * 501}])
def test_one_bad_item_files_nothing(world, outside, bad):
    env = {"BAKER_URL": world.url, "BAKER_TOKEN": world.contributor.connection["token"]}
    outside.write({"issues.json": [{"title": "A"}, bad]})
    command = ("ticket", "import", "issues.json", "--project", world.key)
    assert "too long or not text" in outside.baker(*command, env=env, status=1)
    assert tickets(world, "title") == []
