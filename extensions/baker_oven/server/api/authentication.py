"""From a bearer token, or a page's session, to an actor. Only digests of tokens are stored."""

import re
from typing import Any

from django.db.models import F
from django.utils import timezone
from oauth2_provider.models import AccessToken
from rest_framework.authentication import SessionAuthentication
from rest_framework.exceptions import AuthenticationFailed

from baker_oven import states
from baker_oven.server.models import LocalKey, Machine, Run
from baker_oven.server.rules.access import Actor, digest_of
from baker_oven.server.rules.claims import RUN_TOKEN_PREFIX

LOCAL_TOKEN_PREFIX = "bklocal_"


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
        # Removing a person cancels their runs, but a claim may have been under way just then.
        of_members = Run.objects.filter(
            machine__owner__is_active=True,
            machine__owner__memberships__workspace=F("ticket__project__workspace"),
        )
        live = of_members.filter(token_digest=digest).select_related("ticket").first()
        is_lapsed = live and live.state == "claimed" and live.lease_ends < timezone.now()
        return (
            Actor(None, run=live) if live and live.state in states.LIVE and not is_lapsed else None
        )
    if token.startswith(LOCAL_TOKEN_PREFIX):
        key = LocalKey.objects.filter(digest=digest).select_related("user").first()
        return key and Actor(key.user)
    valid = AccessToken.objects.filter(token_checksum=digest, expires__gt=timezone.now())
    if not (access := valid.select_related("user", "application").first()):
        return None
    if access.user:
        return Actor(access.user)
    machines = Machine.objects.filter(client_id=access.application.client_id)
    machine = machines.select_related("owner").first()
    return machine and Actor(machine.owner, machine)
