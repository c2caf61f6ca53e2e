import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import numpy as np
import pytest

from annotator.errors import CrashmarkError
from annotator.predictors import detector
from annotator.predictors.detector import Detector, models_installed
from annotator.scenes.scene import make_scene

needs_models = pytest.mark.skipif(not models_installed(), reason="the models extra is not installed")


def test_says_what_to_install(monkeypatch):
    monkeypatch.setattr(detector, "find_spec", lambda package: None)
    with pytest.raises(CrashmarkError, match=r"pip install .*\[models\]"):
        Detector()


@needs_models
def test_a_folder_that_holds_no_model_is_named(tmp_path):
    with pytest.raises(CrashmarkError, match=f"{tmp_path.name} could not be loaded"):
        Detector(str(tmp_path))


@needs_models
def test_boxes_lie_on_the_vehicles_in_pictures_of_any_shape():
    scene = make_scene(2, None, seconds=1, size=(640, 360))
    picture = next(scene.pictures())
    poses = [track.pose(0) for track in scene.tracks if track.first <= 0 < track.end]
    centres = scene.camera.project([(x, y, 0.7) for x, y, _ in poses]) / (640, 360)
    centres = centres[(abs(centres - 0.5) < 0.35).all(axis=1)]
    assert len(centres) >= 2

    whole, mirrored, tiny, strip = Detector().detect([picture, picture[:, ::-1], picture[:3, :3], picture[:1]])

    for found, points in ((whole, centres), (mirrored, np.abs(centres - (1, 0)))):
        boxes = [box for box in found if box.kind == "vehicle" and box.score > 0.7 and box.x2 - box.x1 < 0.3]
        boxed = [any(box.x1 < x < box.x2 and box.y1 < y < box.y2 for box in boxes) for x, y in points]
        assert np.mean(boxed) >= 0.75
    assert not [box for box in tiny + strip if box.score > 0.9]


def test_threads_that_start_together_load_the_model_one_at_a_time(monkeypatch):
    together, met = threading.Barrier(2), []

    def load(name):
        with suppress(threading.BrokenBarrierError):
            met.append(together.wait(0.1))
        raise CrashmarkError("No weights.")

    monkeypatch.setattr(detector, "models_installed", lambda: True)
    monkeypatch.setattr(detector, "_load", load)
    with ThreadPoolExecutor(2) as pool:
        attempts = [pool.submit(Detector) for _ in range(2)]
    assert [str(attempt.exception()) for attempt in attempts] == ["No weights."] * 2 and not met
