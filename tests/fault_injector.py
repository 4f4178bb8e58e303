"""Run baker, and make its Nth change to the file system go wrong: FAULT N ARGUMENTS..."""

import errno
import os
import signal
import sys
import time

CHANGES = {"os.mkdir", "os.rename", "os.remove", "os.rmdir", "os.chmod"}
fault, remaining = sys.argv[1], int(sys.argv[2])
watched = os.path.dirname(os.environ["HOME"])


def is_change(event, arguments):
    if event == "open":
        is_write = arguments[2] & (os.O_WRONLY | os.O_RDWR)
    else:
        is_write = event in CHANGES and (event != "os.mkdir" or not os.path.exists(arguments[0]))
    # One `open` call with an opener raises two events; the second has no mode.
    is_repeat = event == "open" and arguments[1] is None
    return is_write and not is_repeat and str(arguments[0]).startswith(watched)


def hook(event, arguments):
    global remaining
    if fault == "hold" and event == "os.rename" and str(arguments[1]).endswith("AGENTS.md"):
        print("holding", flush=True)
        while not os.path.exists(os.path.join(watched, "release")):
            time.sleep(0.02)
    elif fault != "hold" and is_change(event, arguments):
        remaining -= 1
        if remaining == 0:
            print("fault injected", flush=True)
            if fault == "full":
                raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
            os.kill(os.getpid(), signal.SIGKILL if fault == "kill" else signal.SIGINT)


if __name__ == "__main__":
    from baker.cli.main import main

    signal.signal(signal.SIGINT, signal.default_int_handler)
    sys.addaudithook(hook)
    sys.exit(main(sys.argv[3:]))
