"""From a bearer token, or a page's session, to an actor. Only digests of tokens are stored."""

import re
from typing import Any

from django.contrib.auth.models import User
from django.utils import timezone
from rest_framework.authentication import SessionAuthentication
from rest_framework.exceptions import AuthenticationFailed

from baker_oven import states
from baker_oven.server.models import GUEST, LocalKey, Machine, Run
from baker_oven.server.rules import sql
from baker_oven.server.rules.access import Actor, digest_of
from baker_oven.server.rules.claims import RUN_TOKEN_PREFIX

LOCAL_TOKEN_PREFIX = "bklocal_"
# A token with no user is a machine's.
_OAUTH_HOLDER = """
    SELECT person.id, person.username, person.is_active, machine.id, machine.name
    FROM oauth2_provider_accesstoken token
    LEFT JOIN oauth2_provider_application client ON client.id = token.application_id
    LEFT JOIN oven_machine machine ON machine.client_id = client.client_id AND token.user_id IS NULL
    JOIN auth_user person ON person.id = COALESCE(token.user_id, machine.owner_id)
    WHERE token.token_checksum = :digest AND token.expires > :now"""


class Authentication(SessionAuthentication):
    def authenticate(self, request: Any) -> tuple[Actor, None] | None:
        scheme, _, token = request.headers.get("Authorization", "").partition(" ")
        if not scheme:
            session = super().authenticate(request)
            return session and (Actor(session[0]), None)
        actor = _holder(token.strip()) if scheme.lower() == "bearer" else None
        if not actor or (actor.user and not actor.user.is_active):
            raise AuthenticationFailed("This token is unknown, has expired, or ended with its run.")
        if re.fullmatch("[0-9]{1,18}", named := request.headers.get("Oven-Conductor", "")):
            actor.as_conductor = int(named)
        return actor, None

    def authenticate_header(self, request: Any) -> str:
        return "Bearer"


def _holder(token: str) -> Actor | None:
    digest = digest_of(token)
    if token.startswith(RUN_TOKEN_PREFIX):
        runs = Run.objects.filter(token_digest=digest).select_related("ticket", "machine__owner")
        if not (live := runs.first()) or not _owner_may_work(live):
            return None
        is_lapsed = live.state == "claimed" and live.lease_ends < timezone.now()
        return Actor(None, run=live) if live.state in states.LIVE and not is_lapsed else None
    if token.startswith(LOCAL_TOKEN_PREFIX):
        key = LocalKey.objects.filter(digest=digest).select_related("user").first()
        return key and Actor(key.user)
    return _oauth_holder(digest)


def _oauth_holder(digest: str) -> Actor | None:
    """Django fetches the other fields of its user and machine if they are ever needed."""
    if not (rows := sql.rows(_OAUTH_HOLDER, digest=digest, now=timezone.now())):
        return None
    [(user_id, username, is_active, machine_id, name)] = rows
    user = User.from_db("default", ("id", "username", "is_active"), (user_id, username, is_active))
    if machine_id is None:
        return Actor(user)
    machine = Machine.from_db("default", ("id", "owner_id", "name"), (machine_id, user_id, name))
    return Actor(user, machine)


def _owner_may_work(run: Run) -> bool:
    """Losing rights cancels a person's runs, but a claim may have been under way just then."""
    owner = run.machine.owner
    return owner.is_active and Actor(owner).projects.get(run.ticket.project_id, GUEST) != GUEST
