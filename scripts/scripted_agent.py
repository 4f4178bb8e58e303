"""An agent for tests and the benchmark. A line `STATE: ACT` in a ticket makes it misbehave once."""

import os
import re
import subprocess
import sys
import time
from pathlib import Path

from filelock import FileLock

from baker_oven.client.api import Api

KEY, STATE = os.environ["BAKER_TICKET"], os.environ["BAKER_STATE"]
NOTES = Path.home() / "notes"
FOLLOWING = {"qualification": "working", "working": "done", "review": "done"}


def main() -> None:
    prompt = sys.stdin.read()
    assert Path(os.environ["PWD"]).samefile(".")
    NOTES.mkdir(exist_ok=True)
    # Held until this process ends, so a second agent on the ticket crashes here.
    only_agent = FileLock(NOTES / f"{KEY}.lock", timeout=0)
    only_agent.acquire()
    (NOTES / f"{KEY}.{STATE}.prompt").write_text(prompt)
    act = re.search(rf"(?m)^{STATE}: (\w+)$", prompt)
    if act and not (once := NOTES / f"{KEY}.acted").exists():
        Path("half-done.txt").write_text("not committed\n")
        Path("memory/hot.md").write_text("# Goal\nFinish the second half.\n")
        once.touch()
        misbehave(act[1])
    if STATE == "working":
        Path(f"{KEY}.txt").write_text(" ".join(sorted(map(str, Path().glob("*-[0-9]*.txt")))))
        Path(f"memory/log/2026-01-01-{KEY}.md").write_text(f"Worked {KEY}.\n")
        subprocess.run(["git", "add", "--all"], check=True)
        subprocess.run(["git", "commit", "--quiet", "--allow-empty", "-m", KEY], check=True)
    Api.connect().change("tickets", KEY, state=FOLLOWING[STATE])


def misbehave(act: str) -> None:
    if act == "crash":
        sys.exit("out of cheese")
    if act == "quit":
        sys.exit(0)
    if act == "limit":
        print(f"resets_at={int(time.time()) + 3600}")
        sys.exit(os.EX_TEMPFAIL)
    if act == "detach":
        subprocess.Popen(["sh", "-c", "trap '' TERM; env -i sleep 300"], start_new_session=True)
    if act == "orphan":
        # With no variables to read, as on macOS.
        (NOTES / "orphan").write_text(str(subprocess.Popen(["sleep", "300"], env={}).pid))
    if act == "wait":
        print("Waiting for a go", flush=True)
    while act == "wait" and not (NOTES / "go").exists():
        time.sleep(0.1)


main()
