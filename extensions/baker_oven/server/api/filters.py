"""`filter[NAME]=VALUE`. A filter only narrows what is in sight, and reveals nothing else."""

from typing import Any

from django.core.exceptions import ValidationError as BadValue
from django.db.models import QuerySet
from rest_framework.exceptions import ValidationError

# By resource: each filter's name, and its lookup. A value with commas means any of them.
FILTERS: dict[str, dict[str, str]] = {
    "users": {"username": "username"},
    "memberships": {"workspace": "workspace"},
    "teams": {"workspace": "workspace"},
    "terms": {"workspace": "workspace", "vocabulary": "vocabulary"},
    "projects": {"workspace": "workspace"},
    "environments": {"project": "project"},
    "measurements": {"project": "project"},
    "machines": {"name": "name", "owner": "owner"},
    "conductors": {"project": "project", "machine": "machine", "name": "name"},
    "tickets": {
        **{
            name: name
            for name in ("project", "key", "state", "phase", "ticket_type", "method", "priority")
        },
        **{name: name for name in ("conductor", "parent", "frozen_for", "verdict", "merge_asked")},
        "assignee": "assignee__username",
        "label": "labels__name",
        "search": "title__icontains",
        "updated_after": "updated__gt",
        "merged": "merged_at__isnull",
        "merged_after": "merged_at__gt",
    },
    "runs": {
        **{name: name for name in ("ticket", "conductor", "state", "agent", "pending")},
        "project": "ticket__project",
        "ended_after": "ended__gt",
    },
    "comments": {
        **{name: name for name in ("ticket", "kind", "review_state")},
        "project": "ticket__project",
    },
    "events": {"ticket": "ticket", "subject": "subject"},
}
_OTHER_PARAMETERS = ("include", "sort", "page[cursor]", "page[size]")


class Filters:
    def filter_queryset(self, request: Any, rows: QuerySet, view: Any) -> QuerySet:
        offered = {
            f"filter[{name}]": lookup for name, lookup in FILTERS.get(view.basename, {}).items()
        }
        for parameter, value in request.query_params.items():
            if parameter in _OTHER_PARAMETERS or parameter.startswith("fields["):
                continue
            if parameter not in offered:
                raise ValidationError(f"There is no {parameter}. There is: {', '.join(offered)}.")
            lookup = offered[parameter]
            is_one = lookup.endswith(("__icontains", "__gt")) or "," not in value
            try:
                if "\0" in value or len(value) > 2000:
                    raise ValueError
                if lookup.endswith("__isnull"):
                    value, is_one = bool(("yes", "no").index(value)), True
                rows = rows.filter(
                    **{lookup: value} if is_one else {f"{lookup}__in": value.split(",")}
                )
            except (BadValue, OverflowError, ValueError):
                raise ValidationError(f"{parameter} cannot have that value.") from None
            rows = rows.distinct() if lookup == "labels__name" and not is_one else rows
        return rows
