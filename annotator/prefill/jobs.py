"""Runs one predictor on one video."""

from dataclasses import asdict

from django.db import transaction
from django.db.models import Q

from annotator.errors import CrashmarkError
from annotator.footage.frames import frame_index, open_reader
from annotator.footage.models import Video
from annotator.predictors import registry
from annotator.predictors.base import Findings, Predictor
from annotator.predictors.two_pass.errors import BatchStopped
from annotator.prefill import config
from annotator.prefill.actions.predictions import prediction_add
from annotator.prefill.models import Prediction, Run
from annotator.prefill.plans import learned_videos, obstacle_to
from annotator.prefill.queries import setup_of, stored_name, two_pass_jobs
from annotator.prefill.trained import trained_predictor
from annotator.prefill.two_pass.lanes import in_a_lane, run_in_lanes
from annotator.prefill.two_pass.stores import two_pass_for
from annotator.projects.jobs.kinds import Abandoned, Progress
from annotator.projects.jobs.queueing import jobs_cancel, still_running
from annotator.projects.models import Job
from annotator.projects.permissions import OPERATOR


def predict_locally(job: Job, progress: Progress) -> None:
    if run := _still_to_do(job):
        _predict(job, run, registry.build_local(run.batch.model, detector_name=config.detector_name()), progress)


def predict_trained(job: Job, progress: Progress) -> None:
    """A run that is retried can outlive the model that it was queued for."""
    if not (run := _still_to_do(job)):
        return
    setup = setup_of(run.batch.project_id)
    if setup.trained is None:
        raise CrashmarkError(obstacle_to(registry.HYBRID_MAMBA, setup))
    if not learned_videos(setup).filter(video=run.video).exists():
        _predict(job, run, trained_predictor(setup.trained), progress)


def predict_two_pass(job: Job, progress: Progress) -> None:
    if not in_a_lane():
        run_in_lanes(job)
    elif run := _still_to_do(job):
        _ask_the_vlms(job, run, progress)


def _ask_the_vlms(job: Job, run: Run, progress: Progress) -> None:
    def checked_progress(share: float) -> None:
        # It is called before every request. The heartbeat would notice a withdrawn consent up to a second late.
        if not still_running(job).exists():
            raise Abandoned
        progress(share)

    project = run.batch.project
    try:
        _predict(job, run, two_pass_for(run.video, setup_of(project.pk), run.batch_id), checked_progress)
    except BatchStopped as stop:
        checked_progress(0)
        # Videos in other lanes finish if they can, since they are partly paid for.
        doomed = two_pass_jobs(project.pk).filter(Q(state=Job.State.QUEUED) | Q(pk=job.pk))
        jobs_cancel(actor=OPERATOR, project=project, jobs=doomed, reason=str(stop))


def _still_to_do(job: Job) -> Run | None:
    """None when the video is gone, or the model has predicted it since the job was made."""
    run = Run.objects.select_related("batch__project", "video__camera").filter(job=job).first()
    if run is None:
        return None
    model = stored_name(run.batch.model, setup_of(run.batch.project_id))
    return None if run.video.predictions.filter(model=model, created_at__gte=job.created_at).exists() else run


def _predict(job: Job, run: Run, predictor: Predictor, progress: Progress) -> None:
    with open_reader(run.video) as reader:
        findings = predictor.predict(reader, progress)
    prediction = as_prediction(run.video, predictor, findings)
    with transaction.atomic():
        if still_running(job).update(progress=1):
            prediction_add(prediction)
            if fallbacks := findings.provenance.get("fallbacks"):
                Run.objects.filter(pk=run.pk).update(fallbacks=fallbacks)


def as_prediction(video: Video, predictor: Predictor, findings: Findings) -> Prediction:
    index = frame_index(video)
    return Prediction(
        video=video,
        model=predictor.name,
        version=predictor.version,
        crash=findings.crash,
        candidates=[asdict(found) | {"time_us": index.time_us(found.frame)} for found in findings.candidates],
        curve=findings.curve,
        provenance=findings.provenance,
    )
