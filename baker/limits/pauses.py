"""The one record of who is paused, for every project on this machine.

Each account has a file of its own, so that two writers need no lock. A hook writes here at a limit,
so this loads little.
"""

from __future__ import annotations

import os
import time
from collections.abc import Iterable

from baker.json_fields import Record, string
from baker.limits.file_names import file_name
from baker.private_files import machine_folder
from baker.transcripts.files import document, modified
from baker.transcripts.session import AGENT, FINISHED, LIMIT, Session
from baker.transcripts.times import parse_time

FORMAT = 1
AT_LIMIT = "it reached its usage limit"
# How long a pause lasts when its end is unknown.
_ASSUMED_SECONDS = 30 * 60


class Pause:
    def __init__(self, key: str, reason: str, since: float, until: float) -> None:
        self.key = key
        self.reason = reason
        # When it began or was lifted. What happened before then no longer counts.
        self.since = since
        self.until = until


def account_key(agent: str, folder: str) -> str:
    return f"{agent} {folder}"


def pause_of(key: str) -> Pause | None:
    known = _read(key)
    return known if known.until > time.time() else None


def all_pauses() -> list[Pause]:
    folder = machine_folder("pauses")
    known = (_load(folder.read_state(name, FORMAT)) for name in folder.names(".json"))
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
        known = _read(key)
        until = end_of_limit(session) if _closes_account(session) else 0
        is_news = session.updated >= known.since and until != known.until
        if is_news and max(until, known.until) > time.time():
            _write(Pause(key, AT_LIMIT if until else "", session.updated, until))


def _closes_account(session: Session) -> bool:
    return session.ending == LIMIT and not session.limit_is_on_one_model


def _got_an_answer(session: Session) -> bool:
    if session.ending == LIMIT or session.ending_detail:
        return False
    return session.ending == FINISHED or [role for role, _ in session.messages[-1:]] == [AGENT]


def _end(start: float, stated: float | None) -> float:
    return stated if stated and stated > start else start + _ASSUMED_SECONDS


def _read(key: str) -> Pause:
    return _load(machine_folder("pauses").read_state(file_name(key), FORMAT) or _from_oven(key))


def _from_oven(key: str) -> Record:
    """baker 0.1 kept pauses for the oven alone. One of them holds until it is replaced here."""
    folder = machine_folder("oven", "pauses").path
    if not os.path.isdir(folder):
        return {}
    from hashlib import sha256

    path = os.path.join(folder, f"{sha256(key.encode(errors='replace')).hexdigest()[:16]}.json")
    return document(path) | {"key": key, "since": modified(path)}


def _load(stored: Record) -> Pause:
    since, until = parse_time(stored.get("since")), parse_time(stored.get("until"))
    return Pause(string(stored, "key"), string(stored, "reason"), since, until)


def _write(record: Pause) -> Pause:
    machine_folder("pauses").write_state(file_name(record.key), FORMAT, vars(record))
    return record
