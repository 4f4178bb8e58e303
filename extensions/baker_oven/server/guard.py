"""What every request must pass first, and the headers that every answer gets."""

from collections.abc import Callable

from django.core.exceptions import DisallowedHost
from django.http import HttpRequest, HttpResponse

from baker_oven.server.api.protocol import MEDIA_TYPE, error_response

BODY_LIMIT = 5 * 1024 * 1024
_POLICY = "default-src 'self'; img-src 'self' data:; "
_POLICY += "frame-ancestors 'none'; form-action 'self'; base-uri 'none'"
Handler = Callable[[HttpRequest], HttpResponse]


def guard(handle: Handler) -> Handler:
    def guarded(request: HttpRequest) -> HttpResponse:
        response = _refusal(request) or handle(request)
        response["Content-Security-Policy"] = _POLICY
        response["X-Content-Type-Options"] = "nosniff"
        response["Referrer-Policy"] = "same-origin"
        response.setdefault("Cache-Control", "no-store")
        return response

    return guarded


def _refusal(request: HttpRequest) -> HttpResponse | None:
    """A web page on another site must not be able to file a ticket that an agent would run."""
    try:
        host = request.get_host()
    except DisallowedHost:
        return error_response(400, "This server does not answer to that host name.")
    origin = request.headers.get("Origin")
    if origin is not None and origin.partition("://")[2] != host:
        return error_response(403, "Requests from other origins are refused.")
    length = int(request.headers.get("Content-Length") or 0)
    if length > BODY_LIMIT:
        return error_response(413, f"The body is over the limit of {BODY_LIMIT // 2**20} MB.")
    if not request.path.startswith("/api/") or request.path.endswith(".json"):
        return None
    if length and not _is_ours(request.headers.get("Content-Type", "")):
        return error_response(415, f"Send {MEDIA_TYPE}, with no parameters.")
    offers = [
        offer for offer in request.headers.get("Accept", "").split(",") if MEDIA_TYPE in offer
    ]
    if offers and not any(map(_is_ours, offers)):
        return error_response(406, f"This server answers in {MEDIA_TYPE}, with no parameters.")
    return None


def _is_ours(media_type: str) -> bool:
    kind, *parameters = (part.strip().lower() for part in media_type.split(";"))
    return kind == MEDIA_TYPE and all(each.startswith(("profile=", "q=")) for each in parameters)
