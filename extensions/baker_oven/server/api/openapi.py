"""The OpenAPI description, made from the routes and their serializers."""

from typing import Any

from django.http import HttpRequest, JsonResponse
from rest_framework import fields, relations

from baker.api import __version__
from baker_oven.server.api.filters import FILTERS
from baker_oven.server.api.protocol import MEDIA_TYPE
from baker_oven.server.api.views import ROUTES

_TYPES = {
    fields.BooleanField: "boolean",
    fields.IntegerField: "integer",
    fields.FloatField: "number",
    fields.ListField: "array",
}
_COMPUTED = {"load": "integer", "stale": "boolean", "waiting_on": "array"}
_OPERATIONS = {
    "list": ("get", "", "200"),
    "create": ("post", "", "201"),
    "retrieve": ("get", "/{id}", "200"),
    "partial_update": ("patch", "/{id}", "200"),
    "destroy": ("delete", "/{id}", "204"),
}


def description(request: HttpRequest) -> JsonResponse:
    paths: dict[str, dict[str, Any]] = {}
    for name, view in ROUTES.items():
        for operation, (method, ending, status) in _OPERATIONS.items():
            if hasattr(view, operation) and method in view.http_method_names:
                entry = _operation(name, view, operation, status)
                paths.setdefault(f"/api/{name}{ending}", {})[method] = entry
        for extra in view.get_extra_actions():
            ending = "/{id}" if extra.detail else ""
            path = f"/api/{name}{ending}/{extra.url_path}"
            entry = {"summary": extra.__doc__, "responses": _responses("200", {"type": "object"})}
            paths[path] = dict.fromkeys(extra.mapping, entry)
    for path, item in paths.items():
        if "{id}" in path:
            item["parameters"] = [_parameter("id") | {"in": "path", "required": True}]
    machines = {"clientCredentials": {"tokenUrl": "/oauth/token/", "scopes": {}}}
    schemes = {
        "token": {"type": "http", "scheme": "bearer"},
        "machine": {"type": "oauth2", "flows": machines},
    }
    schemas = {name: _schema(name, view) for name, view in ROUTES.items() if view.serializer_class}
    return JsonResponse(
        {
            "openapi": "3.1.0",
            "info": {"title": "baker's oven", "version": __version__},
            "security": [{name: []} for name in schemes],
            "paths": paths,
            "components": {"schemas": schemas, "securitySchemes": schemes},
        }
    )


def _operation(name: str, view: Any, operation: str, status: str) -> dict[str, Any]:
    one: dict[str, Any] = {"$ref": f"#/components/schemas/{name}"} if view.serializer_class else {}
    data = {"type": "array", "items": one} if operation == "list" else one
    document = {"type": "object", "properties": {"data": data}}
    answer = document if hasattr(view, "orders") else {"type": "object"}
    entry = {"operationId": f"{name}_{operation}", "summary": view.__doc__ or f"{operation} {name}"}
    if operation == "list" and hasattr(view, "orders"):
        names = [f"filter[{each}]" for each in FILTERS.get(name, ())]
        entry["parameters"] = list(
            map(_parameter, [*names, "include", "sort", "page[size]", "page[cursor]"])
        )
    if operation in ("create", "partial_update"):
        entry["requestBody"] = {"required": True, "content": {MEDIA_TYPE: {"schema": document}}}
    return entry | {"responses": _responses(status, answer)}


def _schema(name: str, view: Any) -> dict[str, Any]:
    parts: dict[str, dict[str, Any]] = {"attributes": {}, "relationships": {}}
    for key, field in view.serializer_class().fields.items():
        is_link = isinstance(field, relations.RelatedField | relations.ManyRelatedField)
        kind = next((word for kind, word in _TYPES.items() if isinstance(field, kind)), "string")
        kind = "object" if is_link else _COMPUTED.get(key, kind)
        schema = {"type": [kind, "null"] if field.allow_null else kind}
        schema |= {"readOnly": field.read_only, "writeOnly": field.write_only}
        if isinstance(field, fields.ChoiceField):
            schema["enum"] = [*field.choices, ""] if field.allow_blank else list(field.choices)
        parts["relationships" if is_link else "attributes"][key] = schema
    members = {part: {"type": "object", "properties": found} for part, found in parts.items()}
    identity = {"type": {"const": name}, "id": {"type": "string"}}
    return {"type": "object", "required": ["type"], "properties": identity | members}


def _parameter(name: str) -> dict[str, Any]:
    return {"name": name, "in": "query", "schema": {"type": "string"}}


def _responses(status: str, schema: dict[str, Any]) -> dict[str, Any]:
    content = {} if status == "204" else {"content": {MEDIA_TYPE: {"schema": schema}}}
    return {status: {"description": "Done.", **content}, "4XX": {"description": "JSON:API errors."}}
