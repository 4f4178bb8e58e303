"""Apply the log's changes, which add, patch, rewind and compress, to a list of messages."""

from __future__ import annotations

from baker.json_fields import Record, field, items, parse, string
from baker.transcripts.digest import (
    prose,
)

# The only sign that the user message before it is a summary.
ACKNOWLEDGEMENT = "Got it. Thanks for the additional context!"
# "tool" stands for a tool result that was only skimmed.
_TALK = ("user", "gemini", "tool")


def skim(line: bytes) -> Record | None:
    start = line[:200]
    if start.startswith(b'{"$set":{"lastUpdated"'):
        return None
    is_reply = b'"type":"gemini"' in start
    if start.startswith(b'{"id":"') and (is_reply or b'[{"functionResponse"' in start):
        wanted = is_reply and (b'"write_todos"' in line or b"Got it. Thanks" in start)
        if not wanted:
            # A rewind may name it, and must know that the prompt before it was answered.
            message_id = start.split(b'"', 4)[3].decode(errors="replace")
            return {"id": message_id, "type": "gemini" if is_reply else "tool"}
    return parse(line)


class History:
    """The whole conversation, with the messages that Gemini no longer sends to the model."""

    def __init__(self, whole: bool) -> None:
        self.messages: dict[str, Record] = {}
        self._whole = whole
        # Compression repeats the recent messages under new ids.
        self._originals: dict[str, str] = {}
        self._added: list[str] = []

    def apply(self, record: Record) -> None:
        listed = field(record.get("$set", record), "messages")
        if isinstance(listed, list):
            ids = {string(message, "id") for message in listed}
            for message in listed:
                self._add(message)
            self._remove(self.messages.keys() - ids)
        elif target := string(record, "$rewindTo"):
            self._rewind(self._originals.get(target, target))
        elif patch := record.get("$patch"):
            for update in (patch, *items(patch, "updates")):
                # Other updates only restate a message, or mask its output to save tokens.
                message = self.messages.get(string(update, "id"), {})
                if message.get("type") == "gemini" and message.get("content") == "":
                    message["content"] = field(update, "content") or ""
            self._remove({string(removed) for removed in items(patch, "removeIds")})
        else:
            self._add(record)

    def _add(self, message: object) -> None:
        key = string(message, "id")
        if key and isinstance(message, dict) and key not in self._originals:
            if key not in self.messages:
                self._added.append(key)
            self.messages[key] = message

    def _rewind(self, target: str) -> None:
        ids = list(self.messages)
        if target in self.messages:
            self._drop(ids[ids.index(target) :])
        elif not self._whole:
            self.messages.clear()

    def _drop(self, ids: list[str]) -> None:
        kinds = [self.messages[key].get("type") for key in ids]
        # Gemini takes back a prompt whose first request failed. The user still meant it.
        if kinds[-1:] != ["user"] or "gemini" in kinds:
            for key in ids:
                del self.messages[key]

    def _remove(self, removed: set[str]) -> None:
        added = [key for key in self._added if key in self.messages]
        self._added = []
        marks = [key for key in added if is_acknowledgement(self.messages[key])]
        if marks:
            self._merge_copies(added[added.index(marks[-1]) + 1 :], removed)
        else:
            # Only a removal at the end takes anything back. Others trim the model's context.
            taken_back = []
            for key, message in reversed(self.messages.items()):
                if message.get("type") in _TALK:
                    if key not in removed:
                        break
                    taken_back.append(key)
            self._drop(taken_back[::-1])

    def _merge_copies(self, copies: list[str], removed: set[str]) -> None:
        originals: dict[tuple[str, str], list[str]] = {}
        for key, message in self.messages.items():
            if key in removed:
                originals.setdefault(kind_and_text(message), []).append(key)
        for key in reversed(copies):
            if key not in removed and (same := originals.get(kind_and_text(self.messages[key]))):
                self._originals[key] = same.pop()
                del self.messages[key]


def kind_and_text(message: Record) -> tuple[str, str]:
    return string(message, "type"), prose(message.get("content")).strip()


def is_acknowledgement(message: Record) -> bool:
    return kind_and_text(message) == ("gemini", ACKNOWLEDGEMENT)
