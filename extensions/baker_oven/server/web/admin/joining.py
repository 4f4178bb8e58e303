"""The page behind an invitation's link."""

from django.contrib import messages
from django.contrib.auth.models import User
from django.db import IntegrityError
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from baker_oven.server.accounts.browsers import sign_in
from baker_oven.server.accounts.forms import NewAccountForm, SignInForm
from baker_oven.server.rules import invitations
from baker_oven.server.rules.refusals import RefusedError


def join(request: HttpRequest, token: str) -> HttpResponse:
    is_sent, refusal = request.method == "POST", ""
    # Another tab may have signed in since this form was shown.
    is_newcomer = "username" in request.POST or not request.user.is_authenticated
    form = NewAccountForm(data=request.POST if is_sent else None) if is_newcomer else None
    if is_sent and invitations.find(token) and (not form or form.is_valid()):
        try:
            return _accept(request, token, form.save(commit=False) if form else request.user)
        except RefusedError as error:
            refusal = str(error)
        except IntegrityError:
            refusal = "Somebody has just taken that name."
    if not (invitation := invitations.find(token)):
        return _spent(request)
    members = invitation.workspace.memberships
    context = {
        "invitation": invitation,
        "form": form,
        "refusal": refusal,
        "is_member": not form and members.filter(user=request.user).exists(),
    }
    return render(request, "oven/admin/join.html", context)


def _accept(request: HttpRequest, token: str, user: User) -> HttpResponse:
    is_new = not user.pk
    workspace = invitations.accept(token, user).workspace
    response = redirect(f"/workspaces/{workspace.pk}")
    if is_new:
        sign_in(request, user, response)
    messages.success(request, f"Welcome to {workspace.name}.")
    return response


def _spent(request: HttpRequest) -> HttpResponse:
    """After a double click, the browser shows the answer to the second, which came too late."""
    if "username" in request.POST:
        typed = {"username": request.POST["username"], "password": request.POST.get("password1")}
        if (form := SignInForm(request, data=typed)).is_valid():
            return sign_in(request, form.get_user(), redirect("/workspaces"))
    return render(request, "oven/admin/spent.html", status=410)
