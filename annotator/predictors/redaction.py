"""Hides faces and number plates without a model for either.

A plate or a face is a small part of a vehicle or a person, and those are easy to detect. Each one found is reduced to
so few cells that its plate or face cannot be read, however large it is in the picture, while its shape and motion stay.
Detectors miss vehicles at night, so whatever else moves against the scenery is reduced too.
"""

from __future__ import annotations

import math
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Protocol

import cv2
import numpy as np

from annotator.errors import CrashmarkError

if TYPE_CHECKING:
    from annotator.video.reader import FrameReader

# Left, top, right and bottom, in fractions of the picture.
Box = tuple[float, float, float, float]

# Cells along the long side. A plate gets about 8 for its 7 characters, and the face of a standing person 2.
CELLS = {"vehicle": 28, "cycle": 16, "person": 12}
# What moves and is not detected may be all plate or all face, up to this share of the picture's long side.
PLATE_CELLS = 10
LARGEST_PLATE = 0.08
# Added on each side of a detection, as a share of its size.
PADDING = 0.08

COMPARE_WIDTH = 960
BLOCK = 8
CHANGED_LEVELS = 20
CHANGED_PIXELS = 6
SCENERY_US = 30_000_000
SCENERY_PICTURES = 9
# A camera on a pole moves by a few pixels.
SWAY = 2

# In a run, the detector sees a frame this often, and any frame with this much change outside what is hidden.
DETECT_EVERY_US = 500_000
DETECT_ABOVE_CHANGED_SHARE = 0.1


class RedactionFailed(CrashmarkError):
    """The picture could not be made safe, so it must not be used."""


class Detects(Protocol):
    def detect(self, pictures: list[np.ndarray]) -> Sequence[Sequence[Any]]:
        """For each picture, things with `kind`, `x1`, `y1`, `x2` and `y2`."""


@dataclass(frozen=True, eq=False)
class Region:
    box: Box
    # How many cells are left along its long side. With none, it is painted black.
    cells: int
    # Stretched over the box, it is 1 on the parts to hide. None hides the whole box.
    shape: np.ndarray | None = None


def check_mask(mask: Sequence[float]) -> Box:
    """A camera's fixed mask, or a message that says how to write one."""
    if len(mask) != 4 or not (0 <= mask[0] < mask[2] <= 1 and 0 <= mask[1] < mask[3] <= 1):
        raise CrashmarkError("A mask is left, top, right and bottom, in fractions of the picture: 0.7,0,1,0.25.")
    return mask[0], mask[1], mask[2], mask[3]


@dataclass(frozen=True)
class Redactor:
    """`masks` are always painted black."""

    detector: Detects
    masks: Sequence[Sequence[float]] = ()

    def __post_init__(self) -> None:
        for mask in self.masks:
            check_mask(mask)

    def on(self, video: FrameReader) -> VideoRedactor:
        return VideoRedactor(self, video)

    def find(self, picture: np.ndarray) -> list[Region]:
        try:
            (found,) = self.detector.detect([picture])
            regions = [Region(_padded(thing), CELLS[thing.kind]) for thing in found]
        except Exception as error:
            raise RedactionFailed(f"Faces and plates could not be hidden: {error}") from error
        return regions + [Region(check_mask(mask), 0) for mask in self.masks]


class VideoRedactor:
    """Redacts whole RGB pictures of one video, at any size. Crop and draw on them afterwards."""

    def __init__(self, redactor: Redactor, video: FrameReader) -> None:
        self._redactor = redactor
        self._video = video
        self._regions: dict[int, list[Region]] = {}
        self._scenery: dict[int, list[np.ndarray]] = {}

    def redact(self, frame: int, picture: np.ndarray) -> np.ndarray:
        """A redacted copy of a frame's picture. Raises RedactionFailed."""
        return hide(picture, self._find(frame, picture))

    def for_run(
        self, first: int, last: int, progress: Callable[[float], None] = lambda share: None
    ) -> Callable[[int, np.ndarray], np.ndarray]:
        """Like `redact` for frames first to last, but detecting on two frames a second: an `edit` for `render_clip`.

        A part of any other frame stays sharp only if it lies outside everything hidden on the detected frames before
        and after it, and looks as it did on one of them.
        """
        time_us = self._video.index.time_us
        frames = [first]
        for frame in range(first + 1, last + 1):
            if frame == last or time_us(frame + 1) - time_us(frames[-1]) > DETECT_EVERY_US:
                frames.append(frame)
        views = []
        for frame, picture in self._video.pictures(frames):
            views.append((self._find(frame, picture), self._for_comparing(picture)))
            progress(len(views) / len(frames))

        def edit(frame: int, picture: np.ndarray) -> np.ndarray:
            if not first <= frame <= last:
                return self.redact(frame, picture)
            # A detected frame takes its neighbours' regions too, in case the detector missed something on it.
            near = views[max(0, bisect_left(frames, frame) - 1) : bisect_right(frames, frame) + 1]
            regions = [region for found, _ in near for region in found]
            now = self._for_comparing(picture)
            changed = _uncovered(np.all([_changed_blocks(now, then) for _, then in near], axis=0), regions)
            if changed.mean() > DETECT_ABOVE_CHANGED_SHARE:
                return hide(picture, regions + self._find(frame, picture))
            return hide(picture, regions + _regions_of(changed))

        return edit

    def _find(self, frame: int, picture: np.ndarray) -> list[Region]:
        if frame not in self._regions:
            regions = self._redactor.find(picture)
            now = self._for_comparing(picture)
            # Not a majority: a crashed vehicle can stand still for most of the time.
            moved = np.mean([_changed_blocks(now, then, sway=SWAY) for then in self._scenery_at(frame)], axis=0) > 0.3
            self._regions[frame] = regions + _regions_of(_uncovered(moved, regions))
        return self._regions[frame]

    def _scenery_at(self, frame: int) -> list[np.ndarray]:
        """A few pictures from around the frame's time, to tell what moves from what is always there."""
        index = self._video.index
        period = index.time_us(frame) // SCENERY_US
        if period not in self._scenery:
            end = min(index.duration_us, (period + 1) * SCENERY_US)
            times = np.linspace(max(0, end - SCENERY_US), end, SCENERY_PICTURES)
            pictures = self._video.pictures(index.frame_at(round(time)) for time in times)
            self._scenery[period] = [self._for_comparing(picture) for _, picture in pictures]
        return self._scenery[period]

    def _for_comparing(self, picture: np.ndarray) -> np.ndarray:
        scale = min(1, COMPARE_WIDTH / self._video.width)
        size = [BLOCK * max(1, round(side * scale / BLOCK)) for side in (self._video.width, self._video.height)]
        return cv2.resize(cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY), size, interpolation=cv2.INTER_AREA)


def hide(picture: np.ndarray, regions: Sequence[Region]) -> np.ndarray:
    """Where regions overlap, the coarsest shows. Each is reduced from the same source, so blur does not add up."""

    def cell_pixels(region: Region) -> float:
        return max(picture[_slices(region.box, picture.shape)].shape[:2]) / region.cells

    black = [region for region in regions if not region.cells]
    source = _painted_black(picture.copy(), black)
    hidden = source.copy()
    for region in sorted((region for region in regions if region.cells), key=cell_pixels):
        where, cell = _slices(region.box, picture.shape), cell_pixels(region)
        height, width = source[where].shape[:2]
        if cell > 1 and width and height:
            size = max(1, round(width / cell)), max(1, round(height / cell))
            reduced = cv2.resize(cv2.resize(source[where], size, interpolation=cv2.INTER_AREA), (width, height))
            if region.shape is not None:
                shape = cv2.resize(region.shape, (width, height), interpolation=cv2.INTER_NEAREST_EXACT)
                reduced = cv2.copyTo(reduced, shape, hidden[where].copy())
            hidden[where] = reduced
    return _painted_black(hidden, black)


def _painted_black(picture: np.ndarray, regions: Iterable[Region]) -> np.ndarray:
    for region in regions:
        picture[_slices(region.box, picture.shape)] = 0
    return picture


def _padded(thing: Any) -> Box:
    across, down = PADDING * (thing.x2 - thing.x1), PADDING * (thing.y2 - thing.y1)
    if not (across >= 0 and down >= 0):
        raise ValueError("the detector gave a box that is not one.")
    return max(0, thing.x1 - across), max(0, thing.y1 - down), min(1, thing.x2 + across), min(1, thing.y2 + down)


def _slices(box: Box, shape: Sequence[int], *, inside: bool = False) -> tuple[slice, slice]:
    """The cells of an array that a box touches, or only those wholly inside it."""
    low, high = (math.ceil, math.floor) if inside else (math.floor, math.ceil)
    left, top, right, bottom = box
    return slice(low(top * shape[0]), high(bottom * shape[0])), slice(low(left * shape[1]), high(right * shape[1]))


def _changed_blocks(now: np.ndarray, then: np.ndarray, *, sway: int = 0) -> np.ndarray:
    """Where `now` is brighter or darker than anything within `sway` pixels was."""
    around = np.ones((2 * sway + 1, 2 * sway + 1), np.uint8)
    change = cv2.max(cv2.subtract(now, cv2.dilate(then, around)), cv2.subtract(cv2.erode(then, around), now))
    blocks = (change > CHANGED_LEVELS).reshape(len(now) // BLOCK, BLOCK, -1, BLOCK)
    return blocks.sum(axis=1, dtype=np.uint8).sum(axis=2) > CHANGED_PIXELS


def _uncovered(changed: np.ndarray, regions: Iterable[Region]) -> np.ndarray:
    """The changed blocks and their neighbours, less those that lie wholly inside a hidden box."""
    blocks = cv2.dilate(changed.astype(np.uint8), np.ones((3, 3), np.uint8))
    for region in regions:
        if region.shape is None:
            blocks[_slices(region.box, blocks.shape, inside=True)] = 0
    return blocks


def _regions_of(blocks: np.ndarray) -> list[Region]:
    rows, columns = blocks.shape
    _, labels, boxes, _ = cv2.connectedComponentsWithStats(blocks)
    regions = []
    for label, (left, top, width, height, _) in enumerate(boxes[1:].tolist(), 1):
        plates = max(1, max(width, height) / max(rows, columns) / LARGEST_PLATE)
        box = left / columns, top / rows, (left + width) / columns, (top + height) / rows
        shape = (labels[top : top + height, left : left + width] == label).astype(np.uint8)
        regions.append(Region(box, round(PLATE_CELLS * plates), shape))
    return regions
