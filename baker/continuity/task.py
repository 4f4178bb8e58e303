"""The task as it stands, across however many sessions have worked on it."""

from typing import Any, NamedTuple

from baker.continuity.excerpt import excerpt
from baker.continuity.stored_session import (
    COMMAND_LENGTH,
    LIST_LENGTH,
    MESSAGE_LENGTH,
    REQUEST_LENGTH,
    dump_todos,
    last_failure,
    scrub_paths,
    scrub_todos,
)
from baker.transcripts.session import AGENT, USER, Session

_REPLIES_KEPT = 2


class Failure(NamedTuple):
    command: str
    exit_code: int
    output: str


class Task(NamedTuple):
    request: str
    # What the user said after the request, oldest first.
    corrections: list[str]
    summary: str
    todos: list[tuple[str, str]]
    files: list[str]
    failure: Failure | None
    # What the agent said just before the user's last message, which may be a mere "yes".
    question: str
    # Its last words since that message.
    replies: list[str]
    # The fields that this session had nothing for, and that the brief before it filled.
    inherited: list[str]


def task_of(session: Session, earlier: Task | None) -> Task:
    """`earlier` is the task in the brief that the session was given."""
    messages = session.messages
    corrections = [text for role, text in messages if role == USER]
    if corrections[:1] == [session.first_request] and not session.continues:
        del corrections[0]
    last_said = max((i for i, (role, _) in enumerate(messages) if role == USER), default=-1)
    has_question = last_said > 0 and messages[last_said - 1][0] == AGENT
    failure = last_failure(session.commands)
    task = Task(
        request=session.first_request,
        corrections=corrections,
        summary=session.summary,
        todos=session.todos,
        files=session.files,
        failure=Failure(failure[0], failure[1] or 1, failure[2]) if failure else None,
        question=messages[last_said - 1][1] if has_question else "",
        replies=[text for _, text in messages[last_said + 1 :]][-_REPLIES_KEPT:],
        inherited=[],
    )
    return _on_top_of(earlier, task, session) if earlier else task


def dump_task(task: Task) -> dict[str, Any]:
    return {
        **task._asdict(),
        "todos": dump_todos(task.todos),
        "failure": task.failure._asdict() if task.failure else None,
    }


def load_task(stored: Any) -> Task | None:
    """Redacted and shortened again, since a clone can plant the file."""
    try:
        corrections, replies = stored["corrections"], stored["replies"]
        return Task(
            request=excerpt(stored["request"], REQUEST_LENGTH),
            corrections=[excerpt(text, MESSAGE_LENGTH) for text in corrections[-LIST_LENGTH:]],
            summary=excerpt(stored["summary"], REQUEST_LENGTH),
            todos=scrub_todos([(todo["status"], todo["text"]) for todo in stored["todos"]]),
            files=scrub_paths(stored["files"][-LIST_LENGTH:]),
            failure=_load_failure(stored["failure"]) if stored["failure"] else None,
            replies=[excerpt(text, MESSAGE_LENGTH) for text in replies[-_REPLIES_KEPT:]],
            question=excerpt(stored["question"], MESSAGE_LENGTH),
            inherited=[],
        )
    except (AttributeError, KeyError, OverflowError, TypeError, ValueError):
        return None


def _load_failure(stored: Any) -> Failure:
    command = excerpt(stored["command"], COMMAND_LENGTH)
    return Failure(command, int(stored["exit_code"]), excerpt(stored["output"], MESSAGE_LENGTH))


def _on_top_of(earlier: Task, task: Task, session: Session) -> Task:
    # A brief from a start hook is no message, so the session's first request is a correction.
    opening = [] if session.continues else [session.first_request]
    corrections = [text for text in (*earlier.corrections, *opening, *task.corrections) if text]
    # Of a message that was said twice, the later one stays.
    corrections = list(dict.fromkeys(reversed(corrections)))[::-1]

    inheritable = ["summary", "todos"]
    commands_run = [line for line, _, _ in session.commands]
    if earlier.failure and earlier.failure.command not in commands_run:
        inheritable.append("failure")
    if not any(role == USER for role, _ in session.messages):
        inheritable += ["question", "replies"]
    inherited = [name for name in inheritable if getattr(earlier, name) and not getattr(task, name)]
    return task._replace(
        request=earlier.request or task.request,
        corrections=corrections[-LIST_LENGTH:],
        files=list(dict.fromkeys([*earlier.files, *task.files]))[-LIST_LENGTH:],
        inherited=["request", *inherited] + ([] if task.files else ["files"]),
        **{name: getattr(earlier, name) for name in inherited},
    )
