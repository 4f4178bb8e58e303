"""A task as baker stores it beside its brief, and as it can be read back from the brief alone."""

import re
from typing import Any

from baker.continuity import brief_marks
from baker.continuity.excerpt import excerpt, one_line
from baker.continuity.stored_session import (
    COMMAND_LENGTH,
    LIST_LENGTH,
    MESSAGE_LENGTH,
    dump_entries,
    dump_todos,
    load_entries,
    scrub_paths,
    scrub_todos,
)
from baker.continuity.task import TEXT_LENGTH, Failure, Task
from baker.transcripts.session import REFUSAL, USER, Entry

_TEXTS = ("request", "command_text", "plan", "summary", "set_aside")
_ENTRIES_KEPT = 700
# A line of the brief's own, and the quotation below it.
_QUOTATION = r"(?m)^([^>\n].*)\n((?:>.*\n)+)"


def dump_task(task: Task) -> dict[str, Any]:
    messages = [entry for entry in task.said if entry[0] in (USER, REFUSAL) and entry[1]]
    return {
        **task._asdict(),
        "said": dump_entries(task.said),
        "corrections": [text for _, text, _ in messages],
        "question": messages[-1][2] if messages and messages[-1][0] == USER else "",
        "todos": dump_todos(task.todos),
        "failure": task.failure._asdict() if task.failure else None,
        "pending": dump_entries([task.pending])[0] if task.pending else None,
    }


def load_task(stored: Any) -> Task | None:
    """Redacted and shortened again, since a clone can plant the file."""
    try:
        texts: dict[str, Any] = {key: excerpt(stored.get(key, ""), TEXT_LENGTH) for key in _TEXTS}
        pending = load_entries([stored["pending"]] if stored.get("pending") else [])
        return Task(
            said=list(map(_scrubbed, _load_said(stored)[-_ENTRIES_KEPT:])),
            left_out=int(stored.get("left_out", 0)),
            has_gap=stored.get("has_gap") is True,
            todos=scrub_todos([(todo["status"], todo["text"]) for todo in stored["todos"]]),
            files=scrub_paths(stored["files"][-LIST_LENGTH:]),
            failure=_load_failure(stored["failure"]) if stored["failure"] else None,
            replies=[excerpt(text, TEXT_LENGTH) for text in stored["replies"][-2:]],
            pending=_scrubbed(pending[0]) if pending else None,
            record=one_line(stored.get("record", ""), 40),
            **texts,
        )
    except (AttributeError, KeyError, OverflowError, TypeError, ValueError):
        return None


def task_in(brief: str) -> Task:
    """What the user wants, from a brief whose task is not stored here: another machine's."""
    request = plan = about = ""
    said: list[Entry] = []
    # Some agents' prompts need each @ escaped.
    for label, quoted in re.findall(_QUOTATION, brief.replace("\\@", "@") + "\n"):
        text = "\n".join(line[2:] for line in quoted.splitlines())
        kind = brief_marks.kind_labelled(label)
        if label.startswith(brief_marks.REQUEST_HEADING):
            request = text
        elif label.startswith(brief_marks.PLAN_HEADING):
            plan = text
        elif label in brief_marks.SUBJECT_LABELS.values():
            about = text
        elif kind:
            said.append((kind, text, about))
            about = ""
    return Task(request, said, plan=plan)


def _load_said(stored: Any) -> list[Entry]:
    if "said" in stored:
        return load_entries(stored["said"])
    # Tasks that were stored before `said` have only the messages, and the last one's question.
    said = [(USER, text, "") for text in stored["corrections"]]
    return [*said[:-1], (USER, said[-1][1], stored["question"])] if said else []


def _scrubbed(entry: Entry) -> Entry:
    return entry[0], excerpt(entry[1], TEXT_LENGTH), excerpt(entry[2], TEXT_LENGTH)


def _load_failure(stored: Any) -> Failure:
    command = excerpt(stored["command"], COMMAND_LENGTH)
    return Failure(command, int(stored["exit_code"]), excerpt(stored["output"], MESSAGE_LENGTH))
