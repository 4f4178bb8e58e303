"""The tags and filters that every template has."""

from datetime import datetime
from typing import Any

from django import template
from django.contrib.messages import get_messages
from django.template.loader import render_to_string
from django.utils import timezone
from django.utils.html import format_html
from django.utils.safestring import SafeString

from baker_oven import states
from baker_oven.server.web.forms import PageForm
from baker_oven.server.web.frame import is_refresh
from baker_oven.server.web.markdown import excerpt, to_html
from baker_oven.server.web.navigation import Navigation, navigation_of

register = template.Library()
register.filter("markdown", to_html)
register.filter("excerpt", excerpt)
_VERDICTS = {
    states.DUE: "Its check is due.",
    "passed": "Verification passed.",
    "unverified": "It is not verified: the project has no verify command.",
    "empty": "It has no commits of its own.",
    "failed": "Verification failed.",
    "uncommitted": "Some of its work is not committed.",
    "conflict": "It conflicts with the base branch.",
}
_UNITS = (("d", 86_400), ("h", 3600), ("min", 60), ("s", 1))


@register.simple_block_tag(takes_context=True, name="form")
def form_tag(context: Any, content: str, form: PageForm, **options: str) -> SafeString:
    """The options are `class`, `label`, and `confirm` for a question to ask first."""
    values = {"form": form, "content": content, "options": options}
    return render_to_string("oven/parts/form.html", values, context["request"])


@register.simple_tag(takes_context=True)
def navigation(context: Any) -> Navigation | None:
    request = context.get("request")
    # A request can be refused before anything has found out whose it is.
    if not (hasattr(request, "user") and request.user.is_authenticated):
        return None
    return navigation_of(request, context.get("project"))


@register.simple_tag(takes_context=True)
def new_messages(context: Any) -> list[Any]:
    """A refresh does not show them, so it must not use them up."""
    request = context.get("request")
    if not request or is_refresh(request):
        return []
    return list(get_messages(request))


@register.filter
def ago(moment: datetime) -> SafeString:
    """How long ago, with the exact time as its title."""
    seconds = int((timezone.now() - moment).total_seconds())
    words = "just now" if seconds < 60 else f"{' '.join(duration(seconds).split()[:2])} ago"
    return _time(moment, words)


@register.filter
def at(moment: datetime) -> SafeString:
    return _time(moment, f"{moment.day} {moment:%b %H:%M} UTC")


@register.filter
def duration(seconds: int) -> str:
    """In its two largest units."""
    parts: list[str] = []
    for unit, size in _UNITS:
        amount, seconds = divmod(seconds, size)
        if amount or parts:
            parts.append(f"{amount} {unit}" if amount else "")
    return " ".join(parts[:2]).strip() or "0 s"


@register.filter
def thousands(number: int) -> str:
    return f"{number:,}"


@register.filter
def verdict(name: str) -> str:
    return _VERDICTS.get(name, "")


@register.filter
def is_web_address(text: str) -> bool:
    return text.startswith(("http://", "https://"))


def _time(moment: datetime, words: str) -> SafeString:
    exact = f"{moment:%Y-%m-%d %H:%M:%S} UTC"
    return format_html('<time datetime="{}" title="{}">{}</time>', moment.isoformat(), exact, words)
