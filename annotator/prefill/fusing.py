"""Applies a project's calibrations to a video's predictions."""

from __future__ import annotations

import hashlib
from collections.abc import Mapping
from typing import TYPE_CHECKING

from annotator.footage.frames import frame_index
from annotator.footage.models import Video
from annotator.prefill.models import FUSION, Fusion, Prediction

if TYPE_CHECKING:
    from annotator.predictors.fusion import Fused


class Fuser:
    def __init__(self, project_id: int) -> None:
        fusion = Fusion.objects.filter(pk=project_id).first()
        self._stored = fusion.calibrations if fusion else []
        self.calibrated_at = fusion and fusion.calibrated_at

    def models_among(self, sources: Mapping[str, Prediction]) -> list[str]:
        return sorted(self._best(sources).get("habits", ()))

    def fuse(self, sources: Mapping[str, Prediction]) -> Fused | None:
        """None where no calibration covers any of these models."""
        if not (stored := self._best(sources)):
            return None
        from annotator.predictors.fusion import Calibration, Opinion  # It loads SciPy.

        opinions = {model: Opinion(each.crash, each.candidates) for model, each in sources.items()}
        return Calibration.from_json(stored).fuse(opinions)

    def _best(self, sources: Mapping[str, Prediction]) -> dict:
        return next((stored for stored in self._stored if stored["habits"].keys() <= sources.keys()), {})


def fused_prediction(video: Video, sources: Mapping[str, Prediction]) -> Prediction | None:
    """Stored when it is first shown, so that a vote can name exactly what it saw."""
    fuser = Fuser(video.project_id)
    if not (fused := fuser.fuse(sources)):
        return None
    used = [sources[model] for model in fuser.models_among(sources)]
    version = hashlib.sha256(f"{fuser.calibrated_at} {[each.pk for each in used]}".encode()).hexdigest()[:16]
    if stored := video.predictions.filter(model=FUSION, version=version).first():
        return stored
    index = frame_index(video)
    frames = [index.frame_at(found["time_us"]) for found in fused.candidates]
    return Prediction.objects.create(
        video=video,
        model=FUSION,
        version=version,
        crash=fused.crash,
        candidates=[
            {**found, "frame": frame, "time_us": index.time_us(frame)}
            for found, frame in zip(fused.candidates, frames, strict=True)
        ],
        curve=next((each.curve for each in sources.values() if each.curve), []),
        provenance={"models": [each.model for each in used], "crash_probability": round(fused.probability, 4)},
    )
