"""Listen, migrate, and serve until stopped."""

import signal
import socket
import sys
from argparse import Namespace
from pathlib import Path
from urllib.parse import urlsplit

import waitress
from filelock import FileLock, Timeout

from baker.api import BakerError, UsageError, say
from baker_oven.background import note_this_process
from baker_oven.client.connections import LOCAL, read_connections, save_connection
from baker_oven.client.local_server import oven_folder, server_note
from baker_oven.server.start_up import start_up

_THREADS = 4
# The server's own limit gives a proper error. This one only stops a flood.
_FLOOD_BYTES = 64 * 1024 * 1024


def serve(arguments: Namespace, database: str | Path, *, is_local: bool, usual_port: int) -> int:
    if arguments.bind not in ("127.0.0.1", "localhost") and not arguments.url:
        raise UsageError("--bind needs --url", "Give the address at which people reach the server.")
    only_local_server = FileLock(oven_folder() / "server.lock", timeout=0)
    try:
        if is_local:
            only_local_server.acquire()
    except Timeout:
        remedy = "`baker serve --open` shows it, and `baker serve --stop` ends it."
        raise BakerError("the local server is already running", remedy) from None
    known = read_connections().get(LOCAL, {}) if is_local else {}
    # Agents at work know the old port.
    ports = [urlsplit(known.get("url", "")).port or usual_port]
    if is_local:
        # If that one is taken, any free port will do.
        ports.append(0)
    listener = _listen(arguments.bind, ports if arguments.port is None else [arguments.port])
    own_url = f"http://127.0.0.1:{listener.getsockname()[1]}"
    start_up(database, arguments.url or own_url)
    from django.core.wsgi import get_wsgi_application

    from baker_oven.server import operator, urls  # noqa: F401

    if is_local:
        save_connection(
            LOCAL, {"url": own_url, "token": operator.local_token(known.get("token", ""))}
        )
    server = waitress.create_server(
        get_wsgi_application(),
        sockets=[listener],
        threads=_THREADS,
        ident="oven",
        max_request_body_size=_FLOOD_BYTES,
        clear_untrusted_proxy_headers=not arguments.url,
    )
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    if is_local:
        note_this_process(server_note())
    say(f"The oven is at {arguments.url or own_url}")
    if is_local and not arguments.quiet:
        say("`baker serve --open`, in another terminal, opens the board.")
    sys.stdout.flush()
    server.run()
    return 0


def _listen(address: str, ports: list[int]) -> socket.socket:
    for port in ports:
        try:
            return socket.create_server((address, port), backlog=1024)
        except (OSError, OverflowError) as error:
            cause = f"cannot listen on port {port}: {getattr(error, 'strerror', error)}"
    raise BakerError(cause, "Choose another with --port.")
