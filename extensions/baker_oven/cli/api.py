"""Send a request to any route of the oven's server, with your sign-in, and print the answer."""

import json
import re
import sys
from argparse import ArgumentParser, Namespace
from contextlib import suppress
from pathlib import Path
from typing import Any
from urllib.parse import quote, urlencode, urlsplit

from baker.api import BakerError, UsageError, print_json, say
from baker_oven.client.api import Answer, Api, pack, refusal

_METHODS = ("GET", "HEAD", "POST", "PATCH", "DELETE")
_RESOURCE = re.compile(r"/api/(?P<kind>[^/]+)(?:/(?P<id>[A-Z0-9-]+))?(?P<action>/.*)?")
_HEADER = re.compile(r"([A-Za-z0-9-]+):[ \t]*([ -~]*)")
# Behind a proxy, another Host would take the token to another server.
_OWN_HEADERS = ("Host", "Authorization", "Content-Length", "Transfer-Encoding")


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("route", metavar="ROUTE", help="under /api/, such as tickets/SHOP-12; or a path from /")
    add(
        "-X",
        "--method",
        metavar="METHOD",
        type=str.upper,
        choices=_METHODS,
        help="default: GET; with a body, PATCH for one resource and otherwise POST",
    )
    field: dict[str, Any] = {"metavar": "NAME=VALUE", "dest": "fields", "action": "append"}
    add(
        "-f",
        "--raw-field",
        type=lambda given: (given, False),
        help="a field whose value is text; NAME[]=VALUE adds to a list",
        **field,
    )
    add(
        "-F",
        "--field",
        type=lambda given: (given, True),
        help="a field whose value is read as JSON if it can be; @FILE or @- gives a file's text",
        **field,
    )
    add("--input", metavar="FILE", help="the body, as JSON; - reads standard input")
    add("-H", "--header", metavar="NAME:VALUE", action="append", help="add a header")
    add("--paginate", action="store_true", help="fetch every page, and print them as one")
    add("-i", "--include", action="store_true", help="print the status and headers first")


def run(arguments: Namespace) -> int:
    fields, headers = _fields(arguments.fields or []), _headers(arguments.header or [])
    api = Api.connect()
    api.headers |= headers
    path, query = _place(arguments.route, api.url)
    method = arguments.method or _usual_method(path, has_body=bool(fields or arguments.input))
    if arguments.paginate and method != "GET":
        raise UsageError("--paginate is only for GET", "With fields, add -X GET.")
    body = _body_in(arguments.input, path) if arguments.input else None
    if body is None and method in ("POST", "PATCH"):
        body = _wrapped(fields, path)
    else:
        query = "&".join(filter(None, [query, _as_query(fields)]))
    answer = api.send(method, f"{path}?{query}".removesuffix("?"), body)
    if arguments.paginate:
        answer = _with_later_pages(api, path, answer)
    return _show(answer, with_head=arguments.include)


def _place(route: str, server: str) -> tuple[str, str]:
    """The path and the query. No route can choose the host."""
    if route.startswith(f"{server}/"):
        route = route.removeprefix(server)
    if re.match(r"//|[A-Za-z][A-Za-z0-9+.-]*:", route):
        raise UsageError(f"that is not on {server}", "Your sign-in goes to no other server.")
    escaped = quote(route, safe="/?&=%[],:+", errors="replace")
    path, _, query = escaped.partition("?")
    return path if path.startswith("/") else f"/api/{path.removeprefix('api/')}", query


def _usual_method(path: str, *, has_body: bool) -> str:
    if not has_body:
        return "GET"
    resource = _RESOURCE.fullmatch(path)
    return "PATCH" if resource and resource["id"] and not resource["action"] else "POST"


def _fields(given: list[tuple[str, bool]]) -> dict[str, Any]:
    fields: dict[str, Any] = {}
    for pair, is_typed in given:
        name, equals, text = pair.partition("=")
        if not (name and equals):
            raise UsageError(f"'{pair}' is no field", "Write NAME=VALUE.")
        value = _typed(text) if is_typed else text
        if name.endswith("[]"):
            name = name.removesuffix("[]")
            earlier = fields.get(name, [])
            value = [*earlier, value] if isinstance(earlier, list) else [earlier, value]
        fields[name] = value
    return fields


def _typed(text: str) -> Any:
    if text.startswith("@"):
        return _read(text[1:])
    with suppress(ValueError):
        # NaN and Infinity are no JSON, so they stay text.
        return json.loads(text, parse_constant=str)
    return text


def _headers(given: list[str]) -> dict[str, str]:
    headers = {}
    for line in given:
        if not (header := _HEADER.fullmatch(line)):
            raise UsageError(f"'{line}' is no header", "Write NAME: VALUE, in ASCII.")
        if (name := header[1].title()) in _OWN_HEADERS:
            raise UsageError(f"baker sets the header {name} itself", "Leave it out.")
        headers[name] = header[2]
    return headers


def _read(name: str) -> str:
    try:
        content = sys.stdin.buffer.read() if name == "-" else Path(name).read_bytes()
        # Windows PowerShell writes UTF-16, and Notepad may begin UTF-8 with a mark.
        is_wide = content.startswith((b"\xff\xfe", b"\xfe\xff"))
        return content.decode("utf-16" if is_wide else "utf-8-sig")
    except OSError as error:
        raise BakerError(f"cannot read {name}: {error.strerror}", "Check its path.") from None
    except UnicodeDecodeError:
        raise BakerError(f"{name} is not UTF-8", "Save it as UTF-8.") from None


def _body_in(name: str, path: str) -> bytes:
    """An object without `data` is taken for fields. The server judges anything else."""
    text = _read(name)
    with suppress(ValueError):
        if isinstance(fields := json.loads(text), dict) and "data" not in fields:
            return _wrapped(fields, path)
    return text.encode()


def _wrapped(fields: dict[str, Any], path: str) -> bytes:
    resource = _RESOURCE.fullmatch(path)
    return json.dumps(
        pack(resource["kind"], fields, resource["id"]) if resource else fields
    ).encode()


def _as_query(fields: dict[str, Any]) -> str:
    def shown(value: Any) -> str:
        if isinstance(value, list):
            return ",".join(map(shown, value))
        return value if isinstance(value, str) else json.dumps(value)

    return urlencode({name: shown(value) for name, value in fields.items()}, errors="replace")


def _with_later_pages(api: Api, path: str, first: Answer) -> Answer:
    pages = [_document(first)]
    while following := _next_link(pages[-1]):
        # Only its query counts, so that no link can lead to another host.
        answer = api.send("GET", f"{path}?{urlsplit(following).query}")
        if answer.status >= 300:
            return answer
        pages.append(_document(answer))
    if len(pages) == 1:
        return first
    whole = {"data": [resource for page in pages for resource in page["data"]]}
    if "included" in pages[0]:
        included = {(r["type"], r["id"]): r for page in pages for r in page["included"]}
        for resource in whole["data"]:
            included.pop((resource["type"], resource["id"]), None)
        whole["included"] = list(included.values())
    return first._replace(content=json.dumps(whole).encode())


def _next_link(document: Any) -> str | None:
    return document.get("links", {}).get("next") if isinstance(document, dict) else None


def _document(answer: Answer) -> Any:
    with suppress(ValueError):
        return json.loads(answer.content)
    return None


def _show(answer: Answer, *, with_head: bool) -> int:
    if with_head:
        say(f"HTTP {answer.status} {answer.reason}")
        say("".join(f"{name}: {value}\n" for name, value in answer.headers))
    if (document := _document(answer)) is not None:
        print_json(document)
    elif answer.content:
        say(answer.content.decode(errors="replace"))
    if answer.status >= 300:
        raise refusal(answer.status, document)
    return 0
