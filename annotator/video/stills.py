"""Single frames as image files, and the cache behind the player in browsers that withhold WebCodecs."""

import threading
import time
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

import numpy as np
from cachetools import LRUCache

from annotator.video.reader import FrameReader

JPEG_QUALITY = 88
MAX_READERS = 8
# An open reader keeps a removed video on the disk.
IDLE_SECONDS = 300
# A decoder holds some twenty pictures, so fewer readers stay open on large video: about 200 MB in all.
_MAX_READER_PIXELS = 3 * 1920 * 1088
# Requests within this many frames of a reader's last one are taken to come from the same viewer.
_NEARBY = 120
_READERS_PER_VIDEO = 2
# Stepping back means decoding from a keyframe, so this many frames are kept on the way for the steps to come.
_BACKWARD_RUN = 40
# A browser's parallel requests arrive a little out of order, so a short stretch that is skipped is kept too.
_FORWARD_RUN = 6


def encode_jpeg(picture: np.ndarray, quality: int = JPEG_QUALITY) -> bytes:
    import cv2

    return _encode(".jpg", picture, [cv2.IMWRITE_JPEG_QUALITY, quality])


def encode_png(picture: np.ndarray) -> bytes:
    return _encode(".png", picture, [])


def _encode(extension: str, picture: np.ndarray, settings: list[int]) -> bytes:
    import cv2

    stored = cv2.cvtColor(picture, cv2.COLOR_RGB2BGR) if picture.ndim == 3 else picture
    return cv2.imencode(extension, stored, settings)[1].tobytes()


@dataclass(eq=False)
class _Viewer:
    """An open reader and where it is being used."""

    key: Hashable
    frame: int
    reader: FrameReader | None = None
    decoded: int | None = None
    pixels: int = 0
    users: int = 0
    used_at: float = 0
    lock: threading.Lock = field(default_factory=threading.Lock)

    def frames_to_read(self, frame: int) -> range:
        if self.reader is not None and self.decoded is not None:
            if 0 < self.decoded - frame <= _NEARBY:
                return range(max(self.reader.index.keyframe_before(frame), frame - _BACKWARD_RUN + 1), frame + 1)
            if 0 < frame - self.decoded <= _FORWARD_RUN:
                return range(self.decoded + 1, frame + 1)
        return range(frame, frame + 1)


def _crowded(viewers: list[_Viewer]) -> bool:
    return len(viewers) > MAX_READERS or sum(viewer.pixels for viewer in viewers) > _MAX_READER_PIXELS


class StillCache:
    """JPEGs of frames, up to max_bytes of them, and a few readers kept where they were last used. Thread-safe."""

    def __init__(self, max_bytes: int) -> None:
        self._stills: LRUCache[tuple[Hashable, int, int | None], bytes] = LRUCache(max_bytes, len)
        self._viewers: list[_Viewer] = []
        self._decoding: list[_Viewer] = []
        self._lock = threading.Condition()
        self._sweeping = False

    def jpeg(self, key: Hashable, open_reader: Callable[[], FrameReader], frame: int, width: int | None) -> bytes:
        """A frame of the video that key stands for. The cache closes the readers that it opens."""
        if still := self._cached(key, frame, width):
            return still
        viewer = self._borrow(key, frame)
        try:
            with viewer.lock:
                return self._cached(key, frame, width) or self._read(viewer, open_reader, frame, width)
        finally:
            with self._lock:
                viewer.users -= 1
                viewer.used_at = time.monotonic()
                self._close_spare_readers()
                if not self._sweeping:
                    self._sweeping = True
                    threading.Thread(target=self._sweep, daemon=True).start()

    def _cached(self, key: Hashable, frame: int, width: int | None) -> bytes | None:
        with self._lock:
            return self._stills.get((key, frame, width))

    def _borrow(self, key: Hashable, frame: int) -> _Viewer:
        with self._lock:
            own = [viewer for viewer in self._viewers if viewer.key == key]
            viewer = min(own, key=lambda viewer: abs(viewer.frame - frame), default=None)
            if viewer is None or abs(viewer.frame - frame) > _NEARBY:
                viewer = own[0] if len(own) >= _READERS_PER_VIDEO else _Viewer(key, frame)
            self._viewers = [other for other in self._viewers if other is not viewer] + [viewer]
            viewer.frame = frame
            viewer.users += 1
            return viewer

    def _read(self, viewer: _Viewer, open_reader: Callable[[], FrameReader], frame: int, width: int | None) -> bytes:
        reader = viewer.reader = viewer.reader or open_reader()
        viewer.pixels = reader.width * reader.height
        reader.index.check_frame(frame)
        still = b""
        with self._room_for(viewer):
            for number in viewer.frames_to_read(frame):
                still = self._cached(viewer.key, number, width) or encode_jpeg(reader.picture(number, width=width))
                with self._lock:
                    self._stills[viewer.key, number, width] = still
        viewer.decoded = frame
        return still

    @contextmanager
    def _room_for(self, viewer: _Viewer) -> Iterator[None]:
        """Wait until one more decoder fits in memory."""
        with self._lock:
            self._lock.wait_for(lambda: not self._decoding or not _crowded([*self._decoding, viewer]))
            self._decoding.append(viewer)
            self._close_spare_readers()
        try:
            yield
        finally:
            with self._lock:
                self._decoding.remove(viewer)
                self._lock.notify_all()

    def _sweep(self) -> None:
        while True:
            time.sleep(IDLE_SECONDS / 2)
            with self._lock:
                self._close_spare_readers()
                if not self._viewers:
                    self._sweeping = False
                    return

    def _close_spare_readers(self) -> None:
        """Those long idle, and then the longest unused until the rest fit the limits. The latest always fits."""
        for viewer in [viewer for viewer in self._viewers if not viewer.users]:
            crowded = _crowded(self._viewers) and viewer is not self._viewers[-1]
            if crowded or viewer.reader is None or time.monotonic() - viewer.used_at > IDLE_SECONDS:
                self._viewers.remove(viewer)
                if viewer.reader is not None:
                    viewer.reader.close()
