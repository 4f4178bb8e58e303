"""Each resource's fields. They check a value's form; rules/ decides the rest."""

from functools import cached_property
from typing import Any, ClassVar

from django.contrib.auth.models import User
from rest_framework.exceptions import NotFound
from rest_framework_json_api import serializers as api
from rest_framework_json_api.relations import ResourceRelatedField

from baker_oven import states
from baker_oven.server import models
from baker_oven.server.models.fields import Versioned
from baker_oven.server.rules import claims
from baker_oven.server.rules.refusals import ForbiddenError
from baker_oven.server.rules.waiting import is_stale

TRANSCRIPT_LIMIT = 1_000_000
_HERE = f"{__name__}."


class InSight(ResourceRelatedField):
    """What the asker cannot see does not exist."""

    queryset: Any

    def to_internal_value(self, pointer: Any) -> Any:
        if "\0" in str(pointer.get("id") if isinstance(pointer, dict) else ""):
            self.fail("does_not_exist", pk_value="")
        self.queryset = self.context["request"].user.visible(self.queryset.model)
        if self.queryset.model is models.Conductor:
            # A claim needs both.
            self.queryset = self.queryset.select_related("machine", "project")
        return super().to_internal_value(pointer)

    def fail(self, key: str, **facts: Any) -> None:
        if key == "does_not_exist":
            name = self.field_name or self.parent.field_name
            kind = self.queryset.model._meta.model_name
            detail = f"The {kind} '{facts['pk_value']}' does not exist."
            source = {"pointer": f"/data/relationships/{name}"}
            raise NotFound([{"detail": detail, "status": "404", "source": source}])
        super().fail(key, **facts)

    def use_pk_only_optimization(self) -> bool:
        return True

    def to_representation(self, related: Any) -> dict[str, str]:
        return {"type": self._related_type, "id": str(related.pk)}

    @cached_property
    def _related_type(self) -> str:
        field = self if self.field_name else self.parent
        related = field.parent.Meta.model._meta.get_field(field.source).related_model
        return related.JSONAPIMeta.resource_name

    def get_resource_type_from_included_serializer(self) -> None:
        """The model's type is the same, and is found without inflecting the field's name."""


class Labels(api.ListField):
    child = api.RegexField(r"\A\w[\w .:@+/-]*\Z", max_length=60)

    def to_representation(self, terms: Any) -> list[str]:
        return sorted(term.name for term in terms.all())


def open_states() -> Any:
    return api.ListField(
        child=api.ChoiceField(states.OPEN), required=False, max_length=len(states.OPEN)
    )


def includes(**serializers: str) -> dict[str, str]:
    """Only to what everyone who sees the one may see of the other."""
    return {name: f"{_HERE}{serializer}Resource" for name, serializer in serializers.items()}


class Resource(api.ModelSerializer):
    serializer_related_field = InSight
    # Set at creation, and never after.
    fixed: ClassVar[tuple[str, ...]] = ()

    @property
    def _readable_fields(self) -> list[Any]:
        """The library includes only what it has read. It applies `fields[TYPE]` again later."""
        chosen = list(super()._readable_fields)
        included = getattr(self.context.get("view"), "included", ())
        more = (self.fields[name] for name in included if name in self.fields)
        return [*chosen, *(field for field in more if field not in chosen)]

    def get_field_names(self, declared: Any, info: Any) -> list[str]:
        has_version = issubclass(self.Meta.model, Versioned)
        return [*super().get_field_names(declared, info), *(["version"] if has_version else [])]

    def get_validators(self) -> list[Any]:
        """The database guards uniqueness, which no check beforehand could."""
        return []

    def get_uniqueness_extra_kwargs(self, names: Any, declared: Any, extra: Any) -> tuple[Any, Any]:
        return extra, {}

    def to_internal_value(self, data: Any) -> Any:
        for name in data.keys() - {"id", "type", "_meta"}:
            if name not in self.fields:
                raise api.ValidationError({name: "There is no such field."})
            if self.fields[name].read_only or (self.instance and name in self.fixed):
                raise ForbiddenError(f"'{name}' cannot be written.")
        if "id" in data and not self.instance:
            raise ForbiddenError("The server chooses the id.")
        return super().to_internal_value(data)


class UserResource(Resource):
    class Meta:
        model, resource_name = User, "users"
        fields = read_only_fields = ("username",)


class WorkspaceResource(Resource):
    class Meta:
        model, fields = models.Workspace, ("name",)


class MembershipResource(Resource):
    # A newcomer is not in sight yet, so an admin names them.
    username = api.CharField(write_only=True, max_length=150)
    fixed = ("workspace", "username")
    included_serializers = includes(user="User")

    class Meta:
        model, fields = models.Membership, ("workspace", "user", "username", "rank")
        read_only_fields = ("user",)

    def validate(self, given: dict[str, Any]) -> dict[str, Any]:
        if "username" in given:
            self.context["request"].user.require_admin(given["workspace"].pk)
            given["user"] = User.objects.filter(username=given.pop("username")).first()
            if not given["user"]:
                raise api.ValidationError(
                    {"username": "The server's operator has added no such user."}
                )
        return given


class TeamResource(Resource):
    fixed = ("workspace",)
    included_serializers = includes(members="User")

    class Meta:
        model, fields = models.Team, ("workspace", "name", "members")


class TermResource(Resource):
    fixed = ("workspace", "vocabulary")

    class Meta:
        model, fields = models.Term, ("workspace", "vocabulary", "name")


class ProjectResource(Resource):
    approve_before = open_states()
    fixed = ("workspace", "key")

    class Meta:
        model = models.Project
        fields = (
            "key",
            "workspace",
            "name",
            "repository",
            "teams",
            "approve_before",
            "max_runs",
            "max_minutes",
            "max_tokens",
            "hold_agent_tickets",
            "archived",
        )


class EnvironmentResource(Resource):
    fixed = ("project",)

    class Meta:
        model, fields = models.Environment, ("project", "name", "url", "tier", "branch")


class MeasurementResource(Resource):
    fixed = ("project",)

    class Meta:
        model = models.Measurement
        fields = ("project", "name", "subject", "function", "field", "group_by")


class MachineResource(Resource):
    load = api.SerializerMethodField()
    included_serializers = includes(owner="User")

    class Meta:
        model, fields = models.Machine, ("name", "owner", "max_parallel", "assignable_by", "load")
        read_only_fields = ("owner",)

    def get_load(self, machine: models.Machine) -> int:
        return self.context["situation"].loads[machine.pk]


class ConductorResource(Resource):
    served_states = open_states()
    stale = api.SerializerMethodField()
    instance = api.CharField(max_length=64, write_only=True, required=False)
    beat = api.IntegerField(min_value=0, max_value=2**62, write_only=True, required=False)
    fixed = ("project", "machine", "name")
    included_serializers = includes(machine="Machine", project="Project")

    class Meta:
        model, read_only_fields = models.Conductor, ("last_seen",)
        fields = (
            "project",
            "machine",
            "name",
            "active",
            "served_states",
            "withheld",
            "checks",
            "instance",
            "beat",
            "last_seen",
            "stale",
        )

    def get_stale(self, conductor: models.Conductor) -> bool:
        return is_stale(conductor)

    def get_root_meta(self, resource: Any, many: bool) -> dict[str, Any]:
        """The answer to a heartbeat spares an idle conductor the rest of its tick's requests."""
        if many or "beat" not in getattr(self, "initial_data", ()):
            return {}
        conductor = self.instance
        capacity = conductor.machine.max_parallel - claims.load(conductor.machine_id)
        return {"idle": claims.is_idle(conductor), "capacity": capacity}


class TicketResource(Resource):
    labels = Labels(required=False, max_length=50)
    frozen = api.BooleanField(required=False)
    merged = api.BooleanField(read_only=True)
    waiting_on = api.SerializerMethodField()
    reviewers = InSight(queryset=User.objects.all(), many=True, required=False)
    blockers = InSight(queryset=models.Ticket.objects.all(), many=True, required=False)
    environments = InSight(queryset=models.Environment.objects.all(), many=True, required=False)
    fixed = ("project",)
    included_serializers = includes(
        project="Project", conductor="Conductor", runs="Run", assignee="User"
    )
    included_serializers |= includes(
        reviewers="User", parent="Ticket", blockers="Ticket", environments="Environment"
    )

    class Meta:
        model = models.Ticket
        read_only_fields = (
            "key",
            "branch",
            "frozen_for",
            "parked_until",
            "runs",
            "created",
            "updated",
            "moves",
            "verdict",
            "checked_commit",
            "merged_how",
            "merged_commit",
            "merged_at",
            "merge_asked",
            "merge_note",
        )
        fields = (
            *read_only_fields,
            "merged",
            "source",
            "project",
            "title",
            "body",
            "state",
            "ticket_type",
            "method",
            "labels",
            "priority",
            "conductor",
            "assignee",
            "reviewers",
            "parent",
            "blockers",
            "environments",
            "frozen",
            "frozen_reason",
            "waiting_on",
        )

    def get_waiting_on(self, ticket: models.Ticket) -> list[dict[str, str]]:
        return self.context["situation"].waiting_on(ticket)

    def validate_title(self, title: str) -> str:
        return " ".join(title.split())


class RunResource(Resource):
    finalised = api.BooleanField(required=False)
    stale = api.SerializerMethodField()
    error_log = api.CharField(required=False, allow_blank=True, max_length=10_000)
    transcript = api.CharField(
        write_only=True, required=False, allow_blank=True, max_length=TRANSCRIPT_LIMIT
    )
    included_serializers = includes(ticket="Ticket", conductor="Conductor")

    class Meta:
        model = models.Run
        read_only_fields = (
            "ticket",
            "conductor",
            "ticket_state",
            "lease_ends",
            "created",
            "ended",
            "given_up",
        )
        fields = (
            *read_only_fields,
            "state",
            "stale",
            "agent",
            "model",
            "worktree",
            "error_log",
            "hit_limit",
            "finalised",
            "tokens",
            "input_tokens",
            "cached_tokens",
            "output_tokens",
            "cost",
            "seconds",
            "turns",
            "tool_calls",
            "transcript",
        )

    def get_stale(self, run: models.Run) -> bool:
        return run.state in states.LIVE and is_stale(run.conductor)


class CommentResource(Resource):
    by_person = api.BooleanField(read_only=True)
    fixed = ("ticket", "kind")
    included_serializers = includes(ticket="Ticket")

    class Meta:
        model, read_only_fields = models.Comment, ("author", "created", "ticket_state")
        fields = (*read_only_fields, "by_person", "ticket", "body", "kind", "review_state")


class EventResource(Resource):
    class Meta:
        model = models.Event
        fields = read_only_fields = (
            "ticket",
            "actor",
            "conductor",
            "subject",
            "old",
            "new",
            "created",
        )


class ClaimResource(api.Serializer):
    conductor = InSight(queryset=models.Conductor.objects.all())
    lease_seconds = api.IntegerField(min_value=1, max_value=3600, default=300)
    key = api.CharField(max_length=64, default=None)

    class Meta:
        resource_name = "claims"
