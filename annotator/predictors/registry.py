"""Builds predictors by name. Their heavy libraries load only here, when one is built."""

from __future__ import annotations

from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

from annotator.errors import CrashmarkError
from annotator.predictors.base import Predictor
from annotator.predictors.detector import DEFAULT_DETECTOR, Detector, models_installed

if TYPE_CHECKING:
    from annotator.predictors.hybrid_mamba.predictor import HybridMambaPredictor
    from annotator.predictors.redaction import Redactor
    from annotator.predictors.two_pass.consent import Consent
    from annotator.predictors.two_pass.predictor import TwoPassPredictor
    from annotator.predictors.two_pass.settings import Settings
    from annotator.predictors.two_pass.stores import Budget, ReplyStore

MOTION, PHYSICS, TWO_PASS, HYBRID_MAMBA = NAMES = ("motion", "physics", "two-pass", "hybrid-mamba")
# Larger than tracking needs, so that a person whose face could be recognised is not too small to find.
REDACTION_LONG_SIDE = 800


def build_local(name: str, *, detector_name: str = DEFAULT_DETECTOR) -> Predictor:
    """A predictor that sends nothing anywhere."""
    if name == MOTION:
        from annotator.predictors.motion.predictor import MotionPredictor

        return MotionPredictor()
    if name == PHYSICS:
        from annotator.predictors.physics.predictor import PhysicsPredictor

        return PhysicsPredictor(detector_name)
    raise CrashmarkError(f"There is no local predictor called {name!r}.")


def hybrid_mamba_obstacle() -> str:
    """Empty where its libraries are installed."""
    if models_installed() and find_spec("mambapy"):
        return ""
    return "HybridMamba needs the models extra. Install it with: pip install 'crashmark[models]'"


def build_trained(weights: Path) -> HybridMambaPredictor:
    if obstacle := hybrid_mamba_obstacle():
        raise CrashmarkError(obstacle)
    from annotator.predictors.hybrid_mamba.predictor import HybridMambaPredictor
    from annotator.predictors.hybrid_mamba.weights import load_model

    model, record = load_model(weights)
    return HybridMambaPredictor(model, str(record.get("name", HYBRID_MAMBA)), str(record.get("id", "")))


def build_redactor(*, detector_name: str = DEFAULT_DETECTOR, masks: Sequence[Sequence[float]] = ()) -> Redactor:
    """Raises RedactionFailed where the `models` extra or the detector is missing."""
    from annotator.predictors.redaction import RedactionFailed, Redactor

    try:
        detector = Detector(detector_name, long_side=REDACTION_LONG_SIDE)
    except CrashmarkError as error:
        raise RedactionFailed(f"Faces and plates cannot be hidden. {error}") from error
    return Redactor(detector, masks=masks)


def build_two_pass(
    settings: Settings,
    consent: Consent,
    *,
    budget: Budget,
    replies: ReplyStore,
    detector_name: str = DEFAULT_DETECTOR,
    masks: Sequence[Sequence[float]] = (),
) -> TwoPassPredictor:
    """With physics where the `models` extra is installed. Raises BatchStopped if it must redact and cannot."""
    from annotator.predictors.redaction import RedactionFailed
    from annotator.predictors.two_pass.consent import needs_redaction
    from annotator.predictors.two_pass.errors import BatchStopped
    from annotator.predictors.two_pass.predictor import TwoPassPredictor

    redacts = any(needs_redaction(service, settings, consent) for service in settings.services)
    try:
        redactor = build_redactor(detector_name=detector_name, masks=masks) if redacts else None
    except RedactionFailed as error:
        raise BatchStopped(f"Nothing was sent. {error}") from error
    return TwoPassPredictor(
        settings=settings,
        consent=consent,
        budget=budget,
        replies=replies,
        motion=build_local(MOTION),
        physics=build_local(PHYSICS, detector_name=detector_name) if models_installed() else None,
        redactor=redactor,
    )
