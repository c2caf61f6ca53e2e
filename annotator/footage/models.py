from __future__ import annotations

import uuid
from datetime import UTC, datetime, timedelta
from functools import cache
from zoneinfo import ZoneInfo, available_timezones

from django.core.exceptions import ValidationError
from django.db import models
from django.utils.timezone import now

from annotator.projects.models import Job, Project, User, between

known_timezones = cache(available_timezones)


def validate_timezone(name: str) -> None:
    if name not in known_timezones():
        raise ValidationError(f"“{name}” is not a time zone. Use a name such as America/Chicago.")


class Place(models.Model):
    timezone = models.CharField("time zone", max_length=64, blank=True, validators=[validate_timezone])
    latitude = models.FloatField(null=True, blank=True, validators=between(-90, 90))
    longitude = models.FloatField(null=True, blank=True, validators=between(-180, 180))

    class Meta:
        abstract = True


class Camera(Place):
    project = models.ForeignKey(Project, on_delete=models.CASCADE, related_name="cameras")
    name = models.CharField(max_length=200)
    road = models.CharField(max_length=200, blank=True)
    # Boxes [x1, y1, x2, y2], in picture fractions, that redaction always hides.
    masks = models.JSONField(default=list, blank=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "name"], name="one_camera_per_name")]

    def __str__(self) -> str:
        return self.name


class Video(Place):
    """Its own time zone and coordinates are set only where they differ from its camera's."""

    class State(models.TextChoices):
        PREPARING = "preparing"
        READY = "ready"
        FAILED = "failed"

    project = models.ForeignKey(Project, on_delete=models.CASCADE, related_name="videos")
    # All that annotators learn of it, since a file's name often gives the answer.
    uid = models.UUIDField(default=uuid.uuid4, unique=True)
    path = models.CharField(max_length=1000)
    created_at = models.DateTimeField(default=now)

    sha256 = models.CharField(max_length=64)
    size = models.BigIntegerField()
    # Empty when the original stays at source_path.
    original_key = models.CharField(max_length=200, blank=True)
    source_path = models.TextField(blank=True)
    source_modified_ns = models.BigIntegerField(null=True)

    state = models.CharField(max_length=10, choices=State, default=State.PREPARING)
    error = models.TextField(blank=True)
    warnings = models.JSONField(default=list)
    # Empty when the original is itself playable.
    playable_key = models.CharField(max_length=200, blank=True)
    codec = models.CharField(max_length=40, blank=True)
    frame_count = models.IntegerField(default=0)
    duration_us = models.BigIntegerField(default=0)
    width = models.IntegerField(default=0)
    height = models.IntegerField(default=0)
    has_thumbnails = models.BooleanField(default=False)

    camera = models.ForeignKey(Camera, null=True, blank=True, on_delete=models.SET_NULL, related_name="videos")
    started_at = models.DateTimeField("start time", null=True, blank=True)
    weather = models.CharField(max_length=100, blank=True)
    day_time = models.CharField("time of day", max_length=100, blank=True)
    metadata = models.JSONField(default=dict, blank=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["project", "path"], name="one_video_per_path"),
            models.UniqueConstraint(fields=["project", "sha256"], name="one_video_per_content"),
        ]

    def __str__(self) -> str:
        return self.path

    @property
    def folder(self) -> str:
        return f"videos/{self.uid}"

    @property
    def zone(self) -> ZoneInfo | None:
        name = self.timezone or (self.camera.timezone if self.camera else "")
        return ZoneInfo(name) if name else None

    @property
    def coordinates(self) -> tuple[float, float] | None:
        latitude, longitude = (
            getattr(self.camera, axis, None) if getattr(self, axis) is None else getattr(self, axis)
            for axis in ("latitude", "longitude")
        )
        return None if latitude is None or longitude is None else (latitude, longitude)

    @property
    def masks(self) -> list[list[float]]:
        return self.camera.masks if self.camera else []

    def clock_time(self, time_us: int) -> datetime | None:
        """The moment of a frame, in the video's zone. The sum is taken in UTC, where no hour repeats."""
        if self.started_at is None:
            return None
        return (self.started_at.astimezone(UTC) + timedelta(microseconds=time_us)).astimezone(self.zone or UTC)


class Upload(models.Model):
    """A file on its way in, part by part."""

    class State(models.TextChoices):
        RECEIVING = "receiving"
        JOINING = "joining"
        DONE = "done"

    project = models.ForeignKey(Project, on_delete=models.CASCADE, related_name="uploads")
    user = models.ForeignKey(User, on_delete=models.PROTECT, related_name="+")
    uid = models.UUIDField(default=uuid.uuid4, unique=True)
    path = models.CharField(max_length=1000)
    size = models.BigIntegerField()
    part_size = models.BigIntegerField()
    touched_at = models.DateTimeField(default=now)
    # The hash of the parts' hashes that the sender named, and the job that joins those parts.
    digest = models.CharField(max_length=64, blank=True)
    job = models.ForeignKey(Job, null=True, on_delete=models.SET_NULL, related_name="+")
    video = models.ForeignKey(Video, null=True, on_delete=models.CASCADE, related_name="+")
    is_new = models.BooleanField(null=True)

    @property
    def folder(self) -> str:
        return f"uploads/{self.uid}"

    @property
    def part_count(self) -> int:
        return -(-self.size // self.part_size)

    @property
    def state(self) -> str:
        if self.video_id:
            return self.State.DONE
        return self.State.JOINING if self.job and self.job.state in Job.UNFINISHED else self.State.RECEIVING

    @property
    def error(self) -> str:
        return self.job.error if self.job else ""


class Part(models.Model):
    """Stored under its hash, so that a part with other content never replaces it."""

    upload = models.ForeignKey(Upload, on_delete=models.CASCADE, related_name="parts", db_index=False)
    number = models.PositiveIntegerField()
    sha256 = models.CharField(max_length=64)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["upload", "number", "sha256"], name="one_part_per_content")]
        ordering = ["number"]

    @property
    def key(self) -> str:
        return f"{self.upload.folder}/{self.number}-{self.sha256}"
