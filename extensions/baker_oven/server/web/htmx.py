"""Serve htmx from the package that ships it."""

from functools import cache
from importlib.resources import files

from django.http import HttpRequest, HttpResponse


def script(request: HttpRequest) -> HttpResponse:
    headers = {"Cache-Control": "max-age=3600"}
    return HttpResponse(_source(), content_type="text/javascript", headers=headers)


@cache
def _source() -> bytes:
    return files("django_htmx").joinpath("static/django_htmx/htmx-2.min.js").read_bytes()
