"""What agents and conductors do to a ticket, for the pages to show."""

from baker_oven.client.api import pack

COMMIT = "a1" * 20
DIFF = """diff --git a/cart.py b/cart.py
--- a/cart.py
+++ b/cart.py
@@ -7,2 +7,2 @@ def total():
     tax = 0.2
-    return amount + tax
+    return amount * `tax` <b>
"""


def act(api, key, action, **fields):
    api.call("POST", f"tickets/{key}/{action}", pack("tickets", fields))


def ask(world, question):
    agent = world.start()
    agent.change("tickets", agent.ticket, frozen=True, frozen_reason=question)
    world.finalise(agent)


def finish(world, state, title="Do it"):
    """A ticket whose work has reached this state, and has passed its check."""
    world.machine.change("conductors", world.conductor, checks=True)
    key = world.file(title, method="quick")
    world.work(state)
    commits = [{"id": COMMIT, "subject": "Multiply by the tax"}]
    act(world.machine, key, "change", commit=COMMIT, commits=commits, diff=DIFF)
    pass_check(world, key)
    return key


def pass_check(world, key):
    found = {"verdict": "passed", "commit": COMMIT, "evidence": "All 14 tests passed."}
    act(world.machine, key, "check", moves=world.ticket(key)["moves"], **found)


def comments_of(world, key):
    return [comment["body"] for comment in world.admin.find("comments", ticket=key)]
