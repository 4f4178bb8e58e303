"""Stands in for `python`: has a fork server run the command line, and ends as that process does.

It starts thousands of times, so it imports next to nothing.
"""

import _signal
import _socket
import marshal
import posix
import sys

FOLDER = sys.argv[0].rpartition("/")[0]
ARGUMENTS = sys.argv[1:]


def choose_server():
    """None where only a new interpreter would behave as asked."""
    if ARGUMENTS[:3] == ["-I", "-X", "utf8"]:
        return "sandbox"
    read_at_start = {
        name: value
        for name, value in posix.environ.items()
        if name.startswith((b"PYTHON", b"LANG", b"LC_"))
    }
    if ARGUMENTS[:1] != ["-P"] or read_at_start != {b"LANG": b"C.UTF-8"}:
        return None
    # A conductor and its jobs are found by process group and environment, which a fork hides.
    is_another_module = ARGUMENTS[1] == "-m" and ARGUMENTS[2] != "baker"
    if is_another_module or "--foreground" in ARGUMENTS:
        return None
    return "django" if ARGUMENTS[1:4] == ["-m", "baker", "serve"] else "baker"


def run_in_fork(server):
    connection = _socket.socket(_socket.AF_UNIX, _socket.SOCK_SEQPACKET)
    connection.connect(f"{FOLDER}/{server}")
    request = marshal.dumps((ARGUMENTS, posix.environ, posix.getcwd(), posix.umask(0)))
    streams = b"".join(number.to_bytes(4, sys.byteorder) for number in (0, 1, 2))
    connection.sendmsg([request], [(_socket.SOL_SOCKET, _socket.SCM_RIGHTS, streams)])
    return int(connection.recv(16))


def end_with(status):
    if status < 0:
        if -status != _signal.SIGKILL:
            _signal.signal(-status, _signal.SIG_DFL)
        posix.kill(posix.getpid(), -status)
    posix._exit(status)


if server := choose_server():
    end_with(run_in_fork(server))
else:
    posix.execv(sys.executable, [sys.executable, *ARGUMENTS])
