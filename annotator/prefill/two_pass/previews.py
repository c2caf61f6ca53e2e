"""Exactly what two-pass would send for a video, kept as files for a person to look at."""

from typing import Any

from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db import transaction

from annotator.errors import CrashmarkError
from annotator.footage import files
from annotator.footage.frames import open_reader
from annotator.footage.models import Video
from annotator.prefill.models import Preview, Setup
from annotator.prefill.queries import PREVIEW_JOB, setup_of
from annotator.prefill.two_pass.stores import two_pass_for
from annotator.projects.jobs.kinds import Progress
from annotator.projects.jobs.queueing import job_enqueue
from annotator.projects.models import Job, Role
from annotator.projects.permissions import Actor, require_role
from annotator.projects.queries import lock_project

PROMPT = "prompt.txt"


@transaction.atomic
def preview_request(*, actor: Actor, video: Video) -> None:
    """Sends nothing, and needs neither consent nor a key."""
    require_role(actor, video.project, Role.SUPERVISOR)
    if video.state != Video.State.READY:
        raise CrashmarkError("This video is not ready.")
    lock_project(video.project_id)
    if not Preview.objects.filter(video=video, job__state__in=Job.UNFINISHED).exists():
        job = job_enqueue(PREVIEW_JOB, project=video.project, video_id=video.pk)
        Preview.objects.update_or_create(video=video, defaults={"job": job, "basis": {}, "requests": []})


def make_preview(job: Job, progress: Progress) -> None:
    assert job.video_id
    video = Video.objects.filter(pk=job.video_id).first()
    if video is None:
        return
    setup = setup_of(video.project_id)
    with open_reader(video) as reader:
        outgoing = two_pass_for(video, setup).preview(reader, progress)
    files.delete_folder(_folder(video))
    requests = []
    for number, sent in enumerate(outgoing, 1):
        media = {f"{number}-{name}": data for name, data in sent.files().items() if name != PROMPT}
        for name, data in media.items():
            default_storage.save(f"{_folder(video)}/{name}", ContentFile(data))
        destination = {"step": sent.request.step, "model": sent.service.model, "host": sent.service.host}
        content = {"redacted": sent.redacted, "exact": sent.exact, "prompt": sent.request.prompt, "files": list(media)}
        requests.append(destination | content)
    if not Preview.objects.filter(video=video).update(basis=_basis(video, setup), requests=requests):
        files.delete_folder(files.folder_key(video.uid))


def is_stale(preview: Preview) -> bool:
    """Whether the settings, redaction or masks have changed since it was made."""
    return bool(preview.requests) and preview.basis != _basis(preview.video, setup_of(preview.video.project_id))


def preview_file(video: Video, name: str) -> tuple[bytes, str] | None:
    """Its bytes and its media type."""
    preview = Preview.objects.filter(video=video).first()
    if not (preview and any(name in request["files"] for request in preview.requests)):
        return None
    return files.read_stored(f"{_folder(video)}/{name}"), "video/mp4" if name.endswith(".mp4") else "image/jpeg"


def _folder(video: Video) -> str:
    return files.key(video, "two-pass-preview")


def _basis(video: Video, setup: Setup) -> dict[str, Any]:
    return {"settings": setup.settings.to_json(), "unredacted": setup.unredacted, "masks": video.masks}
