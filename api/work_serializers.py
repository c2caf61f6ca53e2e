"""What the workbench sends and receives. Nothing here may tell a video's name or anyone else's answer."""

import json
from typing import Any

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from annotator.labeling.hints import hints_shown
from annotator.labeling.models import Assignment, Purpose, Vote
from annotator.labeling.queries.practice import practice_feedback
from annotator.records.spans import span_of
from api.base import ModelSerializer, shared
from api.hints import TYPES, HintsSerializer

MAX_DRAFT_BYTES = 64_000
ENTERED = (
    *("verdict", "reason", "frame", "window_start", "window_end", "x", "y", "box_width", "box_height", "type"),
    *("struck", "cue", "flags", "viewed", "seconds_binary", "seconds_rough", "seconds_precise"),
)


class FeedbackSerializer(serializers.Serializer):
    right = serializers.BooleanField()
    text = serializers.CharField()
    frame = serializers.IntegerField(allow_null=True)
    x = serializers.FloatField(allow_null=True)
    y = serializers.FloatField(allow_null=True)
    type = serializers.ChoiceField(TYPES, allow_blank=True)


class VoteSerializer(ModelSerializer):
    submission = serializers.UUIDField(help_text="Chosen by the sender. Sending it again changes nothing.")
    type = serializers.ChoiceField(TYPES, required=False, allow_blank=True, allow_null=True)
    flags = serializers.ListField(child=serializers.ChoiceField(Vote.Flag.values), required=False, max_length=10)
    feedback = serializers.SerializerMethodField()

    class Meta:
        model = Vote
        fields: tuple[str, ...] = ("submission", *ENTERED, "time_us", "counted", "feedback", "created_at")
        read_only_fields = ("time_us", "counted", "created_at")
        validators = ()

    @extend_schema_field(FeedbackSerializer(allow_null=True))
    def get_feedback(self, vote: Vote) -> dict[str, Any] | None:
        return practice_feedback(vote)


class PlayableVideoSerializer(serializers.Serializer):
    id = serializers.UUIDField(source="uid")
    width = serializers.IntegerField()
    height = serializers.IntegerField()
    frame_count = serializers.IntegerField()
    duration_us = serializers.IntegerField()


class AssignmentSerializer(serializers.Serializer):
    id = serializers.UUIDField(source="uid")
    video = PlayableVideoSerializer()
    purpose = serializers.SerializerMethodField()
    urgent = serializers.BooleanField(source="video.tally.urgent")
    lapsed = serializers.SerializerMethodField()
    comment = serializers.CharField(help_text="From the supervisor who returned your vote.")
    returned_vote = serializers.SerializerMethodField()
    span = serializers.SerializerMethodField(help_text="The first and last frame to show, where viewing is limited.")
    draft = serializers.DictField(allow_null=True)
    hints = serializers.SerializerMethodField()

    @extend_schema_field(serializers.ChoiceField([Purpose.LABEL.value, Purpose.PRACTICE.value, Purpose.AUDIT.value]))
    def get_purpose(self, assignment: Assignment) -> str:
        return Purpose.LABEL if assignment.purpose == Purpose.GOLD else assignment.purpose

    @extend_schema_field(VoteSerializer(allow_null=True))
    def get_returned_vote(self, assignment: Assignment) -> dict[str, Any] | None:
        return VoteSerializer(assignment.votes.latest("pk")).data if assignment.comment else None

    @extend_schema_field(serializers.ListField(child=serializers.IntegerField(), allow_null=True))
    def get_span(self, assignment: Assignment) -> tuple[int, int] | None:
        return span_of(assignment.video) if assignment.project.limit_to_recorded else None

    def get_lapsed(self, assignment: Assignment) -> bool:
        return assignment.state in Assignment.HELD and not assignment.is_leased

    @extend_schema_field(HintsSerializer(allow_null=True))
    def get_hints(self, assignment: Assignment) -> dict[str, Any] | None:
        hints = hints_shown(assignment)
        return hints and shared(HintsSerializer).to_representation(hints)


class ProgressSerializer(serializers.Serializer):
    done = serializers.IntegerField()
    done_today = serializers.IntegerField()
    remaining = serializers.IntegerField()


class NextSerializer(serializers.Serializer):
    showing = serializers.UUIDField(required=False, allow_null=True, help_text="The assignment on screen.")
    finished = serializers.ListField(
        child=serializers.UUIDField(), required=False, max_length=1000, help_text="Answered, but not yet sent."
    )


class HandoutSerializer(serializers.Serializer):
    current = AssignmentSerializer(allow_null=True)
    upcoming = AssignmentSerializer(allow_null=True)
    progress = ProgressSerializer()
    idle_reason = serializers.CharField()


class DraftSerializer(serializers.Serializer):
    draft = serializers.DictField()

    def validate_draft(self, draft: dict[str, Any]) -> dict[str, Any]:
        if len(json.dumps(draft)) > MAX_DRAFT_BYTES:
            raise serializers.ValidationError(f"A draft may take at most {MAX_DRAFT_BYTES:,} bytes.")
        return draft


class SkipSerializer(serializers.Serializer):
    reason = serializers.CharField(max_length=500)


class OwnVoteSerializer(VoteSerializer):
    assignment = AssignmentSerializer(read_only=True)

    class Meta(VoteSerializer.Meta):
        fields = (*VoteSerializer.Meta.fields, "assignment")
