"""Whether the client of a session still runs. Each hook notes the process that started it.

psutil would do this, but importing it takes longer than a whole hook may.
"""

from __future__ import annotations

import os
import sys

from baker.json_fields import Record, count, string
from baker.private_files import machine_folder
from baker.transcripts.event import Event
from baker.transcripts.files import first_bytes

_FOLDER, _FORMAT, _KEPT = "processes", 1, 200
# A process with these words in its command line only runs the hook, as a shell does.
_HOOK_WORDS = (b"baker checkpoint", b"baker handoff", b"command -v baker")
_MOST_WRAPPERS = 4
_HAS_PROC = sys.platform == "linux"


def note_process(event: Event, *, is_start: bool = False) -> None:
    """Without /proc it takes a call of `ps`, which is made only when a session starts."""
    if not event.session_id:
        return
    state: Record = {"ended": True}
    if event.plain_name != "sessionend":
        if not (_HAS_PROC or is_start):
            return
        # With no process to note, this still says that a session which had ended is open again.
        pid = _client() if os.name == "posix" else 0
        state = {"pid": pid, "started": _start_time(pid), "place": _place()} if pid else {}
    folder, name = machine_folder(_FOLDER), _file_name(event.session_id)
    if folder.read_state(name, _FORMAT) != {"format": _FORMAT, **state}:
        try:
            folder.write_state(name, _FORMAT, state)
        except OSError:
            # Pick-up then goes by how long the session has been quiet.
            return
        folder.keep_last_written(_KEPT)


def has_gone(session_id: str) -> bool:
    """False if that is not known."""
    state = machine_folder(_FOLDER).read_state(_file_name(session_id), _FORMAT)
    if state.get("ended"):
        return True
    if not (pid := count(state, "pid")) or os.name != "posix" or state.get("place") != _place():
        return False
    if _HAS_PROC:
        # The number may have gone to another process since.
        return _start_time(pid) != string(state, "started")
    try:
        os.kill(pid, 0)
    except OSError as error:
        return isinstance(error, ProcessLookupError)
    return False


def _file_name(session_id: str) -> str:
    return "".join(filter(str.isalnum, session_id))[-60:] + "-session.json"


def _client() -> int:
    pid = os.getppid()
    for _ in range(_MOST_WRAPPERS):
        parent, command = _parent_and_command(pid)
        if not any(words in command for words in _HOOK_WORDS):
            break
        pid = parent
    return pid if pid > 1 else 0


def _parent_and_command(pid: int) -> tuple[int, bytes]:
    if _HAS_PROC:
        parent = b"".join(_status(pid)[1:2])
        command = first_bytes(f"/proc/{pid}/cmdline", 1024).replace(b"\0", b" ")
    else:
        with os.popen(f"ps -o ppid=,command= -p {pid}") as listing:
            parent, _, command = listing.read().encode(errors="replace").strip().partition(b" ")
    return int(parent or 0), command


def _start_time(pid: int) -> str:
    """Empty for a process that has gone, or only waits for its parent to notice."""
    status = _status(pid)
    return status[19].decode() if status and status[0] != b"Z" else ""


def _status(pid: int) -> list[bytes]:
    """The fields of /proc/PID/stat that follow the program's name."""
    return first_bytes(f"/proc/{pid}/stat", 1024).rpartition(b")")[2].split()


def _place() -> str:
    """Where a process's number means something: a home can be shared with another machine."""
    namespace = os.path.realpath("/proc/self/ns/pid").rpartition("/")[2]
    return f"{os.uname().nodename} {namespace}"
