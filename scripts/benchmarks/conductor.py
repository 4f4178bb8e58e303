"""The conductor, with a scripted agent and the default poll of five seconds."""

import json
import random
import sys
import time
import tomllib
from collections.abc import Callable, Iterator
from pathlib import Path

import psutil

from baker_oven.client.api import Api
from benchmarks.bench import BAKER, Bench, Case

_AGENT = Path(__file__).parents[1] / "scripted_agent.py"
_IDLE_SECONDS = 30


def cases(bench: Bench) -> Iterator[Case]:
    home, root = Path(bench.env["HOME"]), bench.baker_project("bakery", 1, 0)
    command = json.dumps([sys.executable, str(_AGENT)])
    machine = f'max_parallel = 4\n[agents.script]\nharness = "command"\ncommand = {command}\n'
    (home / ".baker/machine.toml").write_text(machine)
    (home / ".gitconfig").write_text("[user]\nname = Benchmark\nemail = benchmark@example.com\n")
    try:
        bench.run([BAKER, "oven", "init", "-y", "--trust"], root)
        settings = (root / "baker.toml").read_text().partition("[oven]")[0]
        (root / "baker.toml").write_text(f'{settings}[oven]\nproject = "BAKERY"\n')
        bench.commit(root)
        bench.run([BAKER, "oven", "start"], root)
        bench.run([BAKER, "oven", "status", "--json"], root)
        conductor = psutil.Process(json.loads(bench.output.read_text())["pid"])
        api = Api(tomllib.loads((home / ".baker/connections.toml").read_text())["local"])
        _measure(api, conductor, home / "notes")
    finally:
        bench.run([BAKER, "oven", "stop", "--agents"], root)
        bench.run([BAKER, "serve", "--stop"], root)
    yield from ()


def _measure(api: Api, conductor: psutil.Process, notes: Path) -> None:
    def work(count: int) -> str:
        keys = [api.create("tickets", project="BAKERY", title="Work")["key"] for _ in range(count)]
        _wait(lambda: not next(api.find("tickets", phase="open", size=1), None))
        _wait(lambda: not next(api.find("runs", pending="yes", size=1), None))
        return keys[0]

    first, second = [], []
    for _ in range(7):
        time.sleep(random.random())
        filed, key = time.time(), work(1)
        starts = [
            (notes / f"{key}.{s}.prompt").stat().st_mtime for s in ("qualification", "working")
        ]
        first.append(starts[0] - filed)
        second.append(starts[1] - starts[0])
    _row("filing to the agent's start, worst of 7", f"{max(first):.1f} s")
    _row("one state's agent to the next one's, worst of 7", f"{max(second):.1f} s")
    _idle(conductor, "idle, after 14 runs")
    for count, runs in ((43, 100), (100, 300), (100, 500)):
        work(count)
        _row(f"memory after {runs} runs", _megabytes(conductor))
    _idle(conductor, "idle, after 500 runs")


def _idle(conductor: psutil.Process, title: str) -> None:
    _row(title, f"{conductor.cpu_percent(_IDLE_SECONDS):.1f}% of a core, {_megabytes(conductor)}")


def _megabytes(conductor: psutil.Process) -> str:
    return f"{conductor.memory_info().rss / 2**20:.1f} MB"


def _row(title: str, figure: str) -> None:
    print(f"| conductor: {title} | {figure} | | | | |", flush=True)


def _wait(is_over: Callable[[], bool]) -> None:
    while not is_over():
        time.sleep(0.5)
