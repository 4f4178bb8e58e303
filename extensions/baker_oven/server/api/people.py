"""The routes for invitations, and for a person's own sign-ins."""

from typing import Any, ClassVar

from django.db.models import QuerySet
from django.http import Http404, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404
from rest_framework import viewsets
from rest_framework_json_api import serializers as api

from baker_oven.server.api.protocol import MEDIA_TYPE
from baker_oven.server.api.serializers import Resource
from baker_oven.server.models import Invitation
from baker_oven.server.rules import invitations, sign_ins
from baker_oven.server.rules.repeats import once


class InvitationResource(Resource):
    days = api.IntegerField(
        write_only=True, required=False, min_value=1, max_value=invitations.MOST_DAYS
    )
    link = api.CharField(read_only=True, allow_null=True)

    class Meta:
        model, read_only_fields = Invitation, ("invited_by", "created", "expires")
        fields = (*read_only_fields, "workspace", "note", "rank", "teams", "days", "link")


class Invitations(viewsets.ModelViewSet):
    """Open invitations. Only the answer that makes one has its `link`."""

    serializer_class = InvitationResource
    http_method_names: ClassVar[list[str]] = ["get", "head", "post", "delete"]
    lookup_value_regex, orders = "[0-9]{1,18}", ("id", "-id")
    included = ()

    def get_queryset(self) -> QuerySet:
        return invitations.visible_to(self.request.user).prefetch_related("teams")

    def perform_create(self, serializer: Any) -> None:
        actor, token = self.request.user, invitations.new_token()

        def invite() -> str:
            return str(invitations.invite(actor, serializer.validated_data, token).pk)

        key = self.request.headers.get("Idempotency-Key")
        made = once(actor, f"invitations {key}", invite) if key else invite()
        serializer.instance = get_object_or_404(self.get_queryset(), pk=made)
        # A repeated request gets no link, since the first one's is not stored.
        if invitations.find(token):
            serializer.instance.link = self.request.build_absolute_uri(invitations.path_of(token))

    def get_success_headers(self, data: Any) -> dict[str, str]:
        made = data.serializer.instance
        return {"Location": self.request.build_absolute_uri(f"/api/invitations/{made.pk}")}

    def perform_destroy(self, invitation: Invitation) -> None:
        invitations.withdraw(self.request.user, invitation)


class SignIns(viewsets.GenericViewSet):
    """The browsers, terminals and machines that are signed in as you. Deleting one revokes it."""

    http_method_names: ClassVar[list[str]] = ["get", "head", "delete"]
    resource_name = "sign-ins"

    def list(self, request: Any) -> JsonResponse:
        shown = ("kind", "name", "began", "renewed")
        data = [
            {
                "type": "sign-ins",
                "id": each.id,
                "attributes": {name: getattr(each, name) for name in shown},
            }
            for each in sign_ins.sign_ins_of(request.user)
        ]
        return JsonResponse({"data": data, "links": {"next": None}}, content_type=MEDIA_TYPE)

    def destroy(self, request: Any, pk: str) -> HttpResponse:
        if not sign_ins.revoke(request.user, pk):
            raise Http404
        return HttpResponse(status=204)
