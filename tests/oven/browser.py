"""A real browser for the tests in pages/, whose conftest.py imports the fixtures from here."""

import shutil
from contextlib import contextmanager
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

MARKUP = '<img src=x onerror="document.title=1"><script>document.title=1</script>'
needs_axe = pytest.mark.needs("axe.min.js")
expect.set_options(timeout=20_000)


@pytest.fixture(scope="module")
def chromium():
    """Not for the whole session: Playwright's event loop would stop other tests' own."""
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


@pytest.fixture
def page(chromium, world):
    with opened(chromium, world.url) as page:
        yield page


@pytest.fixture
def other_page(chromium, world):
    """With cookies of its own, for a second person."""
    with opened(chromium, world.url) as page:
        yield page


@contextmanager
def opened(chromium, url):
    """A page that must load nothing from elsewhere, break no policy and raise no error."""
    with chromium.new_context(base_url=url) as context:
        page, faults = context.new_page(), []
        page.on("request", lambda sent: sent.url.startswith(url) or faults.append(sent.url))
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", lambda line: "Security Policy" in line.text and faults.append(line.text))
        page.on("dialog", lambda dialog: dialog.accept())
        yield page
        assert faults == []


def sign_in(page, api):
    link = api.call("POST", "me/sign-in-link")["meta"]["path"]
    page.goto(link)
    return link


def press(within, name):
    """Press a form's button, and wait until the answer has replaced the page's content."""
    page = getattr(within, "page", within)
    page.locator("main").evaluate("main => main.dataset.old = ''")
    within.get_by_role("button", name=name, exact=True).first.click()
    page.locator("main:not([data-old])").wait_for()
    page.wait_for_load_state()


def assert_accessible(page):
    """axe-core finds nothing, in light and in dark. The test must be marked `needs_axe`."""
    if not page.evaluate("'axe' in window"):
        page.evaluate(Path(shutil.which("axe.min.js")).read_text())
    contrast_alone = {"runOnly": ["color-contrast"]}
    for scheme, options in (("dark", contrast_alone), ("light", {})):
        page.emulate_media(color_scheme=scheme)
        found = page.evaluate(
            "async options => (await axe.run(options)).violations", options | {"preload": False}
        )
        faults = [(each["id"], node["html"]) for each in found for node in each["nodes"]]
        assert faults == [], f"{page.url} in {scheme}"


def assert_fits_a_phone(page):
    size = page.viewport_size
    page.set_viewport_size({"width": 360, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") <= 360, page.url
    page.set_viewport_size(size)
