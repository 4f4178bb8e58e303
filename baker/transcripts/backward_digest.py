"""Fill a `Session` from records that come last first.

`Digest` is simpler to use. This is for transcripts whose lines are so long that a reader must
know what it still lacks, and parse only the lines that have it.
"""

from baker.transcripts.jsonl import Tail
from baker.transcripts.session import COMMANDS_KEPT, MESSAGES_KEPT, USER, Session

_RESULTS_HELD = 48
_RESULT_BYTES_HELD = 6 * 1024 * 1024


class BackwardDigest:
    def __init__(self, session: Session, tail: Tail) -> None:
        self.session = session
        self.tail = tail
        # How many more messages of each speaker are wanted.
        self.room = dict(MESSAGES_KEPT)
        self.oldest_request = ""
        self.files: dict[str, None] = {}
        # A tool's result is met before its call, so it waits here, unparsed.
        self.held_results: list[bytes] = []
        self._held_bytes = 0

    def wants_commands(self) -> bool:
        return len(self.session.commands) < COMMANDS_KEPT

    def say(self, speaker: str, text: str) -> None:
        if text and self.room[speaker]:
            self.room[speaker] -= 1
            self.session.messages.append((speaker, text))
            if speaker == USER and self.session.commands_since_user is None:
                self.session.commands_since_user = len(self.session.commands)

    def request(self, text: str) -> None:
        self.say(USER, text)
        self.oldest_request = text

    def edited(self, path: str) -> None:
        self.files.setdefault(path)

    def hold_result(self, line: bytes) -> None:
        self.held_results.append(line)
        self._held_bytes += len(line)
        while len(self.held_results) > _RESULTS_HELD or self._held_bytes > _RESULT_BYTES_HELD:
            self._held_bytes -= len(self.held_results.pop(0))

    def close(self) -> None:
        """Put everything in order, oldest first."""
        self.session.messages.reverse()
        self.session.commands.reverse()
        self.session.files = list(reversed(self.files))
