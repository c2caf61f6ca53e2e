"""A project's settled labels, as the truth that predictors are scored against."""

from collections import defaultdict
from dataclasses import dataclass

from django.db.models import Case, Exists, F, OuterRef, QuerySet, When

from annotator.footage.models import Video
from annotator.labeling.models import Tally
from annotator.labeling.queries.votes import counted_votes
from annotator.prefill.models import FUSION, Prediction
from annotator.projects.models import Project
from annotator.scoring.metrics import Answer
from annotator.scoring.vocabulary import Verdict

SCORED = {"status__in": Tally.SETTLED, "label__verdict__in": (Verdict.CRASH, Verdict.NO_CRASH)}


@dataclass(frozen=True, slots=True)
class Truth:
    video_id: int
    answer: Answer
    box: tuple[float, float] | None
    duration: float
    weather: str
    camera: str


def scored_tallies(project: Project) -> QuerySet[Tally]:
    """A label of “unclear” says nothing to score against."""
    return project.tallies.filter(**SCORED)


def scored_videos(project: Project) -> QuerySet[Video]:
    return project.videos.filter(pk__in=scored_tallies(project).values("pk"))


def truths_of(project: Project) -> list[Truth]:
    label = (f"label__{name}" for name in ("verdict", "time_us", "x", "y", "type", "box_width", "box_height"))
    video = (f"video__{name}" for name in ("duration_us", "weather", "camera__name"))
    rows = scored_tallies(project).order_by("pk").values_list("pk", *label, *video)
    return [
        Truth(
            pk,
            Answer(None if time_us is None else time_us / 1e6, x, y, kind or None, verdict == Verdict.CRASH),
            (width, height) if width and height else None,
            duration_us / 1e6,
            weather,
            camera or "",
        )
        for pk, verdict, time_us, x, y, kind, width, height, duration_us, weather, camera in rows
    ]


def labelled_in_view(project: Project) -> dict[str, set[int]]:
    """By model, the videos on which a counted voter was shown its suggestion, or a supervisor ruled beside it."""
    videos: dict[str, set[int]] = defaultdict(set)
    hinted = counted_votes().filter(project=project, prediction__isnull=False)
    shown = Prediction.with_copies.filter(pk__in=hinted.values("prediction"))
    # Other models' provenance can be long, and is not read.
    fused_from = Case(When(model=FUSION, then=F("provenance__models")))
    for video_id, first, second, sources in shown.values_list("video", "model", "second__model", fused_from):
        for model in filter(None, [first, second, *(sources or ())]):
            videos[model].add(video_id)
    # The review screen shows every model's prediction.
    ruled_later = scored_tallies(project).filter(pk=OuterRef("video"), label__created_at__gt=OuterRef("created_at"))
    reviewed = Prediction.objects.filter(
        Exists(ruled_later), video__tally__project=project, video__tally__label__ruling__isnull=False
    )
    for video_id, model in reviewed.values_list("video", "model"):
        videos[model].add(video_id)
    return videos
