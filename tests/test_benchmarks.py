"""The benchmarks are run by hand, so a rename in baker could break one unseen."""

import subprocess
import sys

from helpers import REPOSITORY


def test_every_benchmark_can_be_loaded(tmp_path):
    scripts = REPOSITORY / "scripts"
    modules = [f"benchmarks.{path.stem}" for path in (scripts / "benchmarks").glob("[a-z]*.py")]
    # One of them makes a backlog, and so needs Django.
    code = (
        "import pathlib, sys; from baker_oven.server.start_up import start_up\n"
        "start_up(pathlib.Path(sys.argv[1]), 'http://127.0.0.1', migrate=False)\n"
        f"import {', '.join(modules)}"
    )
    command = [sys.executable, "-c", code, tmp_path / "oven.sqlite3"]
    ended = subprocess.run(command, cwd=scripts, capture_output=True, text=True)
    assert ended.returncode == 0, ended.stderr
