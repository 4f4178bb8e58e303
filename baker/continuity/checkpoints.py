"""Take a checkpoint, and read the stored ones."""

from __future__ import annotations

import os
import time

from baker.continuity.excerpt import excerpt, one_line
from baker.continuity.stored_session import add_what_hooks_saw, dump_session, load_session, scrub
from baker.private_files import CHECKPOINTS, checkpoint_folder
from baker.transcripts import accounts, read_session
from baker.transcripts.session import AGENT, FINISHED, LIMIT, USER, Session

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Iterator
    from typing import Any

    from baker.continuity.repository import RepositoryState
    from baker.transcripts.event import Event

FORMAT = 1
KEPT = 20


def stored_checkpoints(
    root: str, skipped: list[str], foreign: Collection[str] = ()
) -> Iterator[dict[str, Any]]:
    """Newest first. `foreign` paths, from the root, are passed over."""
    folder = checkpoint_folder(root)
    if folder.is_link:
        skipped.append(f"{folder.path}: it is a link")
    for name in reversed(folder.names(".json")):
        if f"{CHECKPOINTS}/{name}" in foreign:
            continue
        if checkpoint := folder.read_state(name, FORMAT):
            yield checkpoint
        elif os.path.lexists(os.path.join(folder.path, name)):
            skipped.append(f"{folder.path}/{name}: not a checkpoint that this baker can read")


def save_checkpoint(
    root: str, event: Event, session: Session | None, repository: RepositoryState
) -> str | None:
    """Returns the new file, or None when nothing has changed since the last one."""
    snapshot = {
        "agent": session.agent if session else one_line(event.agent, 40),
        "account": session.account if session else accounts.current_account(event.agent) or None,
        "git": repository.result(),
        "session": session and dump_session(session),
    }
    last = next(stored_checkpoints(root, []), {})
    if all(key in last and last[key] == value for key, value in snapshot.items()):
        return None
    seconds, nanoseconds = divmod(time.time_ns(), 10**9)
    now = time.gmtime(seconds)
    name = f"{time.strftime('%Y%m%dT%H%M%S', now)}.{nanoseconds // 1000:06}Z-{os.getpid()}.json"
    header = {"time": time.strftime("%Y-%m-%dT%H:%M:%SZ", now), "event": one_line(event.name, 40)}
    folder = checkpoint_folder(root)
    path = folder.write_state(name, FORMAT, header | snapshot)
    # This one stays even if the clock was set back, or a clone brought names from the future.
    folder.keep_newest([other for other in folder.names(".json") if other != name], KEPT - 1)
    return path


def session_of(root: str, event: Event, failures: list[str]) -> Session | None:
    """The session that fired the hook: its transcript, its last checkpoint, and this payload."""
    session = None
    try:
        session = _read_transcript(root, event, failures)
    except Exception as error:
        failures.append(f"cannot read the transcript {event.transcript}: {error}")
    saved = _last_saved(root, event)
    has_transcript = session is not None
    if session:
        scrub(session, root)
        if saved:
            add_what_hooks_saw(session, saved)
    elif saved or event.prompt or event.reply or event.ending or event.todos:
        session = saved or Session(
            event.agent, accounts.current_account(event.agent), event.session_id, root, ""
        )
    else:
        return None
    if _add_event(session, event, has_transcript):
        session.updated = session.updated if has_transcript else time.time()
        scrub(session, root)
    return session


def _read_transcript(root: str, event: Event, failures: list[str]) -> Session | None:
    if not accounts.account_folder(event.agent):
        return None
    path = event.transcript and os.path.realpath(event.transcript)
    account = (
        accounts.account_holding(event.agent, path)
        if path
        else accounts.current_account(event.agent)
    )
    if not account:
        failures.append(f"{path} is in no folder of {event.agent}'s, so it was not read")
        return None
    if not (path or event.session_id):
        return None
    session = read_session(event.agent, account, root, event.session_id, path)
    try:
        accounts.remember_account(event.agent, account)
    except OSError as error:
        failures.append(f"cannot remember the account {account}: {error}")
    return session


def _last_saved(root: str, event: Event) -> Session | None:
    for checkpoint in stored_checkpoints(root, []) if event.session_id else ():
        session = load_session(checkpoint.get("session"))
        if session and (session.agent, session.id) == (event.agent, event.session_id):
            return session
    return None


def _add_event(session: Session, event: Event, has_transcript: bool) -> bool:
    """Returns whether the payload added any text."""
    prompt = event.prompt if event.starts_turn or not has_transcript else ""
    said = [(role, text) for role, text in ((USER, prompt), (AGENT, event.reply)) if text.strip()]
    recent = [(role, text[:200]) for role, text in session.messages[-2:]]
    said = [(role, text) for role, text in said if (role, excerpt(text, 1500)[:200]) not in recent]
    session.messages += said
    session.first_request = session.first_request or ("" if session.continues else prompt)
    session.todos = event.todos or session.todos
    # Gemini reports a turn as ended after the user has given up at a limit.
    if event.ending and not (session.ending == LIMIT and event.ending == FINISHED and not said):
        session.ending = event.ending
        session.ending_detail = event.ending_detail
        session.resets_at = event.resets_at or (
            session.resets_at if event.ending == LIMIT else None
        )
    return bool(said or event.todos or event.ending_detail or not session.updated)
