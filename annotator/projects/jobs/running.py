"""Runs queued jobs, in a worker or inside a command."""

import logging
import os
import threading
import time
from datetime import timedelta
from types import TracebackType
from typing import Self

from django.conf import settings
from django.db import DatabaseError, InterfaceError, OperationalError, connection
from django.db.models import F, QuerySet
from django.utils import timezone
from django.utils.module_loading import import_string

from annotator.errors import CrashmarkError, StorageAway
from annotator.projects import events
from annotator.projects.jobs.kinds import Abandoned, Postpone
from annotator.projects.jobs.queueing import due_jobs, job_finish, still_running
from annotator.projects.models import Job

HEARTBEAT_SECONDS = 1.0
STORAGE_WAIT = timedelta(seconds=15)
log = logging.getLogger(__name__)

# Set when this process is shutting down: running jobs go back to the queue.
stopping = threading.Event()


def run_due_jobs(jobs: QuerySet[Job] | None = None) -> None:
    """Works until none of `jobs` (by default, all) is due."""
    while not stopping.is_set() and (job := _claim(Job.objects.all() if jobs is None else jobs)):
        _run(job)


def _claim(jobs: QuerySet[Job]) -> Job | None:
    while job := (jobs & due_jobs()).order_by("-priority", "id").first():
        unclaimed = Job.objects.filter(pk=job.pk, state=Job.State.QUEUED, attempt=job.attempt)
        if unclaimed.update(state=Job.State.RUNNING, attempt=F("attempt") + 1, heartbeat_at=timezone.now()):
            job.attempt += 1
            return job
    return None


def _run(job: Job) -> None:
    try:
        kind = events.pipeline().JOBS[job.kind]
        with _Heartbeat(job, settings.DECODE_STALL_SECONDS if kind.decodes else None) as heartbeat:
            import_string(kind.function)(job, heartbeat.report)
    except Abandoned:
        still_running(job).update(state=Job.State.QUEUED)
    except Postpone as postpone:
        _postpone(job, postpone.delay, str(postpone))
    except StorageAway as error:
        log.warning("Job %s (%s) lost the storage: %s", job.pk, job.kind, error)
        _postpone(job, STORAGE_WAIT, "Waiting for the storage, which does not answer.")
    except (OperationalError, InterfaceError) as error:
        # No fault of the job's. Its heartbeat has stopped, so it is queued again once the database is back.
        log.warning("Job %s (%s) lost the database: %s", job.pk, job.kind, error)
        connection.close()
    except MemoryError:
        job_finish(job, Job.State.FAILED, "It needed more memory than is allowed (CRASHMARK_DECODE_MEMORY_MB).")
    except CrashmarkError as error:
        job_finish(job, Job.State.FAILED, str(error))
    except OSError as error:
        log.exception("Job %s (%s) failed", job.pk, job.kind)
        job_finish(job, Job.State.FAILED, f"{error.strerror or error}.")
    except Exception as error:
        log.exception("Job %s (%s) failed", job.pk, job.kind)
        job_finish(job, Job.State.FAILED, f"Unexpected {type(error).__name__}; the server's log has the details.")
    else:
        job_finish(job, Job.State.DONE)


def _postpone(job: Job, delay: timedelta, reason: str) -> None:
    still_running(job).update(state=Job.State.QUEUED, error=reason, due_at=timezone.now() + delay)


class _Heartbeat:
    """Writes a job's progress from a thread of its own, so that a long silent step does not look like death."""

    def __init__(self, job: Job, patience: float | None) -> None:
        self.job, self.patience = job, patience
        self.heard_at = time.monotonic()
        self.progress = 0.0
        self.abandoned = False
        self.ended = threading.Event()

    def __enter__(self) -> Self:
        threading.Thread(target=self._beat, daemon=True).start()
        return self

    def __exit__(self, kind: type | None, error: BaseException | None, trace: TracebackType | None) -> None:
        self.ended.set()

    def report(self, progress: float) -> None:
        if self.abandoned or stopping.is_set():
            raise Abandoned
        self.progress, self.heard_at = progress, time.monotonic()

    def _beat(self) -> None:
        while not self.ended.wait(HEARTBEAT_SECONDS):
            try:
                self.abandoned = not still_running(self.job).update(heartbeat_at=timezone.now(), progress=self.progress)
                if self.patience and time.monotonic() - self.heard_at > self.patience:
                    self._end_process()
            except (DatabaseError, InterfaceError):
                connection.close()
        connection.close()

    def _end_process(self) -> None:
        """A decoder that is stuck cannot be interrupted. A worker's process is replaced at once."""
        error = f"Decoding made no progress for {self.patience:g} s, so it was stopped."
        log.error("Job %s (%s): %s", self.job.pk, self.job.kind, error)
        job_finish(self.job, Job.State.FAILED, error)
        os._exit(1)
