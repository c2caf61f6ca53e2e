"""What every kind of export provides, and the account it gives of the videos it leaves out."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import PurePosixPath

from django.db.models import Case, Count, Q, QuerySet, Value, When

from annotator.footage.models import Video
from annotator.projects.models import Project
from annotator.wording import counted

# A reason that reads well after a number ("3 disputed"), and the videos it applies to. The first that applies counts.
Rule = tuple[str, Q]


@dataclass(frozen=True)
class Scope:
    """`everything` is `--all`. `progress` takes the share done."""

    project: Project
    everything: bool = False
    progress: Callable[[float], None] = lambda share: None


@dataclass(frozen=True)
class Summary:
    videos: int
    withheld: dict[str, int]
    notes: list[str] = field(default_factory=list)

    @property
    def withheld_total(self) -> int:
        return sum(self.withheld.values())

    @property
    def reasons(self) -> str:
        return ", ".join(f"{count:,} {reason}" for reason, count in self.withheld.items())

    def __str__(self) -> str:
        withheld = f"{self.withheld_total:,} withheld" + (f" ({self.reasons})" if self.withheld else "")
        return " ".join([f"{counted(self.videos, 'video')} exported, {withheld}.", *self.notes])


@dataclass(frozen=True)
class ExportKind:
    """`chunks` should raise what it can before it returns, since a download that has begun can only be cut off."""

    title: str
    description: str
    summarize: Callable[[Scope], Summary]
    chunks: Callable[[Scope], Iterator[bytes]]
    extension: str = "csv"
    content_type: str = "text/csv; charset=utf-8"


def exported_videos(project: Project, rules: Sequence[Rule]) -> QuerySet[Video]:
    """The videos that no rule withholds, by path."""
    return project.videos.alias(reason=_reason(rules)).filter(reason="").order_by("path")


def summarize(project: Project, rules: Sequence[Rule], notes: Sequence[str] = ()) -> Summary:
    counts = dict(project.videos.annotate(reason=_reason(rules)).values_list("reason").annotate(count=Count("pk")))
    withheld = {reason: counts[reason] for reason, _ in rules if reason in counts}
    return Summary(counts.get("", 0), withheld, list(notes))


def safe_stem(path: str) -> str:
    """A video's name as part of a file's, on every file system. Two videos can share one."""
    return re.sub(r"[^A-Za-z0-9_-]+", "_", PurePosixPath(path).stem)[:80]


def _reason(rules: Sequence[Rule]) -> Case:
    return Case(*(When(condition, then=Value(reason)) for reason, condition in rules), default=Value(""))
