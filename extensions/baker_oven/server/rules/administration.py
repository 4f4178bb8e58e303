"""Workspaces, teams, projects, machines and the like: records, and who may edit them."""

from copy import copy
from typing import Any

from django.db import transaction
from django.db.models import F
from django.utils import timezone

from baker_oven.server import models
from baker_oven.server.models import ADMIN, Membership, Workspace
from baker_oven.server.rules import people, sign_ins
from baker_oven.server.rules.access import Actor
from baker_oven.server.rules.measurements import FIRST_MEASUREMENTS, settle_measurement
from baker_oven.server.rules.moves import take_waiting_tickets
from baker_oven.server.rules.refusals import ConflictError, ForbiddenError, RefusedError
from baker_oven.server.rules.repeats import require_version
from baker_oven.server.rules.settings import apply_to_waiting

_FIRST_TERMS = {
    "type": ("feature", "bug", "chore", "epic", "deployment", "verification"),
    "method": ("default", "quick", "bug", "deployment", "verification"),
}


@transaction.atomic
def save_record(actor: Actor, record: Any, given: dict[str, Any]) -> Any:
    is_new = record._state.adding
    if not is_new:
        # Only the named fields may change, whatever another request has saved since.
        record = type(record).objects.select_for_update(no_key=True).get(pk=record.pk)
    old, given = copy(record), dict(given)
    version = given.pop("version", None)
    is_copy = "instance" in given and _is_copy(record, given)
    sets = {name: value for name, value in given.items() if name in ("members", "teams")}
    for name in given.keys() - sets.keys():
        setattr(record, name, given[name])
    if is_new and isinstance(record, models.Machine):
        record.owner = actor.user
    _require_right(actor, record, given)
    if not (is_new or isinstance(record, models.Conductor)):
        require_version(record, version)
        record.version += _differs(old, given)
    if isinstance(record, models.Conductor):
        if is_copy:
            raise ConflictError(f"Another host works as the conductor {record.name}.")
        record.last_seen = timezone.now()
    elif isinstance(record, models.Measurement):
        settle_measurement(record, given)
    elif is_new and isinstance(record, Membership):
        people.require_account(record.user)
    record.save(force_insert=is_new)
    for name, items in sets.items():
        _require_same_workspace(record, name, items)
        getattr(record, name).set(items)
    if not is_new and (sets or "rank" in given):
        people.end_lost_rights(actor, record.workspace_id)
    if is_new and isinstance(record, Workspace):
        furnish(record)
        Membership.objects.create(workspace=record, user=actor.user, rank=ADMIN)
    elif is_new and isinstance(record, models.Project):
        for fields in FIRST_MEASUREMENTS:
            record.measurements.create(**fields)
    elif isinstance(record, models.Project):
        apply_to_waiting(old, record)
    elif isinstance(record, Membership):
        people.require_an_admin(record.workspace_id)
    elif isinstance(record, models.Conductor) and (is_new or "served_states" in given):
        take_waiting_tickets(record)
    return record


@transaction.atomic
def delete_record(actor: Actor, record: Any) -> None:
    _require_right(actor, record, {})
    if isinstance(record, Membership):
        people.remove_member(actor, record)
        return
    if isinstance(record, models.Machine):
        sign_ins.end_secret(record)
    elif isinstance(record, models.Team):
        record.projects.update(version=F("version") + 1)
    record.delete()
    if isinstance(record, models.Team):
        people.end_lost_rights(actor, record.workspace_id)


def furnish(workspace: Workspace) -> None:
    for vocabulary, names in _FIRST_TERMS.items():
        for name in names:
            workspace.terms.get_or_create(vocabulary=vocabulary, name=name)


def _differs(record: Any, given: dict[str, Any]) -> bool:
    def is_same(present: Any, new: Any) -> bool:
        return bool(set(present.all()) == set(new) if hasattr(present, "all") else present == new)

    return not all(is_same(getattr(record, name), new) for name, new in given.items())


def _is_copy(conductor: models.Conductor, given: dict[str, Any]) -> bool:
    is_ahead = given["instance"] == conductor.instance and given.get("beat", 0) > conductor.beat
    return bool(conductor.instance) and not is_ahead


def _require_right(actor: Actor, record: Any, given: dict[str, Any]) -> None:
    if isinstance(record, Workspace):
        if record.pk:
            actor.require_admin(record.pk)
        elif not (actor.is_person and ADMIN in actor.ranks.values()):
            raise ForbiddenError("Only an admin may start a workspace.")
    elif isinstance(record, models.Machine):
        may_register = record.pk or set(actor.ranks.values()) - {models.GUEST}
        is_own_word = actor.is_person or given.keys() == {"max_parallel"}
        if not (actor.operates(record) and may_register and is_own_word):
            raise ForbiddenError("Only its owner, a contributor, may register or change a machine.")
    elif isinstance(record, models.Conductor):
        actor.require_operator(record.machine, record.project_id)
    elif isinstance(record, models.Environment | models.Measurement):
        actor.require_contributor(record.project_id)
    else:
        actor.require_admin(record.workspace_id)


def _require_same_workspace(record: Any, name: str, items: list[Any]) -> None:
    workspace = record.workspace
    allowed = (
        set(workspace.teams.all())
        if name == "teams"
        else {m.user for m in workspace.memberships.all()}
    )
    if not allowed.issuperset(items):
        raise RefusedError(f"The {name} must be of the same workspace.")
