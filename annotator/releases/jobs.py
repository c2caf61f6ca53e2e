"""Writes a release's files. A file that has been stored is never written again."""

import hashlib
import json
import uuid
from collections.abc import Sequence
from datetime import timedelta
from itertools import count
from pathlib import Path
from typing import Any

from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db import transaction
from django.db.models import Q
from django.utils.timezone import now

from annotator.fnol.outputs.archives import write_archive
from annotator.footage import files
from annotator.footage.frames import frame_index
from annotator.footage.space import sparing_the_reserve
from annotator.projects import events
from annotator.projects.jobs.kinds import Postpone, Progress
from annotator.projects.models import Job
from annotator.projects.permissions import OPERATOR
from annotator.releases import tables
from annotator.releases.contents import Contents
from annotator.releases.cuts import Cut, place_cut
from annotator.releases.models import Release, ReleaseFile
from annotator.releases.recipe import Recipe
from annotator.releases.rendering import Clip, footage_of, parts_of, render_part
from annotator.releases.snapshot import Snapshot

TURN_WAIT = timedelta(seconds=30)


def build_release(job: Job, progress: Progress) -> None:
    release = Release.objects.select_related("project").filter(job=job, finished_at=None).first()
    if release is None:
        return
    try:
        _build(release, job, progress)
    finally:
        if not Release.objects.filter(pk=release.pk).exists():
            files.delete_folder(release.folder)


def _build(release: Release, job: Job, progress: Progress) -> None:
    recipe = Recipe(**release.recipe)
    if release.summary is None:
        # Beside rendering, the tables are no part of the wait.
        _write_tables(release, recipe, (lambda _: progress(0)) if recipe.render else progress)
    if recipe.render:
        _wait_for_turn(job)
        _render(release, sparing_the_reserve(progress))
    with transaction.atomic():
        if Release.objects.filter(pk=release.pk, finished_at=None).update(finished_at=now()):
            events.record("release.built", actor=OPERATOR, project=release.project, name=release.name)


def _write_tables(release: Release, recipe: Recipe, progress: Progress) -> None:
    contents = Contents(Snapshot.from_bytes(files.read_stored(release.snapshot_key)), recipe)
    cuts = _place_cuts(release, contents, progress)
    summary = contents.summary()
    if recipe.render:
        # Stored, so that rendering matches the tables even if it is finished by a later version of Crashmark.
        default_storage.save(release.parts_key, ContentFile(json.dumps(parts_of(cuts)).encode()))
    with files.scratch_file("tables.zip") as scratch:
        write_archive(scratch, tables.members(release, contents, cuts, summary), release.created_at)
        _keep(release, f"{release.slug}.zip", scratch, summary=summary)


def _wait_for_turn(job: Job) -> None:
    """Rendering takes hours, and two releases at once could leave no worker for new videos."""
    earlier = Q(job__state__in=Job.UNFINISHED, job__lt=job.pk)
    # A release that is tried again can find a later one under way.
    later = Q(job__state=Job.State.RUNNING, job__gt=job.pk)
    if Release.objects.filter(earlier | later, recipe__render=True).exists():
        raise Postpone(TURN_WAIT, "Waiting for another release to be rendered.")


def _place_cuts(release: Release, contents: Contents, progress: Progress) -> list[Cut]:
    cuts = []
    for frozen in contents.videos:
        progress(frozen.number / len(contents.videos))
        if lengths := [minutes for minutes, obstacles in contents.obstacles.items() if frozen not in obstacles]:
            with footage_of(release.project, frozen.path, frozen.sha256) as video:
                index = frame_index(video)
            for minutes in lengths:
                if cut := place_cut(frozen, index, minutes, contents.recipe.seed):
                    cuts.append(cut)
                else:
                    contents.obstacles[minutes][frozen] = "with no frame where the cut would start"
    return sorted(cuts, key=lambda cut: cut.minutes)


def _render(release: Release, progress: Progress) -> None:
    stored = set(release.files.values_list("name", flat=True))
    planned = json.loads(files.read_stored(release.parts_key))
    parts = {f"{release.slug}-{name}.zip": [Clip(*clip) for clip in part] for name, part in planned.items()}
    waiting = {name: part for name, part in parts.items() if name not in stored}
    total = sum(map(_frames, parts.values()))
    done = count(total - sum(map(_frames, waiting.values())))
    for name, part in waiting.items():
        with files.scratch_file("part.zip") as scratch:
            render_part(release.project, part, scratch, release.created_at, lambda: progress(next(done) / total))
            _keep(release, name, scratch)


def _frames(clips: Sequence[Clip]) -> int:
    return sum(clip.last - clip.first + 1 for clip in clips)


def _keep(release: Release, name: str, scratch: Path, **changes: Any) -> None:
    with scratch.open("rb") as file:
        facts = {"sha256": hashlib.file_digest(file, "sha256").hexdigest(), "size": scratch.stat().st_size}
    # A key of its own, so that a worker given up for dead cannot overwrite what its successor stored.
    key = files.store(f"{release.folder}/{uuid.uuid4().hex}.zip", scratch)
    with transaction.atomic():
        present = Release.objects.select_for_update().filter(pk=release.pk)
        if kept := bool(present) and not release.files.filter(name=name).exists():
            ReleaseFile.objects.create(release=release, name=name, key=key, **facts)
            present.update(**changes)
    if not kept:
        default_storage.delete(key)
