"""Which prediction annotators are shown, and in what form."""

from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import Any

from django.db.models import QuerySet

from annotator.footage.frames import frame_index
from annotator.footage.models import Video
from annotator.predictors.two_pass.fusion import LIKELY_CONFUSION
from annotator.prefill.fusing import fused_prediction
from annotator.prefill.models import FUSION, Prediction, Setup
from annotator.prefill.queries import in_order, is_source, latest_predictions, setup_of
from annotator.projects.compiled import compiled

# Models run late, so the suggested window reaches further back than forward.
SHARE_BEFORE = 0.65


def prediction_to_show(video: Video) -> Prediction | None:
    """The first model's, with the next one's best candidate if that one sees a crash that the first does not list."""
    setup = setup_of(video.project_id)
    if not setup.suggest:
        return None
    sources = sources_of(_latest(video.pk), setup)
    if setup.preferred == FUSION and (fused := fused_prediction(video, sources)):
        return fused
    if not (predictions := offered(sources, setup)):
        return None
    first, *others = predictions
    if others and setup.other_models and _disagrees(others[0], first):
        return _with_second_opinion(first, others[0])
    return first


@compiled
def _latest(video_id: int) -> QuerySet[Prediction]:
    return latest_predictions().filter(video=video_id)


def sources_of(predictions: Iterable[Prediction], setup: Setup) -> dict[str, Prediction]:
    """Those of one video's latest predictions that may be used, by model and in order."""
    by_model = {prediction.model: prediction for prediction in predictions if is_source(prediction.model, setup)}
    return {model: by_model[model] for model in in_order(by_model, setup)}


def offered(sources: dict[str, Prediction], setup: Setup) -> list[Prediction]:
    """Where fusion is not chosen, or has no calibration for these models."""
    alone = setup.preferred not in ("", FUSION) and not setup.other_models
    return [prediction for model, prediction in sources.items() if model == setup.preferred or not alone]


def _disagrees(second: Prediction, first: Prediction) -> bool:
    from annotator.predictors.fusion import same_event  # It loads SciPy.

    if not (second.crash and second.candidates):
        return False
    return not any(same_event(second.candidates[0], candidate) for candidate in first.candidates)


def _with_second_opinion(first: Prediction, second: Prediction) -> Prediction:
    candidates = [*first.candidates[:1], second.candidates[0] | {"model": second.model}, *first.candidates[1:]]
    copied = {name: getattr(first, name) for name in ("video_id", "model", "version", "crash")}
    defaults = copied | {"candidates": candidates, "curve": first.curve or second.curve}
    return Prediction.with_copies.get_or_create(first=first, second=second, defaults=defaults)[0]


def suggestion(prediction: Prediction, video: Video, window_seconds: float) -> dict[str, Any]:
    index, window_us = frame_index(video), round(window_seconds * 1e6)
    candidates = []
    for candidate in prediction.candidates:
        start_us = max(0, min(candidate["time_us"] - round(window_us * SHARE_BEFORE), index.duration_us - window_us))
        candidates.append(
            {"model": prediction.model}
            | candidate
            | {
                "confused_with": LIKELY_CONFUSION.get(candidate["type"]),
                "window_start": min(index.frame_at(start_us), candidate["frame"]),
                "window_end": max(index.frame_at(start_us + window_us), candidate["frame"]),
            }
        )
    return {"model": prediction.model, "crash": prediction.crash, "candidates": candidates, "curve": prediction.curve}


def sources_by_video(videos: QuerySet, setup: Setup) -> Iterator[tuple[int, dict[str, Prediction]]]:
    """`sources_of` for many videos, without their curves."""
    latest = latest_predictions().filter(video__in=videos).only("video", "model", "crash", "candidates")
    for video_id, predictions in groupby(latest.order_by("video").iterator(), key=lambda each: each.video_id):
        yield video_id, sources_of(predictions, setup)
