"""A ticket's work as a person reviews it, and their two choices: approve, or request changes."""

import re
from functools import cached_property
from typing import Any

from django import forms
from django.core.exceptions import ValidationError

from baker_oven import states
from baker_oven.server.models import Change, Comment, Ticket
from baker_oven.server.rules import outcomes, tickets
from baker_oven.server.rules.access import Actor
from baker_oven.server.web.choices import as_choices
from baker_oven.server.web.diff import File, files_of
from baker_oven.server.web.frame import may_edit
from baker_oven.server.web.ticket_actions import Decision, Merge, WithdrawMerge, markdown_field

# A field with this before a place in the diff holds a comment on that line.
_NOTE = "note on "
_LINES_OPEN = 1000
_FINISHED = ("review", "done")


class Review(Decision):
    text = markdown_field("Your review", "What must change? The next agent reads it.")
    choice = forms.ChoiceField(choices=as_choices("approve", "changes"))

    def write(self, given: dict[str, Any]) -> None:
        whole = "\n\n".join(filter(None, [given["text"], *self._notes_on_lines()]))
        text = self.fields["text"].clean(whole)
        if given["choice"] == "changes":
            if not text:
                raise ValidationError("Say what must change, here or on a line of the diff.")
            outcomes.rework(self.actor, self.record, text, self.version)
            self.success = "Sent back. The next agent gets your review."
        elif self.record.frozen_for == "approval":
            tickets.answer_ticket(self.actor, self.record, text, self.version)
            self.success = "Approved. An agent reviews it next."
        else:
            self.change(state="done")
            self.comment(text)
            self.success = "Approved. It is done."

    def _notes_on_lines(self) -> list[str]:
        notes = {
            name.removeprefix(_NOTE): text.strip()
            for name, text in self.data.items()
            if name.startswith(_NOTE) and text.strip()
        }
        if not notes:
            return []
        patch = Change.objects.filter(ticket=self.record).values_list("diff", flat=True).first()
        code = {
            f"{file.path}, {line.place}": line.text.strip()
            for file in files_of(patch or "")
            for line in file.lines
        }
        return [_note(place, code.get(place, "")[:300], text) for place, text in notes.items()]


class Work:
    """Its parts are fetched only when they are shown, which a refresh does not do."""

    def __init__(self, actor: Actor, ticket: Ticket) -> None:
        self._ticket = ticket
        is_open_to_review = ticket.state in _FINISHED and not ticket.merged
        may_review = is_open_to_review and may_edit(actor, ticket.project_id)
        self.review = Review(actor, ticket) if may_review else None
        self.is_mergeable = ticket.state == "done" and ticket.is_settled and not ticket.merged
        may_merge = self.is_mergeable and may_review and outcomes.may_ask_merge(actor, ticket)
        form = WithdrawMerge if ticket.merge_asked else Merge
        self.merge = form(actor, ticket) if may_merge and ticket.conductor.checks else None
        self.is_diff_current = ticket.state in _FINISHED and ticket.verdict != states.DUE
        self._changes = Change.objects.filter(ticket=ticket)
        self.commit = self._changes.values_list("commit", flat=True).first()
        self.is_shown = self.commit is not None or ticket.verdict or ticket.state in _FINISHED

    @property
    def mark(self) -> str:
        """It changes when what a reviewer was shown is no longer so."""
        ticket = self._ticket
        facts = (self.commit, ticket.state, ticket.verdict, ticket.merge_asked, ticket.merged_how)
        return f"{facts} {ticket.version if self.review else ''}" if self.is_shown else ""

    @cached_property
    def change(self) -> Change | None:
        return self._changes.first()

    @cached_property
    def verification(self) -> Comment | None:
        """A check's own, and not one that a person has written."""
        return self._ticket.comments.filter(kind="verification", user=None).order_by("pk").last()

    @cached_property
    def files(self) -> list[File]:
        files, room = files_of(self.change.diff if self.change else ""), _LINES_OPEN
        for file in files:
            file.is_open = len(file.lines) <= room and "deleted" not in file.notes
            room -= len(file.lines) if file.is_open else 0
        return files

    @property
    def added(self) -> int:
        return sum(file.added for file in self.files)

    @property
    def removed(self) -> int:
        return sum(file.removed for file in self.files)


def _note(place: str, code: str, text: str) -> str:
    quoted = f"\n\n> {_as_code(code)}" if code else ""
    return f"On {_as_code(place)}:{quoted}\n\n{text}"


def _as_code(text: str) -> str:
    longest = max(map(len, re.findall("`+", text)), default=0)
    fence, gap = "`" * (longest + 1), " " if longest else ""
    return f"{fence}{gap}{text}{gap}{fence}"
