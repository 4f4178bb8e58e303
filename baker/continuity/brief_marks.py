"""How a brief is known again when it turns up in the next agent's transcript."""

import re

from baker.transcripts.session import USER, Session

TITLE = "# Continuing work on"
REQUEST_HEADING = "## The original request"
_NAME = "baker brief"


def opening_mark(brief_id: str) -> str:
    return f"({_NAME} {brief_id})"


def closing_mark(brief_id: str) -> str:
    return f"(end of {_NAME} {brief_id})"


def unnest(session: Session) -> None:
    """Replace a brief among the user's messages by its id, so that briefs never nest."""
    messages = session.messages
    if _NAME in session.first_request and (USER, session.first_request) not in messages:
        messages = [(USER, session.first_request), *messages]
    for index in reversed(range(len(messages))):
        role, text = messages[index]
        if role == USER and _NAME in text and (mark := re.search(rf"\({_NAME} (\w{{12}})\)", text)):
            start = max(text.rfind(TITLE, 0, mark.start()), 0)
            brief, _, after = text[start:].partition(closing_mark(mark[1]))
            own_words = f"{text[:start]}\n{after}".strip()
            session.continues = mark[1]
            # The stored task has more, but a brief from another machine is not stored here.
            session.first_request = _request_in(brief)
            session.messages = messages[index + 1 :]
            if own_words:
                session.messages.insert(0, (USER, own_words))
            return


def _request_in(brief: str) -> str:
    section = brief.partition(f"\n{REQUEST_HEADING}")[2].partition("\n## ")[0]
    lines = [line[2:] for line in section.splitlines() if line.startswith(">")]
    # Undo the escaping that some agents' prompts need.
    return "\n".join(lines).replace("\\@", "@")
