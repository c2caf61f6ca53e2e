from datetime import datetime
from typing import Any

from django.db.models import Q, QuerySet

from annotator.footage.models import Video
from annotator.labeling.models import Exposure, Purpose, Vote
from annotator.projects.compiled import compiled
from annotator.projects.models import Project, User
from annotator.scoring.consensus import Rules

RECENT_VOTES = 20


def counted_votes() -> QuerySet[Vote]:
    """The votes that labels are made from."""
    return Vote.objects.filter(purpose=Purpose.LABEL, counted=True, replaced=False)


def recent_votes(user: User, project: Project) -> QuerySet[Vote]:
    own = Vote.objects.filter(project=project, annotator=user, replaced=False, assignment__isnull=False)
    whole = own.select_related("assignment__video__tally", "assignment__prediction")
    return whole.prefetch_related("assignment__project").order_by("-pk")[:RECENT_VOTES]


def has_seen_answers(user: User, video: Video) -> bool:
    return bool(_exposure(user.pk, video.pk, video.project_id, video.created_at))


@compiled
def _exposure(user_id: int, video_id: int, project_id: int, added_at: datetime) -> QuerySet[Exposure, Any]:
    whole_project = Q(video=None, project=project_id, at__gte=added_at)
    return Exposure.objects.filter(Q(video=video_id) | whole_project, user=user_id).values_list("pk")[:1]


def rules_for(project: Project, video_id: int) -> Rules:
    # Multiples of the golden ratio spread any run of videos evenly, and a lower share picks a subset.
    draw = video_id * 0.6180339887 % 1
    return Rules(
        min_votes=project.min_votes,
        max_votes=project.max_votes,
        agreement_share=project.agreement_share,
        time_tolerance_us=round(project.time_tolerance * 1e6),
        point_tolerance=project.point_tolerance,
        earlier_limit_us=round(project.earlier_limit * 1e6),
        skips_to_dispute=project.skips_to_dispute,
        needs_blind=project.min_votes > 1 and draw < project.blind_share,
    )
