"""Loads a project's trained model from storage."""

from __future__ import annotations

from functools import lru_cache
from typing import TYPE_CHECKING

from annotator.errors import CrashmarkError
from annotator.footage import files
from annotator.predictors.registry import build_trained
from annotator.prefill.models import Training

if TYPE_CHECKING:
    from annotator.predictors.hybrid_mamba.predictor import HybridMambaPredictor


def trained_predictor(training: Training) -> HybridMambaPredictor:
    try:
        return _load(training.weights_key)
    except FileNotFoundError as error:
        raise CrashmarkError(f"The weights of {training.name} are missing from storage.") from error


@lru_cache(maxsize=1)
def _load(storage_key: str) -> HybridMambaPredictor:
    with files.scratch_file("weights.safetensors") as path:
        return build_trained(files.fetch(storage_key, path))
