"""`run` while it waits, the status line, and the hook that reminds an agent near its limit."""

import json
import os
import re
import subprocess
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import psutil

from benchmarks.bench import BAKER, Bench, Case

_SETTLING_SECONDS, _WATCHED_SECONDS = 3, 20
# As the real client does, it notes which session it is in.
_CLAUDE = """\
#!/bin/sh
echo '{"sessionId": "watched"}' > "$HOME/.claude/sessions/$$.json"
exec sleep 600
"""
# It tells nothing, so baker has to search the account's transcripts.
_CODEX = "#!/bin/sh\nexec sleep 600\n"


def cases(bench: Bench) -> Iterator[Case]:
    home, root = Path(bench.env["HOME"]), bench.baker_project("shop", 500, 20_000)
    for name, script in (("claude", _CLAUDE), ("codex", _CODEX)):
        _append(bench.scratch / "bin" / name, script).chmod(0o755)
    bench.env["PATH"] = f"{bench.scratch / 'bin'}{os.pathsep}{bench.env['PATH']}"
    (home / ".claude/sessions").mkdir(parents=True)
    transcript = (
        home / ".claude/projects" / re.sub("[^A-Za-z0-9]", "-", str(root)) / "watched.jsonl"
    )
    talk = _Talk(transcript, root)
    for _ in range(500):
        talk.add_turn()
    header = _line(type="session_meta", payload={"cwd": "/elsewhere"})
    for number in range(5000):
        rollout = _append(home / f".codex/sessions/2026/11/01/rollout-{number}.jsonl", header)

    _watch(bench, root, "claude", "an idle 4 MB session")
    _watch(bench, root, "claude", "a session that grows five times a second", talk.add_turn)
    _watch(bench, root, "codex", "a client that tells nothing, among 5,000 transcripts")

    reset = time.time() + 3600
    status = {"rate_limits": {"five_hour": {"used_percentage": 42, "resets_at": reset}}}
    payload = _append(bench.scratch / "status.json", json.dumps(status))
    yield Case("statusline", [BAKER, "statusline"], root, payload=payload, expect="42%")
    limits = {"primary": {"used_percent": 42, "resets_at": reset}}
    _append(rollout, _line(type="event_msg", payload={"rate_limits": limits}))
    event = {"hook_event_name": "PostToolUse", "transcript_path": str(rollout)}
    payload = _append(bench.scratch / "event.json", json.dumps(event))
    hook = [BAKER, "limits", "--hook", "--agent", "codex"]
    yield Case("reminder hook, with nothing to say", hook, root, 3.5, payload=payload)

    yield Case("limits, among 5,000 transcripts", [BAKER, "limits"], root, expect="42%")
    talk.add("assistant", "You've hit your limit", isApiErrorMessage=True, error="rate_limit")
    _watch(bench, root, "claude", "the countdown")


class _Talk:
    def __init__(self, transcript: Path, root: Path) -> None:
        self._transcript, self._root, self._count = transcript, root, 0

    def add(self, role: str, text: str, **fields: Any) -> None:
        links = {"parentUuid": f"u{self._count}" if self._count else None, "cwd": str(self._root)}
        self._count += 1
        message = {"role": role, "content": [{"type": "text", "text": text}]}
        fields |= {"uuid": f"u{self._count}", "timestamp": time.time()}
        _append(self._transcript, _line(**links, type=role, message=message, **fields))

    def add_turn(self) -> None:
        self.add("user", "Go on with the next step.")
        self.add("assistant", "That part is done. " * 420)


def _watch(
    bench: Bench, root: Path, agent: str, title: str, work: Callable[[], None] = lambda: None
) -> None:
    # On a terminal, where it also looks out for Ctrl-Z and draws the countdown.
    keyboard, terminal = os.openpty()
    streams = {"stdin": terminal, "stdout": terminal, "stderr": terminal}
    with subprocess.Popen([BAKER, "run", agent], cwd=root, env=bench.env, **streams) as running:
        time.sleep(_SETTLING_SECONDS)
        process, end = psutil.Process(running.pid), time.monotonic() + _WATCHED_SECONDS
        process.cpu_percent()
        while time.monotonic() < end:
            work()
            time.sleep(0.2)
        percent, megabytes = process.cpu_percent(), process.memory_info().rss / 2**20
        if running.poll() is not None:
            raise SystemExit(f"run, {title}: it did not wait")
        running.terminate()
    os.close(keyboard)
    os.close(terminal)
    verdict = "met" if percent < 1 else "MISSED"
    print(f"| run, {title} | {percent:.1f}% of a core | | | {megabytes:.0f} | 1%: {verdict} |")


def _append(path: Path, text: str) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("a") as file:
        file.write(text)
    return path


def _line(**record: Any) -> str:
    return json.dumps(record, separators=(",", ":")) + "\n"
