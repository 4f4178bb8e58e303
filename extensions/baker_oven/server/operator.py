"""What the server's operator does from its command line, with direct access to the database."""

import secrets

from django.contrib.auth.models import User
from django.core.exceptions import ValidationError
from django.db import transaction
from oauth2_provider.models import AccessToken, Application, RefreshToken

from baker.api import BakerError
from baker_oven.server.api.authentication import LOCAL_TOKEN_PREFIX
from baker_oven.server.models import ADMIN, CONTRIBUTOR, LocalKey, Machine, Workspace
from baker_oven.server.rules.access import digest_of
from baker_oven.server.rules.administration import furnish

USUAL_WORKSPACE = "main"
LOCAL_USER = "local"


@transaction.atomic
def add_user(name: str, workspace_name: str, rank: str | None, password: str | None) -> str:
    """Returns the rank. A workspace's first user is its admin. A known user is updated."""
    try:
        User._meta.get_field("username").clean(name, None)
    except ValidationError:
        raise BakerError("that cannot name a user", "Use letters, digits and . @ + - _.") from None
    user, _ = User.objects.get_or_create(username=name)
    if password:
        _sign_out(user)
    user.set_password(password)
    user.is_active = True
    user.save()
    workspace, is_new = Workspace.objects.get_or_create(name=workspace_name[:100])
    if is_new:
        furnish(workspace)
    usual = CONTRIBUTOR if workspace.memberships.exists() else ADMIN
    membership, _ = workspace.memberships.get_or_create(user=user, defaults={"rank": usual})
    membership.rank = rank or membership.rank
    membership.save()
    return membership.rank


@transaction.atomic
def remove_user(name: str) -> None:
    """Their history stays. Their tokens, and their machines', stop working."""
    user = _user(name)
    user.is_active = False
    user.save()
    _sign_out(user)


@transaction.atomic
def add_machine(name: str, owner: str) -> tuple[str, str]:
    """Returns a client id and its secret. Any earlier ones of that machine stop working."""
    machine, _ = Machine.objects.get_or_create(name=name[:100], owner=_user(owner))
    Application.objects.filter(client_id=machine.client_id).delete()
    machine.client_id, secret = f"machine-{secrets.token_hex(8)}", secrets.token_urlsafe(32)
    machine.save()
    Application.objects.create(
        name=machine.name,
        client_id=machine.client_id,
        client_secret=secret,
        client_type="confidential",
        authorization_grant_type=Application.GRANT_CLIENT_CREDENTIALS,
    )
    return machine.client_id, secret


@transaction.atomic
def local_token(present: str) -> str:
    """The one that the user has, if this database knows it; else a new one."""
    if LocalKey.objects.filter(digest=digest_of(present)).exists():
        return present
    if not User.objects.filter(username=LOCAL_USER).exists():
        add_user(LOCAL_USER, USUAL_WORKSPACE, ADMIN, None)
    token = LOCAL_TOKEN_PREFIX + secrets.token_urlsafe(32)
    LocalKey.objects.all().delete()
    LocalKey.objects.create(digest=digest_of(token), user=_user(LOCAL_USER))
    return token


def _sign_out(user: User) -> None:
    for tokens in (RefreshToken, AccessToken):
        tokens.objects.filter(user=user).delete()


def _user(name: str) -> User:
    if user := User.objects.filter(username=name).first():
        return user
    raise BakerError(f"there is no user '{name}'", "Add one with `baker serve add-user`.")
