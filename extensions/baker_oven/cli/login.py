"""Sign in to a team's server. Every oven command then uses it instead of the local one."""

import socket
import sys
import time
from argparse import ArgumentParser, Namespace
from getpass import getpass
from urllib.parse import urlencode, urlsplit

from baker.api import BakerError, UsageError, say
from baker_oven.client.api import LOOPBACK, Api, UnreachableError, exchange, post_form, tokens_in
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
    add("--force", action="store_true", help="with --logout: even if the server cannot revoke it")


def run(arguments: Namespace) -> int:
    if arguments.logout:
        return _log_out(even_unrevoked=arguments.force)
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
    old = read_connections().get(REMOTE)
    save_connection(REMOTE, api.connection)
    say(f"Signed in to {url} as {name}.")
    if old and (obstacle := _revoke(old)):
        say(f"The sign-in before this one was not revoked: {obstacle}. {_by_hand(old)}")
    return 0


def _by_device_code(url: str) -> Connection:
    offer = post_form(f"{url}/oauth/device-authorization/", {"client_id": "baker"})
    if offer.get("error") == "too_many_attempts":
        raise BakerError(f"{url} refused the sign-in", offer["error_description"])
    if "device_code" not in offer:
        raise BakerError(f"{url} offers no sign-in", "Check that it is an oven's address.")
    say(f"Open {offer['verification_uri']} and enter ", (offer["user_code"], "bold"))
    sys.stdout.flush()
    form = {"grant_type": _DEVICE_GRANT, "device_code": offer["device_code"], "client_id": "baker"}
    # The person's list of sign-ins shows this.
    form["computer"] = socket.gethostname()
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


def _log_out(*, even_unrevoked: bool) -> int:
    if not (connection := read_connections().get(REMOTE)):
        say("You are not signed in to a team's server.")
        return 0
    obstacle = _revoke(connection)
    if obstacle and not even_unrevoked:
        # It is kept, since nothing else here could revoke it later.
        raise BakerError(
            f"you are still signed in, and the token was not revoked: {obstacle}",
            "Run this again when the server answers. With --force, baker only forgets the token.",
        )
    save_connection(REMOTE, None)
    if obstacle:
        say(f"Forgot the sign-in, but it was not revoked: {obstacle}. {_by_hand(connection)}")
    elif "client_secret" in connection:
        say("Signed out, and the token is revoked.")
        say(f"The machine's secret can sign it in again. {_by_hand(connection)}")
    else:
        say("Signed out.")
    return 0


def _revoke(connection: Connection) -> str:
    """Returns why its tokens may still work, or nothing."""
    url, token = connection["url"].rstrip("/"), connection.get("token", "")
    form = {"client_id": "baker", "token": connection.get("refresh_token", token)}
    form |= {
        name: connection[name] for name in ("client_id", "client_secret") if name in connection
    }
    as_form = {"Content-Type": "application/x-www-form-urlencoded"}
    try:
        status, _ = exchange(
            "POST", f"{url}/oauth/revoke_token/", urlencode(form).encode(), as_form
        )
        afterwards, _ = exchange("GET", f"{url}/api/me", None, {"Authorization": f"Bearer {token}"})
    except UnreachableError:
        return f"{url} does not answer"
    # A machine's token has ended with its secret, if that is refused.
    if status != 200 and not (status == 401 and "client_secret" in connection):
        return f"{url} answered {status}"
    return "" if afterwards == 401 else f"{url} still accepts it"


def _by_hand(connection: Connection) -> str:
    who = "Its owner" if "client_secret" in connection else "You"
    return f"{who} can revoke it at {connection['url'].rstrip('/')}/account"
