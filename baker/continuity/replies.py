"""What the user said and decided, each short reply with what it answers."""

import re

from baker.transcripts.session import (
    AGENT,
    ANSWER,
    COMMAND_TEXT,
    ERROR,
    PLAN,
    PROPOSAL,
    QUESTION,
    REFUSAL,
    STAND_IN,
    USER,
    Entry,
)

# A longer message stands by itself, so what came before it matters less.
SHORT_REPLY = 250
_AGENTS_WORDS = (AGENT, PROPOSAL, QUESTION)
_NUMBER = r"(?<![\w./-])#?(\d{1,2})(?![\w/-]|\.\d)"
# Words by which a short message leans on what the agent had just said.
_REFERRING = (
    r"(?i)^\W*(?:y|n|yes|yeah|yep|no|nope|ok|okay|sure|go|both|all|agreed?|sounds|[a-e]\W*$)\b"
    rf"|{_NUMBER}|\b(?:option|first|second|third|former|latter|those|do (?:it|that))\b"
)
_NUMBERED_LINE = r"(?mi)^[#*| ]*(?:option |step )?(\d{1,2})(?:[.):]| \|).*"


def users_part(entries: list[Entry]) -> list[Entry]:
    last = max((n for n, entry in enumerate(entries) if entry[0] == USER), default=-1)
    last_reply = _last_reply(entries[: last + 1])
    said: list[Entry] = []
    # The agent's messages in its last turn, and what the client wrote after them.
    heard: list[str] = []
    notice, is_answered = "", False
    for place, (kind, text, about) in enumerate(entries):
        if kind in _AGENTS_WORDS:
            heard = [text] if is_answered or kind != AGENT else [*heard[-1:], text]
            notice, is_answered = "", False
        elif kind in (ERROR, STAND_IN):
            notice = f"(Then the client wrote: {text})"
        elif kind == USER:
            is_needed = place == last_reply or (
                not is_answered and _leans_on(text, "".join(heard[-1:]))
            )
            about = _answered(heard, notice) if is_needed else ""
            # People send a message again after an error or an interruption.
            if said and said[-1][:2] == (USER, text) and (is_answered or len(text) > SHORT_REPLY):
                about = said.pop()[2] or about
            said.append((USER, text, about))
            notice, is_answered = "", True
        elif kind == PLAN:
            said.append((PLAN, text.partition("\n")[0], ""))
            heard = []
        elif kind == ANSWER or (kind == REFUSAL and (text or place > last)):
            said.append((kind, text, about))
            is_answered |= kind == REFUSAL and bool(text)
        elif kind == COMMAND_TEXT and place == last + 1 > 0:
            said.append((kind, text, ""))
    return said


def refers_back(reply: str) -> bool:
    """Whether it means little without the message before, as "yes" and "do 1 and 3" do."""
    return len(reply) < SHORT_REPLY and bool(re.search(_REFERRING, reply))


def chosen_lines(message: str, reply: str) -> str:
    """The entries of the message's last numbered list that the reply names, or "" for none."""
    lines = {found[1]: found[0] for found in re.finditer(_NUMBERED_LINE, message)}
    numbers = dict.fromkeys(re.findall(_NUMBER, reply))
    return "\n".join(lines[number] for number in numbers if number in lines)


def _last_reply(entries: list[Entry]) -> int:
    """Of several messages in a row, the first answers the agent, unless the last refers back."""
    reply = len(entries) - 1
    if entries and not refers_back(entries[-1][1]):
        for place in reversed(range(len(entries))):
            if entries[place][0] in _AGENTS_WORDS:
                break
            if entries[place][0] == USER:
                reply = place
    return reply


def _leans_on(reply: str, message: str) -> bool:
    return refers_back(reply) or (len(reply) < SHORT_REPLY and "?" in message[-300:])


def _answered(heard: list[str], notice: str) -> str:
    """A list of choices is often followed by a line that only asks which."""
    is_afterword = len(heard) > 1 and len(heard[-1]) < SHORT_REPLY < len(heard[-2])
    return "\n\n".join(filter(None, [*heard[-2 if is_afterword else -1 :], notice]))
