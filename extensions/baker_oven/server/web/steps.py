"""Read a run's transcript into steps. docs/oven-effort.md has its form."""

from dataclasses import dataclass, field

_STARTS = {
    "--- ": "part",
    "Prompt: ": "prompt",
    "Agent: ": "said",
    "$ ": "command",
    "> ": "tool",
    "Error: ": "error",
}
_RESULT = "    "
_GOING_ON = "  "
_SUBAGENT = "| "


@dataclass
class Step:
    number: int
    # One of _STARTS' values, or "output" for what a program printed.
    kind: str
    lines: list[str]
    is_from_subagent: bool
    result: list[str] = field(default_factory=list)

    @property
    def text(self) -> str:
        return "\n".join(self.lines).strip("\n")

    @property
    def result_text(self) -> str:
        return "\n".join(self.result).strip("\n")

    @property
    def has_failed(self) -> bool:
        return any(line.startswith(("Failed: ", "Denied: ")) for line in self.result)


def steps_of(transcript: str) -> list[Step]:
    steps: list[Step] = []
    for whole in transcript.splitlines():
        is_from_subagent = whole.startswith(_SUBAGENT)
        line = whole.removeprefix(_SUBAGENT)
        last = steps[-1] if steps else None
        if start := next(filter(line.startswith, _STARTS), None):
            steps.append(Step(len(steps), _STARTS[start], [line[len(start) :]], is_from_subagent))
        elif last and last.kind in ("command", "tool") and line.startswith(_RESULT):
            last.result.append(line.removeprefix(_RESULT))
        elif last and last.kind == "output":
            last.lines.append(whole)
        elif last and last.kind != "part" and not last.result and line[:2] in (_GOING_ON, ""):
            last.lines.append(line.removeprefix(_GOING_ON))
        elif line.strip():
            steps.append(Step(len(steps), "output", [whole], is_from_subagent=False))
    return steps
