from collections.abc import Sequence
from datetime import timedelta

from django.utils.timezone import now

from annotator.prefill.models import FUSION, Setup
from annotator.prefill.queries import setup_of
from annotator.projects.jobs.kinds import JobKind, Queue
from annotator.projects.jobs.queueing import job_enqueue
from annotator.projects.models import Event, Job, Project

TRAIN_JOB, CALIBRATE_JOB = "model.train", "fusion.calibrate"
JOBS = {
    # Level with the batches of the model in use, which are the least urgent jobs that it gives way to.
    TRAIN_JOB: JobKind("annotator.training.jobs.train", Queue.PREDICT, priority=5),
    CALIBRATE_JOB: JobKind("annotator.training.calibrating.calibrate", Queue.PREDICT, priority=9),
}
# Labels and predictions come one by one, and each changes little.
GATHERING = timedelta(minutes=10)


def calibrate_soon(project: Project, delay: timedelta = timedelta()) -> None:
    waiting, due_at = Job.objects.filter(project=project, kind=CALIBRATE_JOB, state=Job.State.QUEUED), now() + delay
    if waiting.exists():
        waiting.filter(due_at__gt=due_at).update(due_at=due_at)
    else:
        Job.objects.filter(pk=job_enqueue(CALIBRATE_JOB, project=project).pk).update(due_at=due_at)


def _is_used(project: Project) -> bool:
    setup = setup_of(project.pk)
    return setup.preferred == FUSION or setup.work_order != Setup.Order.ADDED


def calibrate_later(events: Sequence[Event]) -> None:
    event = events[0]
    if event.project and not event.data.get("imported") and _is_used(event.project):
        calibrate_soon(event.project, GATHERING)


def calibrate_now(event: Event) -> None:
    if event.project and (_is_used(event.project) or "work_order" in event.data.get("changes", ())):
        calibrate_soon(event.project)


REACTIONS = dict.fromkeys(
    ("prefill.changed", "predictions.imported", "model.promoted", "model.rolled-back"), (calibrate_now,)
)
REACTIONS_TO_MANY = dict.fromkeys(("label.changed", "prediction.added"), (calibrate_later,))
