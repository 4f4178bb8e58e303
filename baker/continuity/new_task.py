"""Tell whether a session that pick-up offered a task was given another one instead."""

import re

from baker.continuity.replies import refers_back
from baker.continuity.task import Task

# Words by which a message sends the agent on, or adds a rule to the work under way.
_GOING_ON = (
    r"(?i)^\W*(?:and|also|but|actually|now|then|next|use|keep|make sure|only|never|don't|do not"
    r"|remember|note)\b|\b(?:continue|resume|proceed|finish|instead|brief|go (?:on|ahead)"
    r"|carry on|keep going|pick (?:it )?up|left off|take over|your plan|where (?:were|are) we)\b"
)
_TELLING_WORD = r"\w{5,}"
# A shorter message is a go-ahead or a remark.
_FEWEST_WORDS = 4
_SHARE_IN_COMMON = 1 / 3


def is_new_task(own: Task, offered: Task) -> bool:
    """`own` is the session read by itself. In doubt, it went on with the offered task."""
    message = own.request
    if len(message.split()) < _FEWEST_WORDS or set(own.files) & set(offered.files):
        return False
    if refers_back(message) or re.search(_GOING_ON, message):
        return False
    known = [offered.request, offered.plan, *offered.files, *(text for _, text, _ in offered.said)]
    words = _telling_words(message)
    return len(words & _telling_words(" ".join(known))) < _SHARE_IN_COMMON * len(words)


def _telling_words(text: str) -> set[str]:
    return set(re.findall(_TELLING_WORD, text.lower()))
