import json
import os
import secrets
import shutil
import signal
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

TIMEOUT_SECONDS = 120


class Workspace:
    """A home, a project and an environment that take nothing from this machine's own."""

    def __init__(self, root, client_programs):
        self.root = root
        self.home = root / "home"
        self.project = root / "my-app"
        self.api_key = f"made-up-{secrets.token_hex(12)}"
        for name in ("home", "tmp", "bin"):
            (root / name).mkdir()
        for program in (
            Path(sys.executable).with_name("baker"),
            *map(shutil.which, ["node", "git"]),
        ):
            (root / "bin" / Path(program).name).symlink_to(program)
        (root / "bin/python3").symlink_to(Path(sys.executable).resolve())
        self.environment = {
            "HOME": str(self.home),
            "TMPDIR": str(root / "tmp"),
            "PATH": os.pathsep.join(map(str, [*client_programs, root / "bin", "/usr/bin", "/bin"])),
            "USER": "dev",
            "SHELL": "/bin/bash",
            "LANG": "C.UTF-8",
            "TERM": "xterm-256color",
            "GIT_CONFIG_NOSYSTEM": "1",
        }
        write(self.home / ".gitconfig", "[user]\nname = Dev\nemail = dev@example.com\n")

    def run(self, *command, cwd=None, succeeds=True):
        """Returns what the command printed."""
        cwd = cwd or self.project
        # A file, because a pipe stays open for as long as any process the client left behind.
        with tempfile.TemporaryFile("w+", errors="replace") as log:
            process = subprocess.Popen(
                command,
                cwd=cwd,
                env=self.environment | {"PWD": str(cwd)},
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )
            try:
                process.wait(TIMEOUT_SECONDS)
            finally:
                end_process_group(process.pid)
                process.wait()
                log.seek(0)
                output = log.read()
                print(f"$ {' '.join(map(str, command))}\n{output}")
        assert (process.returncode == 0) == succeeds, f"{command[0]} exited {process.returncode}"
        return output

    def hook_errors(self):
        """Hooks fail silently, so only baker's log shows that one did."""
        return "".join(log.read_text() for log in self.home.glob(".baker/**/hook-errors.log"))

    def checkpoints(self):
        """Oldest first."""
        paths = (self.project / ".baker/checkpoints").glob("*.json")
        return [json.loads(path.read_text()) for path in sorted(paths, key=os.path.getmtime)]


def write(path, content):
    """Write text, or any other value as JSON."""
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(content if isinstance(content, str) else json.dumps(content))


def end_process_group(leader):
    with suppress(ProcessLookupError):
        os.killpg(leader, signal.SIGKILL)
