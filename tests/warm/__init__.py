"""A `python` that starts warm. Importing baker, Copier and Django is most of a command's time.

Each command still runs the real entry point in a process of its own, with its own arguments,
environment, folder and streams. That process is forked from a server that did the imports.
"""

import socket
import subprocess
import sys
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

# Elsewhere a fork is missing or unsafe. A `#!` line cannot hold a space.
IS_POSSIBLE = sys.platform == "linux" and " " not in sys.executable
HERE = Path(__file__).parent
INTERPRETER_FLAGS = {"baker": ["-P"], "django": ["-P"], "sandbox": ["-I", "-X", "utf8"]}


@contextmanager
def warm_python():
    """Yields the path of a program to run in place of `sys.executable`."""
    with TemporaryDirectory(prefix="warm-") as folder, ExitStack() as servers:
        python = Path(folder, "python")
        python.write_text(f"#!{sys.executable} -IS\n" + (HERE / "stand_in.py").read_text())
        python.chmod(0o755)
        for name in INTERPRETER_FLAGS:
            servers.enter_context(start_server(name, python))
        yield str(python)


def start_server(name, python):
    """It ends when its input closes, so it never outlives the tests."""
    with socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET) as listener:
        listener.bind(str(python.with_name(name)))
        listener.listen(128)
        arguments = [name, str(listener.fileno()), python]
        return subprocess.Popen(
            [sys.executable, *INTERPRETER_FLAGS[name], HERE / "fork_server.py", *arguments],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            pass_fds=[listener.fileno()],
            cwd=python.parent,
            env={"HOME": str(python.parent), "LANG": "C.UTF-8"},
        )
