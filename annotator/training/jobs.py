"""Trains a model on a project's lessons. Features and checkpoints are stored, so any worker can take it up again."""

import logging
import time
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any

from django.core.files.storage import default_storage
from django.db import transaction
from django.utils.timezone import now

from annotator.errors import CrashmarkError
from annotator.footage import files
from annotator.footage.frames import frame_index, open_reader
from annotator.footage.models import Video
from annotator.footage.space import DiskFull, check_room
from annotator.predictors.hybrid_mamba.cache import Features, cache_name, release_memory, write_features
from annotator.predictors.hybrid_mamba.crops import Example
from annotator.predictors.hybrid_mamba.encoder import Encoder
from annotator.predictors.hybrid_mamba.extraction import extract
from annotator.predictors.hybrid_mamba.predictor import HybridMambaPredictor
from annotator.predictors.hybrid_mamba.trainer import Trainer
from annotator.predictors.hybrid_mamba.weights import save_model
from annotator.prefill.jobs import as_prediction
from annotator.prefill.models import Lesson, Prediction, Training
from annotator.projects import events
from annotator.projects.jobs.kinds import Abandoned, Progress
from annotator.projects.jobs.queueing import still_running
from annotator.projects.jobs.running import run_due_jobs
from annotator.projects.models import Job
from annotator.projects.permissions import OPERATOR
from annotator.scoring.metrics import Answer
from annotator.training.reactions import TRAIN_JOB
from annotator.video.index import SECOND_US

CHECKPOINT_S = 20
# The job's progress when the features are ready, and when the steps are done.
ENCODED, TRAINED = 0.5, 0.97
log = logging.getLogger(__name__)


def train(job: Job, progress: Progress) -> None:
    if training := Training.objects.filter(job=job, finished_at=None).first():
        with files.scratch_file("checkpoint.safetensors") as scratch:
            try:
                _Run(job, training, progress, scratch).complete()
            finally:
                release_memory()


class _Run:
    def __init__(self, job: Job, training: Training, progress: Progress, scratch: Path) -> None:
        self.job, self.training, self.progress, self.scratch = job, training, progress, scratch
        self.checkpoint_key = f"{training.folder}/{scratch.name}"
        self.left_out: dict[int, str] = {}

    def complete(self) -> None:
        training, examples = self.training, self._examples()
        learned = [example for lesson, example in examples.items() if not lesson.held_out]
        held_out = {lesson: example for lesson, example in examples.items() if lesson.held_out}
        if not any(example.answer.crash for example in learned):
            raise CrashmarkError(" ".join(["No crash is left to learn from.", *list(self.left_out.values())[:3]]))
        trainer = Trainer(training.architecture, training.schedule, training.seed, learned, list(held_out.values()))
        self._learn(trainer)

        self._say("Predicting the held-out videos")
        predictor, predictions = HybridMambaPredictor(trainer.model, training.name, str(training.uid)), []
        for lesson, example in held_out.items():
            self.progress(TRAINED)
            with suppress(FileNotFoundError):  # the video has been removed
                findings = predictor.findings(example.features, frame_index(lesson.video))
                predictions.append(as_prediction(lesson.video, predictor, findings))
        save_model(self.scratch, trainer.model, self._record(list(examples)))
        self._store(training.weights_key)
        self._finish(predictions, trainer)
        default_storage.delete(self.checkpoint_key)

    def _examples(self) -> dict[Lesson, Example]:
        lessons, examples = list(self.training.lessons.select_related("video").order_by("pk")), {}
        encoder = Encoder(self.training.architecture.encoder, self.training.architecture.looks)
        for done, lesson in enumerate(lessons):
            self._say(f"Encoding video {done + 1:,} of {len(lessons):,}")
            self._give_way()
            shares = ENCODED * done / len(lessons), ENCODED / len(lessons)
            try:
                features = self._features(lesson.video, encoder, *shares)
            except DiskFull:
                raise
            except (CrashmarkError, FileNotFoundError) as error:
                self.left_out[lesson.pk] = f"{lesson.video.path}: {error}"
                log.warning("Left out of training: %s", self.left_out[lesson.pk])
            else:
                examples[lesson] = Example(features, Answer(**lesson.answer), lesson.video.duration_us / SECOND_US)
        return examples

    def _features(self, video: Video, encoder: Encoder, before: float, part: float) -> Features:
        """Kept in the video's folder, so that they serve later trainings and go when it does."""
        key, path = files.key(video, cache_name(self.training.architecture)), self.scratch.with_name(f"{video.pk}.zip")
        self.progress(before)
        if not default_storage.exists(key):
            with open_reader(video) as reader:
                found = extract(reader, encoder, lambda share: self.progress(before + part * share), every_tick=True)
                write_features(path, found)
            files.store(key, path)
            if not Video.objects.filter(pk=video.pk).exists():
                files.delete_folder(video.folder)
        check_room(default_storage.size(key))
        return Features(files.fetch(key, path))

    def _learn(self, trainer: Trainer) -> None:
        with suppress(FileNotFoundError):
            trainer.resume(files.fetch(self.checkpoint_key, self.scratch))
        schedule, saved_at, points = trainer.schedule, time.monotonic(), -1
        for _ in trainer.steps():
            self.progress(ENCODED + (TRAINED - ENCODED) * trainer.step / schedule.steps)
            if len(trainer.curve) > points:
                points, phase = len(trainer.curve), schedule.phase_of(trainer.step - 1).capitalize()
                self._say(f"{phase} phase, step {trainer.step:,} of {schedule.steps:,}", curve=trainer.curve)
            if time.monotonic() - saved_at >= CHECKPOINT_S:
                trainer.save(self.scratch)
                self._store(self.checkpoint_key)
                self._give_way()
                saved_at = time.monotonic()

    def _record(self, lessons: list[Lesson]) -> dict[str, Any]:
        """Videos are named by their content, since a file's name may say where and when."""
        training = self.training
        labels = [{"sha256": each.video.sha256, "held_out": each.held_out} | each.answer for each in lessons]
        facts = {"name": training.name, "id": str(training.uid), "seed": training.seed}
        return facts | {"schedule": asdict(training.schedule), "labels": labels}

    @transaction.atomic
    def _finish(self, predictions: list[Prediction], trainer: Trainer) -> None:
        if not still_running(self.job).update(progress=1):
            raise Abandoned
        # Not before, since a video that could not be read may be back when the training resumes.
        Lesson.objects.filter(pk__in=self.left_out).delete()
        training, remaining = self.training, set(self.training.lessons.values_list("video", flat=True))
        Prediction.objects.bulk_create(each for each in predictions if each.video_id in remaining)
        note = f"{len(self.left_out):,} of the videos could not be read, and were left out" if self.left_out else ""
        Training.objects.filter(pk=training.pk).update(finished_at=now(), curve=trainer.curve, activity=note)
        events.record("training.finished", actor=OPERATOR, project=training.project, model=training.name)

    def _store(self, storage_key: str) -> None:
        if not still_running(self.job).exists():
            raise Abandoned
        files.store(storage_key, self.scratch)

    def _say(self, activity: str, **values: Any) -> None:
        Training.objects.filter(pk=self.training.pk).update(activity=activity, **values)
        log.info("%s: %s", self.training.name, activity)

    def _give_way(self) -> None:
        """A worker has one process for models, and new videos and notices should not wait for a training to end."""
        if events.pipeline().wakes_workers:
            run_due_jobs(
                Job.objects.filter(queue=self.job.queue, priority__gte=self.job.priority).exclude(kind=TRAIN_JOB)
            )
