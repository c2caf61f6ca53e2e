"""`predictions`: any model's ranked candidates."""

import unicodedata
from collections import defaultdict
from dataclasses import dataclass
from pathlib import PurePath
from typing import Any

from django.db import transaction

from annotator.errors import CrashmarkError
from annotator.exchange.exports.predictions import as_rows
from annotator.exchange.imports.base import Imported, ImportKind, Upload, video_matcher
from annotator.exchange.imports.moments import frame_of
from annotator.exchange.prediction_file import Predicted, best_first, open_predictions, predicted_rows, prediction_rows
from annotator.footage.frames import frame_index
from annotator.footage.models import Video
from annotator.prefill.actions.predictions import predictions_import
from annotator.prefill.models import FUSION, NAME_LIMIT, TRAINED, Prediction
from annotator.prefill.queries import latest_predictions, model_names
from annotator.projects.models import Project
from annotator.projects.queries import lock_project
from annotator.tables import BadCell, Row, Table, quoted
from annotator.wording import counted

VERSION = "imported"
MOST_CANDIDATES = 100


@dataclass(frozen=True)
class NamedUpload(Upload):
    """With the model's name, which then counts instead of the file's name and its `model` column."""

    model: str = ""


def _run(upload: Upload) -> Imported:
    table, names = open_predictions(upload.file), _Names(upload)
    predictions = _read(table, upload.project, names)
    table.raise_problems()
    if not predictions:
        raise CrashmarkError("The file has a header, but no predictions.")
    with transaction.atomic():
        lock_project(upload.project.pk)
        new = _not_stored(upload.project, predictions)
        if namesakes := [one for one in new if one.model == FUSION or one.model.startswith(TRAINED)]:
            _rename(namesakes, names, taken={one.model for one in predictions})
            new = _not_stored(upload.project, new)
        predictions_import(actor=upload.actor, project=upload.project, predictions=new)
    models = sorted({prediction.model for prediction in predictions})
    by = ", ".join(map(quoted, models)) if len(models) <= 3 else counted(len(models), "model")
    message = f"{counted(len(new), 'prediction')} by {by} added, {len(predictions) - len(new):,} already there."
    absent = upload.project.videos.count() - len({prediction.video_id for prediction in predictions})
    return Imported(len(table), len(new), message, [f"It has no row for {counted(absent, 'video')}."] if absent else [])


def _rename(namesakes: list[Prediction], names: "_Names", taken: set[str]) -> None:
    """Under their names they would pass for the work of this project's own fusion and trained models."""
    for one in namesakes:
        name = names.name(f"{VERSION} {one.model}"[:NAME_LIMIT])
        if name in taken:
            raise CrashmarkError(
                f"{quoted(one.model)} would be stored as {quoted(name)}, which the file also has. Rename one of them."
            )
        one.model = name


def _not_stored(project: Project, predictions: list[Prediction]) -> list[Prediction]:
    stored = latest_predictions().filter(video__project=project, model__in={one.model for one in predictions})
    rows = stored.values_list("video", "model", "crash", "candidates").iterator()
    known = {(video_id, model): _as_written(crash, found) for video_id, model, crash, found in rows}
    return [
        one for one in predictions if known.get((one.video_id, one.model)) != _as_written(one.crash, one.candidates)
    ]


def _as_written(crash: bool, candidates: list[dict[str, Any]]) -> list:
    """Rounded as an export rounds it, so that importing one changes nothing."""
    return list(prediction_rows([("", as_rows(crash, candidates))]))


def _read(table: Table, project: Project, names: "_Names") -> list[Prediction]:
    """One for each video and model. Its best row gives the verdict."""
    rows_of: dict[tuple[int, str], dict[Predicted, Row]] = defaultdict(dict)
    candidates: dict[tuple[int, Predicted], dict | None] = {}
    for row, video, predicted in predicted_rows(table, video_matcher(project).match):
        rows = rows_of[video.pk, names.of(row)]
        if predicted not in rows and len(rows) == MOST_CANDIDATES:
            row.problem("path", f"This video has more than {MOST_CANDIDATES} rows from one model. Keep its best.")
        rows.setdefault(predicted, row)
        candidates[video.pk, predicted] = _candidate(row, video, predicted)
    return [
        Prediction(
            video_id=video_id,
            model=model,
            version=VERSION,
            crash=ranked[0].crash,
            candidates=[candidate for each in ranked if (candidate := candidates[video_id, each])],
        )
        for (video_id, model), rows in rows_of.items()
        if (ranked := best_first(rows))
    ]


class _Names:
    """Models' names, each spelled as it first was."""

    def __init__(self, upload: Upload) -> None:
        self._spellings = {name.casefold(): name for name in model_names(upload.project)}
        self._given = self.name(upload.model) if isinstance(upload, NamedUpload) and upload.model.strip() else ""
        file_name = str(getattr(upload.file, "name", None) or "")
        # Standard input calls itself <stdin>.
        self._from_file = "" if file_name.startswith("<") else PurePath(file_name).stem

    def of(self, row: Row) -> str:
        return self._given or row.read("model", self.name) or self.name(self._from_file or VERSION)

    def name(self, text: str) -> str:
        name = " ".join(unicodedata.normalize("NFKC", text).split())
        if not 0 < len(name) <= NAME_LIMIT or not name.isprintable():
            raise BadCell(f"{quoted(text)} cannot name a model: use 1 to {NAME_LIMIT} printable characters.")
        return self._spellings.setdefault(name.casefold(), name)


def _candidate(row: Row, video: Video, predicted: Predicted) -> dict[str, Any] | None:
    if video.state != Video.State.READY:
        row.problem("path", f"{quoted(video.path)} is not ready, so it cannot take predictions.")
    elif predicted.time_us is not None:
        index = frame_index(video)
        if (frame := frame_of(row, index, None, predicted.time_us)) is not None:
            parts = {name: getattr(predicted, name) for name in ("x", "y", "type", "confidence")}
            return {"frame": frame, "time_us": index.time_us(frame)} | parts
    elif predicted.x is not None or predicted.type:
        row.problem("accident_time", "The row has a point or a type, so it needs a time.")
    return None


PREDICTIONS = ImportKind(
    title="Predictions",
    description="Any model's answers, to suggest to annotators and to score. The model takes the file's name, unless "
    "a column called model gives one.",
    example="path,accident_time,center_x,center_y,type,confidence\n"
    "north/0001.mp4,62.5,0.35,0.71,t-bone,0.9\n"
    "north/0001.mp4,14.2,0.60,0.40,,0.3\n"
    "north/0002.mp4,,,,,",
    run=_run,
)
