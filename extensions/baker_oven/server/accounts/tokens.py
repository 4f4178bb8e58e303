"""The OAuth toolkit's routes for terminals and machines, with limits and the gaps closed."""

import json
import secrets
from base64 import b64decode
from collections.abc import Callable
from contextlib import suppress
from datetime import timedelta
from urllib.parse import unquote_plus

from django.db import transaction
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.utils import timezone
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_POST
from oauth2_provider import views as toolkit
from oauth2_provider.models import DeviceGrant, RefreshToken

from baker_oven.server.accounts.addresses import address_of
from baker_oven.server.models import Terminal
from baker_oven.server.rules import attempts, sign_ins
from baker_oven.server.rules.access import digest_of

View = Callable[[HttpRequest], HttpResponse]
_DEVICE_GRANT = "urn:ietf:params:oauth:grant-type:device_code"
_issue = toolkit.TokenView.as_view()
_revoke = toolkit.RevokeTokenView.as_view()
_offer_code = toolkit.DeviceAuthorizationView.as_view()


def _route(view: View) -> View:
    def limited(request: HttpRequest) -> HttpResponse:
        if request.META.get("QUERY_STRING") or any(
            "\0" in value for value in request.POST.values()
        ):
            return _error("invalid_request")
        client = _client_with_secret(request)
        limits = {} if client is None else attempts.for_secret(client, address_of(request))
        try:
            attempts.count(limits)
            response = view(request)
        except attempts.TooManyAttemptsError as error:
            body = {"error": "too_many_attempts", "error_description": str(error)}
            return JsonResponse(body, status=429, headers={"Retry-After": error.seconds})
        if response.status_code == 200:
            attempts.forgive(limits)
        return response

    route: View = csrf_exempt(require_POST(limited))
    return route


@_route
def token(request: HttpRequest) -> HttpResponse:
    grant_type = request.POST.get("grant_type")
    if grant_type == _DEVICE_GRANT:
        return _redeem_code(request)
    if grant_type == "refresh_token":
        return _renew(request)
    if grant_type == "client_credentials":
        return _issue(request)
    # For the password grant, the toolkit would first say whether the password is right.
    return _error("unsupported_grant_type")


@_route
def revoke_token(request: HttpRequest) -> HttpResponse:
    """Any refresh token of a sign-in ends it, even if another process has just renewed that one."""
    known = _refresh_token(request.POST.get("token", "")).first()
    response = _revoke(request)
    if known and response.status_code == 200:
        with transaction.atomic():
            sign_ins.lock_user(known.user_id)
            sign_ins.end_terminal(known.token_family)
    return response


@_route
def device_authorization(request: HttpRequest) -> HttpResponse:
    attempts.count(attempts.for_new_device_code(address_of(request)))
    DeviceGrant.objects.filter(expires__lt=timezone.now() - timedelta(hours=1)).delete()
    return _offer_code(request)


def _redeem_code(request: HttpRequest) -> HttpResponse:
    """The toolkit would take one code again and again, and so bring a revoked sign-in back."""
    if "device_code" not in request.POST:
        return _error("invalid_request")
    grants = DeviceGrant.objects.filter(device_code=request.POST["device_code"])
    with transaction.atomic():
        if user := grants.values_list("user", flat=True).first():
            sign_ins.lock_user(user)
        response = _issue(request)
        if response.status_code == 200:
            grants.update(device_code=secrets.token_urlsafe())
            issued = _refresh_token(json.loads(response.content)["refresh_token"]).get()
            name = request.POST.get("computer", "")[:100]
            Terminal.objects.create(token_family=issued.token_family, user=issued.user, name=name)
    return response


def _renew(request: HttpRequest) -> HttpResponse:
    if not (known := _refresh_token(request.POST.get("refresh_token", "")).first()):
        return _error("invalid_grant")
    with transaction.atomic():
        if not sign_ins.lock_user(known.user_id).is_active:
            return _error("invalid_grant")
        return _issue(request)


def _refresh_token(text: str) -> QuerySet:
    return RefreshToken.objects.filter(token_checksum=digest_of(text))


def _client_with_secret(request: HttpRequest) -> str | None:
    """None for a request that has no secret to check."""
    scheme, _, credentials = request.headers.get("Authorization", "").partition(" ")
    if scheme.lower() == "basic":
        with suppress(ValueError):
            return unquote_plus(b64decode(credentials).decode().partition(":")[0])
    if "client_secret" in request.POST or request.POST.get("grant_type") == "client_credentials":
        return str(request.POST.get("client_id", ""))
    return None


def _error(code: str) -> JsonResponse:
    return JsonResponse({"error": code}, status=400)
