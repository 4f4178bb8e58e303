"""How a brief is known again when it turns up in the next agent's transcript."""

from __future__ import annotations

import re

from baker.transcripts.session import ANSWER, COMMAND_TEXT, PLAN, REFUSAL, STOP, USER, Session

TITLE = "# Continuing work on"
REQUEST_HEADING = "## The original request"
PLAN_HEADING = "## The plan that the user approved"
# The line above each kind of the user's words, and above what they are about.
LABELS = {
    USER: "The user said:",
    ANSWER: "The user answered:",
    REFUSAL: "The user said instead:",
    PLAN: "Here the user approved a plan:",
    COMMAND_TEXT: "That command stands for:",
    STOP: "Before the request, the user sent this and broke it off:",
}
SUBJECT_LABELS = {USER: "The agent said:", ANSWER: "The agent asked:", REFUSAL: "The user refused:"}
LAST_MESSAGE_LABEL = "The last thing the user said"
_NAME = "baker brief"


def opening_mark(brief_id: str) -> str:
    return f"({_NAME} {brief_id})"


def closing_mark(brief_id: str) -> str:
    return f"(end of {_NAME} {brief_id})"


def kind_labelled(line: str) -> str:
    if line.startswith(LAST_MESSAGE_LABEL):
        return USER
    return next((kind for kind, label in LABELS.items() if label == line), "")


def brief_id_in(text: str) -> str:
    mark = re.search(rf"\({_NAME} (\w{{12}})\)", text) if _NAME in text else None
    return mark[1] if mark else ""


def split_brief(text: str) -> tuple[str, str, str] | None:
    """For a message that holds a brief: its id, the brief, and the user's own words around it."""
    if not (brief_id := brief_id_in(text)):
        return None
    start = max(text.rfind(TITLE, 0, text.index(opening_mark(brief_id))), 0)
    brief, _, after = text[start:].partition(closing_mark(brief_id))
    return brief_id, brief, f"{text[:start]}\n{after}".strip()


def unnest(session: Session) -> None:
    """Replace a brief among the user's messages by its id, so that briefs never nest."""
    messages = session.messages
    if _NAME in session.first_request and (USER, session.first_request) not in messages:
        messages = [(USER, session.first_request), *messages]
    for index in reversed(range(len(messages))):
        role, text = messages[index]
        if role == USER and (parts := split_brief(text)):
            session.continues, brief, own_words = parts
            session.first_request = request_in(brief)
            session.messages = messages[index + 1 :]
            if own_words:
                session.messages.insert(0, (USER, own_words))
            return


def request_in(brief: str) -> str:
    section = brief.partition(f"\n{REQUEST_HEADING}")[2].partition("\n\n")[0]
    lines = [line[2:] for line in section.splitlines() if line.startswith(">")]
    # Undo the escaping that some agents' prompts need.
    return "\n".join(lines).replace("\\@", "@")
