import random
from concurrent.futures import ThreadPoolExecutor

import cv2
import numpy as np
import pytest

from annotator.video.errors import FrameUnavailable
from annotator.video.reader import FrameReader
from annotator.video.stills import MAX_READERS, StillCache, encode_jpeg, encode_png
from tests.support import barcode
from tests.support.server import wait_for


def decoded(image):
    return cv2.imdecode(np.frombuffer(image, np.uint8), cv2.IMREAD_COLOR_RGB)


class Opener:
    """Opens real readers, and keeps their files and a count of the seeks they make."""

    def __init__(self, path, index):
        self.path, self.index, self.files, self.seeks = path, index, [], 0

    def __call__(self):
        opener = self

        class Counting(FrameReader):
            def _seek(self, keyframe):
                opener.seeks += 1
                return super()._seek(keyframe)

        file = self.path.open("rb")
        self.files.append(file)
        return Counting(file, self.index, 192, 112)

    def open_files(self):
        return sum(not file.closed for file in self.files)


@pytest.fixture
def opener(plain_video, reader):
    opener = Opener(plain_video, reader.index)
    yield opener
    for file in opener.files:
        file.close()


def test_images_keep_their_colours():
    picture = barcode.draw(5, 192, 112)
    assert np.array_equal(decoded(encode_png(picture)), picture)
    assert np.abs(decoded(encode_jpeg(picture))[40, 100].astype(int) - picture[40, 100]).max() <= 3


@pytest.mark.parametrize(
    ("frames", "most_seeks"),
    [(range(200), 2), (range(199, -1, -1), 16), ([frame ^ 3 for frame in range(4, 200)], 3)],
    ids=["forward", "backward", "out-of-order"],
)
def test_playing_seldom_seeks(opener, frames, most_seeks):
    cache = StillCache(10**7)
    assert [barcode.read(decoded(cache.jpeg("a", opener, frame, None))) for frame in frames] == list(frames)
    assert len(opener.files) == 1
    assert opener.seeks <= most_seeks


def test_widths_are_cached_apart(opener):
    cache = StillCache(10**7)
    assert [decoded(cache.jpeg("a", opener, 9, width)).shape[1] for width in (None, 96, None)] == [192, 96, 192]


def test_old_stills_make_room(opener):
    cache = StillCache(10_000)
    first = cache.jpeg("a", opener, 0, None)
    assert cache.jpeg("a", opener, 0, None) is first
    for frame in range(1, 30):
        cache.jpeg("a", opener, frame, None)
    assert cache.jpeg("a", opener, 0, None) is not first


def test_many_viewers_get_their_own_frames_from_few_readers(opener):
    cache = StillCache(50_000)
    chance = random.Random(0)
    requests = [(chance.randrange(12), chance.randrange(200)) for _ in range(120)]
    with ThreadPoolExecutor(12) as pool:
        stills = list(pool.map(lambda request: cache.jpeg(request[0], opener, request[1], None), requests))
    assert [barcode.read(decoded(still)) for still in stills] == [frame for _, frame in requests]
    assert 0 < opener.open_files() <= MAX_READERS < len(opener.files)


def test_a_reader_that_nobody_uses_lets_go_of_its_file(opener, monkeypatch):
    monkeypatch.setattr("annotator.video.stills.IDLE_SECONDS", 0.05)
    cache = StillCache(10**7)
    for frame in (5, 6):
        assert barcode.read(decoded(cache.jpeg("a", opener, frame, None))) == frame
        wait_for(lambda: not opener.open_files(), what="the file to close")


def test_a_failed_request_leaves_the_cache_usable(opener):
    cache = StillCache(10**7)
    with pytest.raises(FrameUnavailable):
        cache.jpeg("a", opener, 200, None)
    assert barcode.read(decoded(cache.jpeg("a", opener, 199, None))) == 199
