"""Notices and webhooks. Nothing here approves: only the approval screen can."""

from functools import cached_property
from typing import Any

from django.http import HttpResponseBase
from django.urls import path
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.generics import get_object_or_404
from rest_framework.permissions import AllowAny
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.fnol import gate, queries
from annotator.fnol.actions import outputs
from annotator.fnol.actions import webhooks as actions
from annotator.fnol.actions.approvals import notice_reject
from annotator.fnol.actions.details import details_update
from annotator.fnol.facts import details_of
from annotator.fnol.models import Attempt, Delivery, Details, Notice, Version, Webhook
from annotator.fnol.schema import SCHEMA
from annotator.footage.models import Video
from annotator.labeling.actions.exposure import exposure_note
from annotator.projects.models import Role
from api.base import ModelSerializer, ProjectResource, Resource, VideoResource
from api.media import binary


class NoticeSerializer(serializers.Serializer):
    notice = serializers.DictField(help_text="As /api/notices/schema.json describes.")
    package_url = serializers.CharField()


class QueueFilter(serializers.Serializer):
    stage = serializers.ChoiceField(queries.STAGES, default="ready")


class QueueRowSerializer(serializers.Serializer):
    video = serializers.UUIDField()
    path = serializers.CharField()
    revision = serializers.IntegerField()
    blocks = serializers.ListField(child=serializers.CharField(), help_text="Why you cannot approve it.")


class OffsetTimeField(serializers.DateTimeField):
    def enforce_timezone(self, value: Any) -> Any:
        if value.tzinfo is None:
            raise serializers.ValidationError("Give the time with its offset, such as 2026-01-13T11:08:05-06:00.")
        return super().enforce_timezone(value)


class NoticeDetailsSerializer(ModelSerializer):
    occurred_at = OffsetTimeField(allow_null=True, required=False)

    class Meta:
        model = Details
        fields = Details.FIELDS


class RejectionSerializer(serializers.Serializer):
    revision = serializers.IntegerField(help_text="The label revision that you looked at.")
    reason = serializers.CharField(max_length=500)


class PackageOptions(serializers.Serializer):
    redacted = serializers.BooleanField(default=False, help_text="POST to `redaction` first.")


class RedactionSerializer(serializers.Serializer):
    ready = serializers.BooleanField()
    progress = serializers.FloatField()
    error = serializers.CharField(help_text="Why the last try failed.")


class WebhookSerializer(ModelSerializer):
    class Meta:
        model = Webhook
        fields: tuple = ("id", "url", "notices", "labels", "paused")


class NewWebhookSerializer(WebhookSerializer):
    class Meta(WebhookSerializer.Meta):
        fields = (*WebhookSerializer.Meta.fields, "secret")
        read_only_fields = ("secret",)


class AttemptSerializer(ModelSerializer):
    class Meta:
        model = Attempt
        fields = ("at", "status", "outcome")


class DeliverySerializer(ModelSerializer):
    id = serializers.UUIDField(source="uid")
    message_id = serializers.CharField()
    attempts = AttemptSerializer(many=True)

    class Meta:
        model = Delivery
        fields = ("id", "message_id", "webhook", "type", "state", "created_at", "due_at", "attempts")


class NoticeSchema(Resource):
    permission_classes = (AllowAny,)

    @extend_schema(responses=OpenApiTypes.OBJECT)
    def get(self, request: Request) -> Response:
        """The JSON Schema of a notice."""
        return Response(SCHEMA)


class Notices(ProjectResource):
    serializer_class = NoticeSerializer

    @extend_schema(responses=NoticeSerializer(many=True))
    def get(self, request: Request, slug: str) -> Response:
        """The latest version of each approved or withdrawn notice. Reading one counts as its leaving."""
        versions = list(self.paginate_queryset(queries.deliverable(self.project)) or [])
        return self.get_paginated_response(
            outputs.notices_read(actor=self.user, project=self.project, versions=versions)
        )


class NoticeListing(ProjectResource):
    @binary("text/csv")
    def get(self, request: Request, slug: str) -> HttpResponseBase:
        """The same notices, one to a row."""
        return outputs.listing_download(actor=self.user, project=self.project).response()


class NoticeQueue(ProjectResource):
    serializer_class = QueueRowSerializer

    @extend_schema(parameters=[QueueFilter], responses=QueueRowSerializer(many=True))
    def get(self, request: Request, slug: str) -> Response:
        """The crashes at one stage of approval."""
        stage = self.read(QueueFilter, request.query_params)["stage"]
        exposure_note(actor=self.user, project=self.project)
        videos = self.paginate_queryset(queries.queue_at(self.project, self.user, stage)) or []
        shown = Video.objects.filter(pk__in=[video.pk for video in videos])
        blocks = gate.blocks_on(shown, gate.blocks_for(self.project, self.user))
        rows = [
            {"video": video.uid, "path": video.path, "revision": video.tally.revision}
            | {"blocks": [block.message for block in blocks[video.pk]]}
            for video in videos
        ]
        return self.get_paginated_response(rows)


class NoticeDetails(VideoResource):
    serializer_class = NoticeDetailsSerializer

    def get(self, request: Request, id: str) -> Response:
        """What has been typed for the video's notice."""
        exposure_note(actor=self.user, project=self.project, video=self.ready_video)
        return Response(self.get_serializer(details_of(self.video)).data)

    def patch(self, request: Request, id: str) -> Response:
        """A change voids the approval."""
        values = self.read(NoticeDetailsSerializer, partial=True)
        exposure_note(actor=self.user, project=self.project, video=self.ready_video)
        return Response(self.get_serializer(details_update(actor=self.user, video=self.ready_video, **values)).data)


class NoticeRejection(VideoResource):
    @extend_schema(request=RejectionSerializer, responses={204: None})
    def post(self, request: Request, id: str) -> Response:
        """Rejects the video's notice, and withdraws it if it has left."""
        notice_reject(user=self.user, video=self.ready_video, **self.read(RejectionSerializer))
        return Response(status=204)


class NoticeResource(ProjectResource):
    @cached_property
    def notice(self) -> Notice:
        return get_object_or_404(Notice.objects.all(), uid=self.kwargs["id"])

    def which_project(self) -> dict[str, Any]:
        return {"project": self.notice.project_id}

    @property
    def notice_version(self) -> Version:
        return get_object_or_404(self.notice.versions.all(), number=self.kwargs["number"])


class OneNotice(NoticeResource):
    @extend_schema(responses=NoticeSerializer)
    def get(self, request: Request, id: str) -> Response:
        """Its latest version, or 409 while that version's approval is void."""
        assert self.notice.latest
        return Response(outputs.notices_read(actor=self.user, project=self.project, versions=[self.notice.latest])[0])


class NoticePackage(NoticeResource):
    @binary("application/zip", parameters=[PackageOptions])
    def get(self, request: Request, id: str, number: int) -> HttpResponseBase:
        """JSON, PDF, stills, clip and checksums, or 409 once the version is void or replaced."""
        options = self.read(PackageOptions, request.query_params)
        return outputs.package_download(actor=self.user, version=self.notice_version, **options).response()


class NoticeRedaction(NoticeResource):
    @extend_schema(responses=RedactionSerializer)
    def get(self, request: Request, id: str, number: int) -> Response:
        """How far the redacted package is."""
        return Response(outputs.redaction_state(self.notice_version))

    @extend_schema(request=None, responses=RedactionSerializer)
    def post(self, request: Request, id: str, number: int) -> Response:
        """Asks for the redacted package."""
        outputs.redaction_request(actor=self.user, version=self.notice_version)
        return self.get(request, id, number)


class Webhooks(ProjectResource):
    role = Role.OWNER
    serializer_class = WebhookSerializer

    @extend_schema(responses=WebhookSerializer(many=True))
    def get(self, request: Request, slug: str) -> Response:
        return self.page_of(self.project.webhooks.order_by("pk"))

    @extend_schema(responses={201: NewWebhookSerializer})
    def post(self, request: Request, slug: str) -> Response:
        """The reply holds the signing secret, which is not shown again."""
        webhook = actions.webhook_create(actor=self.user, project=self.project, **self.read(WebhookSerializer))
        return Response(NewWebhookSerializer(webhook).data, 201)


class OneWebhook(ProjectResource):
    role = Role.OWNER
    serializer_class = WebhookSerializer

    def patch(self, request: Request, slug: str, id: int) -> Response:
        webhook = get_object_or_404(self.project.webhooks.all(), pk=id)
        actions.webhook_update(actor=self.user, webhook=webhook, **self.read(WebhookSerializer, partial=True))
        return Response(self.get_serializer(webhook).data)

    def delete(self, request: Request, slug: str, id: int) -> Response:
        actions.webhook_remove(actor=self.user, webhook=get_object_or_404(self.project.webhooks.all(), pk=id))
        return Response(status=204)


class Deliveries(ProjectResource):
    serializer_class = DeliverySerializer

    @extend_schema(responses=DeliverySerializer(many=True))
    def get(self, request: Request, slug: str) -> Response:
        """The delivery log, newest first."""
        return self.page_of(queries.delivery_log(self.project))


class Resend(ProjectResource):
    @extend_schema(request=None, responses={204: None})
    def post(self, request: Request, slug: str, id: str) -> Response:
        """Sends the message again under the same id."""
        actions.delivery_resend(actor=self.user, delivery=get_object_or_404(queries.delivery_log(self.project), uid=id))
        return Response(status=204)


urlpatterns = [
    path("notices/schema.json", NoticeSchema.as_view()),
    path("notices/<uuid:id>", OneNotice.as_view()),
    path("notices/<uuid:id>/versions/<int:number>/package.zip", NoticePackage.as_view()),
    path("notices/<uuid:id>/versions/<int:number>/redaction", NoticeRedaction.as_view()),
    path("projects/<slug:slug>/notices", Notices.as_view()),
    path("projects/<slug:slug>/notices.csv", NoticeListing.as_view()),
    path("projects/<slug:slug>/notice-queue", NoticeQueue.as_view()),
    path("videos/<uuid:id>/notice-details", NoticeDetails.as_view()),
    path("videos/<uuid:id>/notice-rejection", NoticeRejection.as_view()),
    path("projects/<slug:slug>/webhooks", Webhooks.as_view()),
    path("projects/<slug:slug>/webhooks/<int:id>", OneWebhook.as_view()),
    path("projects/<slug:slug>/deliveries", Deliveries.as_view()),
    path("projects/<slug:slug>/deliveries/<uuid:id>/resend", Resend.as_view()),
]
