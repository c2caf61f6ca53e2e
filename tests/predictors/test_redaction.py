import cv2
import numpy as np
import pytest

from annotator.errors import CrashmarkError
from annotator.predictors.detector import Detection
from annotator.predictors.redaction import RedactionFailed, Redactor
from annotator.video.clips import render_clip
from annotator.video.encode import write_video
from annotator.video.reader import open_video

WIDTH, HEIGHT = 640, 360
CAR_WIDTH, CAR_HEIGHT = 200, 150
PLATE = (slice(100, 116), slice(70, 130))


def road(*cars, text="KX57 TMA"):
    """Red cars, given by their top left corners, on a grey road with a sign that must stay sharp."""
    picture = np.full((HEIGHT, WIDTH + 2 * CAR_WIDTH, 3), 110, np.uint8)
    cv2.putText(picture, "EXIT 9", (CAR_WIDTH + 10, 25), cv2.FONT_HERSHEY_SIMPLEX, 0.7, (255, 255, 255), 2)
    for left, top in cars:
        car = picture[top : top + CAR_HEIGHT, CAR_WIDTH + left : 2 * CAR_WIDTH + left]
        car[:] = (200, 0, 0)
        car[PLATE] = 255
        cv2.putText(car, text, (71, 112), cv2.FONT_HERSHEY_SIMPLEX, 0.4, (0, 0, 0), 1)
    return picture[:, CAR_WIDTH:-CAR_WIDTH].copy()


def plate_detail(picture, left, top):
    """How sharply the brightness changes along the plate's lettering."""
    plate = picture[top:, max(left, 0) :][PLATE][4:-4, 2:-2, 1].astype(float)
    return np.abs(np.diff(plate)).mean()


class RedFinder:
    def __init__(self, misses=()):
        self.calls = 0
        self._misses = misses

    def detect(self, pictures):
        (picture,) = pictures
        self.calls += 1
        red = (picture[..., 0] > 150) & (picture[..., 1] < 60) & (self.calls not in self._misses)
        boxes = [box for box in cv2.connectedComponentsWithStats(red.astype(np.uint8))[2][1:] if box[4] > 500]
        corners = [np.array([x, y, x + w, y + h]) / (WIDTH, HEIGHT, WIDTH, HEIGHT) for x, y, w, h, _ in boxes]
        return [[Detection("vehicle", 1, *box) for box in corners]]


@pytest.fixture
def redact(tmp_path):
    """Redacts a picture as the last frame of a video that shows `before` until then."""

    def redact(redactor, picture, before=None):
        write_video(tmp_path / "in.mp4", [picture if before is None else before] * 9 + [picture], fps=5)
        with open_video(tmp_path / "in.mp4") as video:
            return redactor.on(video).redact(9, picture)

    return redact


def test_a_moving_vehicle_that_the_detector_misses_is_hidden_too(redact):
    picture = road((300, 120))
    redacted = redact(Redactor(RedFinder(misses=[1])), picture, before=road())

    assert plate_detail(redacted, 300, 120) < plate_detail(picture, 300, 120) / 8
    assert np.array_equal(redacted[:100], picture[:100])


def test_a_plate_becomes_unreadable_and_the_rest_stays(redact):
    picture = road((300, 120))
    redacted = redact(Redactor(RedFinder()), picture)

    assert plate_detail(redacted, 300, 120) < plate_detail(picture, 300, 120) / 8
    assert np.array_equal(redacted[:100], picture[:100])
    assert tuple(redacted[150, 400]) == (200, 0, 0)
    assert np.array_equal(picture, road((300, 120)))


def test_masks_are_black(redact):
    redacted = redact(Redactor(RedFinder(), masks=[(0, 0, 0.25, 0.1)]), road((300, 120)))

    assert not redacted[:36, :160].any()
    assert redacted[37:, :160].all()


@pytest.mark.parametrize("mask", [(0, 0, 1), (0.5, 0, 0.2, 1), (0, 0, 640, 360), (0, 0, float("nan"), 1)])
def test_a_bad_mask_is_refused(mask):
    with pytest.raises(CrashmarkError, match="fractions"):
        Redactor(RedFinder(), masks=[mask])


@pytest.mark.parametrize("answer", [[], None, [[Detection("person", 1, 0, 0, float("nan"), 1)]]])
def test_a_detector_that_misbehaves_gives_no_picture(redact, answer):
    class Broken:
        def detect(self, pictures):
            return answer

    with pytest.raises(RedactionFailed):
        redact(Redactor(Broken()), road())


RUNS = {
    "slow, and missed once": (lambda frame: [(100 + 2 * frame, 120)], [2]),
    "fast": (lambda frame: [(14 * frame, 120)], []),
    "come and gone between two detections": (lambda frame: [(100 * frame - 400, 120)] * (4 <= frame <= 8), []),
}


@pytest.mark.parametrize("name", RUNS)
def test_a_run_hides_the_plate_on_every_frame_with_few_detections(tmp_path, name):
    cars, misses = RUNS[name]
    write_video(tmp_path / "in.mp4", [road(*cars(frame)) for frame in range(30)], fps=25)
    detector = RedFinder(misses)
    with open_video(tmp_path / "in.mp4") as video:
        render_clip(video, 0, 29, tmp_path / "out.mp4", edit=Redactor(detector).on(video).for_run(0, 29))

    with open_video(tmp_path / "out.mp4") as clip:
        for frame, picture in clip.pictures(range(30)):
            original = road(*cars(frame))
            assert all(plate_detail(picture, *car) < plate_detail(original, *car) / 8 for car in cars(frame)), frame
            assert np.abs(picture[:30].astype(int) - original[:30]).mean() < 3
    assert detector.calls <= 10
