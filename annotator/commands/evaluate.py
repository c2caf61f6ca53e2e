"""crashmark evaluate"""

from __future__ import annotations

import json
from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path
from typing import IO, Any, TypeVar

import click
from rich import box
from rich.console import Console
from rich.table import Table

from annotator.errors import CrashmarkError
from annotator.exchange.prediction_file import read_predictions
from annotator.exchange.truth_file import Pairing, pair, read_truth
from annotator.scoring.constant import evaluate_constant
from annotator.scoring.metrics import Answer, Figure, Scores, evaluate
from annotator.tables.problems import quoted

T = TypeVar("T")

FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
FIGURES = {"T": "Time (T)", "S": "Point (S)", "C": "Type (C)", "score": "Score", "mae": "Mean time error, s"}
PATHS_SHOWN = 3


@click.command("evaluate")
@click.argument("predictions", type=FILE)
@click.argument("truth", type=FILE)
@click.option("--json", "as_json", is_flag=True, help="Print the figures as JSON.")
def command(predictions: Path, truth: Path, as_json: bool) -> None:
    """Score a predictions file against labels, as the ACCIDENT benchmark does."""
    predicted = _read(predictions, read_predictions)
    pairing = pair(_read(truth, read_truth), predicted)
    scores = evaluate(pairing.cases)
    constant, baseline = evaluate_constant(pairing.cases, resamples=0)
    if as_json:
        click.echo(json.dumps(_as_json(pairing, scores, constant, baseline), indent=2))
        return
    console = Console(markup=False, highlight=False, emoji=False)
    console.print(_figures_table(scores, baseline))
    if scores.C:
        console.print(_confusion_table(scores))
    for note in _notes(pairing, scores):
        console.print(note, soft_wrap=True)


def _read(path: Path, read: Callable[[IO[bytes]], T]) -> T:
    try:
        with path.open("rb") as file:
            return read(file)
    except (CrashmarkError, OSError) as error:
        raise CrashmarkError(f"{path}: {error}") from error


def _values(scores: Scores) -> dict[str, float | None]:
    return {name: figure.value if (figure := getattr(scores, name)) else None for name in FIGURES}


def _as_json(pairing: Pairing, scores: Scores, constant: Answer, baseline: Scores) -> dict[str, Any]:
    figures = {name: figure for name in FIGURES if (figure := getattr(scores, name))}
    return {
        **_values(scores),
        "mae_with_failures": scores.mae_with_failures,
        "within": scores.within,
        "bias": _bias(scores),
        "intervals": {name: [figure.low, figure.high] for name, figure in figures.items()},
        "scored": {name: figure.videos for name, figure in figures.items()},
        **{name: getattr(scores, name) for name in ("videos", "crashes", "missing", "detected", "false_alarms")},
        "sigma": scores.sigma,
        "confusion": {true: {kind or "none": row[kind] for kind in row} for true, row in scores.confusion.items()},
        "best_constant": {**_values(baseline), "answer": asdict(constant)},
        **{name: getattr(pairing, name) for name in ("unpredicted", "unmatched", "unlabelled")},
    }


def _bias(scores: Scores) -> float | None:
    return sum(scores.time_errors) / len(scores.time_errors) if scores.time_errors else None


def _table(first: str, *numbers: str) -> Table:
    table = Table(first, box=box.SIMPLE_HEAD)
    for heading in numbers:
        table.add_column(heading, justify="right")
    return table


def _figures_table(scores: Scores, baseline: Scores) -> Table:
    def shown(value: float | None, form: str = ".4f") -> str:
        return "–" if value is None else format(value, form)

    table = _table("", "Predicted", "95% interval", "Best constant", "Videos")
    constant = _values(baseline)
    for name, heading in FIGURES.items():
        figure: Figure | None = getattr(scores, name)
        if figure:
            interval = f"{figure.low:.3f} to {figure.high:.3f}"
            table.add_row(heading, shown(figure.value), interval, shown(constant[name]), f"{figure.videos:,}")
        else:
            table.add_row(heading, shown(None))
    if scores.missing:
        table.add_row("  missing as full length", shown(scores.mae_with_failures))
    table.add_row("Mean lateness, s", shown(_bias(scores), "+.4f"))
    for limit, share in scores.within.items():
        table.add_row(f"Within {limit} s", f"{share:.1%}", "", f"{baseline.within[limit]:.1%}")
    return table


def _confusion_table(scores: Scores) -> Table:
    table = _table("True \\ predicted", *scores.confusion, "none")
    for true, row in scores.confusion.items():
        table.add_row(true, *(f"{count:,}" for count in row.values()))
    return table


def _notes(pairing: Pairing, scores: Scores) -> list[str]:
    notes = [f"Crashes called a crash: {scores.detected:,} of {scores.crashes:,}."]
    if quiet := scores.videos - scores.crashes:
        notes.append(f"False alarms: {scores.false_alarms:,} of {quiet:,} videos without a crash.")
    if scores.missing:
        notes.append(f"Crashes with no predicted time, scored 0: {scores.missing:,}.")
    for paths, what in (
        (pairing.unpredicted, "Videos with no row of predictions"),
        (pairing.unmatched, "Predictions for videos that the truth lacks, not scored"),
        (pairing.unlabelled, "Videos that the truth leaves unclear or unlabelled, not scored"),
    ):
        if paths:
            more = ", …" if len(paths) > PATHS_SHOWN else ""
            notes.append(f"{what}: {len(paths):,} ({', '.join(map(quoted, paths[:PATHS_SHOWN]))}{more}).")
    return notes
