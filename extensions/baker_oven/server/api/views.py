"""The routes. Each reads through `Actor.visible`, and writes through rules/."""

from functools import cached_property
from typing import Any, ClassVar

from django.contrib.auth.models import User
from django.core import signing
from django.db.models import Manager, Prefetch, QuerySet
from django.http import HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404
from rest_framework import exceptions, viewsets
from rest_framework.decorators import action
from rest_framework.response import Response

from baker_oven.server import models
from baker_oven.server.api import bodies, people, serializers
from baker_oven.server.api.protocol import MEDIA_TYPE
from baker_oven.server.rules import administration, claims, comments, outcomes, runs, tickets
from baker_oven.server.rules.measurements import measure
from baker_oven.server.rules.refusals import ForbiddenError
from baker_oven.server.rules.repeats import once
from baker_oven.server.rules.waiting import Situation

SIGN_IN_SALT = "oven.sign-in"
# What a resource needs from other tables, which is fetched for a whole page at once.
_NEEDED = {
    models.Ticket: ("labels", "reviewers", "blockers", "environments", "runs"),
    models.Run: ("conductor",),
    models.Team: ("members",),
    models.Project: ("teams",),
}


def with_relations(rows: QuerySet, included: list[str]) -> QuerySet:
    model = rows.model
    nested = [
        Prefetch(name, with_relations(model._meta.get_field(name).related_model.objects.all(), []))
        for name in included
    ]
    plain = [name for name in _NEEDED.get(model, ()) if name not in included]
    return rows.prefetch_related(*nested, *plain) if nested or plain else rows


def meta_response(**meta: Any) -> JsonResponse:
    return JsonResponse({"meta": meta}, content_type=MEDIA_TYPE)


def location(request: Any, route: str, record: Any) -> str:
    return request.build_absolute_uri(f"/api/{route}/{record.pk}")


class Resources(viewsets.ModelViewSet):
    http_method_names: ClassVar[list[str]] = ["get", "head", "post", "patch", "delete"]
    lookup_value_regex = "[0-9]{1,18}"
    orders: ClassVar[tuple[str, ...]] = ("id", "-id")

    def get_queryset(self) -> QuerySet:
        visible = self.request.user.visible(self.serializer_class.Meta.model)
        return with_relations(visible, self.included)

    def get_serializer(self, *shown: Any, **options: Any) -> Any:
        if shown and "data" not in options:
            self._prepare(shown[0] if options.get("many") else shown)
        return super().get_serializer(*shown, **options)

    def get_success_headers(self, data: Any) -> dict[str, str]:
        return {"Location": location(self.request, self.basename, data.serializer.instance)}

    def get_serializer_context(self) -> dict[str, Any]:
        return super().get_serializer_context() | {"situation": self.situation}

    @cached_property
    def situation(self) -> Situation:
        return Situation(self.request.user)

    @cached_property
    def included(self) -> list[str]:
        names = list(
            dict.fromkeys(filter(None, self.request.query_params.get("include", "").split(",")))
        )
        offered = list(getattr(self.serializer_class, "included_serializers", None) or ())
        if not set(names) <= set(offered):
            raise exceptions.ValidationError(
                f"This can include: {', '.join(offered) or 'nothing'}."
            )
        return names

    def perform_create(self, serializer: Any) -> None:
        model, given = self.serializer_class.Meta.model, dict(serializer.validated_data)
        given.pop("version", None)
        if key := self.request.headers.get("Idempotency-Key"):
            made = once(
                self.request.user, f"{self.basename} {key}", lambda: str(self.add(given).pk)
            )
            serializer.instance = get_object_or_404(self.request.user.visible(model), pk=made)
        else:
            serializer.instance = self.add(given)
        serializer.instance = self._fresh(serializer.instance)

    def perform_update(self, serializer: Any) -> None:
        changed = self.change(serializer.instance, dict(serializer.validated_data))
        serializer.instance = self._fresh(changed)

    def perform_destroy(self, record: Any) -> None:
        administration.delete_record(self.request.user, record)

    def add(self, given: dict[str, Any]) -> Any:
        return self.change(self.serializer_class.Meta.model(), given)

    def change(self, record: Any, given: dict[str, Any]) -> Any:
        return administration.save_record(self.request.user, record, given)

    def _fresh(self, record: Any) -> Any:
        if isinstance(record, models.Conductor) and not self.included:
            # Every heartbeat comes this way, and has only just read it.
            return record
        return with_relations(type(record).objects.filter(pk=record.pk), self.included).get()

    def _prepare(self, records: Any) -> None:
        shown = list(records)
        for record in records:
            for related in (getattr(record, name) for name in self.included):
                shown += related.all() if isinstance(related, Manager) else [related]
        self.situation.prepare(each for each in shown if isinstance(each, models.Ticket))


def plain(serializer: Any, methods: str = "") -> type[Resources]:
    members = {"serializer_class": serializer}
    members |= {"http_method_names": methods.split()} if methods else {}
    return type(serializer.__name__.replace("Resource", "s"), (Resources,), members)


class Users(Resources):
    serializer_class = serializers.UserResource
    http_method_names: ClassVar[list[str]] = ["get", "head"]


class Projects(Resources):
    serializer_class = serializers.ProjectResource
    lookup_value_regex, orders = "[A-Z0-9]{2,10}", ("key", "-key")


class Measurements(Resources):
    serializer_class = serializers.MeasurementResource

    @action(detail=True)
    def result(self, request: Any, pk: str) -> JsonResponse:
        """Its value for each group."""
        return meta_response(rows=measure(self.get_object()))


class Tickets(Resources):
    serializer_class = serializers.TicketResource
    http_method_names: ClassVar[list[str]] = ["get", "head", "post", "patch"]
    lookup_value_regex, orders = "[A-Z0-9]{2,10}-[0-9]{1,12}", ("-created", "created", "-updated")

    def add(self, given: dict[str, Any]) -> Any:
        return tickets.create_ticket(self.request.user, given)

    def change(self, record: Any, given: dict[str, Any]) -> Any:
        return tickets.change_ticket(self.request.user, record, given)

    @action(detail=True, methods=["post"])
    def retry(self, request: Any, pk: str) -> Response:
        """Release a ticket that is parked or at a cap."""
        tickets.retry_ticket(request.user, self.get_object())
        return self.retrieve(request)

    @action(detail=True, methods=["post"], url_path="cancel-runs")
    def cancel_runs(self, request: Any, pk: str) -> Response:
        """Cancel its live runs. The body may have the attribute `reason`."""
        reason = bodies.read(bodies.Reason, request)["reason"]
        tickets.cancel_runs(request.user, self.get_object(), reason)
        return self.retrieve(request)

    @action(detail=True, methods=["post"])
    def rework(self, request: Any, pk: str) -> Response:
        """Send its work back, with the attribute `text` for the next agent."""
        outcomes.rework(request.user, self.get_object(), **bodies.read(bodies.Rework, request))
        return self.retrieve(request)

    @action(detail=True, methods=["post"])
    def answer(self, request: Any, pk: str) -> Response:
        """Post the attribute `text` as a comment, and unfreeze it."""
        given = bodies.read(bodies.Answer, request)
        tickets.answer_ticket(request.user, self.get_object(), **given)
        return self.retrieve(request)

    @action(detail=True, methods=["post"])
    def merge(self, request: Any, pk: str) -> Response:
        """Ask its conductor to merge it. The body may have the attribute `squash`."""
        given = bodies.read(bodies.MergeRequest, request)
        outcomes.ask_merge(request.user, self.get_object(), **given)
        return self.retrieve(request)

    @action(detail=True, methods=["post"], url_path="not-merged")
    def not_merged(self, request: Any, pk: str) -> Response:
        """Report the `reason` why the merge that was asked for did not happen."""
        reason = bodies.read(bodies.Reason, request)["reason"]
        outcomes.report_unmerged(request.user, self.get_object(), reason)
        return self.retrieve(request)

    @action(detail=True, methods=["post"])
    def check(self, request: Any, pk: str) -> Response:
        """Report a check of its branch: `moves`, `verdict`, `commit` and `evidence`."""
        outcomes.report_check(request.user, self.get_object(), bodies.read(bodies.Check, request))
        return self.retrieve(request)

    @action(detail=True, methods=["post"])
    def merged(self, request: Any, pk: str) -> Response:
        """Report that the base branch holds its work: `how`, and since which `commit`."""
        outcomes.report_merge(request.user, self.get_object(), bodies.read(bodies.Merge, request))
        return self.retrieve(request)

    @action(detail=True, methods=["get", "post"], url_path="change")
    def own_change(self, request: Any, pk: str) -> HttpResponse:
        """Read or report its own change: `commit`, `commits`, `diffstat`, `diff` and `is_cut`."""
        ticket = self.get_object()
        if request.method == "POST":
            outcomes.report_change(request.user, ticket, bodies.read(bodies.Change, request))
            return meta_response()
        stored = models.Change.objects.filter(ticket=ticket).first() or models.Change()
        return meta_response(**bodies.Change(stored).data)


class Runs(Resources):
    serializer_class, orders = serializers.RunResource, ("-id", "id")
    http_method_names: ClassVar[list[str]] = ["get", "head", "patch"]

    def change(self, record: Any, given: dict[str, Any]) -> Any:
        return runs.change_run(self.request.user, record, given)

    @action(detail=True)
    def transcript(self, request: Any, pk: str) -> HttpResponse:
        """What its agent said and did, redacted."""
        stored = models.Transcript.objects.filter(run=self.get_object()).first()
        return meta_response(text=stored.text if stored else "")


class Comments(Resources):
    serializer_class = serializers.CommentResource
    http_method_names: ClassVar[list[str]] = ["get", "head", "post", "patch"]

    def add(self, given: dict[str, Any]) -> Any:
        return comments.create_comment(self.request.user, given)

    def change(self, record: Any, given: dict[str, Any]) -> Any:
        return comments.change_comment(self.request.user, record, given)


class Claims(viewsets.GenericViewSet):
    """Claim the next ticket: 201 with a run and `meta.token`, or 200 with `meta.reason`."""

    serializer_class = serializers.ClaimResource
    http_method_names: ClassVar[list[str]] = ["post"]

    def create(self, request: Any) -> JsonResponse:
        asked = self.get_serializer(data=request.data)
        asked.is_valid(raise_exception=True)
        given = asked.validated_data
        answer = claims.claim(
            request.user, given["conductor"], given["lease_seconds"], given["key"]
        )
        if isinstance(answer, str):
            return JsonResponse({"data": None, "meta": {"reason": answer}}, content_type=MEDIA_TYPE)
        run, token = answer
        data = {
            "type": "runs",
            "id": str(run.pk),
            "attributes": {
                "state": run.state,
                "ticket_state": run.ticket_state,
                "lease_ends": run.lease_ends,
            },
            "relationships": {"ticket": {"data": {"type": "tickets", "id": run.ticket_id}}},
        }
        return JsonResponse(
            {"data": data, "meta": {"token": token}},
            status=201,
            content_type=MEDIA_TYPE,
            headers={"Location": location(request, "runs", run)},
        )


class Me(viewsets.GenericViewSet):
    """Who the token belongs to."""

    http_method_names: ClassVar[list[str]] = ["get", "head", "post"]
    resource_name = "me"

    def list(self, request: Any) -> JsonResponse:
        actor = request.user
        records = {"user": actor.user, "machine": actor.machine, "run": actor.run}
        return meta_response(name=str(actor), **{k: v and str(v.pk) for k, v in records.items()})

    @action(detail=False, methods=["post"], url_path="sign-in-link")
    def sign_in_link(self, request: Any) -> JsonResponse:
        """A path that signs a browser in once, within five minutes."""
        if not request.user.is_person:
            raise ForbiddenError("Only a person has pages to sign in to.")
        user: User = request.user.user
        return meta_response(
            path=f"/enter/{signing.dumps([user.pk, str(user.last_login)], salt=SIGN_IN_SALT)}"
        )


ROUTES: dict[str, Any] = {
    "users": Users,
    "workspaces": plain(serializers.WorkspaceResource, methods="get head post patch"),
    "memberships": plain(serializers.MembershipResource),
    "invitations": people.Invitations,
    "sign-ins": people.SignIns,
    "teams": plain(serializers.TeamResource),
    "terms": plain(serializers.TermResource),
    "projects": Projects,
    "environments": plain(serializers.EnvironmentResource),
    "measurements": Measurements,
    "machines": plain(serializers.MachineResource),
    "conductors": plain(serializers.ConductorResource),
    "tickets": Tickets,
    "runs": Runs,
    "comments": Comments,
    "events": plain(serializers.EventResource, methods="get head"),
    "claims": Claims,
    "me": Me,
}
