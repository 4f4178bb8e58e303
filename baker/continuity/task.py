"""The task as it stands, across however many sessions have worked on it."""

from typing import Any, NamedTuple

from baker.continuity.excerpt import excerpt, one_line
from baker.continuity.stored_session import MESSAGE_LENGTH, REQUEST_LENGTH, last_failure
from baker.transcripts.session import AGENT, USER, Session

EARLIER_BRIEF = "last brief"
_KEPT = 40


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
    said = [text for role, text in session.messages if role == USER]
    later = said[1:] if said[:1] == [session.first_request] and not session.continues else said
    turn = max((i for i, (role, _) in enumerate(session.messages) if role == USER), default=-1)
    before_last = session.messages[: max(turn, 0)]
    failure = last_failure(session.commands)
    task = Task(
        request=session.first_request,
        corrections=later,
        summary=session.summary,
        todos=session.todos,
        files=session.files,
        failure=Failure(failure[0], failure[1] or 1, failure[2]) if failure else None,
        question=next((text for role, text in before_last[-1:] if role == AGENT), ""),
        replies=[text for _, text in session.messages[turn + 1 :]][-2:],
        inherited=[],
    )
    return _on_top_of(earlier, task, session) if earlier else task


def dump_task(task: Task) -> dict[str, Any]:
    return {
        **task._asdict(),
        "todos": [{"status": status, "text": text} for status, text in task.todos],
        "failure": task.failure and task.failure._asdict(),
    }


def load_task(stored: Any) -> Task | None:
    """Cleaned again, since a clone can plant the file."""
    try:
        failure = stored["failure"]
        return Task(
            request=excerpt(stored["request"], REQUEST_LENGTH),
            corrections=[excerpt(text, MESSAGE_LENGTH) for text in stored["corrections"][-_KEPT:]],
            summary=excerpt(stored["summary"], REQUEST_LENGTH),
            todos=[(one_line(t["status"], 20), one_line(t["text"], 200)) for t in stored["todos"]],
            files=[one_line(path, 200) for path in stored["files"][-_KEPT:]],
            failure=Failure(
                excerpt(failure["command"], 400),
                int(failure["exit_code"]),
                excerpt(failure["output"], MESSAGE_LENGTH),
            )
            if failure
            else None,
            replies=[excerpt(text, MESSAGE_LENGTH) for text in stored["replies"][-2:]],
            question=excerpt(stored["question"], MESSAGE_LENGTH),
            inherited=[],
        )
    except (AttributeError, KeyError, OverflowError, TypeError, ValueError):
        return None


def _on_top_of(earlier: Task, task: Task, session: Session) -> Task:
    # After a pick-up the brief is no message, so the session's first request is a later word.
    opening = [] if session.continues else [session.first_request]
    corrections = [*earlier.corrections, *opening, *task.corrections]
    was_rerun = earlier.failure and any(c[0] == earlier.failure.command for c in session.commands)
    user_spoke = any(role == USER for role, _ in session.messages)
    fields = ["summary", "todos", *["failure"] * (not was_rerun)]
    fields += [] if user_spoke else ["question", "replies"]
    inherited = [field for field in fields if not getattr(task, field) and getattr(earlier, field)]
    return task._replace(
        request=earlier.request or task.request,
        corrections=list(dict.fromkeys(filter(None, reversed(corrections))))[:_KEPT][::-1],
        files=list(dict.fromkeys([*earlier.files, *task.files]))[-_KEPT:],
        inherited=["request", *inherited, *([] if task.files else ["files"])],
        **{field: getattr(earlier, field) for field in inherited},
    )
