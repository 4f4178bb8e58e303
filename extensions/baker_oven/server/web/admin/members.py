"""A workspace's people, and the invitations to it."""

import secrets
from typing import Any

from django import forms
from django.contrib.auth.models import User
from django.db.models.functions import Lower
from django.http import HttpRequest, HttpResponse
from django.middleware.csrf import get_token
from django.utils.crypto import salted_hmac

from baker_oven.server.models import Invitation, Membership, Workspace
from baker_oven.server.rules import invitations
from baker_oven.server.rules.access import Actor
from baker_oven.server.rules.administration import save_record
from baker_oven.server.web.admin.records import DeleteRecord, EditRecord, Ticks, offer
from baker_oven.server.web.admin.workspaces import find_workspace, show_tab
from baker_oven.server.web.forms import PageForm, field_of
from baker_oven.server.web.frame import signed_in

_LIFETIMES = [(1, "1 day"), (invitations.USUAL_DAYS, "7 days"), (invitations.MOST_DAYS, "30 days")]


class Rank(EditRecord):
    rank = field_of(Membership, "rank")
    is_menu = True


class RemoveMember(DeleteRecord):
    def write(self, given: dict[str, Any]) -> str | None:
        user = self.record.user
        super().write(given)
        self.success = f"{user.username} was removed."
        return "/workspaces" if user == self.actor.user else None


class AddMember(PageForm):
    username = forms.CharField(label="Their name on this server", max_length=150)
    success = "They were added as a contributor."

    def clean_username(self) -> User:
        if not (user := User.objects.filter(username=self.cleaned_data["username"]).first()):
            raise forms.ValidationError("Nobody here has that name. Invite them instead.")
        if self.record.memberships.filter(user=user).exists():
            raise forms.ValidationError("They are in this workspace already.")
        return user

    def write(self, given: dict[str, Any]) -> None:
        save_record(self.actor, Membership(workspace=self.record), {"user": given["username"]})


class Invite(PageForm):
    note = field_of(Invitation, "note", label="For whom", help_text="Only admins see this.")
    rank = field_of(Invitation, "rank")
    days = forms.TypedChoiceField(
        label="Valid for", choices=_LIFETIMES, coerce=int, initial=invitations.USUAL_DAYS
    )
    teams = Ticks()

    def __init__(self, request: HttpRequest, workspace: Workspace) -> None:
        super().__init__(request.actor, workspace)
        self._request = request
        offer(self, "teams", workspace.teams.order_by(Lower("name")))

    def write(self, given: dict[str, Any]) -> str:
        seed = secrets.token_urlsafe(12)
        token = _token_from(self._request, seed)
        invitations.invite(self.actor, given | {"workspace": self.record}, token)
        return f"{self._request.path}?made={seed}"


class Withdraw(PageForm):
    success = "That link no longer works."

    def write(self, given: dict[str, Any]) -> None:
        invitations.withdraw(self.actor, self.record)


@signed_in
def members(request: HttpRequest, actor: Actor, number: int) -> HttpResponse:
    workspace, is_admin = find_workspace(actor, number)
    memberships = workspace.memberships.select_related("user").order_by(Lower("user__username"))
    teams = list(workspace.teams.prefetch_related("members").order_by(Lower("name")))
    rows = [
        {
            "member": member,
            "teams": [team.name for team in teams if member.user in team.members.all()],
            "rank": Rank(actor, member) if is_admin else None,
            "remove": RemoveMember(actor, member) if is_admin else None,
        }
        for member in memberships
    ]
    if not is_admin:
        return show_tab(request, workspace, "people", (), rows=rows)
    invite, add = Invite(request, workspace), AddMember(actor, workspace)
    waiting = invitations.visible_to(actor).filter(workspace=workspace).order_by("-pk")
    waiting = waiting.select_related("invited_by").prefetch_related("teams")
    withdrawals = [Withdraw(actor, each) for each in waiting]
    of_members = [row[name] for row in rows for name in ("rank", "remove")]
    return show_tab(
        request,
        workspace,
        "people",
        [invite, add, *withdrawals, *of_members],
        rows=rows,
        invite=invite,
        add=add,
        withdrawals=withdrawals,
        **_just_made(request),
    )


def _just_made(request: HttpRequest) -> dict[str, Any]:
    token = _token_from(request, request.GET.get("made", ""))
    link = request.build_absolute_uri(invitations.path_of(token))
    return {"made": invitations.find(token), "link": link}


def _token_from(request: HttpRequest, seed: str) -> str:
    """The page can show the link after a double click or a reload, yet nothing stored gives it.

    The seed is stored. The CSRF secret is only in the browser of the admin who asked.
    """
    get_token(request)
    secret = request.META["CSRF_COOKIE"]
    return str(salted_hmac("invitation", seed, secret, algorithm="sha256").hexdigest()[:40])
