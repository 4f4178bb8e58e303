"""What a conductor reports about its runs, and a person's cancelling of one."""

from typing import Any

from django.db import transaction

from baker.api.secrets import redact
from baker_oven import states
from baker_oven.server.models import Run, Transcript
from baker_oven.server.rules import lifecycle
from baker_oven.server.rules.access import Actor
from baker_oven.server.rules.refusals import ConflictError, ForbiddenError

_EFFORT = ("tokens", "input_tokens", "cached_tokens", "output_tokens", "cost", "seconds", "turns")
_REPORTED = ("agent", "model", "worktree", "hit_limit", "tool_calls", *_EFFORT)


@transaction.atomic
def change_run(actor: Actor, run: Run, given: dict[str, Any]) -> Run:
    ticket = lifecycle.lock_ticket(actor, run.ticket_id)
    run = Run.objects.select_related("machine").get(pk=run.pk)
    state, cause = given.get("state", run.state), redact(given.get("error_log", ""))
    is_cancelling = given.get("state") == "cancelled" and given.keys() <= {"state", "error_log"}
    if not is_cancelling or (actor.machine and actor.operates(run.machine)):
        actor.require_operator(run.machine, ticket.project_id)
        actor.as_conductor = run.conductor_id
    elif not (actor.run and actor.run.pk == run.pk):
        actor.require_contributor(ticket.project_id)
    if is_cancelling and actor.run:
        lifecycle.give_up(actor, ticket, run, cause)
        lifecycle.save(ticket)
        return run
    if is_cancelling:
        cause = lifecycle.cancelled_by(actor, cause)
    if state != run.state and state in ("done", "expired"):
        raise ForbiddenError("Only the server ends a run that way: move the ticket instead.")
    if given.get("hit_limit") and state != "cancelled":
        raise ConflictError("A usage limit goes with cancelling the run.")
    for name in _REPORTED:
        if name in given:
            setattr(run, name, given[name])
    if state != run.state:
        lifecycle.move_run(actor, ticket, run, state, cause)
    elif cause and cause not in run.error_log:
        run.error_log = "\n".join(filter(None, [run.error_log, cause]))
    if "transcript" in given:
        Transcript.objects.update_or_create(run=run, defaults={"text": redact(given["transcript"])})
    if given.get("finalised") and not run.finalised:
        if run.state in states.LIVE:
            raise ConflictError("A run is finalised only after it has ended.")
        run.pending = None
        lifecycle.record(actor, ticket, f"run {run.pk}", None, f"finalised as {run.state}")
    run.save()
    # A live run's steps change nothing about its ticket.
    if run.state not in states.LIVE or "state" in given:
        lifecycle.save(ticket)
    return run
