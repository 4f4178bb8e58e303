"""Which briefs were given out, and to whom. This is what lets a task survive many handoffs."""

from __future__ import annotations

import json
import os
import zlib

from baker.private_files import checkpoint_folder
from baker.transcripts.session import USER, Session

TYPE_CHECKING = False
if TYPE_CHECKING:
    from baker.continuity.task import Task

FORMAT = 1
_FILES_KEPT = 200


def short_id(*parts: object) -> str:
    """Twelve hex digits, enough to tell a few hundred local files apart. Not for security."""
    data = json.dumps(parts).encode()
    return f"{zlib.crc32(data):08x}{zlib.adler32(data) & 0xFFFF:04x}"


class HandoffLog:
    def __init__(self, root: str) -> None:
        self._folder = checkpoint_folder(root, "briefs")

    def save(self, brief_id: str, text: str, task: Task | None) -> str:
        """Returns the file that holds the brief's text."""
        from baker.continuity.stored_task import dump_task

        if task:
            self._folder.write_state(f"{brief_id}.json", FORMAT, {"task": dump_task(task)})
        path = self._folder.write(f"{brief_id}.md", text)
        self._folder.keep_last_written(_FILES_KEPT)
        return path

    def brief_given_to(self, session: Session) -> str:
        """Its id, or "" if the session began afresh."""
        return session.continues or self._folder.read(_receipt(session.id)).decode("latin-1")

    def task_in(self, brief_id: str) -> Task | None:
        from baker.continuity.stored_task import load_task

        if not brief_id.isalnum():
            return None
        return load_task(self._folder.read_state(f"{brief_id}.json", FORMAT).get("task"))

    def settle(self, session: Session) -> None:
        """Note that pick-up has dealt with this cut-off, so that start hooks need not read it."""
        self._folder.create(_settled(session), "")
        self._folder.keep_last_written(_FILES_KEPT)

    def is_settled(self, session: Session) -> bool:
        return os.path.exists(os.path.join(self._folder.path, _settled(session)))

    def claim(self, session: Session) -> bool:
        """Mark the session as handed over. Only the first caller gets True, until it works on."""
        last_words = [text for role, text in session.messages if role == USER][-1:]
        progress = short_id(
            session.agent, session.id, last_words, session.commands[-1:], session.files
        )
        return self._folder.create(f"handed-over-{progress}", "")

    def note_receiver(self, session_id: str, brief_id: str) -> None:
        """A brief from a start hook is no message, so the transcript will not show it."""
        if session_id:
            self._folder.write(_receipt(session_id), brief_id)


def _receipt(session_id: str) -> str:
    return f"received-by-{short_id(session_id)}"


def _settled(session: Session) -> str:
    return f"settled-{short_id(session.agent, session.id, session.updated, session.ending)}"
