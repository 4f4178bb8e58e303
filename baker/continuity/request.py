"""Find the request in a conversation: the first message that asks for something."""

import re
from itertools import pairwise

from baker.transcripts.session import AGENT, ANSWER, PLAN, STOP, TOOL, USER, Entry

_SMALL_TALK = (
    r"(?i)(?:(?:hi|hey|hello|hiya|yo|good (?:morning|afternoon|evening)|morning|there|again|test"
    r"|testing|ping|ok|okay|thanks|thank you|oops|sorry|wait|hmm+|um+|never ?mind|exit|quit|clear"
    r"|(?:are )?you there|how are you|what's up|wrong (?:window|chat|terminal)|\w)\b|\W)*+"
)
_LONGEST_SMALL_TALK = 60
# A message that opens like this adds to the one before, and does not replace it.
_ADDITION = r"(?i)(?:and|also|but|btw|oh|wait|plus|ps|don't|do not|never|only|continue|go on)\b"
# So does a short one with such a word.
_POINTING_BACK, _LONGEST_CORRECTION = r"(?i)\b(?:it|that|them|instead|not)\b", 100
# A message that was broken off and is at least this long may still say something of use.
_WORDS_WORTH_KEEPING = 3
_SAME_OPENING = 40


def asks_something(text: str) -> bool:
    if text.startswith(("/", "$")):
        return True
    return len(text) > _LONGEST_SMALL_TALK or not re.fullmatch(_SMALL_TALK, text)


def find_request(entries: list[Entry]) -> tuple[int | None, list[str]]:
    """The request's place, and any false starts before it that are worth passing on."""
    places = [place for place, entry in enumerate(entries) if entry[0] in (USER, PLAN)]
    broken_off: list[str] = []
    for place, following in pairwise(places):
        kind, text, _ = entries[place]
        between = [entry[0] for entry in entries[place + 1 : following]]
        next_kind, next_text, _ = entries[following]
        if kind == PLAN or next_kind == PLAN or ANSWER in between:
            return place, broken_off
        if not asks_something(text) or _is_sent_again(text, next_text, between):
            continue
        if not _is_replaced(text, next_text, between):
            return place, broken_off
        if len(text.split()) >= _WORDS_WORTH_KEEPING and not _open_alike(text, next_text):
            broken_off.append(text)
    return (places[-1] if places else None), broken_off


def _is_sent_again(text: str, following: str, between: list[str]) -> bool:
    """As after pressing Enter too soon, or after a hook or an error stopped the first try."""
    got_nowhere = STOP in between or not {AGENT, TOOL} & set(between)
    return got_nowhere and following.startswith(text.rstrip(" .?!"))


def _is_replaced(text: str, following: str, between: list[str]) -> bool:
    """The user stopped the agent before it had done anything, and then asked afresh."""
    if STOP not in between or not asks_something(following) or re.match(_ADDITION, following):
        return False
    if _open_alike(text, following):
        return True
    if len(following) < _LONGEST_CORRECTION and re.search(_POINTING_BACK, following):
        return False
    is_as_full = 2 * len(following) >= len(text)
    return is_as_full and TOOL not in between and between.count(AGENT) <= 1


def _open_alike(text: str, other: str) -> bool:
    return text[:_SAME_OPENING] == other[:_SAME_OPENING]
