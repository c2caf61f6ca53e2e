"""The gate: which labels may become notices, who may approve them, and which versions may leave.

`approval_give` is the only way in and `versions_release` the only way out. Both ask here, and so does the queue.
"""

from dataclasses import dataclass
from typing import NamedTuple

from django.db.models import BooleanField, Case, Exists, OuterRef, Q, QuerySet, When

from annotator.errors import Conflict, CrashmarkError, NotAllowed
from annotator.fnol.facts import PARTS, Facts, changed_parts, facts_of
from annotator.fnol.models import Policy, Version
from annotator.footage.models import Video
from annotator.labeling.models import Label, Purpose, Ruling, Tally, Vote
from annotator.labeling.queries.votes import counted_votes
from annotator.projects.models import Project, User
from annotator.scoring.consensus import Status
from annotator.scoring.vocabulary import CrashType, Verdict

RELATED = ("project", "camera", "tally__label__ruling", "notice_details", "notice__latest", "notice__held")
# Models tell these two types from the others least well.
HARD_TYPES = (CrashType.HEAD_ON, CrashType.SIDESWIPE)


class Block(NamedTuple):
    """A reason why there can be no notice. `short` reads well after a number; `fix` names what removes it."""

    short: str
    message: str
    fix: str
    condition: Q


def _lacks(*paths: str) -> Q:
    """None of these has any text."""
    return Q(*(Q(**{f"{path}__isnull": True}) | Q(**{path: ""}) for path in paths))


_CRASH = Q(tally__label__verdict=Verdict.CRASH)
_UNTYPED_TIME = Q(notice_details__occurred_at__isnull=True)
_NO_COORDINATES = Q(latitude=None, camera__latitude=None) | Q(longitude=None, camera__longitude=None)

BLOCKS = (
    Block("without a crash", "The label is not a crash.", "ruling", Q(tally__label=None) | ~_CRASH),
    Block("awaiting votes", "The label still needs votes.", "ruling", Q(tally__status=Status.OPEN)),
    Block("disputed", "The votes disagree, so the label needs a ruling.", "ruling", Q(tally__status=Status.DISPUTED)),
    Block(
        "lacking a frame, point or type",
        "The label lacks its frame, point or type.",
        "ruling",
        _CRASH
        & (Q(tally__label__frame=None) | Q(tally__label__x=None) | Q(tally__label__y=None) | Q(tally__label__type="")),
    ),
    Block(
        "without a time",
        "The time of the loss is unknown: the recording has no start time.",
        "time",
        _UNTYPED_TIME & Q(started_at=None),
    ),
    Block(
        "without a time zone",
        "The local time of the loss is unknown: the recording has no time zone.",
        "time",
        _UNTYPED_TIME & Q(started_at__isnull=False) & _lacks("timezone", "camera__timezone"),
    ),
    Block(
        "without a place",
        "The place of the loss is unknown: the recording has no road or coordinates.",
        "place",
        _lacks("notice_details__place_source", "camera__road") & _NO_COORDINATES,
    ),
)


def involvement(user: User) -> Block:
    """A vote that was replaced, or a ruling that was reopened, still counts: its author is no second pair of eyes."""
    voted = Vote.objects.filter(video=OuterRef("pk"), annotator=user, purpose=Purpose.LABEL)
    answered = Ruling.objects.filter(
        Q(supervisor=user, entered_answer=True) | Q(vote__annotator=user), video=OuterRef("pk")
    )
    message = "You voted on this video or entered its answer, so another supervisor must approve."
    return Block("needing another approver", message, "approver", Q(Exists(voted)) | Q(Exists(answered)))


def allows_self_approval(project: Project) -> bool:
    return Policy.objects.filter(project=project, allows_self_approval=True).exists()


def blocks_for(project: Project, user: User | None) -> tuple[Block, ...]:
    """All that could stop this person, or with None anyone."""
    return BLOCKS if user is None or allows_self_approval(project) else (*BLOCKS, involvement(user))


def blocks_on(videos: QuerySet[Video], blocks: tuple[Block, ...]) -> dict[int, list[Block]]:
    """Those that apply, by video."""
    tests = (Case(When(block.condition, then=True), default=False, output_field=BooleanField()) for block in blocks)
    return {
        pk: [block for block, applies in zip(blocks, results, strict=True) if applies]
        for pk, *results in videos.values_list("pk", *tests)
    }


@dataclass(frozen=True)
class Evidence:
    """A video as the gate sees it at one moment, for one would-be approver."""

    video: Video
    facts: Facts
    votes: list[Vote]
    blocks: list[Block]
    is_own: bool
    is_specimen: bool

    @property
    def label(self) -> Label:
        assert self.video.tally.label
        return self.video.tally.label

    @property
    def why_choose_type(self) -> str:
        """Empty when the approver need not confirm the type."""
        if self.label.type in HARD_TYPES:
            return "This is one of the types that are most often mistaken."
        typed = [vote for vote in self.votes if vote.type]
        if 2 * sum(map(took_suggested_type, typed)) > len(typed):
            return "Most voters accepted a model's type unchanged."
        return ""


def took_suggested_type(vote: Vote) -> bool:
    return bool(vote.type and vote.prediction and vote.prediction.candidates) and "type" not in vote.changed


def fresh(video_id: int) -> Video:
    video = Video.objects.select_related(*RELATED).filter(pk=video_id, tally__isnull=False).first()
    if video is None:
        raise CrashmarkError("This video is not ready.")
    return video


def examine(video_id: int, user: User) -> Evidence:
    video, itself = fresh(video_id), Video.objects.filter(pk=video_id)
    ruling = video.tally.label and video.tally.label.ruling
    votes = counted_votes().filter(video=video) | Vote.objects.filter(pk=(ruling and ruling.vote_id) or 0)
    return Evidence(
        video=video,
        facts=facts_of(video),
        votes=list(votes.select_related("annotator", "prediction__second").order_by("pk")),
        blocks=blocks_on(itself, blocks_for(video.project, user))[video_id],
        is_own=itself.filter(involvement(user).condition).exists(),
        is_specimen=video.votes.filter(source=Vote.Source.SIMULATED).exists(),
    )


def check_approval(evidence: Evidence, *, chosen_type: str) -> None:
    if evidence.blocks:
        refusal = NotAllowed if evidence.blocks[0].fix == "approver" else CrashmarkError
        raise refusal(" ".join(block.message for block in evidence.blocks))
    if chosen_type and chosen_type != evidence.label.type:
        raise Conflict(f"You chose {chosen_type}, which is not the label's type. If the label is wrong, rule on it.")
    if evidence.why_choose_type and not chosen_type:
        raise CrashmarkError(f"Choose the type that you see. {evidence.why_choose_type}")


def why_void(version: Version, video: Video) -> str:
    """Empty while the approval behind a version still describes the video."""
    assert version.facts
    if video.tally.status not in Tally.SETTLED or video.tally.label_id != version.label_id:
        return "A change was made to the label."
    changed = changed_parts(version.facts, facts_of(video))
    return f"A change was made to {' and '.join(PARTS[part] for part in changed)}." if changed else ""


def why_withheld(version: Version, *, delivery: bool) -> str:
    """Empty when the version may leave. Without `delivery`, a supervisor is taking a single copy."""
    if version.is_specimen and delivery:
        return f"{version} is a specimen, made from simulated votes. It is never delivered."
    if version.voided_at:
        return f"The approval of {version} is void. {version.void_reason}"
    return ""
