"""Background work on a notice's files."""

import hashlib
import shutil

from annotator.fnol.models import Version
from annotator.fnol.outputs.packages import package_of
from annotator.footage import files
from annotator.footage.models import Video
from annotator.footage.space import room_for
from annotator.projects import events
from annotator.projects.jobs.kinds import Progress
from annotator.projects.models import Job
from annotator.projects.permissions import OPERATOR


def keep_evidence(job: Job, progress: Progress) -> None:
    version = _version(job)
    if not version.voided_at:
        package_of(version, progress=progress)
    _copy_linked_original(version.notice.video)


def redact_package(job: Job, progress: Progress) -> None:
    version = _version(job)
    if not version.voided_at:
        package_of(version, redacted=True, progress=progress)


def _version(job: Job) -> Version:
    return Version.objects.get(notice__video=job.video_id, number=job.arguments["version"])


def _copy_linked_original(video: Video) -> None:
    """Recorders overwrite their old files, and a notice cites this one by its checksum."""
    if video.original_key:
        return
    with room_for(video.size), files.scratch_file("original") as scratch:
        with files.open_original(video) as original, scratch.open("wb") as target:
            shutil.copyfileobj(original, target)
        with scratch.open("rb") as copy:
            if hashlib.file_digest(copy, "sha256").hexdigest() != video.sha256:
                raise files.FootageUnavailable(f"{video.path} has changed since it was ingested, so no copy was kept.")
        Video.objects.filter(pk=video.pk).update(original_key=files.store(files.key(video, "original"), scratch))
    events.record("video.copied", actor=OPERATOR, project=video.project, video_id=video.pk, path=video.path)
