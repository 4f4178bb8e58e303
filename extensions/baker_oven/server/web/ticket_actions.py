"""The forms on a ticket's page. Those that decide something carry the version that was seen."""

from typing import Any

from django import forms
from django.core.exceptions import ValidationError

from baker_oven import states
from baker_oven.server.models import BODY_LIMIT, Comment, Ticket
from baker_oven.server.rules import comments, outcomes, tickets
from baker_oven.server.web.choices import as_choices
from baker_oven.server.web.forms import EditForm, PageForm, field_of
from baker_oven.server.web.ticket_forms import HELD

# Where a ticket goes when a person does not approve the state that it has entered.
STATE_BEFORE = {"working": "plan", "plan": "qualification"}


def markdown_field(label: str, hint: str, *, required: bool = False) -> forms.CharField:
    widget = forms.Textarea({"rows": 3, "placeholder": hint})
    return forms.CharField(label=label, max_length=BODY_LIMIT, required=required, widget=widget)


class Decision(PageForm):
    carries_version = True

    def change(self, **given: Any) -> None:
        tickets.change_ticket(self.actor, self.record, given | {"version": self.version})

    def comment(self, text: str) -> None:
        if text:
            comments.create_comment(self.actor, {"ticket": self.record, "body": text})


class Answer(Decision):
    text = markdown_field("Your answer", "The next agent reads it, with the question.")
    success = "It is unfrozen, and goes on."

    def write(self, given: dict[str, Any]) -> None:
        tickets.answer_ticket(self.actor, self.record, given["text"], self.version)


class Approval(Decision):
    text = markdown_field("Note", "For the next agent. An approval needs none.")
    choice = forms.ChoiceField(choices=as_choices("approve", "back"))

    def write(self, given: dict[str, Any]) -> None:
        if given["choice"] == "approve":
            tickets.answer_ticket(self.actor, self.record, given["text"], self.version)
            self.success = "Approved."
            return
        if not given["text"]:
            raise ValidationError("Say what must change.")
        self.change(state=STATE_BEFORE.get(self.record.state, self.record.state))
        self.comment(given["text"])
        self.success = "Sent back, with your note."


class Release(Decision):
    success = "It can run again."

    def write(self, given: dict[str, Any]) -> None:
        self.change(frozen=False)


class Retry(Decision):
    success = "It can run again."

    def write(self, given: dict[str, Any]) -> None:
        # An empty change locks the ticket and checks the version, which a retry does not take.
        self.change()
        tickets.retry_ticket(self.actor, self.record)


class Hold(Decision):
    reason = field_of(Ticket, "frozen_reason", label="Reason, if you like")
    success = "It is on hold."

    def write(self, given: dict[str, Any]) -> None:
        self.change(frozen=True, frozen_reason=given["reason"] or HELD)


class Move(Decision):
    state = forms.ChoiceField(choices=as_choices(*states.TICKET))

    def write(self, given: dict[str, Any]) -> None:
        self.change(state=given["state"])
        self.success = f"Moved to {given['state']}."


class Merge(Decision):
    how = forms.ChoiceField(choices=as_choices("merge", "squash"))
    success = "Its conductor has been asked to merge it."

    def write(self, given: dict[str, Any]) -> None:
        squash = given["how"] == "squash"
        outcomes.ask_merge(self.actor, self.record, squash=squash, version=self.version)


class WithdrawMerge(Decision):
    success = "Withdrawn. A merge that has begun still goes on."

    def write(self, given: dict[str, Any]) -> None:
        self.change()
        outcomes.report_unmerged(self.actor, self.record, f"{self.actor} withdrew the request.")


class NewComment(PageForm):
    body = markdown_field("Comment", "Markdown. The next agent reads it.", required=True)

    def write(self, given: dict[str, Any]) -> None:
        comments.create_comment(self.actor, given | {"ticket": self.record})


class EditComment(EditForm):
    body = markdown_field("Your text", "", required=True)

    def lock(self) -> Comment:
        # The rules change a comment only while they hold its ticket.
        Ticket.objects.select_for_update(no_key=True).get(pk=self.record.ticket_id)
        return super().lock()

    def write(self, given: dict[str, Any]) -> None:
        comments.change_comment(self.actor, self.record, given)


class ReviewState(PageForm):
    """For a review that came through the API, and that agents see only once it is accepted."""

    carries_version = True
    review_state = forms.ChoiceField(choices=as_choices(*states.REVIEW))

    def write(self, given: dict[str, Any]) -> None:
        comments.change_comment(self.actor, self.record, given | {"version": self.version})
