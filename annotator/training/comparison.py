"""Scores each model of a project against its settled labels."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

from annotator.prefill.models import TRAINED, Prediction
from annotator.prefill.queries import latest_predictions, model_names
from annotator.projects.models import Project
from annotator.scoring.constant import evaluate_constant
from annotator.scoring.metrics import RESAMPLES, Answer, Case, Scores, evaluate
from annotator.training.truth import Truth, labelled_in_view, truths_of

# With fewer crashes, an interval covers most of the scale, and a bootstrap understates even that.
ENOUGH_CRASHES = 20
# Beyond this many videos, intervals are under 0.03 wide and fewer resamples place them as well.
MANY_VIDEOS, FEWER_RESAMPLES = 5000, 200
MOST_GROUPS = 20
LENGTHS = {15: "Under 15 s", 30: "15 to 30 s", 120: "30 s to 2 min", 600: "2 to 10 min", float("inf"): "10 min or more"}
UNKNOWN, OTHERS = "Not given", "All the others"
SUBJECTS: dict[str, Callable[[Truth], str]] = {
    "length": lambda truth: next(name for limit, name in LENGTHS.items() if truth.duration < limit),
    "weather": lambda truth: truth.weather.strip().capitalize(),
    "camera": lambda truth: truth.camera,
}


@dataclass(frozen=True)
class Scored:
    """Some of the labelled videos: a model's scores on them, and those of the best answer that ignores the video."""

    name: str
    scores: Scores
    constant: Scores

    @property
    def too_few(self) -> bool:
        return self.scores.crashes < ENOUGH_CRASHES


class Comparison:
    """Nothing is computed before it is asked for."""

    def __init__(self, project: Project) -> None:
        self.project = project
        self.models = {name: ModelReport(name, self) for name in model_names(project)}

    @cached_property
    def truths(self) -> list[Truth]:
        return truths_of(self.project)

    @cached_property
    def in_view(self) -> dict[str, set[int]]:
        return labelled_in_view(self.project)

    @cached_property
    def constant(self) -> Scores:
        cases = [Case(truth.answer, None, truth.duration, truth.box) for truth in self.truths]
        return evaluate_constant(cases, resamples=0)[1]

    @property
    def too_few(self) -> bool:
        return self.constant.crashes < ENOUGH_CRASHES


def comparison_of(project: Project) -> Comparison:
    """Kept until anything happens in the project, since people go back and forth between its models."""
    newest = (
        rows.order_by("pk").values_list("pk", "created_at").last() for rows in (project.events, Prediction.objects)
    )
    return _comparison_as_of(project, *newest)


@lru_cache(maxsize=1)
def _comparison_as_of(project: Project, *newest: object) -> Comparison:
    return Comparison(project)


class ModelReport:
    def __init__(self, model: str, comparison: Comparison) -> None:
        self.model = model
        self._comparison = comparison
        self._breakdowns: dict[str, list[Scored]] = {}

    @cached_property
    def _cases(self) -> dict[int, Case]:
        latest = latest_predictions().filter(video__project=self._comparison.project, model=self.model)
        rows = latest.values_list("video", "crash", "candidates__0")
        answers = {video_id: answer_of(crash, best) for video_id, crash, best in rows}
        return {
            truth.video_id: Case(truth.answer, answers.get(truth.video_id), truth.duration, truth.box)
            for truth in self._truths
        }

    @cached_property
    def _truths(self) -> list[Truth]:
        """A trained model is not scored on the videos that it learned from."""
        trainings = self._comparison.project.trainings.all() if self.model.startswith(TRAINED) else ()
        lessons = (each.lessons.filter(held_out=False) for each in trainings if each.name == self.model)
        learned = {video_id for rows in lessons for video_id in rows.values_list("video", flat=True)}
        return [truth for truth in self._comparison.truths if truth.video_id not in learned]

    @property
    def unpredicted(self) -> int:
        """Labelled videos for which the model has no prediction at all."""
        return sum(case.prediction is None for case in self._cases.values())

    @property
    def in_view(self) -> int:
        """Labels made with the model's suggestion in view."""
        return len(self._comparison.in_view[self.model] & self._cases.keys())

    @cached_property
    def overall(self) -> Scored:
        """A missing prediction scores 0."""
        cases = list(self._cases.values())
        if len(cases) < len(self._comparison.truths):
            return Scored("All settled labels that it did not learn from", _with_intervals(cases), _constant(cases))
        return Scored("All settled labels", _with_intervals(cases), self._comparison.constant)

    @cached_property
    def predicted(self) -> Scored:
        return self._part("Those it has a prediction for", leave_out=set())

    @cached_property
    def independent(self) -> Scored:
        """Of the videos that it predicted, since a missing prediction is never in view."""
        return self._part("Of those, labelled without it in view", leave_out=self._comparison.in_view[self.model])

    @property
    def breakdowns(self) -> dict[str, list[Scored]]:
        return {subject: self.breakdown(subject) for subject in SUBJECTS}

    def breakdown(self, subject: str) -> list[Scored]:
        """Of all settled labels. No intervals are worked out for it."""
        if subject not in self._breakdowns:
            groups = defaultdict(list)
            for truth in self._truths:
                groups[SUBJECTS[subject](truth) or UNKNOWN].append(self._cases[truth.video_id])
            by_length = {name: groups[name] for name in LENGTHS.values() if name in groups}
            self._breakdowns[subject] = [
                self._group(name, cases)
                for name, cases in (by_length if subject == "length" else _largest(groups)).items()
            ]
        return self._breakdowns[subject]

    def _group(self, name: str, cases: list[Case]) -> Scored:
        if len(cases) == len(self._cases):
            return replace(self.overall, name=name)
        return Scored(name, evaluate(cases, resamples=0), _constant(cases))

    def _part(self, name: str, *, leave_out: set[int]) -> Scored:
        cases = [case for video_id, case in self._cases.items() if case.prediction and video_id not in leave_out]
        if len(cases) == len(self._cases):
            return replace(self.overall, name=name)
        return Scored(name, _with_intervals(cases), _constant(cases))


def answer_of(crash: bool, best: dict | None) -> Answer:
    return Answer(best["time_us"] / 1e6, best["x"], best["y"], best["type"], crash) if best else Answer(crash=crash)


def _with_intervals(cases: Sequence[Case]) -> Scores:
    return evaluate(cases, resamples=RESAMPLES if len(cases) <= MANY_VIDEOS else FEWER_RESAMPLES)


def _constant(cases: Sequence[Case]) -> Scores:
    return evaluate_constant(cases, resamples=0)[1]


def _largest(groups: dict[str, list[Case]]) -> dict[str, list[Case]]:
    names = sorted(groups, key=lambda name: (-len(groups[name]), name))
    rest = [case for name in names[MOST_GROUPS:] for case in groups[name]]
    return {name: groups[name] for name in names[:MOST_GROUPS]} | ({OTHERS: rest} if rest else {})
