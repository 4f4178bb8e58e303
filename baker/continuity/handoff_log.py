"""Which briefs were given out, and to whom. This is what lets a task survive many handoffs."""

import json
import os
import zlib
from contextlib import suppress

from baker.continuity.task import Task, dump_task, load_task
from baker.private_files import checkpoint_folder
from baker.transcripts.session import USER, Session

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
        if task:
            self._folder.write_state(f"{brief_id}.json", FORMAT, {"task": dump_task(task)})
        path = self._folder.write(f"{brief_id}.md", text)
        if len(names := self._folder.names()) > _FILES_KEPT:
            with suppress(OSError):
                names.sort(key=lambda name: os.path.getmtime(os.path.join(self._folder.path, name)))
                self._folder.keep_newest(names, _FILES_KEPT)
        return path

    def task_given_to(self, session: Session) -> Task | None:
        brief_id = session.continues or self._folder.read(_receipt(session.id)).decode("latin-1")
        if not brief_id.isalnum():
            return None
        return load_task(self._folder.read_state(f"{brief_id}.json", FORMAT).get("task"))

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
