"""`coco`: a ZIP of annotations.json and each crash's impact frame."""

import io
import json
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from itertools import islice
from tempfile import TemporaryFile
from typing import IO, Any
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from django.conf import settings
from django.db.models import Q

from annotator.errors import CrashmarkError
from annotator.exchange.boxes import corners
from annotator.exchange.exports.base import ExportKind, Scope, Summary, safe_stem, summarize
from annotator.exchange.exports.labels import label_of, label_rules, labelled_videos, with_labels
from annotator.footage.files import open_playable
from annotator.footage.frames import frame_png
from annotator.footage.models import Video
from annotator.labeling.models import Label
from annotator.labeling.queries.library import status_of
from annotator.scoring.consensus import Status
from annotator.scoring.vocabulary import MEAN_BOX_HEIGHT, MEAN_BOX_WIDTH, CrashType, Verdict
from annotator.wording import counted

CATEGORY_IDS = {kind.value: number for number, kind in enumerate(CrashType, 1)}
DEFAULT_BOX = (round(MEAN_BOX_WIDTH, 3), round(MEAN_BOX_HEIGHT, 3))
_VISIBLE = 2
_BATCH = 500
_LISTS = ("videos", "images", "annotations")
_FILE_FIELDS = ("uid", "frame_count", "size", "original_key", "playable_key", "source_path", "source_modified_ns")


def _summarize(scope: Scope) -> Summary:
    crashes = labelled_videos(scope).filter(tally__label__verdict=Verdict.CRASH).exclude(tally__status=Status.UNUSABLE)
    partial = crashes.filter(Q(tally__label__frame=None) | Q(tally__label__x=None) | Q(tally__label__type="")).count()
    note = f"No annotation for {counted(partial, 'crash label')} without a frame, point or type."
    return summarize(scope.project, label_rules(scope), [note] if partial else [])


def _chunks(scope: Scope) -> Iterator[bytes]:
    """Takes the labels at one moment and checks the footage, before the first byte goes out."""
    with ExitStack() as stack:
        lists = {name: _Spool(stack.enter_context(TemporaryFile("w+", dir=settings.SCRATCH))) for name in _LISTS}
        heading = _heading(scope)
        for video in with_labels(scope, *_FILE_FIELDS):
            label = label_of(video)
            lists["videos"].add(_video(video, label))
            if label and label.frame is not None:
                with _naming(video):
                    open_playable(video).close()
                lists["images"].add(_image(video, label))
                lists["annotations"].add(*_annotations(video, label))
        return _zipped(scope, heading, lists, stack.pop_all())


class _Spool:
    """A list of JSON texts, kept on disk so that memory does not grow with the project."""

    def __init__(self, file: IO[str]) -> None:
        self._file, self.length = file, 0

    def add(self, *entries: dict[str, Any]) -> None:
        self._file.writelines(f"{json.dumps(entry)}\n" for entry in entries)
        self.length += len(entries)

    def __iter__(self) -> Iterator[str]:
        self._file.seek(0)
        return (line[:-1] for line in self._file)


def _heading(scope: Scope) -> dict[str, Any]:
    categories = [
        {"id": number, "name": name, "supercategory": "crash", "keypoints": ["impact"], "skeleton": []}
        for name, number in CATEGORY_IDS.items()
    ]
    info = {"description": scope.project.name, "summary": str(_summarize(scope))}
    return {"info": info, "licenses": [], "categories": categories}


def _video(video: Video, label: Label | None) -> dict[str, Any]:
    return {
        "id": video.pk,
        "name": video.path,
        "file_name": video.path,
        "width": video.width,
        "height": video.height,
        "frames": video.frame_count,
        "duration": video.duration_us / 1e6,
        "camera": video.camera.name if video.camera else None,
        "status": status_of(video),
        "crash": label.verdict if label else None,
    }


def _image(video: Video, label: Label) -> dict[str, Any]:
    return {
        "id": video.pk,
        "video_id": video.pk,
        "frame_id": label.frame,
        "time": (label.time_us or 0) / 1e6,
        "file_name": f"images/{video.pk:06d}_{safe_stem(video.path)}_{label.frame}.png",
        "width": video.width,
        "height": video.height,
    }


def _annotations(video: Video, label: Label) -> list[dict[str, Any]]:
    if label.x is None or label.y is None or not label.type:
        return []
    drawn = (label.box_width, label.box_height) if label.box_width and label.box_height else None
    x1, y1, x2, y2 = corners(label.x, label.y, *(drawn or DEFAULT_BOX))
    left, top, right, bottom, x, y = (
        round(share * size, 2)
        for share, size in zip((x1, y1, x2, y2, label.x, label.y), (video.width, video.height) * 3, strict=True)
    )
    width, height = round(right - left, 2), round(bottom - top, 2)
    annotation = {
        "id": video.pk,
        "image_id": video.pk,
        "video_id": video.pk,
        "category_id": CATEGORY_IDS[label.type],
        "bbox": [left, top, width, height],
        "bbox_source": "drawn" if drawn else "default",
        "area": round(width * height, 2),
        "iscrowd": 0,
        "keypoints": [x, y, _VISIBLE],
        "num_keypoints": 1,
    }
    return [annotation]


class _Pipe(io.RawIOBase):
    """Lets ZipFile write an archive that is sent as it is made."""

    def __init__(self) -> None:
        self._pieces: list[bytes] = []

    def write(self, data: Any) -> int:
        self._pieces.append(bytes(data))
        return len(data)

    def drain(self) -> bytes:
        pieces, self._pieces = self._pieces, []
        return b"".join(pieces)


def _zipped(scope: Scope, heading: dict[str, Any], lists: dict[str, _Spool], spools: ExitStack) -> Iterator[bytes]:
    pipe = _Pipe()
    with spools, ZipFile(pipe, "w") as archive:
        with archive.open(_entry("annotations.json"), "w") as document:
            for text in _document(heading, lists):
                document.write(text.encode())
                if piece := pipe.drain():
                    yield piece
        for done, (name, picture) in enumerate(_pictures(lists["images"]), 1):
            archive.writestr(_entry(name), picture, compresslevel=0)
            scope.progress(done / lists["images"].length)
            yield pipe.drain()
    yield pipe.drain()


def _document(heading: dict[str, Any], lists: dict[str, _Spool]) -> Iterator[str]:
    yield json.dumps(heading).removesuffix("}")
    for name, entries in lists.items():
        yield f', "{name}": ['
        yield from (f", {entry}" if number else entry for number, entry in enumerate(entries))
        yield "]"
    yield "}"


def _pictures(spool: _Spool) -> Iterator[tuple[str, bytes]]:
    images = map(json.loads, spool)
    while batch := list(islice(images, _BATCH)):
        videos = Video.objects.in_bulk([image["video_id"] for image in batch])
        for image in batch:
            if (video := videos.get(image["video_id"])) is None:
                raise CrashmarkError(f"The video of {image['file_name']} was removed during the export.")
            with _naming(video):
                picture = frame_png(video, image["frame_id"])
            yield image["file_name"], picture


def _entry(name: str) -> ZipInfo:
    """Undated, so that the same labels give the same bytes. Streaming readers need even a PNG to be "deflated"."""
    entry = ZipInfo(name)
    entry.compress_type, entry.external_attr = ZIP_DEFLATED, 0o100644 << 16
    return entry


@contextmanager
def _naming(video: Video) -> Iterator[None]:
    try:
        yield
    except (CrashmarkError, OSError) as error:
        raise CrashmarkError(f"{video.path}: {getattr(error, 'strerror', None) or error}") from error


COCO = ExportKind(
    title="COCO",
    description="Each crash's impact frame at full size, with its point, box and type in annotations.json.",
    summarize=_summarize,
    chunks=_chunks,
    extension="zip",
    content_type="application/zip",
)
