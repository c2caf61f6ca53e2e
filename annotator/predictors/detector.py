"""Finds vehicles, people and cycles with any object detector that transformers can load."""

from __future__ import annotations

import threading
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from importlib.util import find_spec
from itertools import groupby
from typing import TYPE_CHECKING, Any, Literal

from annotator.errors import CrashmarkError

if TYPE_CHECKING:
    import numpy as np

Kind = Literal["vehicle", "person", "cycle"]

DEFAULT_DETECTOR = "facebook/detr-resnet-50"
KINDS: dict[str, Kind] = {
    **dict.fromkeys(("car", "truck", "bus", "van", "train", "vehicle"), "vehicle"),
    **dict.fromkeys(("bicycle", "motorcycle", "motorbike"), "cycle"),
    **dict.fromkeys(("person", "pedestrian"), "person"),
}
# Weak detections are returned too: a tracker continues its tracks with them.
MIN_SCORE = 0.2
GPU_BATCH = 8
# Threads that start together would each load a copy, and transformers cannot be imported by two at once.
_loading = threading.Lock()


@dataclass(frozen=True)
class Detection:
    """A box in fractions of the picture."""

    kind: Kind
    score: float
    x1: float
    y1: float
    x2: float
    y2: float


def models_installed() -> bool:
    return all(find_spec(package) for package in ("torch", "transformers"))


class Detector:
    """`name` is a model on the Hugging Face hub or a folder. Models that take any size get `long_side` pixels."""

    def __init__(self, name: str = DEFAULT_DETECTOR, *, long_side: int = 640) -> None:
        if not models_installed():
            raise CrashmarkError("The detector needs the models extra. In the checkout, run: pip install '.[models]'")
        self.name = name
        with _loading:
            self._processor, self._model = _load(name)
        self.on_gpu: bool = self._model.device.type != "cpu"
        takes_any_size = self._processor.size.get("shortest_edge")
        self._resizing = {"size": {"max_height": long_side, "max_width": long_side}} if takes_any_size else {}
        labels = self._model.config.id2label.items()
        self._kinds = {number: KINDS[label.lower()] for number, label in labels if label.lower() in KINDS}
        if not self._kinds:
            raise CrashmarkError(f"The detector {name} has no class for vehicles or people.")

    def detect(self, pictures: Sequence[np.ndarray]) -> list[list[Detection]]:
        """The detections in each RGB picture."""
        step = GPU_BATCH if self.on_gpu else 1
        found = []
        # Pictures of one shape need no padding, which would shift the boxes.
        for _, group in groupby(pictures, key=lambda picture: picture.shape):
            alike = list(group)
            for start in range(0, len(alike), step):
                found += self._detect_batch(alike[start : start + step])
        return found

    def _detect_batch(self, pictures: list[np.ndarray]) -> list[list[Detection]]:
        import torch

        contiguous = [picture.copy() for picture in pictures]
        inputs = self._processor(contiguous, return_tensors="pt", input_data_format="channels_last", **self._resizing)
        pixels = inputs["pixel_values"].to(self._model.device, self._model.dtype, memory_format=torch.channels_last)
        with torch.inference_mode():
            outputs = self._model(pixel_values=pixels)
        outputs.logits, outputs.pred_boxes = outputs.logits.float(), outputs.pred_boxes.float()
        results = self._processor.post_process_object_detection(outputs, threshold=MIN_SCORE)
        return [self._detections(result) for result in results]

    def _detections(self, result: dict[str, Any]) -> list[Detection]:
        rows = zip(
            result["labels"].tolist(), result["scores"].tolist(), result["boxes"].clamp(0, 1).tolist(), strict=True
        )
        return [Detection(self._kinds[label], score, *box) for label, score, box in rows if label in self._kinds]


@lru_cache(maxsize=1)
def _load(name: str) -> tuple[Any, Any]:
    import torch
    from transformers import AutoConfig, AutoImageProcessor, AutoModelForObjectDetection, logging

    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        config = AutoConfig.from_pretrained(name)
        renames = _replace_timm_resnet(config)
        processor = AutoImageProcessor.from_pretrained(name)
        model, report = AutoModelForObjectDetection.from_pretrained(
            name, config=config, key_mapping=renames, output_loading_info=True
        )
    except (OSError, ValueError, ImportError) as error:
        raise CrashmarkError(f"The detector {name} could not be loaded: {error}") from error
    if report["missing_keys"]:
        raise CrashmarkError(f"The detector {name} lacks some of its weights, so its answers would be random.")
    gpu = torch.accelerator.current_accelerator(check_available=True)
    dtype = torch.bfloat16 if not gpu and torch.cpu.get_capabilities().get("avx512_bf16") else torch.float32
    return processor, model.to(gpu or "cpu", dtype, memory_format=torch.channels_last).eval()


def _replace_timm_resnet(config: Any) -> dict[str, str] | None:
    """Swaps timm's ResNet-50 for transformers' identical one, and returns new names for the weights.

    DETR would otherwise need timm and torchvision, which imports only beside the very torch it was built for.
    """
    from transformers import ResNetConfig

    backbone = getattr(config, "backbone_config", None)
    if getattr(backbone, "backbone", None) != "resnet50" or getattr(config, "dilation", False):
        return None
    config.backbone_config = ResNetConfig.from_dict({"out_indices": [1, 2, 3, 4]})
    renames = {}
    for old, part, position in (("conv", "convolution", 0), ("bn", "normalization", 1)):
        renames[rf"\.model\.{old}1\."] = f".model.embedder.embedder.{part}."
        for stage, depth in enumerate(config.backbone_config.depths):
            for block in range(depth):
                source, target = rf"\.layer{stage + 1}\.{block}\.", f".encoder.stages.{stage}.layers.{block}."
                renames[rf"{source}downsample\.{position}\."] = f"{target}shortcut.{part}."
                renames |= {rf"{source}{old}{layer + 1}\.": f"{target}layer.{layer}.{part}." for layer in range(3)}
    return renames
