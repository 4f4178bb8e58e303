"""Refuse a write that was made from an old view, and do a repeated one only once."""

from collections.abc import Callable
from datetime import timedelta
from typing import Any

from django.db import IntegrityError, transaction
from django.utils import timezone

from baker_oven.server.models import Submission
from baker_oven.server.rules.access import Actor, digest_of
from baker_oven.server.rules.refusals import StaleError

_REMEMBERED_FOR = timedelta(days=1)


def require_version(record: Any, version: int | None) -> None:
    """The record must be locked. A write that names no version always passes."""
    if version is not None and version != record.version:
        raise StaleError(
            f"This {record._meta.verbose_name} has changed since you read it, so nothing was "
            "saved. Look at it again."
        )


@transaction.atomic
def once(actor: Actor, key: str, write: Callable[[], str]) -> str:
    """What `write` returned, now or the first time that this actor sent `key`.

    A write that is refused is not remembered, so it can be corrected and sent again.
    """
    digest = digest_of(f"{actor.user and actor.user.pk} {actor} {key}")
    try:
        # A second request waits here until the first has been saved or refused.
        with transaction.atomic():
            submission = Submission.objects.create(digest=digest)
    except IntegrityError:
        return str(Submission.objects.get(digest=digest).result)
    submission.result = write()
    submission.save()
    Submission.objects.filter(created__lt=timezone.now() - _REMEMBERED_FOR).delete()
    return str(submission.result)
