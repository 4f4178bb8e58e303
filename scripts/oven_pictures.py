"""Make the docs' pictures of the oven's pages, from a made-up shop on a server of its own.

It needs the `test` extra, Pillow, and chromium on PATH.
"""

import difflib
import hashlib
import io
import shutil
import tempfile
from pathlib import Path

from PIL import Image
from playwright.sync_api import Page, sync_playwright

from baker_oven.client.api import Api, pack
from benchmarks.ovens import Server, claim

DOCS = Path(__file__).parents[1] / "docs"
REVIEWED = "SHOP-4"
_BEFORE = '''def total(cart):
    """What the customer pays."""
    amount = sum(line.price * line.count for line in cart.lines)
    return round(amount * (1 + cart.tax_rate), 2)
'''
_AFTER = '''def total(cart):
    """What the customer pays. Tax is rounded once, on the whole cart."""
    amount = sum(Decimal(line.price) * line.count for line in cart.lines)
    return (amount * (1 + cart.tax_rate)).quantize(CENT, ROUND_HALF_UP)
'''
_STEPS = """--- before_run
added 212 packages in 3s
--- agent
Prompt: Work the ticket.
Agent: I'll run the tests first, then read `orders/export.py`.
$ pytest tests/test_export.py
    Failed: 1 failed, 14 passed
    (exit 1)
> Edit orders/export.py
> Agent Find the other callers
| $ grep -rn export_rows orders
|     orders/views.py:41: rows = export_rows(orders)
$ pytest tests/test_export.py
    15 passed in 0.41s
"""


class Shop:
    """A backlog with a ticket in each condition, made as agents and a conductor would make it."""

    def __init__(self, server: Server) -> None:
        token = server.in_django(
            "from django.contrib.auth.models import User\n"
            "token = operator.local_token('')\nUser.objects.update(username='admin')\nprint(token)"
        )
        self.api = api = Api({"url": server.url, "token": token.strip()})
        self.admin = api.call("GET", "me")["meta"]["user"]
        api.create(
            "projects", key="SHOP", name="Shop", workspace=next(api.find("workspaces"))["id"]
        )
        machine = api.create("machines", name="laptop", max_parallel=3)["id"]
        place = {"project": "SHOP", "machine": machine}
        self.conductor = api.create("conductors", **place, name="shop", checks=True)["id"]
        self.as_conductor = Api(api.connection)
        self.as_conductor.headers["Oven-Conductor"] = self.conductor

    def fill(self) -> None:
        for title, label in (
            ("Upgrade the payment library", "billing"),
            ("Cache the catalogue", "speed"),
        ):
            self.finish(self.file(title, labels=[label]), "done")
        self.act("SHOP-1", "merged", how="merge", commit=_commit("merge"))
        self.finish(self.file("Show delivery dates in the cart", labels=["checkout"]), "done")
        self.file_reviewed()
        asking = self.file("Let customers pay by invoice", labels=["billing"], assignee=self.admin)
        self.ask(asking, "plan", "Should an invoice be due in **14** or **30** days?")
        held = {"frozen": True, "frozen_reason": "Until the sale is over."}
        self.file("Move sessions to the database", ticket_type="chore", **held)
        for title, label, agent in (
            ("Export orders as CSV", "orders", "claude"),
            ("Search tolerates typing mistakes", "search", "codex"),
        ):
            self.start(self.file(title, labels=[label], priority=1), "working", agent)
        self.start(self.file("Gift cards", ticket_type="epic"), "plan")
        self.file("Coupon is applied twice after Back", ticket_type="bug", priority=1)
        self.file("Mail a weekly export to the accountant", labels=["orders"], blockers=["SHOP-7"])
        self.file("Remove the old image resizer", ticket_type="chore", priority=3)

    def file_reviewed(self) -> None:
        body = "A cart of three items at 0.10 shows a total that is **one cent** too high."
        title = "Totals are off by a cent"
        key = self.file(
            title, body=body, ticket_type="bug", labels=["checkout"], assignee=self.admin
        )
        self.ask(key, "working", "Should tax be rounded on each line, or once for the cart?")
        self.act(key, "answer", text="Once for the cart, as on the printed invoice.")
        self.api.change("projects", "SHOP", approve_before=["review"])
        self.finish(key, "review")

    def file(self, title: str, **fields: object) -> str:
        return self.api.create("tickets", project="SHOP", title=title, **fields)["key"]

    def act(self, key: str, action: str, **fields: object) -> None:
        api = self.api if action == "answer" else self.as_conductor
        api.call("POST", f"tickets/{key}/{action}", pack("tickets", fields))

    def start(self, key: str, state: str, agent: str = "claude") -> tuple[Api, str]:
        """The ticket must be the only one that is ready. Returns its agent's client and its run."""
        self.api.change("tickets", key, state=state)
        answer = claim(self.api, self.conductor)
        run, effort = answer["data"]["id"], {"tokens": 48_210, "turns": 14, "tool_calls": 22}
        self.api.change("runs", run, state="running", agent=agent, transcript=_STEPS, **effort)
        return Api({"url": self.api.url, "token": answer["meta"]["token"]}), run

    def ask(self, key: str, state: str, question: str) -> None:
        agent, run = self.start(key, state)
        agent.change("tickets", key, frozen=True, frozen_reason=question)
        self.api.change("runs", run, finalised=True)

    def finish(self, key: str, state: str) -> None:
        agent, run = self.start(key, "working")
        moves = agent.change("tickets", key, state=state)["moves"]
        self.api.change("runs", run, finalised=True)
        path, commit = "cart/totals.py", _commit(key)
        lines = difflib.unified_diff(_BEFORE.splitlines(True), _AFTER.splitlines(True))
        diff = f"diff --git a/{path} b/{path}\n{''.join(lines)}"
        commits = [{"id": commit, "subject": "Round tax once, in decimal arithmetic"}]
        self.act(key, "change", commit=commit, commits=commits, diff=diff)
        evidence = "Verification passed.\n\n    $ pytest\n    214 passed in 6.02s"
        self.act(key, "check", moves=moves, verdict="passed", commit=commit, evidence=evidence)


def _commit(name: str) -> str:
    return hashlib.sha1(name.encode()).hexdigest()


def _save_picture(page: Page, name: str) -> None:
    """With a palette, which makes the file far smaller."""
    picture = Image.open(io.BytesIO(page.screenshot(full_page=True))).convert("RGB")
    picture.quantize(256, Image.Quantize.MAXCOVERAGE, kmeans=2).save(DOCS / name, optimize=True)


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        server = Server(Path(folder), None)
        try:
            shop = Shop(server)
            shop.fill()
            browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
            page = browser.new_page(base_url=server.url, reduced_motion="reduce")
            page.goto(shop.api.call("POST", "me/sign-in-link")["meta"]["path"])
            page.set_viewport_size({"width": 1280, "height": 640})
            _save_picture(page, "oven-board.png")
            page.goto(f"/tickets/{REVIEWED}")
            _save_picture(page, "oven-ticket.png")
        finally:
            server.kill()


if __name__ == "__main__":
    main()
