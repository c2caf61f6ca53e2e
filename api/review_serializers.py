"""What the queue and the review screen send and receive."""

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from annotator.labeling.models import ANSWER_FIELDS, Label, Purpose, Ruling, Tally, Vote
from annotator.review.queue.lists import Tab
from annotator.review.queue.reasons import explain
from annotator.scoring.consensus import Reason, Status
from annotator.scoring.vocabulary import Verdict
from api.base import ModelSerializer
from api.hints import TYPES, RecordedSerializer
from api.work_serializers import PlayableVideoSerializer

REASONS = [reason.value for reason in Reason]
STATUSES = [status.value for status in Status]
REFERENCES = [Purpose.GOLD.value, Purpose.PRACTICE.value]


class QueueFilter(serializers.Serializer):
    tab = serializers.ChoiceField([tab.value for tab in Tab], default=Tab.DISPUTED.value)
    reason = serializers.ChoiceField(REASONS, required=False, allow_blank=True)
    camera = serializers.CharField(required=False, allow_blank=True)
    voter = serializers.CharField(required=False, allow_blank=True, help_text="A username.")
    search = serializers.CharField(required=False, allow_blank=True, max_length=200)
    urgent = serializers.BooleanField(required=False, help_text="Only urgent videos.")


class ReasonSerializer(serializers.Serializer):
    code = serializers.ChoiceField(REASONS)
    name = serializers.CharField()
    text = serializers.CharField()


class QueueEntrySerializer(serializers.Serializer):
    """Holds no answers, so reading the queue leaves a supervisor free to vote blind."""

    id = serializers.UUIDField(source="video.uid")
    path = serializers.CharField(source="video.path")
    camera = serializers.CharField(source="video.camera", allow_null=True)
    status = serializers.ChoiceField(STATUSES)
    revision = serializers.IntegerField()
    urgent = serializers.BooleanField()
    severity = serializers.FloatField()
    reasons = serializers.SerializerMethodField()
    votes = serializers.IntegerField(source="vote_count")
    time_sd = serializers.FloatField(allow_null=True)
    nobody_eligible = serializers.BooleanField()
    touched_at = serializers.DateTimeField()
    returned_until = serializers.DateTimeField(allow_null=True)

    @extend_schema_field(ReasonSerializer(many=True))
    def get_reasons(self, tally: Tally) -> list[dict[str, str]]:
        return [explanation._asdict() for explanation in explain(tally)]


class TabCountsSerializer(serializers.Serializer):
    disputed = serializers.IntegerField()
    waiting = serializers.IntegerField()
    stalled = serializers.IntegerField()
    ruled = serializers.IntegerField()


class QueuePlaceSerializer(serializers.Serializer):
    count = serializers.IntegerField()
    position = serializers.IntegerField(allow_null=True, help_text="From 1; null when it is not in this queue.")
    previous = serializers.UUIDField(allow_null=True)
    following = serializers.ListField(child=serializers.UUIDField(), help_text="A few, going round to the top.")
    urgent = serializers.ListField(child=serializers.UUIDField(), help_text="Other urgent videos at the top.")


class AnswerSerializer(serializers.Serializer):
    verdict = serializers.ChoiceField([verdict.value for verdict in Verdict])
    frame = serializers.IntegerField(allow_null=True)
    time_us = serializers.IntegerField(allow_null=True)
    x = serializers.FloatField(allow_null=True)
    y = serializers.FloatField(allow_null=True)
    box_width = serializers.FloatField(allow_null=True)
    box_height = serializers.FloatField(allow_null=True)
    type = serializers.ChoiceField(TYPES, allow_blank=True)


class ReviewedVoteSerializer(AnswerSerializer):
    id = serializers.IntegerField()
    annotator = serializers.CharField()
    source = serializers.ChoiceField(Vote.Source.values)  # type: ignore[assignment]
    reason = serializers.CharField()
    cue = serializers.ChoiceField(Vote.Cue.values, allow_blank=True)
    struck = serializers.ChoiceField(Vote.Struck.values, allow_blank=True)
    flags = serializers.ListField(child=serializers.ChoiceField(Vote.Flag.values))
    viewed = serializers.FloatField(allow_null=True)
    blind = serializers.BooleanField()
    hinted = serializers.BooleanField()
    counted = serializers.BooleanField()
    replaced = serializers.BooleanField()
    created_at = serializers.DateTimeField()


class WeighedVoteSerializer(serializers.Serializer):
    vote = ReviewedVoteSerializer()
    differences = serializers.ListField(child=serializers.ChoiceField(REASONS), help_text="From the label.")
    returnable = serializers.BooleanField()


class RulingSerializer(serializers.Serializer):
    supervisor = serializers.CharField()
    kind = serializers.ChoiceField(Ruling.Kind.values)
    vote = serializers.IntegerField(source="vote_id", allow_null=True)
    revision = serializers.IntegerField(source="label.revision")
    answer = AnswerSerializer(source="label")
    note = serializers.CharField()
    second_crash_frame = serializers.IntegerField(allow_null=True)
    created_at = serializers.DateTimeField()


class ReviewedCandidateSerializer(serializers.Serializer):
    frame = serializers.IntegerField()
    x = serializers.FloatField(allow_null=True)
    y = serializers.FloatField(allow_null=True)
    type = serializers.ChoiceField(TYPES, allow_null=True)
    confidence = serializers.FloatField(allow_null=True)


class ReviewedPredictionSerializer(serializers.Serializer):
    model = serializers.CharField()
    crash = serializers.BooleanField()
    candidates = ReviewedCandidateSerializer(many=True)
    curve = serializers.ListField(child=serializers.FloatField())


class SkippedSerializer(serializers.Serializer):
    annotator = serializers.CharField(source="user")
    reason = serializers.CharField(source="skip_reason")


class ReturnedSerializer(serializers.Serializer):
    annotator = serializers.CharField(source="user")
    comment = serializers.CharField()
    until = serializers.DateTimeField(source="expires_at")


class ReviewedVideoSerializer(PlayableVideoSerializer):
    path = serializers.CharField()
    camera = serializers.CharField(allow_null=True)


class EvidenceSerializer(serializers.Serializer):
    video = ReviewedVideoSerializer()
    status = serializers.ChoiceField(STATUSES, source="tally.status")
    revision = serializers.IntegerField(source="tally.revision", help_text="Send it back with any action.")
    urgent = serializers.BooleanField(source="tally.urgent")
    reference = serializers.ChoiceField(REFERENCES, source="tally.reference", allow_blank=True)
    frozen_at = serializers.DateTimeField(source="tally.frozen_at", allow_null=True)
    wanted = serializers.IntegerField(source="tally.wanted", help_text="Further votes to come.")
    eligible = serializers.IntegerField(help_text="People who could still vote.")
    reasons = ReasonSerializer(many=True)
    label = AnswerSerializer(source="tally.label", allow_null=True)  # type: ignore[assignment]
    median = AnswerSerializer(allow_null=True)
    votes = WeighedVoteSerializer(many=True, help_text="Oldest first, with those since replaced.")
    audit_votes = ReviewedVoteSerializer(many=True, help_text="Oldest first. They never move the label.")
    skips = SkippedSerializer(many=True)
    returned = ReturnedSerializer(allow_null=True)
    predictions = ReviewedPredictionSerializer(many=True, help_text="Each model's latest.")
    recorded = RecordedSerializer(allow_null=True)
    rulings = RulingSerializer(many=True, help_text="Oldest first.")


class RevisionSerializer(serializers.Serializer):
    revision = serializers.IntegerField(help_text="The one you looked at. If the label has changed since: 409.")


class NewRulingSerializer(RevisionSerializer, ModelSerializer):
    """Fields of an answer complete or correct the median or the adopted vote. For `own`, give them all."""

    kind = serializers.ChoiceField(Ruling.Kind.values)
    vote = serializers.IntegerField(required=False, allow_null=True, help_text="The vote to adopt.")
    note = serializers.CharField(required=False, allow_blank=True, max_length=1000)
    second_crash_frame = serializers.IntegerField(required=False, allow_null=True)

    class Meta:
        model = Label
        entered = tuple(name for name in ANSWER_FIELDS if name != "time_us")
        fields = ("revision", "kind", "vote", "note", "second_crash_frame", *entered)
        extra_kwargs = {"verdict": {"required": False}}
        validators = ()


class AskSerializer(RevisionSerializer):
    count = serializers.IntegerField(min_value=1, max_value=25, default=1)


class ReturnSerializer(RevisionSerializer):
    vote = serializers.IntegerField()
    comment = serializers.CharField(max_length=1000)


class ReferenceSerializer(RevisionSerializer):
    purpose = serializers.ChoiceField(REFERENCES, allow_blank=True)
