"""Add up a run's effort as its records go by, and pass on each of its steps."""

from collections import OrderedDict
from collections.abc import Callable, Iterator
from typing import NamedTuple, TypeVar

from baker.json_fields import Record, count, field, parse
from baker.transcripts import sessions_in
from baker.transcripts.conversation import subject_of
from baker.transcripts.files import modified
from baker.transcripts.jsonl import lines_between
from baker.transcripts.lookup import Lookup
from baker.transcripts.times import is_since, parse_time

# The kinds of step. A call is a COMMAND if it runs in a shell.
PROMPT, SAID, COMMAND, CALL = "prompt", "said", "command", "call"
RESULT, FAILURE, DENIAL, ERROR, NOTICE = "result", "failure", "denial", "error", "notice"
# A repeat follows soon after its original, so older ids may be forgotten.
_IDS_REMEMBERED = 20_000
_OPEN_CALLS = 100
_END_OF_FILE = 2**63
_Value = TypeVar("_Value")


class Step(NamedTuple):
    """Its text is raw: whoever stores or prints it redacts it first."""

    time: float
    kind: str
    text: str
    is_subagents: bool = False
    # The call that a result belongs to, if that is not the step before it.
    call: str = ""


class Usage(NamedTuple):
    # Input that was not read from the cache. What was written to the cache is part of it.
    fresh: int = 0
    cached: int = 0
    # With reasoning.
    output: int = 0
    dollars: float = 0.0

    def plus(self, other: "Usage") -> "Usage":
        return Usage._make(a + b for a, b in zip(self, other, strict=True))

    def beyond(self, other: "Usage") -> "Usage":
        return Usage._make(max(0, a - b) for a, b in zip(self, other, strict=True))

    def at_least(self, other: "Usage") -> "Usage":
        return Usage._make(map(max, self, other))


def with_cached_input(figures: object, sent: str, cached: str, output: str) -> Usage:
    """From the figures under these keys, for a client whose input includes what was cached."""
    reused = count(figures, cached)
    return Usage(max(0, count(figures, sent) - reused), reused, count(figures, output))


def amount(value: object, *keys: str) -> float:
    value = field(value, *keys)
    return float(value) if isinstance(value, int | float) and 0 < value < 1e18 else 0.0


def records_in(path: str) -> Iterator[Record]:
    """One at a time. A file that cannot be read has none, so that the others still count."""
    try:
        yield from filter(None, map(parse, lines_between(path, 0, _END_OF_FILE)))
    except OSError:
        return


def written_since(lookup: Lookup, paths: list[str]) -> list[str]:
    """The JSON Lines files among `paths` that may hold a part of the run."""
    return sorted(p for p in paths if p.endswith(".jsonl") and modified(p) >= lookup.since)


def transcripts_of(lookup: Lookup) -> list[str]:
    """Those of the project's main sessions, oldest first."""
    return [session.path for session in sessions_in(lookup)][::-1]


class Tally:
    """Whatever it is told counts only if the time last given to `at` is within the run."""

    def __init__(self, since: float, take_step: Callable[[Step], None]) -> None:
        self.since = since
        self.model = ""
        self.turns = 0
        self.tool_calls = 0
        self.is_subagents = False
        # What a client itself adds up for a session: as the run began, and last.
        self.earlier_total = Usage()
        self.total = Usage()
        self._take_step = take_step
        self._time = self._step_time = 0.0
        self._closed = Usage()
        self._requested = Usage()
        self._session_start = Usage()
        self._requests: OrderedDict[str, Usage] = OrderedDict()
        self._seen: OrderedDict[str, None] = OrderedDict()
        self._open_calls: OrderedDict[str, str] = OrderedDict()
        self._last_call = ""
        self._chunks: list[str] = []

    @property
    def usage(self) -> Usage:
        """A client's own total has the requests that it does not record, as for a compaction."""
        return self._closed.plus(self._requested.at_least(self.total.beyond(self._session_start)))

    @property
    def is_in_run(self) -> bool:
        return is_since(self._time, self.since)

    def start_session(self) -> None:
        self.start_transcript(is_subagents=False)
        self._closed = self.usage
        self._requested = self._session_start = self.total = Usage()

    def start_transcript(self, *, is_subagents: bool) -> None:
        self.end_speech()
        self._time = self._step_time = 0.0
        self._last_call, self.is_subagents = "", is_subagents

    def at(self, time: object) -> None:
        self._time = parse_time(time) or self._time

    def is_new(self, key: str) -> bool:
        """False for a record that a client repeats, or copies into another transcript."""
        if key in self._seen:
            return False
        if key:
            _remember(self._seen, key, None, _IDS_REMEMBERED)
        return True

    def request(self, key: str, usage: Usage, model: str = "", turns: int = 1) -> None:
        """A reply of the model. Of several records with one key, the highest figures count."""
        if not self.is_in_run:
            return
        known = self._requests.get(key)
        self.turns += turns if known is None else 0
        self._requested = self._requested.plus(usage.beyond(known or Usage()))
        if key:
            _remember(self._requests, key, usage.at_least(known or Usage()), _IDS_REMEMBERED)
        self.use_model(model)

    def use_model(self, name: str) -> None:
        if name and self.is_in_run and not self.is_subagents:
            self.model = name

    def session_total(self, usage: Usage) -> None:
        """It goes on from the last one when the session is resumed."""
        if not self.is_in_run:
            self.earlier_total = self.earlier_total.plus(usage.beyond(self._session_start))
            self._session_start = usage
        self.total = usage

    def step(self, kind: str, text: str, call: str = "") -> None:
        self.end_speech()
        if self.is_in_run and text.strip():
            # Within a transcript the order of the records holds, whatever their times say.
            self._step_time = max(self._step_time, self._time)
            self._take_step(Step(self._step_time, kind, text, self.is_subagents, call))

    def speak(self, chunk: str) -> None:
        """A part of a message, which ends at the next step."""
        if self.is_in_run:
            self._chunks.append(chunk)

    def end_speech(self) -> None:
        if self._chunks:
            text, self._chunks = "".join(self._chunks), []
            self.step(SAID, text)

    def compacted(self) -> None:
        self.step(NOTICE, "The conversation was compacted.")

    def call(self, call: str, tool: str, arguments: object) -> None:
        if self.count_call(call):
            self.show_call(call, tool, arguments)

    def count_call(self, call: str) -> bool:
        counts = self.is_in_run and self.is_new(call)
        self.tool_calls += counts
        return counts

    def show_call(self, call: str, tool: str, arguments: object) -> None:
        command = field(arguments, "command") or field(arguments, "cmd")
        is_command = isinstance(command, str)
        text = str(command) if is_command else f"{tool} {subject_of(arguments)}"
        self.step(COMMAND if is_command else CALL, text)
        _remember(self._open_calls, call, text, _OPEN_CALLS)
        self._last_call = call

    def result(self, call: str, output: str, kind: str = RESULT, code: int | None = None) -> None:
        if (about := self._open_calls.pop(call, None)) is None:
            return
        if code:
            kind, output = FAILURE, f"{output.rstrip()}\n(exit {code})"
        self.step(kind, output, "" if call == self._last_call else about)
        self._last_call = ""


def _remember(known: OrderedDict[str, _Value], key: str, value: _Value, most: int) -> None:
    known[key] = value
    if len(known) > most:
        known.popitem(last=False)
