"""The forms that file and edit a ticket."""

from typing import Any

from django import forms
from django.core.exceptions import ValidationError
from django.db.models import QuerySet
from rest_framework import exceptions

from baker_oven.server.api.serializers import TicketResource
from baker_oven.server.models import Conductor, Project, Ticket
from baker_oven.server.rules import tickets
from baker_oven.server.rules.access import Actor
from baker_oven.server.web import choices
from baker_oven.server.web.forms import EditForm, PageForm, field_of

HELD = "It is on hold until a person releases it."
_BODY_HINT = "What is wanted, and how an agent can tell that it is done. Markdown works."


class TicketKeys(forms.CharField):
    """Typed, since a menu of all tickets would grow without end."""

    among: QuerySet

    def prepare_value(self, value: Any) -> Any:
        return ", ".join(each.pk for each in value) if isinstance(value, list) else value

    def clean(self, value: Any) -> Any:
        keys = list(dict.fromkeys(super().clean(value).upper().replace(",", " ").split()))
        found = self.among.in_bulk(keys)
        if unknown := [key for key in keys if key not in found]:
            raise ValidationError(f"This project has no ticket {', '.join(unknown)}.")
        return [found[key] for key in keys]


class TicketKey(TicketKeys):
    def prepare_value(self, value: Any) -> Any:
        return value.pk if isinstance(value, Ticket) else value

    def clean(self, value: Any) -> Any:
        found = super().clean(value)
        if len(found) > 1:
            raise ValidationError("Name one ticket.")
        return found[0] if found else None


class ConductorChoice(forms.ModelChoiceField):
    def label_from_instance(self, conductor: Conductor) -> str:
        return f"{conductor.name} on {conductor.machine.name}"


class EnvironmentChoices(forms.ModelMultipleChoiceField):
    def label_from_instance(self, environment: Any) -> str:
        return environment.name


class TicketFields(PageForm):
    title = field_of(Ticket, "title", widget=forms.TextInput({"autofocus": True}))
    body = field_of(
        Ticket,
        "body",
        label="Description",
        widget=forms.Textarea({"rows": 14, "placeholder": _BODY_HINT}),
    )
    ticket_type = forms.ChoiceField(label="Type")
    priority = forms.TypedChoiceField(choices=choices.PRIORITIES, coerce=int, initial=2)
    method = forms.ChoiceField(required=False)
    labels = forms.MultipleChoiceField(required=False, widget=forms.CheckboxSelectMultiple)
    new_labels = forms.CharField(required=False, max_length=4000, help_text="With commas between.")
    assignee = forms.ModelChoiceField(None, required=False, empty_label="Nobody")
    reviewers = forms.ModelMultipleChoiceField(
        None, required=False, widget=forms.CheckboxSelectMultiple
    )
    conductor = ConductorChoice(None, required=False, empty_label="Not chosen")
    parent = TicketKey(required=False, max_length=100)
    blockers = TicketKeys(label="Blocked by", required=False, max_length=10_000)
    environments = EnvironmentChoices(None, required=False, widget=forms.CheckboxSelectMultiple)
    source = field_of(Ticket, "source", help_text="The address of an issue that it came from.")

    def offer(self, project: Project, ticket: Ticket | None) -> None:
        """What a ticket has is offered too, even if it could no longer be chosen."""
        fields, own_people = self.fields, []
        own: dict[str, list[str]] = {"ticket_type": [], "method": [], "labels": []}
        if ticket:
            own = {"ticket_type": [ticket.ticket_type], "method": [ticket.method]}
            own["labels"] = [label.name for label in ticket.labels.all()]
            own_people = [ticket.assignee_id, *(user.pk for user in ticket.reviewers.all())]
        for name, vocabulary in (
            ("ticket_type", "type"),
            ("method", "method"),
            ("labels", "label"),
        ):
            terms = choices.terms(self.actor, project, vocabulary)
            fields[name].choices = choices.as_choices(*terms, *own[name])
        people = choices.people(project, also=own_people)
        fields["assignee"].queryset = fields["reviewers"].queryset = people
        fields["conductor"].queryset = project.conductors.select_related("machine").order_by("name")
        fields["environments"].queryset = project.environments.order_by("name")
        fields["parent"].among = fields["blockers"].among = project.tickets.all()
        fields["parent"].widget.attrs["placeholder"] = f"{project.pk}-1"
        fields["blockers"].widget.attrs["placeholder"] = f"{project.pk}-2, {project.pk}-3"

    def clean_title(self) -> str:
        return " ".join(self.cleaned_data["title"].split())

    def clean_new_labels(self) -> str:
        return ", ".join(_valid_labels(_split(self.cleaned_data["new_labels"])))

    def for_rules(self, given: dict[str, Any], labels: list[str]) -> dict[str, Any]:
        """`labels` are those that it has if none was ticked or unticked."""
        new = _split(given.pop("new_labels", ""))
        if new or "labels" in given:
            given["labels"] = _valid_labels(list(dict.fromkeys(given.get("labels", labels) + new)))
        return {
            name: list(value) if isinstance(value, QuerySet) else value
            for name, value in given.items()
        }


class NewTicket(TicketFields):
    is_held = forms.BooleanField(
        label="Hold it until it is ready",
        required=False,
        help_text="No agent starts on it until you release it.",
    )

    def __init__(self, actor: Actor, project: Project) -> None:
        super().__init__(actor, project)
        self.offer(project, None)
        self.fields["method"].choices = [("", "By its type"), *self.fields["method"].choices]

    def write(self, given: dict[str, Any]) -> str:
        if given.pop("is_held"):
            given |= {"frozen": True, "frozen_reason": HELD}
        if not given["method"]:
            del given["method"]
        given = self.for_rules(given, []) | {"project": self.record}
        return f"/tickets/{tickets.create_ticket(self.actor, given).pk}"


class EditTicket(TicketFields, EditForm):
    def __init__(self, actor: Actor, ticket: Ticket) -> None:
        super().__init__(actor, ticket)
        self.offer(ticket.project, ticket)
        self.fields["method"].required = True
        self.destination = f"/tickets/{ticket.pk}"

    def stored(self, name: str) -> Any:
        if name == "new_labels":
            return ""
        value = super().stored(name)
        return [label.name for label in value] if name == "labels" else value

    def lock(self) -> Ticket:
        # In the order in which the rules lock them, or two requests could wait for each other.
        Project.objects.select_for_update(no_key=True).get(pk=self.record.project_id)
        return super().lock()

    def write(self, given: dict[str, Any]) -> None:
        tickets.change_ticket(self.actor, self.record, self.for_rules(given, self.stored("labels")))


def _split(names: str) -> list[str]:
    return [name.strip() for name in names.split(",") if name.strip()]


def _valid_labels(names: list[str]) -> list[str]:
    field = TicketResource().fields["labels"]
    try:
        return field.run_validation(names)
    except exceptions.ValidationError:
        raise ValidationError(
            f"A ticket may have {field.max_length} labels. Each has up to {field.child.max_length} "
            "letters, digits, spaces and .:@+/-_ and starts with a letter or a digit."
        ) from None
