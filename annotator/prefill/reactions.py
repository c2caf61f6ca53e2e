from annotator.predictors.registry import HYBRID_MAMBA, MOTION, PHYSICS, TWO_PASS
from annotator.prefill.actions.batches import runs_add
from annotator.prefill.actions.two_pass import runs_restart
from annotator.prefill.models import Batch
from annotator.prefill.queries import JOB_KINDS, PREVIEW_JOB, setup_of
from annotator.projects.jobs.kinds import JobKind, Queue
from annotator.projects.models import Event

# Two apart, since a batch's jobs rank one below those of new videos.
JOBS = {
    PREVIEW_JOB: JobKind("annotator.prefill.two_pass.previews.make_preview", Queue.PREDICT, priority=10),
    JOB_KINDS[MOTION]: JobKind("annotator.prefill.jobs.predict_locally", Queue.PREDICT, priority=8),
    JOB_KINDS[HYBRID_MAMBA]: JobKind("annotator.prefill.jobs.predict_trained", Queue.PREDICT, priority=6),
    JOB_KINDS[TWO_PASS]: JobKind("annotator.prefill.jobs.predict_two_pass", Queue.PREDICT, priority=4),
    JOB_KINDS[PHYSICS]: JobKind("annotator.prefill.jobs.predict_locally", Queue.PREDICT, priority=2),
}


def predict_new_video(event: Event) -> None:
    assert event.project and event.video_id
    for model in setup_of(event.project.pk).automatic:
        runs_add(Batch.objects.get_or_create(project=event.project, model=model, automatic=True)[0], [event.video_id])


def apply_new_masks(event: Event) -> None:
    assert event.project
    if "masks" in event.data["changes"]:
        runs_restart(event.project, run__video__camera=event.data["camera_id"])


REACTIONS = {"video.ready": [predict_new_video], "camera.changed": [apply_new_masks]}
