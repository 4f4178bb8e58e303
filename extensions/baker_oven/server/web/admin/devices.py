"""A person confirms the code that `baker login` shows."""

import re
from typing import Any

from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone
from oauth2_provider.models import DeviceGrant

from baker_oven.server.accounts.forms import counted, status_of
from baker_oven.server.rules import attempts
from baker_oven.server.rules.access import Actor
from baker_oven.server.web.frame import signed_in

_DECISIONS = {"accept": DeviceGrant.AUTHORIZED, "deny": DeviceGrant.DENIED}
_TYPING = {"autofocus": True, "autocomplete": "off", "autocapitalize": "characters"}


class CodeForm(forms.Form):
    user_code = forms.CharField(
        label="Code", max_length=40, widget=forms.TextInput(_TYPING | {"class": "device-code"})
    )

    def __init__(self, user: int, **options: Any) -> None:
        super().__init__(label_suffix="", **options)
        self._user = user

    def clean_user_code(self) -> DeviceGrant:
        code = re.sub(r"[\W_]", "", self.cleaned_data["user_code"]).upper()
        with counted(attempts.for_device_code(self._user)):
            grant = DeviceGrant.objects.filter(user_code=code).order_by("-pk").first()
            if not grant:
                raise forms.ValidationError("No terminal is waiting with that code.")
            if grant.status != DeviceGrant.AUTHORIZATION_PENDING or grant.is_expired():
                raise forms.ValidationError(
                    "That code has expired or been used. Run baker login again."
                )
        return grant


@signed_in
def enter_code(request: HttpRequest, actor: Actor) -> HttpResponse:
    form = CodeForm(
        request.user.pk,
        data=request.POST if request.method == "POST" else None,
        initial={"user_code": request.GET.get("user_code", "")},
    )
    if not form.is_valid():
        return render(request, "oven/admin/device_code.html", {"form": form}, None, status_of(form))
    grant = form.cleaned_data["user_code"]
    _while_pending(grant).update(user=request.user)
    return redirect(f"/oauth/device-confirm/{grant.client_id}/{grant.user_code}")


@signed_in
def confirm(request: HttpRequest, actor: Actor, client: str, code: str) -> HttpResponse:
    """Once it is decided, this says how."""
    grant = get_object_or_404(DeviceGrant, client_id=client, user_code=code, user=request.user)
    pending = _while_pending(grant).filter(user=request.user)
    if status := _DECISIONS.get(request.POST.get("action", "")):
        pending.update(status=status)
        return redirect(request.path)
    context = {"grant": grant, "is_pending": pending.exists()}
    return render(request, "oven/admin/device_confirm.html", context)


def _while_pending(grant: DeviceGrant) -> Any:
    return DeviceGrant.objects.filter(
        pk=grant.pk, status=DeviceGrant.AUTHORIZATION_PENDING, expires__gt=timezone.now()
    )
