"""The ways in that a person has open: browsers, terminals and machines. Each can be ended."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from uuid import UUID

from django.contrib.auth import SESSION_KEY
from django.contrib.auth.models import User
from django.contrib.sessions.models import Session
from django.db import transaction
from django.db.models import Min, QuerySet
from django.utils import timezone
from oauth2_provider.models import AccessToken, Application, DeviceGrant, RefreshToken

from baker_oven import states
from baker_oven.server.models import LocalKey, Machine, Run, Terminal
from baker_oven.server.rules import lifecycle
from baker_oven.server.rules.access import Actor, digest_of
from baker_oven.server.rules.refusals import ForbiddenError

BROWSER, TERMINAL, MACHINE = "browser", "terminal", "machine"
# Where a session keeps the name of its browser, and when it began.
SESSION_FACTS = "oven_sign_in"


@dataclass(frozen=True)
class SignIn:
    kind: str
    # A session's key, a family of tokens or a machine's client id. It is never shown.
    key: str
    name: str
    # Unknown for a browser that an earlier version signed in.
    began: datetime | None
    renewed: datetime | None = None

    @property
    def id(self) -> str:
        return f"{self.kind}-{digest_of(self.key)[:20]}"


def sign_ins_of(actor: Actor) -> list[SignIn]:
    if not actor.is_person:
        raise ForbiddenError("Only a person has sign-ins to see.")
    return [*_browsers(actor.user), *_terminals(actor.user), *_machines(actor.user)]


@transaction.atomic
def revoke(actor: Actor, sign_in_id: str) -> SignIn | None:
    """None if the actor has no such sign-in, or no longer."""
    found = next((each for each in sign_ins_of(actor) if each.id == sign_in_id), None)
    if not found:
        return None
    assert actor.user
    user = lock_user(actor.user.pk)
    if found.kind == BROWSER:
        Session.objects.filter(pk=found.key).delete()
    elif found.kind == TERMINAL:
        end_terminal(UUID(found.key))
    else:
        for machine in user.machines.filter(client_id=found.key):
            _end_machine(actor, machine)
    return found


def lock_user(number: int) -> User:
    """Tokens are renewed and revoked under this lock, so no renewal outlives a revoking."""
    return User.objects.select_for_update(no_key=True).get(pk=number)


def is_signed_in(user: User, session_key: str) -> bool:
    return any(each.key == session_key for each in _browsers(user))


def end_terminal(token_family: UUID) -> None:
    family = RefreshToken.objects.filter(token_family=token_family)
    AccessToken.objects.filter(refresh_token__in=family).delete()
    # A link from `baker serve --open` must not outlive the terminal that asked for it.
    User.objects.filter(pk__in=family.values("user")).update(last_login=timezone.now())
    family.delete()
    Terminal.objects.filter(pk=token_family).delete()


def end_terminals(user: User) -> None:
    """Those that are about to be signed in too."""
    for model in (DeviceGrant, RefreshToken, AccessToken, Terminal):
        model.objects.filter(user=user).delete()


def end_browsers(user: User, *, but: str | None = None) -> None:
    keys = [each.key for each in _browsers(user) if each.key != but]
    Session.objects.filter(pk__in=keys).delete()
    # A link from `baker serve --open` holds only while this is unchanged.
    user.last_login = timezone.now()
    user.save(update_fields=["last_login"])


def end_own(user: User) -> None:
    """All that the password could have opened."""
    end_browsers(user)
    end_terminals(user)


def end_all(actor: Actor, user: User) -> None:
    end_own(user)
    LocalKey.objects.filter(user=user).delete()
    for machine in user.machines.all():
        _end_machine(actor, machine)


def end_secret(machine: Machine) -> None:
    """Its tokens go with it."""
    Application.objects.filter(client_id=machine.client_id).delete()
    Machine.objects.filter(pk=machine.pk).update(client_id=None)


def cancel_runs(actor: Actor, runs: QuerySet, reason: str) -> None:
    """An agent's token ends with its run."""
    for key in sorted(set(runs.values_list("ticket", flat=True))):
        ticket = lifecycle.lock_ticket(actor, key)
        for run in runs.filter(ticket=ticket, state__in=states.LIVE):
            cause = lifecycle.cancelled_by(actor, reason)
            lifecycle.move_run(actor, ticket, run, "cancelled", cause)
        lifecycle.save(ticket)


def _end_machine(actor: Actor, machine: Machine) -> None:
    end_secret(machine)
    machine.conductors.update(active=False)
    live = Run.objects.filter(machine=machine, state__in=states.LIVE)
    cancel_runs(actor, live, "its machine's sign-in was revoked")


def _browsers(user: User) -> Iterator[SignIn]:
    # Only people who signed in have a session, so there are few enough to read them all.
    for session in Session.objects.filter(expire_date__gt=timezone.now()).order_by("-expire_date"):
        content = session.get_decoded()
        if content.get(SESSION_KEY) == str(user.pk):
            facts = content.get(SESSION_FACTS, {})
            began = datetime.fromisoformat(facts["began"]) if facts else None
            yield SignIn(BROWSER, session.pk, facts.get("name") or "A browser", began)


def _terminals(user: User) -> Iterator[SignIn]:
    tokens = RefreshToken.objects.filter(user=user)
    began = dict(tokens.values_list("token_family").annotate(Min("created")))
    names = dict(Terminal.objects.filter(user=user).values_list("pk", "name"))
    for token in tokens.filter(revoked=None, access_token__isnull=False).order_by("-created"):
        family = token.token_family
        name = names.get(family) or "A terminal"
        yield SignIn(TERMINAL, str(family), name, began[family], token.created)


def _machines(user: User) -> Iterator[SignIn]:
    for machine in user.machines.exclude(client_id=None).order_by("name"):
        for secret in Application.objects.filter(client_id=machine.client_id):
            tokens = AccessToken.objects.filter(application=secret).order_by("-created")
            renewed = tokens.values_list("created", flat=True).first()
            yield SignIn(MACHINE, machine.client_id, machine.name, secret.created, renewed)
