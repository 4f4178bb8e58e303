"""Limit guessing. An attempt is counted before it is judged, so a burst gains nothing."""

from collections.abc import Mapping
from datetime import datetime, timedelta
from math import ceil

from django.db import transaction
from django.db.models import F
from django.utils import timezone

from baker_oven.server.models import Attempts
from baker_oven.server.rules.access import digest_of
from baker_oven.server.rules.refusals import RefusedError

WINDOW = timedelta(minutes=10)
# Each key, with the number of attempts that it has in one window.
Limits = Mapping[str, int]


class TooManyAttemptsError(RefusedError):
    status = 429

    def __init__(self, wait: timedelta) -> None:
        self.seconds = max(ceil(wait.total_seconds()), 1)
        minutes = ceil(self.seconds / 60)
        span = "a minute" if minutes == 1 else f"{minutes} minutes"
        super().__init__(f"There have been too many attempts. Try again in {span}.")


def for_password(name: str, address: str, known_browser: str) -> Limits:
    """A browser that has signed in under this name has its own count, which no stranger shares.

    The address is empty where the proxy does not tell it. Everyone then seems to come from one
    place, and a limit on that place would let one stranger keep all of them out.
    """
    if known_browser:
        return {f"{_of_name(name)} in {known_browser}": 5}
    limits = {f"{_of_name(name)} from {address}": 5, _of_name(name): 20}
    return limits | ({f"passwords from {address}": 50} if address else {})


def for_old_password(name: str) -> Limits:
    return {f"{_of_name(name)} to change it": 5}


def for_device_code(user: int) -> Limits:
    return {f"device codes typed by {user}": 10}


def for_new_device_code(address: str) -> Limits:
    return {f"device codes given to {address}": 60} if address else {}


def for_secret(client_id: str, address: str) -> Limits:
    return {f"secret of {digest_of(client_id)} from {address}": 10}


def count(limits: Limits) -> None:
    """A refused attempt counts for nothing, so going on trying makes no wait longer."""
    if limits:
        now = timezone.now()
        Attempts.objects.filter(ends__lt=now - WINDOW).delete()
        _count_all_or_none(limits, now)


@transaction.atomic
def _count_all_or_none(limits: Limits, now: datetime) -> None:
    for key, limit in sorted(limits.items()):
        rows = Attempts.objects.select_for_update()
        attempts, _ = rows.get_or_create(key=key, defaults={"ends": now + WINDOW})
        if attempts.ends <= now:
            attempts.count, attempts.ends = 0, now + WINDOW
        if attempts.count >= limit:
            raise TooManyAttemptsError(attempts.ends - now)
        attempts.count += 1
        attempts.save()


def forgive(limits: Limits) -> None:
    """The attempt was right. The wrong ones before it may have been someone else's, and stay."""
    for key in limits:
        Attempts.objects.filter(key=key, count__gt=0).update(count=F("count") - 1)


def forget_name(name: str) -> None:
    Attempts.objects.filter(key__startswith=_of_name(name)).delete()


def _of_name(name: str) -> str:
    # People type their password into the field for the name.
    return f"password of {digest_of(name)}"
