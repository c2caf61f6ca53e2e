"""Where a video's files are kept, and how to open them. All that derives from a video lies under its folder."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO, cast
from uuid import UUID

from django.conf import settings
from django.core.files import File
from django.core.files.storage import default_storage

from annotator.errors import CrashmarkError, StorageAway
from annotator.footage.models import Video
from annotator.footage.sources import Source, Stamp, source_at

INDEX = "index.gz"
THUMBNAILS = "thumbnails.json"
POSTER = "poster.jpg"


class FootageUnavailable(CrashmarkError):
    pass


def folder_key(uid: UUID | str) -> str:
    return Video(uid=uid).folder


def key(video: Video, name: str) -> str:
    return f"{video.folder}/{name}"


def sheet_key(video: Video, sheet: int) -> str:
    return key(video, f"thumbnails-{sheet}.jpg")


def open_stored(storage_key: str) -> BinaryIO:
    return cast(BinaryIO, default_storage.open(storage_key))


def read_stored(storage_key: str) -> bytes:
    with open_stored(storage_key) as file:
        return file.read()


def open_original(video: Video) -> BinaryIO:
    return open_stored(video.original_key) if video.original_key else linked_source(video).open()


def open_playable(video: Video) -> BinaryIO:
    return open_stored(video.playable_key) if video.playable_key else open_original(video)


def stored_address(storage_key: str) -> str:
    """What the web server's `send_file` takes."""
    return default_storage.url(storage_key) if settings.STORAGE_URL else default_storage.path(storage_key)


def playable_address(video: Video) -> str:
    stored = video.playable_key or video.original_key
    return stored_address(stored) if stored else linked_source(video).address()


def linked_source(video: Video) -> Source:
    """A linked file is used only while it is as it was, or its frames might not be the ones labelled."""
    source = source_at(video.source_path)
    try:
        if source.stamp() == stamp_of(video):
            return source
    except StorageAway:
        raise
    except OSError:
        pass
    raise FootageUnavailable(
        "This video's linked file has been moved or changed. Ingest the original again to restore it."
    )


def stamp_of(video: Video) -> Stamp:
    return Stamp(video.size, video.source_modified_ns)


@contextmanager
def scratch_file(name: str) -> Iterator[Path]:
    """A path on the data folder's disk, from which `store` can move a file instead of copying it."""
    with tempfile.TemporaryDirectory(dir=settings.SCRATCH) as folder:
        yield Path(folder) / name


class _Movable(File):
    def temporary_file_path(self) -> str:
        return str(self.name)


def store(storage_key: str, scratch: Path) -> str:
    with scratch.open("rb") as file:
        return default_storage.save(storage_key, _Movable(file))


def fetch(storage_key: str, scratch: Path) -> Path:
    with open_stored(storage_key) as source, scratch.open("wb") as target:
        shutil.copyfileobj(source, target)
    return scratch


def outlast_power_cut(scratch: Path) -> None:
    """For a file about to be stored, whose sender will be told that it has arrived."""
    if not settings.STORAGE_URL:
        with scratch.open("rb") as file:
            os.fsync(file.fileno())


def keys_below(storage_key: str = "") -> Iterator[str]:
    folders, files = _listed(storage_key)
    prefix = storage_key and f"{storage_key}/"
    yield from (prefix + name for name in sorted(files))
    for folder in sorted(folders):
        yield from keys_below(prefix + folder)


def _listed(storage_key: str) -> tuple[list[str], list[str]]:
    try:
        return default_storage.listdir(storage_key)
    except FileNotFoundError:
        return [], []


def delete_folder(storage_key: str) -> None:
    folders, files = _listed(storage_key)
    for folder in folders:
        delete_folder(f"{storage_key}/{folder}")
    for name in files:
        default_storage.delete(f"{storage_key}/{name}")
    if not settings.STORAGE_URL:
        default_storage.delete(storage_key)
