"""A project's votes and labels as arrays, because model instances of 100,000 votes take seconds to load."""

import json
import threading
from collections.abc import Callable, Mapping
from datetime import datetime
from functools import cache, lru_cache
from typing import Any, Self

import numpy as np
from django.db import connection
from django.db.models import FloatField, QuerySet, TextField
from django.db.models.fields.json import KT
from django.db.models.functions import Cast, Left

from annotator.labeling.models import Purpose, Vote
from annotator.prefill.models import Prediction
from annotator.projects.models import Project
from annotator.scoring.consensus import Status
from annotator.scoring.vocabulary import CrashType, Verdict

BATCH = 1000
PROJECTS_KEPT = 8
# The number that stands for each word.
CODE: dict[str | None, int] = {None: -1, "": -1} | {
    word.value: number
    for words in (Verdict, CrashType, Status, Purpose, Vote.Source)
    for number, word in enumerate(words)
}
VERDICT, FRAME, POINT, TYPE = 1, 2, 4, 8
PARTS = {"verdict": VERDICT, "frame": FRAME, "point": POINT, "type": TYPE}
# What to select, the array's type, and what turns a value into a number.
Column = tuple[Any, Any, Callable[[Any], Any] | None]


class Columns:
    """Arrays of one length. Indexing picks rows."""

    def __init__(self, **arrays: np.ndarray) -> None:
        vars(self).update(arrays)

    def __getattr__(self, name: str) -> np.ndarray:
        raise AttributeError(name)

    def __getitem__(self, rows: np.ndarray) -> Self:
        rows = np.flatnonzero(rows) if rows.dtype == bool else rows
        return type(self)(**{name: array[rows] for name, array in vars(self).items()})

    def __len__(self) -> int:
        return len(next(iter(vars(self).values())))

    def plus(self, **arrays: np.ndarray) -> Self:
        return type(self)(**vars(self) | arrays)


def places(ids: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    """Where each of `wanted` is in the sorted `ids`; -1 where it is not."""
    found = np.searchsorted(ids, wanted)
    return np.where(np.append(ids, -1)[found] == wanted, found, -1)


def read_videos(project: Project) -> Columns:
    """The ready videos in order of id, each with its label."""
    columns = {"id": _whole("pk"), "camera": _real("video__camera"), "status": _word("status")}
    columns |= {"wanted": _whole("wanted"), "vote_count": _whole("vote_count"), **_answer("label__")}
    videos = _read(project.tallies.all(), columns)
    return videos[np.argsort(videos.id)]


def read_votes(project: Project) -> Columns:
    """Every vote in order of id, with replaced ones and any on videos since removed."""
    return _kept(project.pk, project.created_at).bring_up_to_date(project)


class _KeptVotes:
    """Votes never change, and the project's lock commits them in order of id. So only new ones need reading."""

    def __init__(self) -> None:
        self.lock = threading.Lock()
        self.votes: Columns | None = None

    def bring_up_to_date(self, project: Project) -> Columns:
        with self.lock:
            kept = self.votes
            new = _read_votes(project.votes.filter(pk__gt=int(kept.id[-1]) if kept else 0))
            if not kept:
                kept = new
            elif new:
                kept = Columns(**{name: np.append(array, vars(new)[name]) for name, array in vars(kept).items()})
            self.votes = kept
            return kept


@lru_cache(PROJECTS_KEPT)
def _kept(project_id: int, created_at: datetime) -> _KeptVotes:
    return _KeptVotes()


def _read_votes(rows: QuerySet[Vote]) -> Columns:
    columns: dict[str, Column] = {
        "id": _whole("pk"),
        "video_id": _whole("video"),
        "user_id": _whole("annotator"),
        "purpose": _word("purpose"),
        "source": _word("source"),
        "counted": ("counted", bool, None),
        "blind": ("blind", bool, None),
        "day": (Left(Cast("created_at", TextField()), 10), "datetime64[D]", None),
        **_answer(""),
        **{name: _real(name) for name in ("seconds_binary", "seconds_rough", "seconds_precise", "prediction")},
        "changed": (Cast("changed", TextField()), np.int8, _parts),
    }
    votes = _read(rows.order_by("pk"), columns)
    shown = _read_suggestions(Prediction.with_copies.filter(pk__in=rows.values("prediction")))
    place = places(shown.id, votes.prediction)
    suggested_us = np.append(np.where(shown.crash, shown.time_us, np.nan), np.nan)[place]
    # Supplying a point or a type that the suggestion lacked does not change it.
    offered = np.append(VERDICT | FRAME | POINT * shown.has_point | TYPE * shown.has_type, 0)[place]
    return votes.plus(suggested_us=suggested_us, accepted=~np.isnan(suggested_us) & (votes.changed & offered == 0))


def _read_suggestions(rows: QuerySet[Prediction]) -> Columns:
    columns: dict[str, Column] = {
        "id": _whole("pk"),
        "crash": ("crash", bool, None),
        "time_us": _real(Cast(KT("candidates__0__time_us"), FloatField())),
        "has_point": (KT("candidates__0__x"), bool, _is_given),
        "has_type": (KT("candidates__0__type"), bool, _is_given),
    }
    return _read(rows.order_by("pk"), columns)


def _read(rows: QuerySet, columns: Mapping[str, Column]) -> Columns:
    """Goes round Django's conversion of each value, which costs more than the query."""
    pieces = {name: [np.empty(0, kind)] for name, (_, kind, _) in columns.items()}
    with connection.cursor() as cursor:
        cursor.execute(*rows.values_list(*(source for source, _, _ in columns.values())).query.sql_with_params())
        while batch := cursor.fetchmany(BATCH):
            for (name, (_, kind, convert)), values in zip(columns.items(), zip(*batch, strict=True), strict=True):
                pieces[name].append(np.fromiter(map(convert, values) if convert else values, kind, len(batch)))
    return Columns(**{name: np.concatenate(arrays) for name, arrays in pieces.items()})


def _answer(prefix: str) -> dict[str, Column]:
    numbers = {name: _real(prefix + name) for name in ("frame", "time_us", "x", "y")}
    return numbers | {name: _word(prefix + name) for name in ("verdict", "type")}


def _whole(source: str) -> Column:
    return source, np.int64, None


def _real(source: Any) -> Column:
    return source, float, None


def _word(source: str) -> Column:
    return source, np.int8, CODE.__getitem__


@cache
def _parts(changed: str) -> int:
    return sum(PARTS[name] for name in json.loads(changed))


def _is_given(value: Any) -> bool:
    return value not in (None, "null", "")
