"""crashmark predict"""

from __future__ import annotations

import json
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import av
import click
from click.core import ParameterSource
from rich.console import Console
from rich.progress import Progress as ProgressBar

from annotator.commands._two_pass_options import TwoPassOptions, two_pass_options
from annotator.errors import CrashmarkError
from annotator.exchange.prediction_file import HEADER, Predicted, prediction_rows
from annotator.predictors import registry
from annotator.predictors.base import Predictor, Progress
from annotator.predictors.batch import distinct_videos, run_batch
from annotator.predictors.detector import DEFAULT_DETECTOR
from annotator.predictors.two_pass.cost import estimate_cost
from annotator.predictors.two_pass.settings import Settings
from annotator.tables import replacing, write_table
from annotator.video.discover import Found
from annotator.video.limits import MAX_DURATION_S
from annotator.video.reader import FrameReader
from annotator.video.source import Source
from annotator.wording import counted

if TYPE_CHECKING:
    from annotator.predictors.two_pass.predictor import TwoPassPredictor

T = TypeVar("T")

FILE = click.Path(dir_okay=False, path_type=Path)
WEIGHTS = click.Path(exists=True, dir_okay=False, path_type=Path)
# Motion keeps a core busy, the detector all of them, and two-pass mostly waits for replies.
WORKERS = {
    registry.MOTION: min(os.cpu_count() or 1, 8),
    registry.PHYSICS: 2,
    registry.TWO_PASS: 5,
    registry.HYBRID_MAMBA: 2,
}


@click.command("predict")
@click.argument("paths", nargs=-1, required=True, type=click.Path(path_type=Path))
@click.option("--model", type=click.Choice(registry.NAMES), default=registry.MOTION, show_default=True)
@click.option("--weights", type=WEIGHTS, help="A trained model's safetensors file, for --model hybrid-mamba.")
@click.option("-o", "--output", type=FILE, help="The CSV file to write.")
@click.option("--top", type=click.IntRange(1), default=1, metavar="N", help="Write up to N ranked rows a video.")
@click.option("--details", type=FILE, help="Also write each video's provenance to this JSON file.")
@click.option("--jobs", type=click.IntRange(1, 64), metavar="N", help="How many videos to work on at once.")
@click.option("--detector", default=DEFAULT_DETECTOR, metavar="NAME", help="The detector for physics and redaction.")
@two_pass_options
def command(
    paths: tuple[Path, ...],
    model: str,
    weights: Path | None,
    output: Path | None,
    top: int,
    details: Path | None,
    jobs: int | None,
    detector: str,
    **two_pass: Any,
) -> None:
    """Find crashes in video files and folders, with no project, and write one row for each video."""
    options = TwoPassOptions(**two_pass)
    if model != registry.TWO_PASS:
        _refuse_options(two_pass)
    if (model == registry.HYBRID_MAMBA) != bool(weights):
        raise click.UsageError("--model hybrid-mamba and --weights FILE go together. `crashmark train` makes the file.")
    if output is None and not (options.preview or options.estimate):
        raise click.UsageError("Say where to write the predictions, with -o FILE.csv.")
    batch = _Batch(distinct_videos(paths), jobs or WORKERS[model])
    for target in filter(None, (output, details)):
        _check_target(target, batch.videos)

    if model != registry.TWO_PASS:
        local = registry.build_trained(weights) if weights else registry.build_local(model, detector_name=detector)
        batch.predict(local, output, details, top)
        return
    settings, budget = options.settings(), options.budget(batch.videos)
    estimate = sum(_estimate(settings, found) for found in batch.videos)
    click.echo(
        f"Estimated cost of {counted(len(batch.videos), 'video')}: ${estimate:.4f}, less where there is no crash. "
        f"The cap is ${budget.cap:g}, of which ${budget.spent():.4f} is spent.",
        err=not options.estimate,
    )
    if options.estimate:
        return
    predictor = options.predictor(settings, budget, detector)
    if options.preview:
        batch.preview(predictor, options.preview)
        return
    predictor.check()
    before = budget.spent()
    try:
        batch.predict(predictor, output, details, top)
    finally:
        _say(f"This run spent ${budget.spent() - before:.4f}.")


@dataclass
class _Batch:
    videos: list[Found]
    workers: int
    failures: int = 0

    def predict(self, predictor: Predictor, output: Path | None, details: Path | None, top: int) -> None:
        """Whatever was finished is written, even if the batch stops early."""

        def job(_: Found, video: FrameReader, progress: Progress) -> tuple[list[Predicted], dict[str, Any]]:
            findings = predictor.predict(video, progress)
            rows = [
                Predicted(findings.crash, video.index.time_us(one.frame), one.x, one.y, one.type, one.confidence)
                for one in findings.candidates[:top]
            ]
            return rows or [Predicted(findings.crash)], findings.provenance

        results = {}
        try:
            for found, (rows, provenance) in self._run(job, predictor.name):
                results[found.name] = rows, provenance
                for fallback in provenance.get("fallbacks", ()):
                    _say("{name}: {step} fell back to {used}: {reason}".format(name=found.name, **fallback))
        except BaseException:
            output, details = _beside_if_taken(output), _beside_if_taken(details)
            raise
        finally:
            names = [found.name for found in self.videos if found.name in results]
            if names and output:
                write_table(output, HEADER, prediction_rows((name, results[name][0]) for name in names))
                _say(f"Wrote {len(names):,} of {counted(len(self.videos), 'video')} to {output}.")
            if names and details:
                with replacing(details) as file:
                    file.write(json.dumps({name: results[name][1] for name in names}, indent=2).encode())
        self._report_failures()

    def preview(self, predictor: TwoPassPredictor, folder: Path) -> None:
        if folder.exists() and any(folder.iterdir()):
            raise CrashmarkError(f"{folder} is not empty. A preview needs a new folder, so that it holds nothing else.")

        def job(found: Found, video: FrameReader, progress: Progress) -> None:
            below = [part for part in Path(found.name).parts if part not in (found.path.anchor, "..")]
            for number, sent in enumerate(predictor.preview(video, progress), 1):
                name = f"{number:02d} {sent.request.step} to {sent.service.host}{'' if sent.exact else ' (example)'}"
                target = folder.joinpath(*below, name)
                target.mkdir(parents=True)
                for file_name, data in sent.files().items():
                    (target / file_name).write_bytes(data)

        count = len(list(self._run(job, "preview")))
        _say(f"Nothing was sent. What would be sent for {counted(count, 'video')} is in {folder}.")
        _say("In the folders marked as examples, the real time and point will come from the model's replies.")
        self._report_failures()

    def _run(self, job: Callable[[Found, FrameReader, Progress], T], title: str) -> Iterator[tuple[Found, T]]:
        console = Console(stderr=True)
        with ProgressBar(console=console, transient=True, disable=not console.is_terminal) as bar:
            task = bar.add_task(title, total=len(self.videos))
            results = run_batch(self.videos, job, workers=self.workers, advance=lambda done: bar.advance(task, done))
            with closing(results):
                for found, result in results:
                    if isinstance(result, Exception):
                        self.failures += 1
                        _say(f"{found.name}: {result if isinstance(result, CrashmarkError) else repr(result)}")
                    else:
                        yield found, result

    def _report_failures(self) -> None:
        if self.failures:
            raise CrashmarkError(f"{self.failures:,} of {counted(len(self.videos), 'video')} failed, as named above.")


def _say(text: str) -> None:
    """Above the progress bar. File names and servers' messages are shown as text, never as terminal codes."""
    plain = "".join(character if character.isprintable() else "?" for character in text)
    print(plain, file=sys.stderr)


def _beside_if_taken(target: Path | None) -> Path | None:
    """Part of a batch must not replace an earlier file, which may be complete."""
    return target.with_stem(f"{target.stem}.partial") if target and target.is_file() else target


def _refuse_options(names: dict[str, Any]) -> None:
    context = click.get_current_context()
    for parameter in context.command.params:
        name = parameter.name or ""
        if name in names and context.get_parameter_source(name) is ParameterSource.COMMANDLINE:
            raise click.UsageError(f"{parameter.opts[0]} is for --model two-pass only.")


def _check_target(target: Path, videos: list[Found]) -> None:
    """Before the work, not after hours of it."""
    if target.exists() and any(target.samefile(found.path) for found in videos):
        raise CrashmarkError(f"{target} is one of the videos. Choose another file to write.")
    if not os.access(target if target.exists() else target.parent, os.W_OK):
        raise CrashmarkError(f"Cannot write {target}: its folder does not exist, or it is read-only.")


def _estimate(settings: Settings, found: Found) -> float:
    """From the file's header alone. A file that cannot be opened costs nothing, and is named when its turn comes."""
    with suppress(CrashmarkError, OSError), found.path.open("rb") as file, Source(file) as source:
        duration_s = (source.container.duration or 0) / av.time_base or MAX_DURATION_S
        width, height = max(source.stream.codec_context.width, 1), max(source.stream.codec_context.height, 1)
        return estimate_cost(settings, width=width, height=height, duration_s=duration_s)
    return 0
