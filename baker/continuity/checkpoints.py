"""Take a checkpoint, and read the stored ones."""

from __future__ import annotations

import os
import time
from collections.abc import Collection, Iterable, Iterator

from baker.continuity.excerpt import excerpt, one_line
from baker.continuity.instructions import add_prompt, carry_instructions
from baker.continuity.processes import note_process
from baker.continuity.repository import RepositoryState
from baker.continuity.stored_session import (
    MESSAGE_LENGTH,
    add_what_hooks_saw,
    dump_session,
    load_session,
    scrub,
)
from baker.json_fields import Record, mapping
from baker.private_files import CHECKPOINTS, checkpoint_folder
from baker.transcripts import read_session
from baker.transcripts.accounts import (
    account_folder,
    account_holding,
    current_account,
    remember_account,
)
from baker.transcripts.event import Event
from baker.transcripts.session import AGENT, FINISHED, LIMIT, USER, Session

FORMAT = 1
KEPT = 20
_COMPARED_LENGTH = 200


def stored_checkpoints(
    root: str, skipped: list[str], cloned: Collection[str] = ()
) -> Iterator[Record]:
    """Newest first, without those in `cloned`, whose paths start at the project's top."""
    folder = checkpoint_folder(root)
    if folder.is_link:
        skipped.append(f"{folder.path}: it is a link")
    for name in reversed(folder.names(".json")):
        if f"{CHECKPOINTS}/{name}" in cloned:
            continue
        if checkpoint := folder.read_state(name, FORMAT):
            yield checkpoint
        elif os.path.lexists(os.path.join(folder.path, name)):
            skipped.append(f"{folder.path}/{name}: not a checkpoint that this baker can read")


def saved_sessions(checkpoints: Iterable[Record]) -> Iterator[Session]:
    return filter(None, (load_session(checkpoint.get("session")) for checkpoint in checkpoints))


def save_checkpoint(
    root: str, event: Event, session: Session | None, repository: RepositoryState
) -> str | None:
    """Returns the new file, or None when nothing has changed since the last one."""
    note_process(event)
    snapshot: Record = {
        "agent": session.agent if session else one_line(event.agent, 40),
        "account": session.account if session else current_account(event.agent) or None,
        "git": repository.result(),
        "session": dump_session(session) if session else None,
    }
    last = next(stored_checkpoints(root, []), {})
    if session and mapping(last, "session"):
        # A transcript also grows by records that change nothing.
        last["session"]["size"] = session.size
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
        try:
            carry_instructions(session, saved)
        except Exception as error:
            failures.append(f"cannot read the conversation in {session.path}: {error}")
        if saved:
            add_what_hooks_saw(session, saved)
    elif saved:
        session = saved
    elif event.prompt or event.reply or event.ending or event.todos:
        session = Session(event.agent, current_account(event.agent), event.session_id, root, "")
    else:
        return None
    if _add_event(session, event, has_transcript):
        if not has_transcript:
            session.updated = time.time()
        scrub(session, root)
    return session


def _read_transcript(root: str, event: Event, failures: list[str]) -> Session | None:
    if not account_folder(event.agent) or not (event.transcript or event.session_id):
        return None
    path = os.path.realpath(event.transcript) if event.transcript else ""
    holder = account_holding(event.agent, path) if path else (current_account(event.agent), "")
    if not holder:
        failures.append(f"{path} is in no folder of {event.agent}'s, so it was not read")
        return None
    account, path = holder
    session = read_session(event.agent, account, root, event.session_id, path)
    try:
        remember_account(event.agent, account)
    except OSError as error:
        failures.append(f"cannot remember the account {account}: {error}")
    return session


def _last_saved(root: str, event: Event) -> Session | None:
    if event.session_id:
        for session in saved_sessions(stored_checkpoints(root, [])):
            if (session.agent, session.id) == (event.agent, event.session_id):
                return session
    return None


def _add_event(session: Session, event: Event, has_transcript: bool) -> bool:
    """Returns whether the session now has anything that is not yet redacted."""
    prompt = event.prompt if event.starts_turn or not has_transcript else ""
    said = [
        (role, text)
        for role, text in ((USER, prompt), (AGENT, event.reply))
        if text.strip() and not _is_among_last_messages(session, role, text)
    ]
    # A checkpoint from before `instructions` existed goes on with its messages alone.
    if (USER, prompt) in said and (session.instructions or not session.messages):
        add_prompt(session, prompt)
    session.messages += said
    if (USER, prompt) in said:
        session.commands_since_user = 0
    if not session.first_request and not session.continues:
        session.first_request = prompt
    session.todos = event.todos or session.todos
    # When the user gives up at a limit, a client may report the turn as ended with nothing said.
    gave_up_at_limit = session.ending == LIMIT and event.ending == FINISHED and not said
    if event.ending and not gave_up_at_limit:
        session.ending, session.ending_detail = event.ending, event.ending_detail
        if event.ending == LIMIT:
            session.resets_at = event.resets_at or session.resets_at
        else:
            session.resets_at, session.limit_is_on_one_model = None, False
    return bool(said or event.todos or event.ending_detail or not session.updated)


def _is_among_last_messages(session: Session, role: str, text: str) -> bool:
    """Only the starts are compared, since the stored message may have been shortened."""
    start = excerpt(text, MESSAGE_LENGTH)[:_COMPARED_LENGTH]
    last = [(speaker, said[:_COMPARED_LENGTH]) for speaker, said in session.messages[-2:]]
    return (role, start) in last
