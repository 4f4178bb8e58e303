"""A person's own password and sign-ins."""

from typing import Any

from django.contrib import messages
from django.contrib.auth import update_session_auth_hash
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from baker_oven.server.accounts.browsers import mark_as_known
from baker_oven.server.accounts.forms import FirstPasswordForm, NewPasswordForm, status_of
from baker_oven.server.rules import sign_ins
from baker_oven.server.rules.access import Actor
from baker_oven.server.web.forms import PageForm
from baker_oven.server.web.frame import show, signed_in


class Revoke(PageForm):
    success = "That sign-in has ended."

    def __init__(self, actor: Actor, sign_in: sign_ins.SignIn) -> None:
        super().__init__(actor)
        self.id, self.sign_in = f"Revoke-{sign_in.id}", sign_in

    def write(self, given: dict[str, Any]) -> None:
        sign_ins.revoke(self.actor, self.sign_in.id)


@signed_in
def account(request: HttpRequest, actor: Actor) -> HttpResponse:
    found = sign_ins.sign_ins_of(actor)
    this = next((each for each in found if each.key == request.session.session_key), None)
    forms = [Revoke(actor, each) for each in found if each is not this]
    by_kind = {
        f"{kind}s": [form for form in forms if form.sign_in.kind == kind]
        for kind in (sign_ins.BROWSER, sign_ins.TERMINAL, sign_ins.MACHINE)
    }
    memberships = request.user.memberships.select_related("workspace").order_by("workspace__name")
    return show(
        request,
        "oven/admin/account.html",
        forms,
        page="own-account",
        this=this,
        memberships=memberships,
        address=request.build_absolute_uri("/").rstrip("/"),
        **by_kind,
    )


@signed_in
def password(request: HttpRequest, actor: Actor) -> HttpResponse:
    """Not a `PageForm`, whose refusal would also undo the count of wrong passwords."""
    user = request.user
    kind = NewPasswordForm if user.has_usable_password() else FirstPasswordForm
    form = kind(user, data=request.POST if request.method == "POST" else None)
    if not form.is_valid():
        return render(request, "oven/admin/password.html", {"form": form}, status=status_of(form))
    form.save(commit=False)
    with transaction.atomic():
        # A removal or an operator's new password may have come while this one was hashed.
        if not sign_ins.is_signed_in(sign_ins.lock_user(user.pk), request.session.session_key):
            return redirect("/login")
        user.save(update_fields=["password"])
        sign_ins.end_browsers(user, but=request.session.session_key)
        if form.cleaned_data.get("end_terminals"):
            sign_ins.end_terminals(user)
    update_session_auth_hash(request, user)
    told = "Your password is changed, and other browsers are signed out."
    if form.cleaned_data.get("end_terminals"):
        told += " So are your terminals: run `baker login` again where a conductor uses one."
    messages.success(request, told)
    return mark_as_known(user, redirect("/account"))
