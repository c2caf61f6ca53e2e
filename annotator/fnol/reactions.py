from collections.abc import Sequence
from datetime import timedelta

from django.db.models import QuerySet

from annotator.fnol.actions.versions import approvals_recheck
from annotator.fnol.models import Notice, Webhook
from annotator.fnol.queries import KEEP_JOB, REDACT_JOB
from annotator.fnol.webhooks import outbox
from annotator.labeling.models import Tally
from annotator.projects.compiled import compiled
from annotator.projects.jobs.kinds import JobKind, Queue
from annotator.projects.jobs.queueing import job_enqueue
from annotator.projects.models import Event, Job
from annotator.projects.permissions import OPERATOR
from annotator.projects.queries import lock_project

JOBS = {
    outbox.SEND_JOB: JobKind("annotator.fnol.webhooks.sender.send_deliveries", Queue.DELIVER, priority=1),
    KEEP_JOB: JobKind("annotator.fnol.jobs.keep_evidence", Queue.DELIVER),
    # It needs the detector, and someone is waiting for it.
    REDACT_JOB: JobKind("annotator.fnol.jobs.redact_package", Queue.PREDICT, priority=11),
}
RESTART_AFTER = timedelta(minutes=5)


def recheck_labels(events: Sequence[Event]) -> None:
    # A label that settles at its first revision has no notice yet.
    if revised := [event for event in events if event.data["revision"] > 1 or event.data["was"] in Tally.SETTLED]:
        recheck_videos(revised)


def recheck_videos(events: Sequence[Event]) -> None:
    noticed = _noticed([event.video_id for event in events if event.video_id])
    approvals_recheck(actor=events[0].actor or OPERATOR, video_ids=noticed)


@compiled
def _noticed(video_ids: list[int]) -> QuerySet[Notice, int]:
    return Notice.objects.filter(video__in=video_ids).values_list("video", flat=True)


def recheck_camera(event: Event) -> None:
    assert event.project_id
    lock_project(event.project_id)
    notices = Notice.objects.filter(video__camera=event.data["camera_id"], latest__voided_at=None)
    approvals_recheck(actor=event.actor or OPERATOR, video_ids=notices.values_list("video", flat=True))


def announce_labels(events: Sequence[Event]) -> None:
    news = [event for event in events if event.data["status"] in Tally.SETTLED or event.data["was"] in Tally.SETTLED]
    if news and news[0].project_id and (webhooks := _wanting_labels(news[0].project_id)):
        for event in news:
            assert event.video_id
            outbox.label_queue(webhooks, event.video_id)


@compiled
def _wanting_labels(project_id: int) -> QuerySet[Webhook]:
    return Webhook.objects.filter(project=project_id, labels=True)


def keep_evidence(event: Event) -> None:
    job_enqueue(KEEP_JOB, project=event.project, video_id=event.video_id, version=event.data["version"])


def restart_sender(event: Event) -> None:
    if event.data["job"] == outbox.SEND_JOB:
        assert event.project_id
        lock_project(event.project_id)
        for webhook in Webhook.objects.filter(project=event.project_id, sender__state=Job.State.FAILED):
            outbox.sender_wake(webhook, RESTART_AFTER)


REACTIONS = {
    "camera.changed": [recheck_camera],
    "approval.given": [keep_evidence],
    "job.failed": [restart_sender],
}
REACTIONS_TO_MANY = {"label.changed": [recheck_labels, announce_labels], "video.described": [recheck_videos]}
