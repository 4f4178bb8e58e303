"""Sign a browser in, and know it again."""

import secrets
from datetime import timedelta

from django.conf import settings
from django.contrib.auth import login
from django.contrib.auth.models import User
from django.contrib.sessions.models import Session
from django.http import HttpRequest, HttpResponse
from django.utils import timezone

from baker_oven.server.rules.access import digest_of
from baker_oven.server.rules.sign_ins import SESSION_FACTS

_KNOWN_FOR = timedelta(days=365)
# In this order, since each also claims to be those after it.
_BROWSERS = {"Edg": "Edge", "Firefox/": "Firefox", "Chrome/": "Chrome", "Safari/": "Safari"}
_SYSTEMS = {
    "iPhone": "iPhone",
    "iPad": "iPad",
    "Android": "Android",
    "Windows": "Windows",
    "Mac OS": "macOS",
    "Linux": "Linux",
}


def sign_in(request: HttpRequest, user: User, response: HttpResponse) -> HttpResponse:
    # Django would change the CSRF token, and so break the forms in every other tab. It does that
    # against a token planted by a sibling site, whose requests the guard refuses by their origin.
    csrf_secret = request.META.get("CSRF_COOKIE")
    login(request, user)
    if csrf_secret:
        request.META["CSRF_COOKIE"] = csrf_secret
    request.session[SESSION_FACTS] = {
        "name": _name_of(request.headers.get("User-Agent", "")),
        "began": timezone.now().isoformat(),
    }
    Session.objects.filter(expire_date__lt=timezone.now()).delete()
    return mark_as_known(user, response)


def mark_as_known(user: User, response: HttpResponse) -> HttpResponse:
    """The mark opens nothing. It only keeps this browser's attempts apart from strangers'."""
    response.set_signed_cookie(
        _cookie_for(user.username),
        secrets.token_hex(8),
        salt=user.get_session_auth_hash(),
        max_age=_KNOWN_FOR,
        path=settings.LOGIN_URL,
        secure=settings.SESSION_COOKIE_SECURE,
        httponly=True,
        samesite="Lax",
    )
    return response


def known_mark(request: HttpRequest, name: str) -> str:
    """Empty unless this browser has signed in under that name, with its present password."""
    if not (user := User.objects.filter(username=name).first()):
        return ""
    salt = user.get_session_auth_hash()
    return str(request.get_signed_cookie(_cookie_for(name), "", salt, _KNOWN_FOR))


def _cookie_for(name: str) -> str:
    return f"oven_known_{digest_of(name)[:8]}"


def _name_of(user_agent: str) -> str:
    browser, system = (
        next((name for sign, name in table.items() if sign in user_agent), "")
        for table in (_BROWSERS, _SYSTEMS)
    )
    return f"{browser} on {system}" if browser and system else browser
