"""The sandbox's child process: set the limits, run one job, and leave any error in a file."""

import gc
import json
import os
import sys
from contextlib import suppress
from importlib import import_module

_MEMORY_BYTES = 2 * 1024**3


def _limit_resources(cpu_seconds: int) -> None:
    if sys.platform != "win32":
        import resource

        for kind, limits in (
            (resource.RLIMIT_CORE, (0, 0)),
            # The first limit sends SIGXCPU, by which the parent knows what ended this process.
            (resource.RLIMIT_CPU, (cpu_seconds, cpu_seconds + 1)),
            (resource.RLIMIT_AS, (_MEMORY_BYTES, _MEMORY_BYTES)),
        ):
            # A system may already have a lower limit, or not support this one.
            with suppress(ValueError, OSError):
                resource.setrlimit(kind, limits)


def main() -> None:
    # Collecting garbage while Copier is imported, and tidying up at exit, only cost time.
    gc.disable()
    request = json.loads(sys.argv[1])
    sys.path[:] = request["path"]
    _limit_resources(request["cpu_seconds"])
    from baker.errors import BakerError

    try:
        import_module(f"baker.copier_runner.{request['module']}").run(json.load(sys.stdin))
    except BakerError as error:
        with open("error.json", "w") as file:
            json.dump(vars(error), file)
    os._exit(0)


if __name__ == "__main__":
    main()
