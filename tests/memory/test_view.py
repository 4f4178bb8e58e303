"""The page of `memory view`. The tests that need Chromium are skipped without it; CI has it."""

import shutil

import pytest
from helpers import stand_in
from notes import SLUG, TITLE, add_note, days_ago, note_text
from playwright.sync_api import expect, sync_playwright
from secret_samples import github_token

MARKUP = '<img src=x onerror="document.title=1"></script><script>document.title=1</script>'


@pytest.fixture
def browse(ready):
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        requests, errors = [], []
        page.on("request", lambda request: requests.append(request.url))
        page.on("pageerror", lambda error: errors.append(error))

        def open_page():
            ready.baker("memory", "view", "-o", "page.html")
            page.goto((ready / "page.html").as_uri())
            return page

        yield open_page
        assert (requests, errors) == ([(ready / "page.html").as_uri()], [])


@pytest.mark.needs("chromium")
def test_search_links_backlinks_graph_and_freshness(ready, browse):
    add_note(ready)
    add_note(
        ready, "Deploys use a script", f"It signals them: [[{SLUG}]].", last_verified=days_ago(120)
    )
    page = browse()
    expect(page.locator("main > h2")).to_have_text("Deploys use a script")
    expect(page.locator("main .is-stale")).to_have_text("stale: verified 120 days ago")
    expect(page.locator("#graph circle")).to_have_count(2)
    expect(page.locator("#graph line")).to_have_count(1)
    page.locator("article a").click()
    expect(page.locator("main > h2")).to_have_text(TITLE)
    expect(page.locator("#backlinks")).to_have_text("Deploys use a script")
    page.fill("#search", "OLD code")
    expect(page.locator("#list li")).to_contain_text([TITLE])
    expect(page.locator("#count")).to_have_text("1 note")
    page.check("#stale")
    expect(page.locator("#count")).to_have_text("0 notes")


@pytest.mark.needs("chromium")
def test_note_text_stays_text(ready, browse):
    body = f"{MARKUP} [x](javascript:alert(1)) ![y](https://example.com/y.png) {{{{script}}}}"
    add_note(ready, f"A title with {MARKUP}", body, path="lessons/a#b%.md", source=f"'{MARKUP}'")
    page = browse()
    page.locator("#list a").click()
    expect(page.locator("main > h2")).to_have_text(f"A title with {MARKUP}")
    expect(page.locator("article")).to_contain_text(MARKUP)
    expect(page.locator("article")).to_contain_text("{{script}}")
    expect(page.locator("img, [href^=javascript]")).to_have_count(0)
    assert page.title() == "app memory"


@pytest.mark.needs("chromium")
def test_links_tables_and_names_on_a_desktop_and_a_phone(ready, browse):
    filler = "Some words.\n\n" * 60
    table = "|" + " configuration |" * 9 + "\n|" + "-|" * 9 + "\n"
    add_note(ready, body=f"{table}\n{filler}## Über *steps*\n\n{filler}![[a.png]]^flow\n\n{filler}")
    links = f"[[{SLUG}|top]] [[{SLUG}#Über steps|heading]] [[{SLUG}#^flow|block]]"
    add_note(ready, "Deploys use a script", filler + links)
    page = browse()
    targets = {"top": "main > h2", "heading": "article h2", "block": "article p:has-text('a.png')"}
    for width in (1280, 390):
        page.set_viewport_size({"width": width, "height": 700})
        for link, target in targets.items():
            page.locator("#list a", has_text="Deploys").click()
            page.get_by_role("link", name=link, exact=True).click()
            expect(page.locator("main > h2")).to_have_text(TITLE)
            expect(page.locator(target)).to_be_in_viewport(ratio=0.9)
        assert page.locator("th").first.bounding_box()["height"] < 40
        assert page.evaluate("document.documentElement.scrollWidth") == width
        expect(page.locator("#graph text:visible")).to_have_count(2)
    for address in ("memory/lessons/gone.md", "100%"):
        page.evaluate("address => { location.hash = address }", address)
        expect(page.locator("main")).to_contain_text(f"There is no note at {address}")


@pytest.mark.needs("chromium")
def test_search_by_tag_and_name_and_a_list_that_goes_on(ready, browse):
    ready.write({f"memory/lessons/n{n}.md": note_text(tags="[api-v2]") for n in range(500)})
    add_note(ready, "The temples open early", path="lessons/z/Kyoto.md", tags="[api/auth, c++]")
    page = browse()
    expect(page.locator("#list li")).to_have_count(500)
    page.get_by_role("button", name="Show 1 more").click()
    expect(page.locator("#list li").last).to_contain_text("The temples")
    for words, count in [("#api", 1), ("#API-v2", 500), ("kyoto", 1), ("#c++", 1), ("#c", 0)]:
        page.fill("#search", words)
        expect(page.locator("#list li")).to_have_count(count)


@pytest.mark.needs("chromium")
def test_an_empty_memory_says_so(browse):
    expect(browse().locator("main")).to_contain_text("No notes yet")


def test_it_opens_a_private_page_with_the_global_notes(ready, home):
    ready.baker("memory", "add", "--global", "My own lesson stays mine")
    add_note(ready, body=github_token())
    before = ready.snapshot()
    path = stand_in(home / "bin", "browser", f'echo "$1" > {home}/opened')
    ready.baker("memory", "view", env=path | {"BROWSER": "browser"})
    page = home / ".baker/state/pages/app-memory.html"
    assert (home / "opened").read_text() == f"{page.as_uri()}\n"
    assert "My own lesson" in page.read_text()
    assert github_token() not in page.read_text()
    assert ready.snapshot() == before
    ready.baker("memory", "view", "-o", "shared.html")
    assert "My own lesson" not in ready.read("shared.html")


def test_it_overwrites_only_its_own_page(ready):
    ready.baker("memory", "view", "-o", "page.html")
    ready.baker("memory", "view", "-o", "page.html")
    assert "is not such a page" in ready.baker("memory", "view", "-o", "AGENTS.md", status=1)
