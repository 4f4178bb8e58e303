"""Scratch projects, and the timing of one case."""

import json
import os
import shutil
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

BAKER = str(Path(sys.executable).with_name("baker"))
SERVER = '\n[[mcp]]\nname = "docs"\ncommand = "npx"\nargs = ["-y", "docs-server"]\n'


class Case(NamedTuple):
    title: str
    command: list[str]
    folder: Path
    target: float | None = None
    megabyte_target: int | None = None
    reset: Callable[[], None] = lambda: None
    # A file for standard input.
    payload: Path | None = None
    # Text that the command must print, so that a quick failure is not taken for speed.
    expect: str = ""


class Bench:
    def __init__(self, scratch: Path, *, with_rivals: bool) -> None:
        self.scratch = scratch
        self.with_rivals = with_rivals
        self.output = scratch / "output"
        (scratch / "home").mkdir()
        self.env = {"HOME": str(scratch / "home"), "PATH": os.environ["PATH"], "LANG": "C.UTF-8"}

    def run(
        self, command: list[str], folder: Path, payload: Path | None = None
    ) -> tuple[float, float]:
        """Wall seconds, and the peak megabytes of the largest process."""
        with open(payload or os.devnull) as given, self.output.open("w") as printed:
            start = time.perf_counter()
            process = subprocess.Popen(
                command, cwd=folder, env=self.env, stdin=given, stdout=printed, stderr=printed
            )
            _, status, usage = os.wait4(process.pid, 0)
            seconds = time.perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode:
            raise SystemExit(f"{' '.join(command)} failed:\n{self.output.read_text()}")
        return seconds, usage.ru_maxrss / (1024**2 if sys.platform == "darwin" else 1024)

    def repository(self, name: str, source_files: int, lock_bytes: int) -> Path:
        root = self.scratch / name
        for index in range(source_files):
            path = root / f"src/package_{index // 1000}/part_{index // 50}/module_{index}.py"
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text("pass\n")
        (root / "pyproject.toml").write_text(
            '[project]\nname = "app"\nrequires-python = ">=3.11"\ndependencies = ["fastapi"]\n'
            '[dependency-groups]\ndev = ["pytest", "ruff", "mypy"]\n'
        )
        filler = '[[package]]\nname = "p"\nversion = "1.0"\nhash = "' + "0" * 950 + '"\n\n'
        wanted_last = '[[package]]\nname = "fastapi"\nversion = "0.141.1"\n'
        (root / "uv.lock").write_text(filler * (lock_bytes // len(filler) + 1) + wanted_last)
        self.run(["git", "init", "--quiet", "--initial-branch=main"], root)
        return root

    def baker_project(self, name: str, source_files: int, lock_bytes: int) -> Path:
        root = self.repository(name, source_files, lock_bytes)
        self.run([BAKER, "init", "-y"], root)
        with (root / "baker.toml").open("a") as config:
            config.write(SERVER)
        self.run([BAKER, "sync", "-y"], root)
        self.run(["git", "add", "--all"], root)
        return root

    def commit(self, root: Path) -> None:
        identity = ["-c", "user.name=Benchmark", "-c", "user.email=benchmark@example.com"]
        self.run(["git", "add", "--all"], root)
        self.run(["git", *identity, "-c", "gc.auto=0", "commit", "--quiet", "-m", "Work"], root)

    def install_from_npm(self, package: str) -> Path | None:
        """The folder that holds a rival's node_modules, if npm can install it."""
        prefix = self.scratch / "rivals"
        install = ["npm", "install", "--silent", "--prefix", str(prefix), package]
        if shutil.which("npm") and not subprocess.run(install).returncode:
            return prefix
        print(f"{package}: skipped, since npm is missing or cannot install it", file=sys.stderr)
        return None

    def version_of(self, package: str) -> str:
        manifest = self.scratch / "rivals/node_modules" / package / "package.json"
        return str(json.loads(manifest.read_text())["version"])

    def measure(self, case: Case, pairs: int) -> str:
        ratios, times, peaks = [], [], []
        # The first pair only warms the caches.
        for _ in range(pairs + 1):
            case.reset()
            baseline, _ = self.run([sys.executable, "-c", "pass"], case.folder)
            seconds, megabytes = self.run(case.command, case.folder, case.payload)
            if case.expect not in self.output.read_text():
                raise SystemExit(f"{case.title}: the output lacks {case.expect!r}")
            ratios.append(seconds / baseline)
            times.append(seconds)
            peaks.append(megabytes)
        low, ratio, high = statistics.quantiles(ratios[1:], n=4)
        target = ""
        if case.target:
            is_met = ratio <= case.target and max(peaks) <= (case.megabyte_target or max(peaks))
            memory = f", {case.megabyte_target} MB" if case.megabyte_target else ""
            target = f"{case.target}x{memory}: {'met' if is_met else 'MISSED'}"
        milliseconds = statistics.median(times[1:]) * 1000
        figures = f"{ratio:.1f}x | {low:.1f} to {high:.1f} | {milliseconds:.0f} | {max(peaks):.0f}"
        return f"| {case.title} | {figures} | {target} |"
