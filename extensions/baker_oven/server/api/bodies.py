"""The attributes that a ticket's actions take."""

from typing import Any

from rest_framework import serializers as fields

from baker_oven import states
from baker_oven.server.models import BODY_LIMIT

DIFF_LIMIT, COMMIT_LIMIT = 500_000, 500


def read(body: type[fields.Serializer], request: Any) -> dict[str, Any]:
    given = body(data=request.data)
    given.is_valid(raise_exception=True)
    return dict(given.validated_data)


def _commit() -> Any:
    return fields.RegexField(r"\A[0-9a-f]{40,64}\Z", allow_blank=True, default="")


def _verbatim(length: int) -> Any:
    return fields.CharField(max_length=length, allow_blank=True, trim_whitespace=False, default="")


class Reason(fields.Serializer):
    reason = fields.CharField(allow_blank=True, max_length=2000, default="")


class FromVersion(fields.Serializer):
    version = fields.IntegerField(default=None)


class Answer(FromVersion):
    text = fields.CharField(max_length=BODY_LIMIT, allow_blank=True, default="")


class Rework(FromVersion):
    text = fields.CharField(max_length=BODY_LIMIT)


class MergeRequest(FromVersion):
    squash = fields.BooleanField(default=False)


class Check(fields.Serializer):
    moves = fields.IntegerField()
    verdict = fields.ChoiceField((*states.PASSES, *states.FAULTS))
    commit = _commit()
    evidence = _verbatim(BODY_LIMIT)


class Merge(fields.Serializer):
    how = fields.ChoiceField(states.MERGES)
    commit = _commit()


class Commit(fields.Serializer):
    id = _commit()
    subject = _verbatim(200)


class Change(fields.Serializer):
    commit = _commit()
    commits = fields.ListField(child=Commit(), max_length=COMMIT_LIMIT, default=list)
    diffstat = _verbatim(BODY_LIMIT)
    diff = _verbatim(DIFF_LIMIT)
    is_cut = fields.BooleanField(default=False)
