"""Cut this process, and all that it starts, off from every network but its own loopback."""

import ctypes
import fcntl
import os
import socket
import struct
import subprocess
import sys
from pathlib import Path

CLONE_NEWUSER, CLONE_NEWNET = 0x10000000, 0x40000000
SIOCSIFFLAGS, IFF_UP = 0x8914, 1


def isolate():
    """Returns whether the system allowed it. Call it before any thread starts."""
    # Some systems grant the namespace and then refuse its loopback. There is no way back from
    # that, so a child process tries first.
    trial = subprocess.run([sys.executable, "-P", __file__], capture_output=True)
    if trial.returncode == 0:
        _enter_namespace()
    return trial.returncode == 0


def _enter_namespace():
    user, group = os.getuid(), os.getgid()
    flags = CLONE_NEWNET if user == 0 else CLONE_NEWNET | CLONE_NEWUSER
    if ctypes.CDLL(None, use_errno=True).unshare(flags) != 0:  # os.unshare needs Python 3.12.
        raise OSError(ctypes.get_errno(), "unshare")
    if flags & CLONE_NEWUSER:
        Path("/proc/self/setgroups").write_text("deny")
        Path("/proc/self/uid_map").write_text(f"{user} {user} 1")
        Path("/proc/self/gid_map").write_text(f"{group} {group} 1")
    with socket.socket() as control:
        fcntl.ioctl(control, SIOCSIFFLAGS, struct.pack("16sH22x", b"lo", IFF_UP))


if __name__ == "__main__":
    _enter_namespace()
