"""The task that a usage limit cuts off, and what the next agent must be told about it."""

from conformance.model.script import Reply

GOAL = "Make the invoice job skip tenants on a free plan."
CONSTRAINT = "Do not touch LegacyBillingService."
LAST_INSTRUCTION = "Now add the tests; a tenant with no plan counts as free."
TEST_COMMAND = "python3 -m unittest"
BRIEF_TITLE = "# Continuing work on my-app"

INVOICE = """\
def billable(tenants):
    return [tenant for tenant in tenants if tenant["plan"] != "free"]
"""
INVOICE_TEST = """\
import unittest

from invoice import billable


class InvoiceTest(unittest.TestCase):
    def test_missing_plan(self):
        self.assertEqual(billable([{}]), [])
"""
# Only a real run of the test prints these: no scripted reply or file holds them.
FAILURE = ("ERROR: test_missing_plan", "KeyError: 'plan'")


def work_until_the_limit(client):
    client.ask(
        f"{GOAL} {CONSTRAINT}",
        Reply("Adding the filter.", client.write_file("invoice.py", INVOICE)),
        Reply("The filter is in. Shall I write the tests?"),
    )
    client.follow_up(
        LAST_INSTRUCTION,
        Reply("Writing the tests.", client.write_file("test_invoice.py", INVOICE_TEST)),
        Reply("Running the tests.", client.shell(TEST_COMMAND)),
        client.usage_limit(),
    )
    assert not missing_from(client.model.requests[-1], *FAILURE), "the client did not run the test"


def another_agent(client, clients):
    return clients["codex" if client.name == "claude" else "claude"]


def assert_briefed_once(request):
    briefs = request.text.count(BRIEF_TITLE)
    assert briefs == 1
    print(request.text[request.text.index(BRIEF_TITLE) :][:4000])  # Shown if the test fails.
    facts = (GOAL, CONSTRAINT, LAST_INSTRUCTION, "invoice.py", TEST_COMMAND, *FAILURE)
    assert not missing_from(request, *facts)
    assert missing_from(request, "record(s) could not be read")


def missing_from(request, *phrases):
    return [phrase for phrase in phrases if phrase not in request.text]
