"""What an assignment that is not blind is shown."""

from typing import Any

from django.db.models import QuerySet

from annotator.labeling.models import Assignment
from annotator.prefill.suggestions import prediction_to_show, suggestion
from annotator.projects.compiled import compiled
from annotator.records.models import Record


def hints_attach(assignment: Assignment) -> bool:
    """Chooses the hints for the assignment, without saving it. False when its video has none."""
    assignment.prediction = prediction_to_show(assignment.video)
    return assignment.prediction is not None or bool(_recorded(assignment.video.pk))


def hints_shown(assignment: Assignment) -> dict[str, Any] | None:
    if not assignment.hinted:
        return None
    prediction, video = assignment.prediction, assignment.video
    return {
        "prediction": prediction and suggestion(prediction, video, assignment.project.window_seconds),
        "recorded": next(iter(_recorded(video.pk)), None),
    }


@compiled
def _recorded(video_id: int) -> QuerySet[Record]:
    return Record.objects.filter(video=video_id)
