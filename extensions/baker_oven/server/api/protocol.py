"""The parts of JSON:API that its library leaves out or does too loosely."""

from typing import Any

from django.core.exceptions import ValidationError as BadValue
from django.db import IntegrityError
from django.db.models import ProtectedError
from django.http import JsonResponse
from rest_framework import exceptions
from rest_framework.pagination import CursorPagination
from rest_framework.response import Response
from rest_framework_json_api import exceptions as library
from rest_framework_json_api.parsers import JSONParser

from baker_oven.server.rules.refusals import ConflictError, RefusedError

MEDIA_TYPE = "application/vnd.api+json"


def error_response(status: int, detail: str) -> JsonResponse:
    body = {"errors": [{"status": str(status), "detail": detail}]}
    return JsonResponse(body, status=status, content_type=MEDIA_TYPE)


def handle_exception(error: Exception, context: dict[str, Any]) -> Any:
    if isinstance(error, ProtectedError):
        error = ConflictError("Tickets or runs still depend on this, so it stays.")
    elif isinstance(error, IntegrityError):
        error = ConflictError("One with that name or key exists already.")
    if isinstance(error, RefusedError):
        return error_response(error.status, str(error))
    return library.exception_handler(error, context)


class Parser(JSONParser):
    def parse(self, *arguments: Any, **options: Any) -> Any:
        try:
            return super().parse(*arguments, **options)
        except (AttributeError, KeyError, RecursionError, TypeError, ValueError):
            raise exceptions.ParseError("This is no JSON:API document.") from None


class Paging(CursorPagination):
    """By cursor and with no total, so that a page costs the same however many there are."""

    cursor_query_param = "page[cursor]"
    page_size_query_param = "page[size]"
    page_size = 50
    max_page_size = 200

    def get_ordering(self, request: Any, queryset: Any, view: Any) -> tuple[str, ...]:
        order = request.query_params.get("sort", view.orders[0])
        if order not in view.orders:
            raise exceptions.ValidationError(f"This can be sorted by: {', '.join(view.orders)}.")
        return (order,)

    def paginate_queryset(self, *arguments: Any, **options: Any) -> Any:
        try:
            return super().paginate_queryset(*arguments, **options)
        except (BadValue, OverflowError, ValueError):
            raise exceptions.ValidationError("page[cursor] cannot have that value.") from None

    def get_paginated_response(self, data: Any) -> Response:
        links = {"next": self.get_next_link(), "prev": self.get_previous_link()}
        return Response({"results": data, "links": links})
