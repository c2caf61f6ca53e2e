"""What work there is for a person, and how much they have done."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any

from django.db.models import Count, Exists, OuterRef, Q, QuerySet
from django.utils.timezone import now

from annotator.footage.models import Video
from annotator.labeling.models import Assignment, Purpose, Tally, Vote
from annotator.projects.compiled import compiled, counting
from annotator.projects.models import Membership, Project, User
from annotator.projects.queries import worker_ids
from annotator.scoring.consensus import Status


@dataclass(frozen=True)
class Progress:
    done: int
    # In the last 16 hours, which covers a shift in any time zone.
    done_today: int
    # Videos that the person could still be given. Colleagues may finish some first.
    remaining: int


def open_to(user: User | int, project: Project | int) -> QuerySet[Tally]:
    """Videos that want votes and that the person has neither voted on nor skipped, in the order to work on them."""
    voted = Vote.objects.filter(video=OuterRef("pk"), annotator=user)
    skipped = Assignment.objects.filter(video=OuterRef("pk"), user=user, state=Assignment.State.SKIPPED)
    wanting = Tally.objects.filter(~Exists(voted), ~Exists(skipped), project=project, status=Status.OPEN)
    return wanting.order_by("-urgent", "awaiting_prefill", "-priority", "video")


def references_for(user: User | int | OuterRef, project: Project | int, purpose: Purpose) -> QuerySet[Tally]:
    """Gold or practice videos that are new to the person."""
    voted = Vote.objects.filter(video=OuterRef("pk"), annotator=user)
    had = Assignment.objects.filter(video=OuterRef("pk"), user=user).exclude(state=Assignment.State.RELEASED)
    references = Tally.objects.filter(project=project, reference=purpose, status__in=Tally.SETTLED)
    return references.filter(~Exists(voted), ~Exists(had)).select_related("video")


def eligible_ids(tally: Tally) -> set[int]:
    """Members who take assignments and have neither voted on nor skipped the video."""
    voted = Vote.objects.filter(video=tally.pk).values_list("annotator", flat=True)
    skipped = Assignment.objects.filter(video=tally.pk, state=Assignment.State.SKIPPED).values_list("user", flat=True)
    return worker_ids(tally.project) - set(voted) - set(skipped)


def leases(at: datetime | None = None) -> QuerySet[Assignment]:
    """Assignments that take up a place in their video's quota."""
    return Assignment.objects.filter(state__in=Assignment.HELD, purpose=Purpose.LABEL, expires_at__gt=at or now())


def progress_of(user: User, project: Project) -> Progress:
    done, done_today = next(iter(_done(user.pk, project.pk, now() - timedelta(hours=16))), (0, 0))
    # Searching costs for each row, so it starts from the fewer: the open videos, or the person's answers.
    if (wanting := sum(_open(project.pk))) <= done:
        remaining = sum(_open_to(user.pk, project.pk))
    else:
        remaining = wanting - sum(_open_and_answered(user.pk, project.pk))
    return Progress(done, done_today, remaining + sum(_addressed(user.pk, project.pk, now())))


@compiled
def _done(user_id: int, project_id: int, since: datetime) -> QuerySet[Assignment, Any]:
    done = Assignment.objects.filter(user=user_id, project=project_id, state=Assignment.State.SUBMITTED).values("user")
    counted = done.annotate(ever=Count("pk"), lately=Count("pk", filter=Q(answered_at__gte=since)))
    return counted.values_list("ever", "lately")


@compiled
def _open(project_id: int) -> QuerySet[Tally, int]:
    return counting(Tally.objects.filter(project=project_id, status=Status.OPEN))


@compiled
def _open_to(user_id: int, project_id: int) -> QuerySet[Tally, int]:
    return counting(open_to(user_id, project_id))


@compiled
def _open_and_answered(user_id: int, project_id: int) -> QuerySet[Tally, int]:
    voted = Vote.objects.filter(annotator=user_id).values("video")
    skipped = Assignment.objects.filter(user=user_id, project=project_id, state=Assignment.State.SKIPPED)
    answered = voted.union(skipped.values("video"), all=True)
    return counting(Tally.objects.filter(project=project_id, status=Status.OPEN, pk__in=answered))


@compiled
def _addressed(user_id: int, project_id: int, at: datetime) -> QuerySet[Assignment, int]:
    own = Assignment.objects.filter(user=user_id, project=project_id, state=Assignment.State.ADDRESSED)
    return counting(own.filter(expires_at__gte=at))


def idle_reason(membership: Membership, progress: Progress) -> str:
    if not membership.takes_assignments:
        if membership.supervises:
            return "You do not take assignments in this project. You can opt in on its Members page."
        return "Your assignments are paused. An owner of the project can resume them."
    if progress.remaining:
        return "Colleagues are working on the remaining videos. One may come back to you."
    if membership.project.videos.filter(state=Video.State.PREPARING).exists():
        return "More videos are being prepared."
    return "No video needs your vote."


def may_watch(membership: Membership, video: Video) -> bool:
    """Annotators see only the videos they have been given."""
    return membership.supervises or bool(_given(membership.user_id, video.pk))


@compiled
def _given(user_id: int, video_id: int) -> QuerySet[Assignment, Any]:
    return Assignment.objects.filter(video=video_id, user=user_id).values_list("pk")[:1]
