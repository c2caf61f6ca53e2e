"""Starting a training, and putting its model to use or out of it."""

from dataclasses import asdict, replace
from typing import BinaryIO

from django.db import transaction
from django.db.models import Max
from django.utils.timezone import now

from annotator.errors import Conflict, CrashmarkError
from annotator.footage import files
from annotator.labeling.actions.exposure import exposure_note
from annotator.labeling.models import Tally
from annotator.predictors.hybrid_mamba.presets import DEFAULT_PRESET, PRESETS
from annotator.predictors.registry import HYBRID_MAMBA, NAMES, hybrid_mamba_obstacle
from annotator.prefill import config
from annotator.prefill.actions.batches import batch_start
from annotator.prefill.actions.setup import lock_setup
from annotator.prefill.models import Lesson, Setup, Training
from annotator.prefill.plans import batch_plan
from annotator.projects import events
from annotator.projects.jobs.queueing import job_enqueue, jobs_cancel, jobs_retry
from annotator.projects.models import Job, Project, Role
from annotator.projects.permissions import Actor, person, require_role
from annotator.projects.queries import lock_project
from annotator.training.lessons import syllabus_of
from annotator.training.reactions import TRAIN_JOB, calibrate_soon
from annotator.training.trial import trial_of

LEAST_STEPS, MOST_STEPS = 10, 1_000_000
MOST_SEED = 2**31 - 1


def unfinished_training(project: Project) -> Training | None:
    return project.trainings.filter(job__state__in=Job.UNFINISHED, finished_at=None).first()


@transaction.atomic
def training_start(
    *, actor: Actor, project: Project, preset: str = DEFAULT_PRESET, seed: int = 0, steps: int | None = None
) -> Training:
    require_role(actor, project, Role.SUPERVISOR)
    lock_project(project.pk)
    _refuse_a_second(project)
    syllabus = syllabus_of(project)
    if obstacle := hybrid_mamba_obstacle() or syllabus.obstacle:
        raise CrashmarkError(obstacle)
    architecture, schedule = PRESETS[preset].architecture, PRESETS[preset].schedule
    training = project.trainings.create(
        number=1 + (project.trainings.aggregate(last=Max("number"))["last"] or 0),
        job=job_enqueue(TRAIN_JOB, project=project),
        started_by=person(actor),
        preset=preset,
        seed=seed,
        sizes=asdict(replace(architecture, encoder=config.encoder_name() or architecture.encoder)),
        lengths=asdict(schedule.lasting(steps or schedule.steps)),
    )
    Lesson.objects.bulk_create(
        Lesson(
            training=training,
            video_id=truth.video_id,
            held_out=truth.camera in syllabus.held_out,
            camera=truth.camera,
            answer=asdict(truth.answer),
        )
        for truth in syllabus.truths
    )
    events.record("training.started", actor=actor, project=project, model=training.name, labels=len(syllabus.truths))
    return training


def training_cancel(*, actor: Actor, training: Training) -> None:
    jobs_cancel(actor=actor, project=training.project, jobs=training.jobs)


@transaction.atomic
def training_resume(*, actor: Actor, training: Training) -> None:
    """From its last checkpoint, with the labels that it began with."""
    require_role(actor, training.project, Role.SUPERVISOR)
    lock_project(training.project_id)
    _refuse_a_second(training.project)
    if not jobs_retry(actor=actor, project=training.project, jobs=training.jobs):
        raise Conflict(f"{training.name} has not been stopped.")


def _refuse_a_second(project: Project) -> None:
    if unfinished := unfinished_training(project):
        raise Conflict(f"{unfinished.name} is still being trained. Wait for it, or stop it.")


@transaction.atomic
def training_remove(*, actor: Actor, training: Training) -> None:
    """Its weights go. Its predictions stay, since votes may name them, and its lessons, which its scores need."""
    project = training.project
    lock_setup(actor, project)
    training.refresh_from_db()
    if training.state in Job.UNFINISHED:
        raise Conflict(f"Stop {training.name} before removing it.")
    if training.promoted_at:
        raise Conflict(f"{training.name} is in use, or a rollback would return to it.")
    training.jobs.delete()
    Training.objects.filter(pk=training.pk).update(removed=True)
    job_enqueue("files.delete", project=None, folder=training.folder)
    events.record("training.removed", actor=actor, project=project, model=training.name)


@transaction.atomic
def model_promote(*, actor: Actor, training: Training) -> None:
    """Only a model that beats what annotators now see, on the labels that it was not shown."""
    setup = lock_setup(actor, training.project)
    training.refresh_from_db()
    if obstacle := trial_of(training).obstacle or hybrid_mamba_obstacle():
        raise Conflict(obstacle)
    training.promoted_at, training.replaced, training.preferred_before = now(), setup.trained, setup.preferred
    training.save(update_fields=["promoted_at", "replaced", "preferred_before"])
    setup.trained, setup.preferred = training, training.name
    setup.automatic = [name for name in NAMES if name in (*setup.automatic, HYBRID_MAMBA)]
    _take_effect(actor, setup)
    events.record("model.promoted", actor=actor, project=training.project, model=training.name)


@transaction.atomic
def model_roll_back(*, actor: Actor, training: Training) -> None:
    """To what its promotion replaced. It takes the model by name, so that a second click does not go further back."""
    setup = lock_setup(actor, training.project)
    training.refresh_from_db()
    if setup.trained != training:
        raise Conflict(f"{training.name} is not the model in use.")
    setup.trained = training.replaced
    if setup.preferred == training.name:
        setup.preferred = training.preferred_before
    if setup.trained is None:
        setup.automatic = [name for name in setup.automatic if name != HYBRID_MAMBA]
    Training.objects.filter(pk=training.pk).update(promoted_at=None, replaced=None, preferred_before="")
    _take_effect(actor, setup)
    events.record("model.rolled-back", actor=actor, project=training.project, model=training.name)


def _take_effect(actor: Actor, setup: Setup) -> None:
    """The model now in use, if any, predicts the videos that are still to be labelled."""
    project = setup.project
    setup.save(update_fields=["trained", "preferred", "automatic"])
    jobs_cancel(actor=actor, project=project, jobs=Job.objects.filter(run__batch__model=HYBRID_MAMBA))
    unsettled = project.videos.exclude(tally__status__in=Tally.SETTLED)
    plan = batch_plan(project, HYBRID_MAMBA, unsettled)
    if plan.videos and not plan.obstacle:
        batch_start(actor=actor, project=project, model=HYBRID_MAMBA, videos=unsettled)


@transaction.atomic
def weights_open(*, actor: Actor, training: Training) -> BinaryIO:
    """The file records the labels that the model saw."""
    require_role(actor, training.project, Role.SUPERVISOR)
    if not training.finished_at:
        raise Conflict(f"{training.name} has no weights until its training has finished.")
    exposure_note(actor=actor, project=training.project)
    events.record("weights.downloaded", actor=actor, project=training.project, model=training.name)
    try:
        return files.open_stored(training.weights_key)
    except FileNotFoundError as error:
        raise CrashmarkError(f"The weights of {training.name} are missing from storage.") from error


@transaction.atomic
def fusion_calibrate(*, actor: Actor, project: Project) -> None:
    require_role(actor, project, Role.SUPERVISOR)
    calibrate_soon(project)
