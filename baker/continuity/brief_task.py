"""The parts of a brief that tell the task: what the user wants, and how far the work got."""

from collections.abc import Iterator

from baker.continuity import brief_marks
from baker.continuity.brief_marks import LABELS, SUBJECT_LABELS
from baker.continuity.brief_room import Room, quote
from baker.continuity.excerpt import shorten
from baker.continuity.replies import SHORT_REPLY, chosen_lines, refers_back
from baker.continuity.task import Task
from baker.transcripts.session import (
    ANSWER,
    COMMAND_TEXT,
    COMPLETED,
    IN_PROGRESS,
    PLAN,
    QUESTION,
    REFUSAL,
    REFUSED,
    USER,
    Entry,
)


def what_the_user_wants(task: Task, source: str, room: Room) -> Iterator[str]:
    if task.request:
        heading = f"{brief_marks.REQUEST_HEADING} ({_origin(task, 'request', source)})"
        yield f"{heading}\n{room.quote(task.request, 'request', 'the request')}"
    if task.command_text and (text := room.quote(task.command_text, "command text", "its text")):
        yield f"{LABELS[COMMAND_TEXT]}\n{text}"
    if task.plan:
        heading = f"{brief_marks.PLAN_HEADING} ({_origin(task, 'plan', source)})"
        yield f"{heading}\n{room.quote(task.plan, 'plan', 'the plan')}"
    if later := list(filter(None, _later_messages(task, room))):
        heading = f"## Later messages and answers ({source}; the user's later word wins)"
        yield heading + "\n" + "\n\n".join(later)
    if task.set_aside:
        yield (
            "## An earlier task, left unfinished\n"
            "When it was offered, the user asked for the work above. Ask before you take it up.\n"
            + room.quote(task.set_aside, "earlier task", "the earlier task")
        )


def progress(task: Task, source: str, room: Room) -> Iterator[str]:
    def heading(title: str, field: str) -> str:
        return f"## {title} ({_origin(task, field, source)})\n"

    if task.summary and (summary := room.quote(task.summary, "summary", "the summary")):
        yield heading("Summary of earlier work", "summary") + summary
    if task.todos:
        open_ones = [todo for todo in task.todos if todo[0] != COMPLETED]
        todos = task.todos if len(task.todos) <= room["todos"] else open_ones or task.todos[::-1]
        lines = [_todo_line(status, text) for status, text in todos]
        listed = room.listing(lines, "todos", len(task.todos))
        yield heading("The agent's to-do list", "todos") + listed
    if task.files:
        files = room.listing(task.files[::-1], "files")
        yield heading("Files it edited, newest first", "files") + files
    if failure := task.failure:
        parts = [quote(shorten(f"$ {failure.command}", 2 * room["line"]))]
        if failure.output:
            parts.append(room.quote(failure.output, "output", "the error", keep_end=True))
        parts.append(f"It exited with {failure.exit_code}.")
        yield heading("The last failing command", "failure") + "\n".join(parts)
    if task.replies:
        replies = (room.quote(reply, "reply", "its last words") for reply in task.replies)
        yield heading("Its last words", "replies") + "\n\n".join(replies)
    if task.pending:
        kind, text, outcome = task.pending
        title = "A plan that the user has not approved"
        if kind == QUESTION:
            title = "A question that the user has not answered"
        elif outcome == REFUSED:
            title += ", but turned down with no reason given"
        yield heading(title, "pending") + room.quote(text, "pending", f"the open {kind}")


def _later_messages(task: Task, room: Room) -> Iterator[str]:
    said = task.said
    spoken = [n for n, (kind, text, _) in enumerate(said) if kind in (USER, REFUSAL) and text]
    last = spoken[-1] if spoken else -1
    answers = [n for n, entry in enumerate(said) if entry[0] == ANSWER]
    others = [n for n, entry in enumerate(said) if entry[0] != ANSWER and n != last]
    shown = {last, *_newest(answers, room["answers"]), *_newest(others, room["messages"])}
    dropped = [entry[0] for n, entry in enumerate(said) if n not in shown]
    room.left_out["earlier answer"] += dropped.count(ANSWER)
    room.left_out["earlier message"] += task.left_out + len(dropped) - dropped.count(ANSWER)
    for place, entry in enumerate(said):
        if place == last and entry[0] == USER:
            is_unanswered = not (task.replies or task.pending or said[-1][0] in (ANSWER, PLAN))
            yield _last_message(entry, is_unanswered, room)
        elif place in shown:
            yield _exchange(entry, place == last, room)


def _newest(places: list[int], count: int) -> list[int]:
    return places[-count:] if count else []


def _last_message(entry: Entry, is_unanswered: bool, room: Room) -> str:
    text = entry[1]
    label = brief_marks.LAST_MESSAGE_LABEL + (", which got no reply" if is_unanswered else "")
    message = f"{label}:\n{room.quote(text, 'last message', 'messages')}"
    part = "question" if len(text) < SHORT_REPLY else "context"
    return _subject(entry, part, room) + message


def _exchange(entry: Entry, is_last: bool, room: Room) -> str:
    kind, text, _ = entry
    part = {ANSWER: "answer", COMMAND_TEXT: "command text"}.get(kind, "message")
    if kind == USER:
        subject = _subject(entry, "context" if refers_back(text) else "background", room)
    else:
        subject = _subject(entry, "asked", room)
    quoted = text and room.quote(text, "last message" if is_last else part, "messages")
    return f"{subject}{LABELS.get(kind, LABELS[USER])}\n{quoted}" if quoted else subject.rstrip()


def _subject(entry: Entry, part: str, room: Room) -> str:
    kind, text, about = entry
    if not about or kind not in SUBJECT_LABELS:
        return ""
    name = "the agent's words"
    if kind == USER and len(about) > room[part] and (chosen := chosen_lines(about, text)):
        about = f"[…]\n{chosen}"
        room.shortened[name] = None
    # A message ends in its question, and a question starts with it.
    quoted = room.quote(about, part, name, keep_end=kind == USER)
    return f"{SUBJECT_LABELS[kind]}\n{quoted}\n" if quoted else ""


def _todo_line(status: str, text: str) -> str:
    if status == COMPLETED:
        return f"[x] {text}"
    return f"[ ] {text} (started)" if status == IN_PROGRESS else f"[ ] {text}"


def _origin(task: Task, field: str, source: str) -> str:
    return "last brief" if field in task.inherited else source
