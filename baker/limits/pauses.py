"""The one record of who is paused, for every project on this machine.

Each account has a file of its own, so that two writers need no lock.
"""

import time
from collections.abc import Iterable
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

from baker.home import read_state, state_folder, write_state
from baker.json_fields import string
from baker.transcripts.session import AGENT, FINISHED, LIMIT, Session
from baker.transcripts.times import parse_time

FORMAT = 1
AT_LIMIT = "it reached its usage limit"
# How long a pause lasts when its end is unknown.
_ASSUMED_SECONDS = 30 * 60


class Pause(NamedTuple):
    # Empty in a file from baker 0.1.
    key: str
    reason: str
    # When it began or was lifted. What happened before then no longer counts.
    since: float
    until: float


def account_key(agent: str, folder: str) -> str:
    return f"{agent} {folder}"


def pause_of(key: str) -> Pause | None:
    known = _read(_file(key))
    return known if known.until > time.time() else None


def all_pauses() -> list[Pause]:
    known = map(_read, _folder().glob("*.json"))
    return [each for each in known if each.until > time.time()]


def pause(key: str, reason: str, until: float | None = None) -> Pause:
    now = time.time()
    return _write(Pause(key, reason, now, _end(now, until)))


def lift(key: str) -> None:
    # The file stays, or the transcript that showed the limit would bring the pause back.
    _write(Pause(key, "", time.time(), 0))


def end_of_limit(session: Session) -> float:
    return _end(session.updated, session.resets_at)


def learn_from(sessions: Iterable[Session]) -> None:
    """Pause each account whose latest word is a limit, and free each that has answered since."""
    telling = (s for s in sessions if _closes_account(s) or _got_an_answer(s))
    oldest_first = sorted(telling, key=lambda session: session.updated)
    latest = {account_key(session.agent, session.account): session for session in oldest_first}
    for key, session in latest.items():
        known = _read(_file(key))
        until = end_of_limit(session) if _closes_account(session) else 0
        is_news = session.updated >= known.since and until != known.until
        if is_news and max(until, known.until) > time.time():
            # A sandbox may forbid the write, and that is no reason to stop a handoff.
            with suppress(OSError):
                _write(Pause(key, AT_LIMIT if until else "", session.updated, until))


def _closes_account(session: Session) -> bool:
    return session.ending == LIMIT and not session.limit_is_on_one_model


def _got_an_answer(session: Session) -> bool:
    if session.ending == LIMIT or session.ending_detail:
        return False
    return session.ending == FINISHED or [role for role, _ in session.messages[-1:]] == [AGENT]


def _end(start: float, stated: float | None) -> float:
    return stated if stated and stated > start else start + _ASSUMED_SECONDS


def _folder() -> Path:
    # baker 0.1 keeps the oven's pauses here, and a conductor of that version may still be running.
    return state_folder() / "oven" / "pauses"


def _file(key: str) -> Path:
    return _folder() / f"{sha256(key.encode(errors='replace')).hexdigest()[:16]}.json"


def _read(file: Path) -> Pause:
    stored = read_state(file, FORMAT)
    since = parse_time(stored.get("since"))
    if stored and not since:
        since = file.stat().st_mtime
    until = parse_time(stored.get("until"))
    return Pause(string(stored, "key"), string(stored, "reason"), since, until)


def _write(record: Pause) -> Pause:
    write_state(_file(record.key), FORMAT, **record._asdict())
    return record
