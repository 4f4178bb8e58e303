"""Plays Claude Code or Codex for `baker run`. Each start takes the next line of ~/script."""

import json
import os
import signal
import subprocess
import sys
import termios
import time
import tty
from pathlib import Path

import claude_writer
import codex_writer

AGENT, *ARGUMENTS = sys.argv[1:]
HOME = Path.home()
ACCOUNT = Path(os.environ.get("CLAUDE_CONFIG_DIR" if AGENT == "claude" else "CODEX_HOME", ""))
ACCOUNT = ACCOUNT if ACCOUNT.name else HOME / f".{AGENT}"
session = f"session-{os.getpid()}"
held = []


def write(limit_seconds=None, window="five_hour"):
    request = ARGUMENTS[-1] if "--" in ARGUMENTS else f"The request in {session}."
    reset = limit_seconds and time.time() + float(limit_seconds)
    if AGENT == "claude":
        quota = {"resetsAt": reset, "rateLimitType": window}
        records = [claude_writer.user(request)]
        records += [claude_writer.error("429", quotaLimits=quota)] if reset else []
        account = claude_writer.Account(ACCOUNT, Path.cwd())
        return account.write(*records, name=session, time=time.time())
    records = [codex_writer.user(request)]
    if reset:
        records += [codex_writer.usage(100, resets_at=reset), codex_writer.failure("usage_limit")]
    records = [record | {"timestamp": time.time()} for record in records]
    account = codex_writer.Account(ACCOUNT, Path.cwd())
    return account.write(*records, name=session, timestamp=time.time())


def tell():
    """Say which session this is, as the real client does."""
    if AGENT == "claude":
        (ACCOUNT / "sessions").mkdir(parents=True, exist_ok=True)
        note = {"sessionId": session, "cwd": os.getcwd()}
        (ACCOUNT / f"sessions/{os.getpid()}.json").write_text(json.dumps(note))
    else:
        held.append(write().open())


def switch(name):
    global session
    session = name


def hook():
    payload = {"session_id": session, "source": "startup", "transcript_path": str(write())}
    command = [sys.executable, "-m", "baker", "handoff", "--hook"]
    given = subprocess.run(command, input=json.dumps(payload), text=True, capture_output=True)
    (HOME / "picked-up").write_text(given.stdout)


def take_over_the_screen():
    """And, like an npm wrapper, leave the work to a child. Neither heeds SIGTERM."""
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    child = subprocess.Popen(["sleep", "60"], start_new_session=True)
    (HOME / "child").write_text(str(child.pid))
    tty.setraw(0, termios.TCSANOW)
    print("\x1b[?1049h\x1b[?1003h\x1b[>7u\x1b[?25l", flush=True)


def report_signals():
    for number in (signal.SIGINT, signal.SIGWINCH, signal.SIGCONT):
        signal.signal(
            number, lambda got, _: os.write(1, f"got {signal.Signals(got).name}\n".encode())
        )


def ask():
    """Wait for a line from the test."""
    print("waiting", flush=True)
    input()


STEPS = {
    "work": write,
    "limit": write,
    "tell": tell,
    "switch": switch,
    "hook": hook,
    "screen": take_over_the_screen,
    "signals": report_signals,
    "ask": ask,
    "suspend": lambda: os.kill(os.getpid(), signal.SIGSTOP),
    "sleep": lambda seconds: time.sleep(float(seconds)),
    "exit": lambda status: sys.exit(int(status)),
}

with (HOME / "starts").open("a+") as starts:
    starts.seek(0)
    number = len(starts.readlines())
    start = {"agent": AGENT, "arguments": ARGUMENTS, "account": ACCOUNT.name, "pid": os.getpid()}
    starts.write(json.dumps(start | {"folder": os.getcwd()}) + "\n")
for step in (HOME / "script").read_text().splitlines()[number].split(", "):
    name, *words = step.split()
    STEPS[name](*words)
time.sleep(60)
