"""The audit log, which is also how a change starts work in a higher layer."""

from collections.abc import Iterable
from importlib import import_module
from itertools import islice
from types import ModuleType
from typing import Any

from django.conf import settings

from annotator.projects.bulk import create_many, insert_many
from annotator.projects.models import Event, Project
from annotator.projects.permissions import Actor, person

BATCH = 900


def pipeline() -> ModuleType:
    return import_module(settings.PIPELINE)


def record(kind: str, *, actor: Actor, project: Project | None, video_id: int | None = None, **data: Any) -> Event:
    """Reactions run in the caller's transaction, so a change and the jobs it queues are saved together."""
    event = Event(kind=kind, actor=person(actor), project=project, video_id=video_id, data=data)
    create_many(Event, [event])
    pipeline().react([event])
    return event


def record_each(kind: str, *, actor: Actor, project: Project, data_by_video: Iterable[tuple[int, dict]]) -> None:
    """`record` for many videos at once. Reactions get these events without their ids."""
    user, pairs = person(actor), iter(data_by_video)
    common = {"kind": kind, "actor_id": user and user.pk, "project_id": project.pk}
    while batch := [{"video_id": video_id, "data": data} for video_id, data in islice(pairs, BATCH)]:
        insert_many(Event, (common | own for own in batch))
        pipeline().react([Event(kind=kind, actor=user, project=project, **own) for own in batch])
