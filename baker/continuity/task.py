"""The task as it stands, across however many sessions have worked on it."""

from typing import NamedTuple

from baker.continuity.excerpt import shorten
from baker.continuity.failure import standing_failure, still_stands
from baker.continuity.replies import users_part
from baker.continuity.request import find_request
from baker.continuity.stored_session import LIST_LENGTH
from baker.transcripts.session import (
    AGENT,
    ANSWER,
    BRIEF,
    COMMAND_TEXT,
    GAP,
    PLAN,
    PROPOSAL,
    QUESTION,
    REFUSAL,
    REFUSED,
    STOP,
    SUMMARY,
    TOOL,
    USER,
    Entry,
    Session,
)

# No text is kept at a greater length than a whole brief has.
TEXT_LENGTH = 9000
_REPLIES_KEPT = 2
# Of the later messages, this many characters are kept, and beyond them the last answers.
_SAID_LENGTH, _OLDER_ANSWERS_KEPT, _OLDER_ANSWER_LENGTH = 60_000, 40, 500


class Failure(NamedTuple):
    command: str
    exit_code: int
    output: str


class Task(NamedTuple):
    request: str
    # What the user said and decided after the request, oldest first. A message is about the
    # agent's words that it answers, and a plan only marks when that was approved.
    said: list[Entry]
    # How many earlier entries `said` lacks, and whether part of a transcript was not read.
    left_out: int = 0
    has_gap: bool = False
    # What a slash command in the request stands for.
    command_text: str = ""
    # The last plan that the user approved.
    plan: str = ""
    summary: str = ""
    todos: list[tuple[str, str]] = []  # noqa: RUF012
    files: list[str] = []  # noqa: RUF012
    failure: Failure | None = None
    # The agent's last words since the user spoke, and a question or plan that awaits the user.
    replies: list[str] = []  # noqa: RUF012
    pending: Entry | None = None
    # The name of the record that holds the conversation.
    record: str = ""
    # The request of an unfinished task that was offered before the user gave this one.
    set_aside: str = ""
    # The fields that this session had nothing for, and that the brief before it filled.
    inherited: list[str] = []  # noqa: RUF012


def task_of(session: Session, conversation: list[Entry], earlier: Task | None) -> Task:
    """`conversation` is redacted, and `earlier` is the task in the brief that the session got."""
    briefs = [place for place, entry in enumerate(conversation) if entry[0] == BRIEF]
    entries = conversation[briefs[-1] + 1 :] if briefs else conversation
    place, broken_off = (None, []) if earlier and earlier.request else find_request(entries)
    request, command_text = _request_at(entries, place)
    rest = entries if place is None else entries[place + 1 :]
    said, left_out = _bounded([*((STOP, text, "") for text in broken_off), *users_part(rest)])
    spoke = [n for n, entry in enumerate(entries) if entry[0] in (USER, ANSWER, PLAN, REFUSAL)]
    since = entries[spoke[-1] + 1 :] if spoke else entries
    failure = standing_failure(session.commands, session.commands_since_user)
    task = Task(
        request=request or session.first_request,
        said=said,
        left_out=left_out,
        has_gap=any(entry[0] == GAP for entry in conversation),
        command_text=command_text,
        plan="".join(_last(entries, PLAN, 1)),
        summary="".join(_last(entries, SUMMARY, 1)) or session.summary,
        todos=session.todos,
        files=session.files,
        failure=Failure(failure[0], failure[1] or 1, failure[2]) if failure else None,
        replies=_last(since, AGENT, _REPLIES_KEPT),
        pending=_pending(since),
    )
    return _on_top_of(earlier, task, session) if earlier else task


def _pending(entries: list[Entry]) -> Entry | None:
    """An agent that went on to call a tool is no longer waiting."""
    steps = [entry for entry in entries if entry[0] in (QUESTION, PROPOSAL, TOOL)]
    if not steps or steps[-1][0] == TOOL:
        return None
    kind, text, _ = _short(steps[-1])
    is_refused = kind == PROPOSAL and any(about == REFUSED for _, _, about in steps[-2:-1])
    return kind, text, REFUSED if is_refused else ""


def _request_at(entries: list[Entry], place: int | None) -> tuple[str, str]:
    if place is None:
        return "", ""
    kind, text, about = _short(entries[place])
    if kind == PLAN:
        title = text.partition("\n")[0]
        return f"{about or 'Implement this plan:'}\n\n{title}", ""
    command_text = "".join(_last(entries[place + 1 : place + 2], COMMAND_TEXT, 1))
    # A bare command says nothing to an agent that does not have it.
    if command_text and len(text.split()) == 1:
        return f"{text}\n\n{command_text}", ""
    return text, command_text


def _last(entries: list[Entry], kind: str, count: int) -> list[str]:
    texts = [entry[1] for entry in entries if entry[0] == kind]
    return [shorten(text, TEXT_LENGTH) for text in texts[-count:]]


def _short(entry: Entry, length: int = TEXT_LENGTH) -> Entry:
    return entry[0], shorten(entry[1], length), shorten(entry[2], length)


def _bounded(said: list[Entry]) -> tuple[list[Entry], int]:
    """The newest entries, and how many are left out."""
    kept: list[Entry] = []
    room, older_answers = _SAID_LENGTH, _OLDER_ANSWERS_KEPT
    for entry in reversed(said):
        if room > 0:
            # Once a brief's worth is kept, no older text could be shown at length.
            kept.append(
                _short(entry, TEXT_LENGTH if room > _SAID_LENGTH - 2 * TEXT_LENGTH else 1500)
            )
            room -= len(kept[-1][1]) + len(kept[-1][2]) + 100
        elif entry[0] == ANSWER and older_answers:
            kept.append(_short(entry, _OLDER_ANSWER_LENGTH))
            older_answers -= 1
    return kept[::-1], len(said) - len(kept)


def _on_top_of(earlier: Task, task: Task, session: Session) -> Task:
    # Of a message that was said twice, the later one stays.
    both = list(dict.fromkeys(reversed([*earlier.said, *task.said])))[::-1]
    said, left_out = _bounded(both)
    inheritable = ["command_text", "plan", "summary", "todos", "set_aside"]
    if earlier.failure and still_stands(earlier.failure.command, session.commands, True):
        inheritable.append("failure")
    if not task.said and not task.replies:
        inheritable += ["replies", "pending"]
    inherited = [name for name in inheritable if getattr(earlier, name) and not getattr(task, name)]
    return task._replace(
        request=earlier.request or task.request,
        said=said,
        left_out=earlier.left_out + task.left_out + left_out,
        has_gap=earlier.has_gap or task.has_gap,
        files=list(dict.fromkeys([*earlier.files, *task.files]))[-LIST_LENGTH:],
        inherited=["request", *inherited] + ([] if task.files else ["files"]),
        **{name: getattr(earlier, name) for name in inherited},
    )
