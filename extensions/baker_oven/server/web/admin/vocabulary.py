"""A workspace's ticket types, methods and labels."""

from typing import Any

from django.db.models.functions import Lower
from django.http import HttpRequest, HttpResponse

from baker_oven.server.models import Term, Workspace
from baker_oven.server.rules.access import Actor
from baker_oven.server.rules.administration import save_record
from baker_oven.server.web.admin.records import DeleteRecord
from baker_oven.server.web.admin.workspaces import find_workspace, show_tab
from baker_oven.server.web.forms import PageForm, field_of
from baker_oven.server.web.frame import signed_in

_ABOUT = {
    "type": "What kind of work a ticket is.",
    "method": "How an agent goes about it. Each is a folder of the work-ticket skill.",
    "label": "Contributors also make these, by typing one into a ticket.",
}
_SPELLING = "Begin with a letter or digit, then use those, spaces and . : @ + / - _"


class NewTerm(PageForm):
    name = field_of(Term, "name", error_messages={"invalid": _SPELLING})

    def __init__(self, actor: Actor, workspace: Workspace, vocabulary: str) -> None:
        super().__init__(actor, workspace)
        self.id, self._vocabulary = f"{self.id}-{vocabulary}", vocabulary
        self.auto_id = f"{self.id}-%s"
        self.fields["name"].label = f"New {vocabulary}"
        self.success = f"The {vocabulary} was added."

    def write(self, given: dict[str, Any]) -> None:
        save_record(self.actor, Term(workspace=self.record, vocabulary=self._vocabulary), given)


class DeleteTerm(DeleteRecord):
    success = "Deleted."


@signed_in
def vocabulary(request: HttpRequest, actor: Actor, number: int) -> HttpResponse:
    workspace, is_admin = find_workspace(actor, number)
    terms = actor.visible(Term).filter(workspace=workspace).order_by(Lower("name"))
    deletions = [DeleteTerm(actor, term) for term in terms]
    additions = {name: NewTerm(actor, workspace, name) for name in _ABOUT}
    groups = [
        {
            "name": name,
            "about": about,
            "deletions": [form for form in deletions if form.record.vocabulary == name],
            "new": additions[name],
        }
        for name, about in _ABOUT.items()
    ]
    forms = [*deletions, *additions.values()] if is_admin else []
    return show_tab(request, workspace, "vocabulary", forms, groups=groups)
