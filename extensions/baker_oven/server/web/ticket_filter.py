"""The search and the filters of the board and the list. They live in the address."""

from django import forms
from django.db.models import Q, QuerySet
from django.http import QueryDict
from django.utils.http import urlencode

from baker_oven import states
from baker_oven.server.models import Project, Ticket
from baker_oven.server.rules.access import Actor
from baker_oven.server.rules.queues import matching
from baker_oven.server.web import choices

_GROUPS = {"open": Q(phase="open"), "held": Q(phase="open", frozen_for="hold")}


def _menu(label: str) -> forms.CharField:
    """It takes any value, so that an old address finds nothing and does not fail."""
    widget = forms.Select({"aria-label": label})
    return forms.CharField(label=label, required=False, max_length=150, widget=widget)


class TicketFilter(forms.Form):
    q = forms.CharField(
        required=False,
        max_length=200,
        widget=forms.SearchInput({"aria-label": "Search", "placeholder": "Search tickets"}),
    )
    state = _menu("State")
    label = _menu("Label")
    type = _menu("Type")
    person = _menu("Person")

    def __init__(self, actor: Actor, project: Project, query: QueryDict, *, by_state: bool) -> None:
        super().__init__(query, auto_id="filter-%s")
        self._project = project
        offered = {
            "state": [*_GROUPS, *states.TICKET],
            "label": choices.terms(actor, project, "label"),
            "type": choices.terms(actor, project, "type"),
            "person": [user.username for user in choices.people(project)],
        }
        for name, values in offered.items():
            chosen = [query[name]] if query.get(name) else []
            menu = [("", f"Any {name}"), *choices.as_choices(*values, *chosen)]
            self.fields[name].widget.choices = menu
        if not by_state:
            del self.fields["state"]

    @property
    def chosen(self) -> dict[str, str]:
        return {name: self.data[name] for name in self.fields if self.data.get(name)}

    @property
    def query(self) -> str:
        return urlencode(self.chosen)

    def tickets(self) -> QuerySet:
        if not self.is_valid():
            return Ticket.objects.none()
        given, tickets = self.cleaned_data, Ticket.objects.filter(project=self._project)
        if state := given.get("state"):
            tickets = tickets.filter(_GROUPS.get(state) or Q(state=state))
        if given["label"]:
            tickets = tickets.filter(labels__name=given["label"])
        if given["type"]:
            tickets = tickets.filter(ticket_type=given["type"])
        if name := given["person"]:
            reviewing = Ticket.reviewers.through.objects.filter(user__username=name)
            tickets = tickets.filter(
                Q(assignee__username=name) | Q(pk__in=reviewing.values("ticket"))
            )
        return matching(tickets, given["q"]) if given["q"] else tickets
