"""Run `baker oven merge` for the tickets that the machine's owner has asked for, one at a time."""

import json
import logging
from contextlib import suppress

from baker_oven.background import BAKER
from baker_oven.conductor.checkout import Checkout
from baker_oven.conductor.contract import ReviewingRemote
from baker_oven.conductor.jobs import Job, Step

JOB = "merge"
_SECONDS = 86_400
log = logging.getLogger(__name__)


def merge_what_is_asked(checkout: Checkout, remote: ReviewingRemote) -> None:
    job = checkout.job(JOB)
    if job.is_running():
        return
    # One that was cut off is still asked for, and starts again.
    if job.outcome():
        remote.report_unmerged(job.notes()["merging"], _why_not_merged(job))
    job.discard()
    if asked := remote.tickets_to_merge():
        ticket = asked[0]
        flags = ["--squash"] if ticket.merge_asked == "squash" else []
        step = Step(JOB, [*BAKER, "oven", "merge", ticket.key, "--yes", "--json", *flags], _SECONDS)
        own = dict.fromkeys(("BAKER_TOKEN", "BAKER_URL", "BAKER_TICKET"))
        job.start(checkout.executor, [step], checkout.root, own, merging=ticket.key)
        log.info("%s: its merge has begun", ticket.key)


def _why_not_merged(job: Job) -> str:
    printed = job.output(JOB, 100_000)
    with suppress(ValueError, KeyError):
        # A warning may come before the JSON.
        tickets = json.JSONDecoder().raw_decode(printed, printed.index("{\n"))[0]["tickets"]
        left = [each for each in tickets if each["result"] != "merged"]
        return "\n".join(f"{each['key']} is {each['result']}. {each['reason']}" for each in left)
    return printed[-1500:]
