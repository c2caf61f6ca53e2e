"""Turns a video into tokens, holding five minutes of it at a time."""

import math
from collections.abc import Callable, Iterator
from itertools import islice, pairwise

import numpy as np

from annotator.errors import CrashmarkError
from annotator.predictors.base import Progress
from annotator.predictors.hybrid_mamba.encoder import Encoder
from annotator.predictors.hybrid_mamba.regions import Seen, describe
from annotator.predictors.hybrid_mamba.sampling import motion_variance, rates_for, sample_times
from annotator.predictors.hybrid_mamba.tokens import Tokens
from annotator.predictors.motion.groups import Groups, find_groups
from annotator.predictors.motion.predictor import frames_every
from annotator.predictors.motion.scan import STRETCH_S, TICK_US, TICKS_PER_S, Stretch, scan
from annotator.video.index import SECOND_US, FrameIndex
from annotator.video.reader import FrameReader

SCAN_PIXELS = 384 * 216
MOST_OBLONG = 12
# Seconds are ranked among those of the same block.
BLOCK_S = 300


def extract(video: FrameReader, encoder: Encoder, progress: Progress, *, every_tick: bool = False) -> Iterator[Tokens]:
    """The sampled frames. Training asks for ten a second besides, which cost no encoding, to vary its samples."""
    if not 1 / MOST_OBLONG <= video.width / video.height <= MOST_OBLONG:
        raise CrashmarkError(f"A picture of {video.width}×{video.height} is too narrow to look for crashes in.")
    width = round(math.sqrt(SCAN_PIXELS * video.width / video.height))
    size, done = complex(*video.size_at(width)), 0.0

    def advance(seconds: float) -> None:
        """The scan and the two passes of the encoder count a third each."""
        nonlocal done
        done += seconds
        progress(min(done / 3 / max(video.index.duration_us / SECOND_US, 1), 0.99))

    stretches = scan(_pictures(video, width, advance))
    while block := list(islice(stretches, BLOCK_S // STRETCH_S)):
        yield from _block(video, encoder, block, size, advance, every_tick)
        block.clear()
    progress(1.0)


def _pictures(video: FrameReader, width: int, advance: Progress) -> Iterator[tuple[int, np.ndarray]]:
    index, last_us = video.index, 0
    frames = frames_every(index, TICK_US, 0, int(index.times_us[-1]))
    for frame, picture in video.pictures(frames, width=width, gray=True):
        if (time_us := index.time_us(frame)) - last_us >= SECOND_US:
            advance((time_us - last_us) / SECOND_US)
            last_us = time_us
        yield time_us, picture


def _block(
    video: FrameReader, encoder: Encoder, block: list[Stretch], size: complex, advance: Progress, every_tick: bool
) -> Iterator[Tokens]:
    index, first = video.index, block[0].judged.start // TICKS_PER_S
    seconds = np.arange(first, math.ceil(block[-1].judged.stop / TICKS_PER_S))
    # One more than there are seconds, so that each second has a picture at both ends.
    coarse_frames = _frames_at(index, np.append(seconds, seconds[-1] + 1))
    coarse = _encoded(video, encoder, coarse_frames.tolist(), lambda: advance(1))
    changes = np.array([_change(before, after) for before, after in pairwise(coarse)])
    groups = [find_groups(stretch) for stretch in block]
    flow = np.concatenate([_flow(stretch, found) for stretch, found in zip(block, groups, strict=True)])
    rates = rates_for(motion_variance(changes.mean(axis=(1, 2)), flow))
    # Clocks and leaves change all the time.
    unusual = changes / (changes.mean(axis=0) + changes.mean() + 1e-6)

    for stretch, found in zip(block, groups, strict=True):
        own = np.arange(
            *(math.ceil(tick / TICKS_PER_S) - first for tick in (stretch.judged.start, stretch.judged.stop))
        )
        frames = np.unique(_frames_at(index, sample_times(seconds[own], rates[own])))
        grids = dict(zip(coarse_frames.tolist(), coarse, strict=True))
        more = [frame for frame in frames.tolist() if frame not in grids]
        grids.update(zip(more, _encoded(video, encoder, more, lambda: advance(0)), strict=True))
        times = index.times_us[frames] / SECOND_US
        marks = np.rint(times).astype(int)[:, None] - first + [-1, 0]
        around = np.moveaxis(unusual[marks.clip(0, len(seconds) - 1)], 1, -1)
        seen = Seen(times, np.array([grids[frame] for frame in frames]), around)
        if every_tick:
            frames = np.union1d(frames, _frames_at(index, np.array(stretch.judged) / TICKS_PER_S))
        times = np.unique(index.times_us[frames]) / SECOND_US
        # With under a frame a second, the nearest frame may be another stretch's.
        times = times[(times >= seconds[own[0]]) & (times < seconds[own[-1]] + 1)]
        if len(times):
            yield describe(stretch, found, seen, size, times, rates[times.astype(int) - first])
        advance(len(own))


def _encoded(video: FrameReader, encoder: Encoder, frames: list[int], after_each: Callable[[], None]) -> np.ndarray:
    """In one array. Small ones kept between the encoder's large ones would stop that memory from being used again."""
    table = np.empty(0)
    for place, grid in enumerate(encoder.grids(video, frames)):
        if place == 0:
            table = np.empty((len(frames), *grid.shape), grid.dtype)
        table[place] = grid
        after_each()
    return table


def _frames_at(index: FrameIndex, times: np.ndarray) -> np.ndarray:
    return np.array([index.frame_at(round(time * SECOND_US)) for time in times.tolist()])


def _change(before: np.ndarray, after: np.ndarray) -> np.ndarray:
    return np.square(after.astype(np.float32) - before).sum(axis=-1)


def _flow(stretch: Stretch, groups: Groups) -> np.ndarray:
    """For each second, the most abrupt change of flow. Its mere size would point at ordinary traffic."""
    ticks = groups.tick + stretch.first - stretch.judged.start
    own = (ticks >= 0) & (ticks < len(stretch.judged))
    flow = np.zeros(math.ceil(len(stretch.judged) / TICKS_PER_S))
    np.maximum.at(flow, ticks[own] // TICKS_PER_S, (abs(groups.change) ** 2 * groups.witnesses)[own])
    return flow
