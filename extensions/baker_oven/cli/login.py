"""Sign in to a team's server. Every oven command then uses it instead of the local one."""

import sys
import time
from argparse import ArgumentParser, Namespace
from getpass import getpass
from urllib.parse import urlsplit

from baker.api import BakerError, UsageError, say
from baker_oven.client.api import LOOPBACK, Api, post_form, tokens_in
from baker_oven.client.connections import REMOTE, Connection, read_connections, save_connection

_DEVICE_GRANT = "urn:ietf:params:oauth:grant-type:device_code"


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("url", metavar="URL", nargs="?", help="the server")
    add(
        "--client-id",
        metavar="ID",
        help="sign in as a machine; its secret is read from standard input",
    )
    add("--logout", action="store_true", help="sign out, and go back to the local server")


def run(arguments: Namespace) -> int:
    if arguments.logout:
        return _log_out()
    place = urlsplit(arguments.url or "")
    is_loopback = place.scheme == "http" and place.hostname in LOOPBACK
    if not (place.hostname and (place.scheme == "https" or is_loopback)) or place.username:
        raise UsageError(
            "that is no server's address", "Give an https:// URL: tokens travel to it."
        )
    url = f"{place.scheme}://{place.netloc}"
    if arguments.client_id:
        secret = getpass("Client secret: ") if sys.stdin.isatty() else sys.stdin.readline().strip()
        api = Api(
            {"url": url, "client_id": arguments.client_id, "client_secret": secret, "token": "none"}
        )
    else:
        api = Api({"url": url, **_by_device_code(url)})
    name = api.call("GET", "me")["meta"]["name"]
    save_connection(REMOTE, api.connection)
    say(f"Signed in to {url} as {name}.")
    return 0


def _by_device_code(url: str) -> Connection:
    offer = post_form(f"{url}/oauth/device-authorization/", {"client_id": "baker"})
    if "device_code" not in offer:
        raise BakerError(f"{url} offers no sign-in", "Check that it is an oven's address.")
    say(f"Open {offer['verification_uri']} and enter ", (offer["user_code"], "bold"))
    sys.stdout.flush()
    form = {"grant_type": _DEVICE_GRANT, "device_code": offer["device_code"], "client_id": "baker"}
    pause = offer.get("interval", 5)
    while True:
        time.sleep(pause)
        grant = post_form(f"{url}/oauth/token/", form)
        if "access_token" in grant:
            return tokens_in(grant)
        if grant.get("error") not in ("authorization_pending", "slow_down"):
            raise BakerError(f"the sign-in ended: {grant.get('error')}", "Run it again.")
        if grant["error"] == "slow_down":
            pause += 5


def _log_out() -> int:
    connection = read_connections().get(REMOTE, {})
    save_connection(REMOTE, None)
    if token := connection.get("refresh_token"):
        post_form(
            f"{connection['url']}/oauth/revoke_token/", {"client_id": "baker", "token": token}
        )
    say("Signed out.")
    return 0
