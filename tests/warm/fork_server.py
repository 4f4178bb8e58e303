"""Import once, then fork for each command line that a stand-in sends: NAME LISTENER STAND_IN."""

import atexit
import gc
import marshal
import os
import pkgutil
import runpy
import select
import signal
import socket
import sys
import tempfile
import threading
import time
import traceback
from contextlib import suppress
from importlib import import_module

LIBRARIES = {
    "baker": "filelock jinja2 markdown_it psutil rich.console rich.syntax tomlkit yaml",
    "django": """
        baker.cli.parser baker_oven.cli.serving django.contrib.auth.hashers django.core.wsgi
        django.core.management.commands.migrate django.db.backends.sqlite3.base django.test
        django.views.generic jwcrypto.jwt oauthlib.oauth2 oauthlib.openid psycopg requests
    """,
    "sandbox": "baker.errors baker_jinja copier jinja2_ansible_filters jinja2_time",
}


def import_ahead(name):
    modules = LIBRARIES[name].split()
    if name == "baker":
        modules += modules_of("baker") + modules_of("baker_oven.client")
    for module in modules:
        # A broken module fails again in the test that needs it, which shows why.
        with suppress(Exception):
            import_module(module)
    if hashers := sys.modules.get("django.contrib.auth.hashers"):
        hashers.PBKDF2PasswordHasher.iterations = 1
    gc.freeze()


def modules_of(package):
    found = pkgutil.walk_packages(import_module(package).__path__, f"{package}.", lambda _: None)
    # Copier belongs to the sandbox's server.
    return [module.name for module in found if not module.name.endswith(("__main__", "_job"))]


def serve(listener):
    """Returns only in a fork, with that fork's request and streams."""
    running = {}
    child_ended, wake_up = socket.socketpair()
    wake_up.setblocking(False)
    signal.signal(signal.SIGCHLD, lambda *_: None)
    signal.set_wakeup_fd(wake_up.fileno())
    while True:
        ready = select.select([sys.stdin, child_ended, listener, *running], [], [])[0][0]
        if ready is sys.stdin:
            for child in running.values():
                os.kill(child, signal.SIGKILL)
            os._exit(0)
        elif ready is child_ended:
            child_ended.recv(4096)
            report_endings(running)
        elif ready in running:
            # Its stand-in was killed.
            os.kill(running[ready], signal.SIGKILL)
            os.waitpid(running.pop(ready), 0)
            ready.close()
        else:
            connection, _ = listener.accept()
            request, streams, _, _ = socket.recv_fds(connection, 1 << 18, 3)
            if request and (child := os.fork()):
                running[connection] = child
                for stream in streams:
                    os.close(stream)
            elif request:
                signal.set_wakeup_fd(-1)
                signal.signal(signal.SIGCHLD, signal.SIG_DFL)
                for unused in (listener, child_ended, wake_up, connection, *running):
                    unused.close()
                return marshal.loads(request), streams


def report_endings(running):
    for connection, child in list(running.items()):
        has_ended, status = os.waitpid(child, os.WNOHANG)
        if has_ended:
            del running[connection]
            with connection, suppress(OSError):
                connection.send(b"%d" % os.waitstatus_to_exitcode(status))


def take_over(streams, environment, folder, umask):
    for number, stream in enumerate(streams):
        os.dup2(stream, number)
        os.close(stream)
    os.environb.clear()
    os.environb.update(environment)
    os.chdir(folder)
    os.umask(umask)
    # These have already read the server's environment.
    time.tzset()
    tempfile.tempdir = None
    if plumbum := sys.modules.get("plumbum"):
        plumbum.local.env.__init__()


def run(arguments):
    """Does what `python ARGUMENTS` does, and returns its exit code."""
    try:
        if arguments[0] == "-m":
            sys.argv = arguments[1:]
            runpy.run_module(arguments[1], run_name="__main__", alter_sys=True)
        else:
            sys.argv = arguments
            runpy.run_path(arguments[0], run_name="__main__")
    except SystemExit as ending:
        if not isinstance(ending.code, str):
            return ending.code or 0
        print(ending.code, file=sys.stderr)
        return 1
    except BaseException:
        traceback.print_exc()
        return 1
    return 0


def leave(status):
    """As the interpreter does, but without taking every module apart."""
    threading._shutdown()
    atexit._run_exitfuncs()
    sys.stdout.flush()
    sys.stderr.flush()
    os._exit(status)


def main():
    name, listener, stand_in = sys.argv[1:]
    flag_count = sys.orig_argv.index(sys.argv[0]) - 1
    # So that the processes which baker starts are warm too.
    sys.executable = stand_in
    import_ahead(name)
    (arguments, *surroundings), streams = serve(socket.socket(fileno=int(listener)))
    take_over(streams, *surroundings)
    leave(run(arguments[flag_count:]))


main()
