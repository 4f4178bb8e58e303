"""A ticket's discussion: its comments, and each question with its answers."""

from dataclasses import dataclass, field
from datetime import datetime

from baker_oven.server.models import Comment, Event, Ticket
from baker_oven.server.rules.access import THE_OVEN, Actor
from baker_oven.server.web.forms import PageForm
from baker_oven.server.web.frame import may_edit
from baker_oven.server.web.ticket_actions import EditComment, ReviewState

_NEWEST = 60


@dataclass
class Entry:
    time: datetime
    author: str
    # A comment's kind, or "question" or "hold" for a freeze.
    kind: str
    text: str
    is_by_person: bool
    comment: Comment | None = None
    answers: list["Entry"] = field(default_factory=list)
    edit: EditComment | None = None
    decision: ReviewState | None = None


class Thread:
    def __init__(self, actor: Actor, ticket: Ticket, *, is_whole: bool) -> None:
        comments = actor.visible(Comment).filter(ticket=ticket).order_by("-pk")
        found = list(comments if is_whole else comments[: _NEWEST + 1])
        freezes = ticket.events.filter(subject="frozen").order_by("pk")
        self.is_cut = not is_whole and len(found) > _NEWEST
        if self.is_cut:
            freezes = freezes.filter(created__gt=found.pop().created)
        said = [_entry_of(actor, ticket, comment) for comment in reversed(found)]
        self.forms: list[PageForm | None] = [f for each in said for f in (each.edit, each.decision)]
        self.entries = _with_answers_under_questions([*said, *freezes])


def _entry_of(actor: Actor, ticket: Ticket, comment: Comment) -> Entry:
    entry = Entry(
        comment.created, comment.author, comment.kind, comment.body, comment.by_person, comment
    )
    if not may_edit(actor, ticket.project_id):
        return entry
    assert actor.user
    if comment.user_id == actor.user.pk and comment.review_state in ("", "draft"):
        entry.edit = EditComment(actor, comment)
    may_decide = ticket.assignee_id in (None, actor.user.pk)
    if comment.review_state == "draft" or (comment.review_state == "submitted" and may_decide):
        entry.decision = ReviewState(actor, comment)
    return entry


def _with_answers_under_questions(items: list[Entry | Event]) -> list[Entry]:
    """What people write while a question freezes the ticket is its answer."""
    entries: list[Entry] = []
    question = None
    for item in sorted(items, key=lambda i: i.time if isinstance(i, Entry) else i.created):
        if isinstance(item, Entry):
            is_answer = item.is_by_person and item.kind == "comment"
            (question.answers if question and is_answer else entries).append(item)
            continue
        question = None
        if item.new and item.actor != str(THE_OVEN):
            is_from_agent = " (run " in item.actor
            author = f"conductor {item.conductor}" if item.conductor else item.actor
            kind = "question" if is_from_agent else "hold"
            is_by_person = not (is_from_agent or item.conductor or author.startswith("machine "))
            entries.append(Entry(item.created, author, kind, item.new, is_by_person))
            question = entries[-1] if is_from_agent else None
    return entries
