"""Whether an error is a usage limit, and when it resets. Readers and hooks all ask here."""

import re

TOO_MANY_REQUESTS = 429
# A shorter wait is an ordinary retry, and says nothing about when a limit ends.
SHORTEST_RESET_SECONDS = 60

# Found in clients' names for their errors, such as "rate_limit" or "QuotaExhaustedError".
_LIMIT_KINDS = ("ratelimit", "usagelimit", "quota", "billing")
# A busy server's refusal has the same status and kind as a limit. Only these words differ.
_DISCLAIMER = "not your usage limit"
_SERVER_ERRORS = range(500, 600)
_STATED_STATUS = r"(?:^|(?:error|status|code|http)\W{1,4})([45]\d\d)(?![\w-])"
_LIMIT_WORDS = (
    # 429 as a word of its own, not as part of an id, an address or a path.
    r"(?<![\w./:-])429(?![\w/-])|too many requests"
    r"|(?<!disk )quota|(?:rate|usage)[ _-]?limit|(?:hour|weekly|session) limit"
    r"|hit your .{0,20}limit|exhausted your|(?:resource|usage|balance).exhausted"
    r"|credit balance|insufficient (?:balance|credits)|out of credits|spend cap|usage exceeded"
)
_ONE_MODEL_WORDS = (
    r"limit for .{1,80}switch to another model|\b(?:opus|sonnet|haiku) (?:weekly )?limit"
)
_SPAN = r"(\d{1,9}(?:\.\d+)?) ?(ms|milli|d|h|m|s)[a-z]*"
_WAIT = rf"(?:retry|try again|resets?)[ -](?:in|after):? ~?((?:{_SPAN},? ?(?:and )?)+)"
_SECONDS = {"ms": 0.001, "milli": 0.001, "s": 1, "m": 60, "h": 3600, "d": 86400}


def is_limit(message: str, kind: str = "", status: int | None = None) -> bool:
    """`kind` is the client's name for the error, and `status` its HTTP status.

    Those two come first. The message's words decide only where they leave it open, because many
    clients record nothing else.
    """
    message, kind = message.lower(), kind.lower().replace("_", "")
    if _DISCLAIMER in message:
        return False
    if any(name in kind for name in _LIMIT_KINDS):
        return True
    status = status or _stated_status(message)
    if status == TOO_MANY_REQUESTS:
        return True
    return status not in _SERVER_ERRORS and bool(re.search(_LIMIT_WORDS, message))


def is_on_one_model(message: str, window: str = "") -> bool:
    """Whether a limit leaves the account's other models working. `window` is its recorded name."""
    if window:
        # "seven_day" is the whole account's limit, and "seven_day_opus" one model's.
        return window.startswith("seven_day_")
    return bool(re.search(_ONE_MODEL_WORDS, message.lower()))


def reset_time(message: str, said_at: float) -> float | None:
    """When the message says that its limit ends, for a client that records it nowhere else."""
    if not said_at:
        return None
    if wait := stated_wait(message):
        return said_at + wait
    # Only a session at a limit pays for importing `datetime`.
    from baker.transcripts.clock_times import stated_clock_time

    return stated_clock_time(message, said_at)


def stated_wait(message: str) -> float:
    """The seconds in words such as "try again in 1h 5m", or 0."""
    match = re.search(_WAIT, message.lower())
    spans = re.findall(_SPAN, match[1]) if match else []
    return sum(float(number) * _SECONDS[unit] for number, unit in spans)


def _stated_status(message: str) -> int | None:
    match = re.search(_STATED_STATUS, message)
    return int(match[1]) if match else None
