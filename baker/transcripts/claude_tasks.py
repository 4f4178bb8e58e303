"""Claude Code's two kinds of todo list: TodoWrite's, and the tasks of TaskCreate and TaskUpdate."""

from __future__ import annotations

import os

from baker.transcripts.jsonl import as_record, as_records, as_text, first_bytes, parse
from baker.transcripts.session import COMPLETED, IN_PROGRESS, PENDING, is_inside

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_MOST_FILES, _FILE_BYTES = 100, 64 * 1024


class Todos:
    """Takes successful calls, last first."""

    def __init__(self, account: str, session_id: str) -> None:
        self._saved = _saved_tasks(account, session_id)
        self._tasks: dict[str, dict[str, Any]] = {}
        self._written: list[dict[str, Any]] | None = None

    def wants(self, tool: str) -> bool:
        if self._written is not None:
            return False
        return not self._tasks if tool == "TodoWrite" else not (self._saved and self._tasks)

    def add(self, tool: str, arguments: dict[str, Any], details: dict[str, Any]) -> None:
        if not self.wants(tool):
            return
        if tool == "TodoWrite":
            if isinstance(arguments.get("todos"), list):
                self._written = as_records(arguments["todos"])
            return
        number = arguments.get("taskId", as_record(details.get("task")).get("id"))
        if isinstance(number, str | int) and details.get("success") is not False:
            self._tasks[str(number)] = arguments | self._tasks.get(str(number), {})

    def current(self) -> list[tuple[str, str]]:
        if self._written is not None:
            return _listed(self._written, "content")
        tasks = self._saved or self._tasks
        return _listed([tasks[number] for number in sorted(tasks, key=_numerically)], "subject")


def _numerically(number: str) -> tuple[int, str]:
    return len(number), number


def _listed(items: list[dict[str, Any]], key: str) -> list[tuple[str, str]]:
    return [
        (item["status"] if item.get("status") in (IN_PROGRESS, COMPLETED) else PENDING, item[key])
        for item in items
        if as_text(item.get(key)) and item.get("status") != "deleted"
    ]


def _saved_tasks(account: str, session_id: str) -> dict[str, dict[str, Any]]:
    """The folder also has tasks from further back than the transcript is read."""
    account = os.path.realpath(account)
    folder = os.path.realpath(os.path.join(account, "tasks", session_id))
    tasks = {}
    try:
        entries = list(os.scandir(folder)) if is_inside(folder, account) else []
        entries.sort(key=lambda entry: _numerically(entry.name))
        for entry in entries[-_MOST_FILES:]:
            if entry.name.endswith(".json") and entry.is_file(follow_symlinks=False):
                task = parse(first_bytes(entry.path, _FILE_BYTES))
                if as_text(task.get("subject")):
                    tasks[entry.name.removesuffix(".json")] = task
    except OSError:
        return {}
    return tasks
