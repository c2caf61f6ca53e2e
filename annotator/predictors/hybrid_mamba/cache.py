"""A video's tokens in a file: a zip with one member for each stretch, so that any span can be read alone."""

import hashlib
import io
import threading
import zipfile
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from functools import cached_property
from pathlib import Path

import numpy as np
from cachetools import LRUCache, cached

from annotator.predictors.hybrid_mamba.presets import FORMAT, Architecture
from annotator.predictors.hybrid_mamba.tokens import Tokens

BYTES_KEPT = 512 * 2**20


def cache_name(architecture: Architecture) -> str:
    """Models that would extract the same features share a name."""
    basis = f"{FORMAT} {architecture.encoder} {architecture.looks}"
    return f"features-{hashlib.sha256(basis.encode()).hexdigest()[:16]}.zip"


def write_features(path: Path, stretches: Iterable[Tokens]) -> None:
    unfinished = path.with_suffix(".unfinished")
    with zipfile.ZipFile(unfinished, "w") as archive:
        for tokens in stretches:
            with archive.open(f"{int(tokens.times[0])}.npz", "w") as member:
                np.savez(member, allow_pickle=False, **tokens.arrays())
    unfinished.replace(path)


class Features:
    def __init__(self, path: Path) -> None:
        self.path = path

    @cached_property
    def _starts(self) -> list[int]:
        with zipfile.ZipFile(self.path) as archive:
            return [int(Path(name).stem) for name in archive.namelist()]

    def __iter__(self) -> Iterator[Tokens]:
        return (_stretch(self, start) for start in self._starts)

    def between(self, start: float, end: float) -> Tokens:
        """Never empty: where the span has no frame, it is the stretch before it."""
        starts = self._starts[max(0, bisect_right(self._starts, start) - 1) : max(1, bisect_right(self._starts, end))]
        tokens = Tokens.join([_stretch(self, each).between(start, end) for each in starts])
        return tokens if len(tokens) else _stretch(self, starts[0])


def _bytes_in(tokens: Tokens) -> int:
    return sum(array.nbytes for array in tokens.arrays().values())


@cached(LRUCache(BYTES_KEPT, _bytes_in), lock=threading.Lock())
def _stretch(features: Features, start: int) -> Tokens:
    with zipfile.ZipFile(features.path) as archive:
        return Tokens(**np.load(io.BytesIO(archive.read(f"{start}.npz"))))


release_memory = _stretch.cache_clear
