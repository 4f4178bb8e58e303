"""What the server's operator does from its command line, with direct access to the database."""

import secrets
import shlex
from collections.abc import Iterator
from contextlib import contextmanager

from django.contrib.auth.models import User
from django.core.exceptions import ValidationError
from django.db import transaction
from oauth2_provider.models import Application

from baker.api import BakerError
from baker_oven.server.api.authentication import LOCAL_TOKEN_PREFIX
from baker_oven.server.models import ADMIN, CONTRIBUTOR, LocalKey, Machine, Workspace
from baker_oven.server.rules import attempts, people, sign_ins
from baker_oven.server.rules.access import THE_OVEN, digest_of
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
    user, _ = User.objects.select_for_update(no_key=True).get_or_create(username=name)
    if not user.is_active:
        # Earlier versions left a removed person's machines and memberships as they were.
        people.close_account(THE_OVEN, user)
    if password:
        sign_ins.end_own(user)
        attempts.forget_name(name)
    user.set_password(password)
    user.is_active = True
    user.save()
    workspace, is_new = Workspace.objects.get_or_create(name=workspace_name[:100])
    if is_new:
        furnish(workspace)
    usual = CONTRIBUTOR if workspace.memberships.filter(user__is_active=True).exists() else ADMIN
    membership, _ = workspace.memberships.get_or_create(user=user, defaults={"rank": rank or usual})
    if rank and rank != membership.rank:
        with _keeping_an_admin():
            people.change_rank(THE_OVEN, membership, rank)
    return str(membership.rank)


@transaction.atomic
def remove_user(name: str) -> None:
    """From every workspace. Their history stays."""
    with _keeping_an_admin():
        people.remove_user(THE_OVEN, _user(name))


@transaction.atomic
def add_machine(name: str, owner: str) -> tuple[str, str]:
    """Returns a client id and its secret. Any earlier ones of that machine stop working."""
    user = _user(owner)
    if not user.is_active:
        raise BakerError(f"'{owner}' was removed", "Add them again with `baker serve add-user`.")
    machine, _ = Machine.objects.get_or_create(name=name[:100], owner=user)
    sign_ins.end_secret(machine)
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


@contextmanager
def _keeping_an_admin() -> Iterator[None]:
    try:
        yield
    except people.LastAdminError as error:
        name = error.workspace
        raise BakerError(
            f"that would leave the workspace '{name}' with no admin",
            "First make another, on its page or with "
            f"`baker serve add-user NAME --workspace {shlex.quote(name)} --rank admin`.",
        ) from None


def _user(name: str) -> User:
    if user := User.objects.select_for_update(no_key=True).filter(username=name).first():
        return user
    raise BakerError(f"there is no user '{name}'", "Add one with `baker serve add-user`.")
