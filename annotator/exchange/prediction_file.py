"""The predictions file, in and out. No Django."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import IO, TypeVar

from annotator.scoring.metrics import Answer
from annotator.scoring.vocabulary import CrashType, Verdict
from annotator.tables import Row, Table, cells, read_table, seconds
from annotator.video.limits import MAX_DURATION_S

Video = TypeVar("Video")

ANSWER_COLUMNS = ("accident_time", "center_x", "center_y", "type")
HEADER = ("path", *ANSWER_COLUMNS, "confidence", "rank", "crash")


@dataclass(frozen=True)
class Predicted:
    """One candidate. A video for which a predictor found nothing has one, with only `crash` set."""

    crash: bool
    time_us: int | None = None
    x: float | None = None
    y: float | None = None
    type: CrashType | None = None
    confidence: float | None = None

    def answer(self) -> Answer:
        return Answer(None if self.time_us is None else self.time_us / 1e6, self.x, self.y, self.type, self.crash)


def prediction_rows(videos: Iterable[tuple[str, list[Predicted]]]) -> Iterator[list[object]]:
    """Rows under HEADER, from each video's path and its candidates, best first."""
    for path, candidates in videos:
        for rank, row in enumerate(candidates, 1):
            x, y, confidence = (None if value is None else f"{value:.4f}" for value in (row.x, row.y, row.confidence))
            verdict = Verdict.CRASH if row.crash else Verdict.NO_CRASH
            yield [path, seconds(row.time_us), x, y, row.type, confidence, rank, verdict]


def read_predictions(file: IO[bytes]) -> dict[str, list[Predicted]]:
    """Each path's candidates, best first. Raises with every problem in the file."""
    table = open_predictions(file)
    found: dict[str, dict[Predicted, Row]] = defaultdict(dict)
    for row, path, predicted in predicted_rows(table, str):
        found[path].setdefault(predicted, row)
    ranked = {path: best_first(rows) for path, rows in found.items()}
    table.raise_problems()
    return ranked


def open_predictions(file: IO[bytes]) -> Table:
    return read_table(file, required=HEADER[:2], optional=HEADER[2:])


def predicted_rows(table: Table, match: Callable[[str], Video]) -> Iterator[tuple[Row, Video, Predicted]]:
    """The rows without a problem. `match` turns a path into a video or raises BadCell, as `PathMatcher.match` does."""
    for row in table:
        video = row.read("path", match, required=True)
        time_us = read_time_us(row)
        verdict = row.read("crash", cells.verdict)
        crash = time_us is not None if verdict is None else verdict is Verdict.CRASH
        kind = row.read("type", cells.crash_type)
        predicted = Predicted(crash, time_us, *read_point(row), kind, row.fraction("confidence"))
        if video is not None and not row.failed:
            yield row, video, predicted


def read_time_us(row: Row) -> int | None:
    time_us = row.offset_us("accident_time")
    if time_us is not None and time_us > MAX_DURATION_S * 1_000_000:
        row.problem("accident_time", f"{seconds(time_us)} seconds is later than the end of any video.")
    return time_us


def read_point(row: Row) -> tuple[float | None, float | None]:
    whole = row.filled("center_x") or row.filled("center_y")
    return row.fraction("center_x", required=whole), row.fraction("center_y", required=whole)


def best_first(rows: dict[Predicted, Row]) -> list[Predicted]:
    """By `rank`, or else by `confidence`."""
    ranks = {predicted: row.decimal("rank") for predicted, row in rows.items()}
    if len(rows) == 1:
        return list(rows)
    if None not in ranks.values() and len(set(ranks.values())) == len(rows):
        return sorted(rows, key=lambda predicted: ranks[predicted] or 0)
    if set(ranks.values()) == {None} and all(predicted.confidence is not None for predicted in rows):
        return sorted(rows, key=lambda predicted: -(predicted.confidence or 0))
    first, *_, last = rows.values()
    last.problem("path", f"Row {first.number} is for the same video. Give each of its rows a different rank.")
    return []
