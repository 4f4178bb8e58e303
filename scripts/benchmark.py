"""Time baker's commands as multiples of `python -c pass`, beside ruler where Node is present.

Each run is paired with a bare interpreter start just before it, and the figure is the median of
the pairs' ratios, so that a busy machine slows both sides alike. Everything happens in a temporary
folder with a temporary home.
"""

import argparse
import json
import os
import platform
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

BAKER = str(Path(sys.executable).with_name("baker"))
RULER = "@intellectronica/ruler"
SERVER = '\n[[mcp]]\nname = "docs"\ncommand = "npx"\nargs = ["-y", "docs-server"]\n'
RULER_CONFIG = """\
default_agents = ["claude", "codex", "gemini-cli", "cursor", "copilot", "opencode"]

[mcp_servers.docs]
command = "npx"
args = ["-y", "docs-server"]
"""


class Case(NamedTuple):
    title: str
    command: list[str]
    folder: Path
    target: int | None = None
    megabyte_target: int | None = None
    reset: Callable[[], None] = lambda: None


class Bench:
    def __init__(self, scratch: Path) -> None:
        self.scratch = scratch
        (scratch / "home").mkdir()
        self.env = {"HOME": str(scratch / "home"), "PATH": os.environ["PATH"], "LANG": "C.UTF-8"}

    def run(self, command: list[str], folder: Path) -> tuple[float, float]:
        """Wall seconds, and the peak megabytes of the largest process."""
        start = time.perf_counter()
        process = subprocess.Popen(
            command, cwd=folder, env=self.env, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL
        )
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode:
            raise SystemExit(f"{' '.join(command)} exited with {process.returncode}")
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

    def baker_cases(self) -> list[Case]:
        small = self.baker_project("small", 50, 20_000)
        large = self.baker_project("large", 50_000, 2 * 1024**2)

        def make_cold() -> None:
            for path in ("fresh", "home/.baker"):
                shutil.rmtree(self.scratch / path, ignore_errors=True)

        new = [BAKER, "new", "fresh", "--bare", "-r", "laravel"]
        return [
            Case("--version", [BAKER, "--version"], small, 6),
            Case("--help", [BAKER, "--help"], small, 6),
            Case("no-op sync", [BAKER, "sync"], small, 8),
            Case("no-op sync, 50,000 files and a 2 MB lock", [BAKER, "sync"], large, 16),
            Case("new --bare, cold cache", new, self.scratch, 75, 150, make_cold),
        ]

    def ruler_cases(self) -> list[Case]:
        prefix = self.scratch / "ruler"
        install = ["npm", "install", "--silent", "--prefix", str(prefix), RULER]
        if not shutil.which("npm") or subprocess.run(install).returncode:
            print("ruler: skipped, since npm is missing or cannot install it\n")
            return []
        ruler = str(prefix / "node_modules/.bin/ruler")
        version = json.loads((prefix / f"node_modules/{RULER}/package.json").read_text())["version"]
        root = self.repository("ruled", 50, 20_000)
        shutil.copytree(self.scratch / "small/.agents/skills", root / ".ruler/skills")
        shutil.copy(self.scratch / "small/AGENTS.md", root / ".ruler")
        (root / ".ruler/ruler.toml").write_text(RULER_CONFIG)
        apply = ["sh", "-c", 'exec "$0" apply 2>/dev/null', ruler]
        return [
            Case(f"ruler {version}: --version", [ruler, "--version"], root),
            Case(f"ruler {version}: no-op apply", apply, root),
        ]

    def measure(self, case: Case, pairs: int) -> str:
        ratios, times, peaks = [], [], []
        # The first pair only warms the caches.
        for _ in range(pairs + 1):
            case.reset()
            baseline, _ = self.run([sys.executable, "-c", "pass"], case.folder)
            seconds, megabytes = self.run(case.command, case.folder)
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


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pairs", type=int, default=21, help="pairs per figure (default: 21)")
    parser.add_argument("--no-rivals", action="store_true", help="skip ruler")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory(prefix="baker-benchmark-") as folder:
        bench = Bench(Path(folder).resolve())
        cases = bench.baker_cases() + ([] if arguments.no_rivals else bench.ruler_cases())
        print(f"Python {platform.python_version()}, {platform.system()}, {os.cpu_count()} cores\n")
        print("| Work | Median | Quartiles | ms | Peak MB | Target |\n|---|---|---|---|---|---|")
        for case in cases:
            print(bench.measure(case, arguments.pairs), flush=True)


if __name__ == "__main__":
    main()
