"""`checkpoint`, `handoff` and `sessions` on long transcripts."""

import json
import re
import shutil
import sys
import uuid
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from datetime import UTC, datetime
from pathlib import Path
from statistics import median
from typing import Any

from benchmarks.bench import BAKER, Bench, Case

REQUEST = "Make the invoice job skip tenants on a free plan."
LAST_WORDS = "Now add the tests."
MEGABYTE = 1024**2
NOW = datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%S.000Z")
CHECKPOINT = [BAKER, "checkpoint", "--quiet", "--agent", "claude"]
HANDOFF = [BAKER, "handoff"]


def cases(bench: Bench) -> Iterator[Case]:
    small = bench.baker_project("small", 500, 20_000)
    large = bench.baker_project("large", 50_000, 20_000)
    for root in (small, large):
        bench.commit(root)
        for path in sorted(root.glob("src/package_0/part_0/*.py"))[:5]:
            path.write_text("changed = True\n")

    def checkpoint(title: str, root: Path, transcript: Path, *targets: Any) -> Case:
        payload = {"hook_event_name": "Stop", "cwd": str(root), "session_id": transcript.stem}
        file = bench.scratch / "payload.json"
        file.write_text(json.dumps(payload | {"transcript_path": str(transcript)}))

        def change_a_file() -> None:
            # A snapshot equal to the last one would be skipped.
            with (root / "src/package_0/part_0/module_0.py").open("a") as module:
                module.write("pass\n")

        case = Case(f"checkpoint, {title}", CHECKPOINT, root, *targets)
        return case._replace(reset=change_a_file, payload=file)

    def handoff(title: str, *targets: Any) -> Case:
        return Case(f"handoff, {title}", HANDOFF, small, *targets)._replace(expect=LAST_WORDS)

    yield checkpoint("50,000 files", large, _claude_session(bench, large, 1), 14)
    shutil.rmtree(bench.scratch / "home/.claude")
    _claude_session(bench, small, 4)
    yield handoff("4 MB transcript", 10, 60)
    # The session is in mid-turn and new, so it may still be at work.
    start = bench.scratch / "start.json"
    start.write_text(json.dumps({"hook_event_name": "SessionStart", "session_id": "new"}))
    hook = [*HANDOFF, "--hook", "--agent", "claude"]
    yield Case("start hook with nothing to give", hook, small, 3.5, payload=start)
    shutil.rmtree(bench.scratch / "home/.claude")
    _claude_session(bench, small, 19)
    yield handoff("19 MB transcript, read whole", 20, 60)
    shutil.rmtree(bench.scratch / "home/.claude")
    transcript = _claude_session(bench, small, 100)
    yield checkpoint("500 files, 100 MB transcript", small, transcript, 3.5)
    yield handoff("100 MB transcript", 20, 60)
    for title, size, last in (("1 GB transcript", 1024, 0), ("50 MB last record", 50, 50)):
        shutil.rmtree(bench.scratch / "home/.claude")
        yield checkpoint(title, small, _claude_session(bench, small, size, last), 7, 40)
        yield handoff(title, 20, 60)
    shutil.rmtree(bench.scratch / "home/.claude")
    _claude_session(bench, small, 1)
    _other_projects(bench, 5000)
    yield handoff("among 5,000 transcripts of other projects", 15)
    for folder in (".claude", ".codex"):
        shutil.rmtree(bench.scratch / "home" / folder)
    yield from _sessions(bench, small)


def _sessions(bench: Bench, root: Path) -> Iterator[Case]:
    for _ in range(500):
        transcript = _claude_session(bench, root, 1)
    folder = transcript.parent
    with transcript.open("a") as file:
        message = {"role": "user", "content": "Mind the zeppelin."}
        file.write(_line({"type": "user", "message": message, "cwd": str(root), "timestamp": NOW}))
    yield Case("sessions, 500 of this project's", [BAKER, "sessions"], root, 15, expect=REQUEST)
    grep = ["grep", "-ri", "zeppelin", str(folder)]
    yield Case("grep -i, 500 MB", grep, root, expect="Mind the")
    # The target is three times grep's own time.
    baselines = ([sys.executable, "-c", "pass"], grep)
    bare, grepped = (median(bench.run(each, root)[0] for _ in range(9)) for each in baselines)
    search = [BAKER, "sessions", "zeppelin"]
    target = round(3 * grepped / bare, 1)
    yield Case("sessions WORD, 500 MB", search, root, target, 60, expect="Mind the")


def _claude_session(bench: Bench, root: Path, megabytes: int, last_record: int = 0) -> Path:
    # A child's peak memory starts at its parent's, so this process has to stay small.
    with ProcessPoolExecutor(1) as pool:
        return pool.submit(_write_session, bench, root, megabytes, last_record).result()


def _write_session(bench: Bench, root: Path, megabytes: int, last_record: int) -> Path:
    folder = bench.scratch / "home/.claude/projects" / re.sub("[^A-Za-z0-9]", "-", str(root))
    folder.mkdir(parents=True, exist_ok=True)
    path, parent = folder / f"{uuid.uuid4()}.jsonl", None
    with path.open("w") as file:
        for role, content in _conversation(megabytes, last_record):
            record = {"parentUuid": parent, "isSidechain": False, "cwd": str(root), "type": role}
            parent = str(uuid.uuid4())
            record |= {"message": {"role": role, "content": content}, "uuid": parent}
            file.write(_line(record | {"timestamp": NOW, "sessionId": path.stem}))
    return path


def _conversation(megabytes: int, last_record: int) -> Iterator[tuple[str, Any]]:
    def command(number: int, size: int) -> Iterator[tuple[str, Any]]:
        call = {"type": "tool_use", "id": f"call_{number}", "name": "Bash"}
        yield "assistant", [call | {"input": {"command": f"pytest tests/test_{number}.py"}}]
        output = "test_invoice.py::test_total PASSED\n" * (size // 36)
        yield "user", [{"type": "tool_result", "tool_use_id": call["id"], "content": output}]

    yield "user", REQUEST
    for number in range(megabytes * MEGABYTE // 8700):
        if number % 20 == 19:
            yield "assistant", [{"type": "text", "text": "That part is done. Shall I go on?"}]
            yield "user", f"Go on with step {number}."
        yield from command(number, 8000)
    yield "user", LAST_WORDS
    yield from command(-1, last_record * MEGABYTE or 8000)


def _other_projects(bench: Bench, count: int) -> None:
    """Codex's, and newer than ours: it has no folder for each project, so each must be opened."""
    for number in range(count):
        session = uuid.uuid4()
        folder = bench.scratch / f"home/.codex/sessions/2026/11/{number % 28 + 1:02}"
        folder.mkdir(parents=True, exist_ok=True)
        about = {"id": str(session), "cwd": f"/work/other-{number % 50}", "rules": "x" * 19_000}
        header = {"timestamp": NOW, "type": "session_meta", "payload": about}
        (folder / f"rollout-2026-11-01T10-00-00-{session}.jsonl").write_text(_line(header))


def _line(record: dict[str, Any]) -> str:
    return json.dumps(record, separators=(",", ":")) + "\n"
