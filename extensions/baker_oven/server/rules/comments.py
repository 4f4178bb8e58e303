"""Comments, and reviews with their own states."""

from typing import Any

from django.db import transaction

from baker.api.secrets import redact
from baker_oven import states
from baker_oven.server.models import Comment
from baker_oven.server.rules.access import Actor
from baker_oven.server.rules.lifecycle import lock_ticket, record
from baker_oven.server.rules.refusals import (
    ConflictError,
    ForbiddenError,
    RefusedError,
    require_transition,
)
from baker_oven.server.rules.repeats import require_version


@transaction.atomic
def create_comment(actor: Actor, given: dict[str, Any]) -> Comment:
    ticket = lock_ticket(actor, given["ticket"].pk)
    if actor.machine and ticket.conductor:
        actor.require_operator(ticket.conductor.machine, ticket.project_id)
    elif not (actor.run and actor.run.ticket_id == ticket.pk):
        actor.require_contributor(ticket.project_id)
    kind, state = given.get("kind", "comment"), given.get("review_state", "")
    if actor.run and kind == "verification":
        raise ForbiddenError("Only a conductor reports a verification.")
    if state not in (("", "draft", "submitted") if kind == "review" else ("",)):
        raise RefusedError("Only a review has a state, and it starts as draft or submitted.")
    if kind == "review":
        if actor.run and actor.run.ticket_state == "review":
            state = "accepted"
        elif not (state and actor.is_person):
            state = "submitted"
    return Comment.objects.create(
        ticket=ticket,
        author=str(actor),
        user=actor.user if actor.is_person else None,
        # What an agent or a test run prints may hold anything.
        body=given["body"] if actor.is_person else redact(given["body"]),
        kind=kind,
        review_state=state,
        ticket_state=actor.run.ticket_state if actor.run else "",
    )


@transaction.atomic
def change_comment(actor: Actor, comment: Comment, given: dict[str, Any]) -> Comment:
    ticket = lock_ticket(actor, comment.ticket_id)
    actor.require_contributor(ticket.project_id)
    comment.refresh_from_db()
    require_version(comment, given.get("version"))
    state = given.get("review_state", comment.review_state)
    is_deciding = state != comment.review_state and state in states.REVIEW["submitted"]
    # With no assignee, somebody must still be able to decide.
    if is_deciding and ticket.assignee not in (None, actor.user):
        raise ForbiddenError("Only the ticket's assignee may accept or reject a review.")
    if ("body" in given or not is_deciding) and comment.user != actor.user:
        raise ForbiddenError("Only its author may change a comment.")
    if "body" in given and comment.review_state not in ("", "draft"):
        raise ConflictError("A review cannot be edited once it is submitted.")
    if state != comment.review_state:
        if not comment.review_state:
            raise ConflictError("Only a review has a state.")
        require_transition(states.REVIEW, "A review", comment.review_state, state)
        record(actor, ticket, f"review {comment.pk}", comment.review_state, state)
    if given.get("body", comment.body) != comment.body and comment.review_state != "draft":
        record(actor, ticket, f"comment {comment.pk}", comment.body[:500], given["body"][:500])
    comment.body, comment.review_state = given.get("body", comment.body), state
    comment.version += 1
    comment.save()
    return comment
