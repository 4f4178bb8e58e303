"""An account's latest sessions, whatever their project. Its limit holds in all of them."""

import os
import re
from contextlib import suppress
from glob import escape, glob

from baker.transcripts import read_session
from baker.transcripts.files import newest_first
from baker.transcripts.jsonl import lines_forward
from baker.transcripts.lookup import CWD_FIELD, folder_in
from baker.transcripts.session import Session
from baker.transcripts.usage import meter_for

# The very latest may be a subagent's, or one in which nothing has been said yet.
_TRANSCRIPTS_READ = 5
_HEAD_BYTES = 2 * 1024 * 1024


def latest_transcripts(agent: str, account: str) -> list[str]:
    """Newest first."""
    if not (meter := meter_for(agent)):
        return []
    return newest_first(glob(os.path.join(escape(account), meter.transcripts)))[:_TRANSCRIPTS_READ]


def session_in(agent: str, account: str, transcript: str) -> Session | None:
    """Read quickly, in whichever folder it ran."""
    with suppress(OSError, ValueError):
        for line in lines_forward(transcript, _HEAD_BYTES):
            if field := re.search(CWD_FIELD, line):
                folder = os.path.realpath(folder_in(field[0]))
                session = read_session(agent, account, folder, "", transcript)
                return session if session and session.has_conversation else None
    return None


def latest_sessions(agent: str, account: str) -> list[Session]:
    sessions = (session_in(agent, account, path) for path in latest_transcripts(agent, account))
    return list(filter(None, sessions))
