"""Signing a browser in and out."""

from typing import Any, ClassVar

from django.contrib.auth.models import User
from django.contrib.auth.views import LoginView, LogoutView
from django.core import signing
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from baker_oven.server.accounts.browsers import sign_in
from baker_oven.server.accounts.forms import SignInForm, status_of
from baker_oven.server.api.views import SIGN_IN_SALT

_LINK_SECONDS = 300


class SignIn(LoginView):
    template_name = "oven/admin/sign_in.html"
    form_class = SignInForm

    def get(self, request: HttpRequest, **parts: Any) -> HttpResponse:
        if request.user.is_authenticated:
            return redirect(self.get_success_url())
        return super().get(request, **parts)

    def form_valid(self, form: SignInForm) -> HttpResponse:
        return sign_in(self.request, form.get_user(), redirect(self.get_success_url()))

    def form_invalid(self, form: SignInForm) -> HttpResponse:
        return self.render_to_response(self.get_context_data(form=form), status=status_of(form))


class SignOut(LogoutView):
    """Opening the address only asks, so that no other site's link can sign a person out."""

    http_method_names: ClassVar[list[str]] = ["get", "head", "post"]
    template_name = "oven/admin/sign_out.html"
    next_page = "/login"


def enter(request: HttpRequest, signed: str) -> HttpResponse:
    """Signing in changes `last_login`, so a link works once."""
    try:
        number, last_login = signing.loads(signed, salt=SIGN_IN_SALT, max_age=_LINK_SECONDS)
    except signing.BadSignature:
        return redirect("/login?link=spent")
    user = User.objects.filter(pk=number, is_active=True).first()
    if not user or str(user.last_login) != last_login:
        return redirect("/login?link=spent")
    return sign_in(request, user, redirect("/"))


def outdated_form(request: HttpRequest, reason: str = "") -> HttpResponse:
    """For a form whose CSRF token is not this browser's, as after its cookies were cleared."""
    if request.path != "/login":
        return render(request, "oven/admin/outdated.html", status=403)
    context = {
        "form": SignInForm(request, initial={"username": request.POST.get("username")}),
        # The view checks this when the form is sent again.
        "next": request.POST.get("next", ""),
        "refusal": "That page was out of date, or cookies are blocked. Sign in once more.",
    }
    return render(request, SignIn.template_name, context, status=403)
