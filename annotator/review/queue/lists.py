"""The supervisors' queue: which videos are on each of its tabs, and in what order."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from enum import StrEnum
from typing import NamedTuple
from uuid import UUID

from django.db.models import Exists, F, OuterRef, Q, QuerySet, Subquery
from django.utils.timezone import now

from annotator.footage.models import Video
from annotator.labeling.actions.rulings import RULED
from annotator.labeling.models import Assignment, Tally, Vote
from annotator.labeling.queries.library import library
from annotator.projects.compiled import compiled, counting
from annotator.projects.models import Membership, Project, User
from annotator.scoring.consensus import Status

# Enough for a browser to find a next video that no colleague has open.
LOOK_AHEAD = 12
LISTED = (
    *("status", "revision", "urgent", "severity", "reasons", "vote_count", "wanted", "time_sd", "reference", "label"),
    *("touched_at", "frozen_at", "returned_until", "video__uid", "video__path", "video__has_thumbnails"),
    "video__camera__name",
)
NOT_OPEN = [status for status in Status if status != Status.OPEN]


class Tab(StrEnum):
    DISPUTED = "disputed"
    WAITING = "waiting"
    STALLED = "stalled"
    RULED = "ruled"


ORDERS = {
    Tab.DISPUTED: ("-urgent", "-severity", "pk"),
    Tab.WAITING: ("-urgent", "touched_at", "pk"),
    Tab.STALLED: ("-urgent", "-vote_count", "pk"),
    Tab.RULED: ("-frozen_at", "pk"),
}


@dataclass(frozen=True)
class Filters:
    tab: str = Tab.DISPUTED
    reason: str = ""
    camera: str = ""
    voter: str = ""
    search: str = ""
    urgent: bool = False


@dataclass(frozen=True)
class Place:
    """Where a video stands in a filtered queue."""

    count: int
    # From 1; None when the video is not in it.
    position: int | None
    previous: UUID | None
    # Those after it, going round to the top.
    following: list[UUID]
    urgent: list[UUID]


def queue(project: Project, filters: Filters) -> QuerySet[Tally]:
    tab = Tab(filters.tab)
    tallies = Tally.objects.filter(_condition(_terms(project), tab)).order_by(*ORDERS[tab])
    if filters.reason:
        # Not every database can look inside a JSON list, but all can search its text.
        tallies = tallies.filter(reasons__icontains=f'"{filters.reason}"')
    if filters.camera or filters.search:
        videos = library(project, search=filters.search, camera=filters.camera)
        tallies = tallies.filter(Exists(videos.filter(pk=OuterRef("pk"))))
    if filters.voter:
        voter = User.objects.filter(username=filters.voter).first()
        tallies = tallies.filter(Exists(Vote.objects.filter(video=OuterRef("pk"), annotator=voter)))
    return tallies.filter(urgent=True) if filters.urgent else tallies


def queue_rows(project: Project, ids: Sequence[int]) -> list[Tally]:
    """What a list shows of these videos, in the order given. Sorting bare ids first keeps long queues quick."""
    found = Tally.objects.select_related("video__camera").only(*LISTED).in_bulk(ids)
    open_ids = [pk for pk, tally in found.items() if tally.status == Status.OPEN]
    stuck = Tally.objects.filter(_nobody_eligible(project.pk)).only("pk").in_bulk(open_ids) if open_ids else {}
    for pk, tally in found.items():
        tally.nobody_eligible = pk in stuck  # type: ignore[attr-defined]
    return [found[pk] for pk in ids if pk in found]


def tab_counts(project: Project) -> dict[str, int]:
    return dict(zip((tab.value for tab in Tab), _tab_counts(*_terms(project))[0], strict=True))


def dispute_count(project: Project) -> int:
    return _dispute_count(project.pk, now())[0]


def any_listed(project: Project, video_ids: Collection[int]) -> bool:
    return bool(video_ids and _one_listed(*_terms(project), list(video_ids)))


def place_in_queue(project: Project, filters: Filters, video: Video) -> Place:
    rows = list(queue(project, filters).values_list("pk", "urgent"))
    ids = [pk for pk, _ in rows]
    at = ids.index(video.pk) if video.pk in ids else None
    previous = ids[at - 1 : at] if at else []
    following = (ids if at is None else ids[at + 1 :] + ids[:at])[:LOOK_AHEAD]
    urgent = [pk for pk, is_urgent in rows[:LOOK_AHEAD] if is_urgent and pk != video.pk]
    uids = dict(Video.objects.filter(pk__in=[*previous, *following, *urgent]).values_list("pk", "uid"))
    return Place(
        count=len(ids),
        position=None if at is None else at + 1,
        previous=uids.get(previous[0]) if previous else None,
        following=[uids[pk] for pk in following if pk in uids],
        urgent=[uids[pk] for pk in urgent if pk in uids],
    )


class _Terms(NamedTuple):
    """All that the tabs depend on, as plain values, so that their queries can be compiled."""

    project_id: int
    at: datetime
    stalled_before: datetime


def _terms(project: Project) -> _Terms:
    return _Terms(project.pk, now(), now() - timedelta(days=project.stalled_days))


@compiled
def _tab_counts(project_id: int, at: datetime, stalled_before: datetime) -> QuerySet:
    terms = _Terms(project_id, at, stalled_before)
    return Project.objects.filter(pk=project_id).values_list(*(_count(_condition(terms, tab)) for tab in Tab))


@compiled
def _dispute_count(project_id: int, at: datetime) -> QuerySet:
    return Project.objects.filter(pk=project_id).values_list(_count(_disputed(project_id, at)), flat=True)


@compiled
def _one_listed(project_id: int, at: datetime, stalled_before: datetime, video_ids: list[int]) -> QuerySet:
    listed = Q(*(_condition(_Terms(project_id, at, stalled_before), tab) for tab in Tab), _connector=Q.OR)
    return Tally.objects.filter(listed, pk__in=video_ids).values_list("pk")[:1]


def _count(condition: Q) -> Subquery:
    return Subquery(counting(Tally.objects.filter(condition)))


def _condition(terms: _Terms, tab: Tab) -> Q:
    project_id, at, stalled_before = terms
    is_open = Q(project=project_id, status=Status.OPEN)
    match tab:
        case Tab.DISPUTED:
            return _disputed(project_id, at)
        case Tab.WAITING:
            asked = Tally.objects.filter(is_open, votes_asked__gt=F("vote_count"))
            return Q(pk__in=_returned(project_id, at).union(asked.values("video")))
        case Tab.STALLED:
            untouched = Q(touched_at__lt=stalled_before)
            return is_open & ~Q(returned_until__gt=at) & (untouched | _nobody_eligible(project_id))
        case Tab.RULED:
            return Q(project=project_id, status__in=RULED)


def _disputed(project_id: int, at: datetime) -> Q:
    # A settled label has a severity when it is frozen and a later vote differs. Naming both urgencies lets the index
    # go straight to those.
    contested = Q(project=project_id, status__in=NOT_OPEN, urgent__in=(True, False), severity__gt=0)
    return contested & ~Q(pk__in=_returned(project_id, at))


def _returned(project_id: int, at: datetime) -> QuerySet:
    """Found through the few assignments in that state, so that counting disputes reads only an index."""
    addressed = Assignment.objects.filter(project=project_id, state=Assignment.State.ADDRESSED)
    return addressed.filter(video__tally__returned_until__gt=at).values("video")


def _nobody_eligible(project_id: int) -> Q:
    workers = Membership.objects.filter(project=project_id, takes_assignments=True)
    skips = Assignment.objects.filter(project=project_id, state=Assignment.State.SKIPPED)
    video, member = OuterRef(OuterRef("pk")), OuterRef("user")
    voted = Vote.objects.filter(video=video, annotator=member)
    skipped = Assignment.objects.filter(video=video, user=member, state=Assignment.State.SKIPPED)
    # Only what the newest member has answered needs a search, which is a small share of the open videos.
    newest = Vote.objects.filter(annotator=Subquery(workers.order_by("-pk").values("user")[:1]))
    answered = Q(pk__in=newest.values("video")) | Q(pk__in=skips.values("video"))
    return ~Exists(workers) | (answered & ~Exists(workers.filter(~Exists(voted), ~Exists(skipped))))
