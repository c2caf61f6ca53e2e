"""Where each cut of a video begins and ends. No frame rate is used: every time comes from the frame index."""

import random
from dataclasses import dataclass

from annotator.exchange.exports.base import safe_stem
from annotator.releases.recipe import MARGINS_S
from annotator.releases.snapshot import FrozenVideo
from annotator.video.index import SECOND_US, FrameIndex

MINUTE_US = 60 * SECOND_US
# For our encoder on traffic footage. Rain, snow and night noise cost more, and a still scene less.
BITS_PER_PIXEL = 0.14


@dataclass(frozen=True)
class Cut:
    """Frames `first` to `last` of the video, both included. Frame `first` is at `start_us`."""

    video: FrozenVideo
    minutes: int
    first: int
    last: int
    start_us: int
    duration_us: int

    @property
    def path(self) -> str:
        return f"{self.minutes}min/{self.video.number:06d}_{safe_stem(self.video.path)}_{self.minutes}min.mp4"


def obstacle(video: FrozenVideo, minutes: int) -> str:
    """Why the video has no cut of this length, in words that read well after a number; or nothing."""
    margin = MARGINS_S[minutes]
    if video.duration_us < minutes * MINUTE_US:
        return f"shorter than {minutes} minutes"
    if not video.has_crash:
        return ""
    if video.crash_us is None:
        return "with a crash but no frame"
    if video.crash_us < margin * SECOND_US:
        return f"with under {margin} s before the crash"
    if video.duration_us - video.crash_us < margin * SECOND_US:
        return f"with under {margin} s after the crash"
    return ""


def place_cut(video: FrozenVideo, index: FrameIndex, minutes: int, seed: int) -> Cut | None:
    """For a video with no obstacle. None if the recording has a gap wherever the cut could start.

    The draw depends on this video alone, so its cut stays where it is when the data set grows.
    """
    length_us, margin_us, times = minutes * MINUTE_US, MARGINS_S[minutes] * SECOND_US, index.times_us
    earliest, latest = 0, index.duration_us - length_us
    if video.crash_us is not None:
        earliest = max(earliest, video.crash_us + margin_us - length_us)
        latest = min(latest, video.crash_us - margin_us)
    low, high = int(times.searchsorted(earliest)), int(times.searchsorted(latest, side="right"))
    if low >= high:
        return None
    draw = random.Random(f"cut {seed} {minutes} {video.sha256}").random()
    start_us = index.time_us(low + int(draw * (high - low)))
    first, beyond = times.searchsorted([start_us, start_us + length_us]).tolist()
    end_us = index.time_us(beyond) if beyond < len(index) else index.duration_us
    return Cut(video, minutes, first, beyond - 1, start_us, end_us - start_us)


def estimated_bytes(video: FrozenVideo, minutes: int) -> int:
    frames = video.frame_count * minutes * MINUTE_US / video.duration_us
    return round(frames * int(video.cells["width"]) * int(video.cells["height"]) * BITS_PER_PIXEL / 8)
