"""Brings tallies and labels into line with the votes. Callers hold the project's lock."""

from collections import defaultdict
from collections.abc import Iterable
from datetime import datetime
from typing import Any, NamedTuple

from django.db.models import QuerySet
from django.utils.timezone import now

from annotator.labeling.models import ANSWER_FIELDS, Assignment, Label, Purpose, Ruling, Tally, Vote
from annotator.labeling.queries.votes import counted_votes, rules_for
from annotator.projects import events
from annotator.projects.bulk import create_many, update_many
from annotator.projects.compiled import compiled
from annotator.projects.models import Project
from annotator.projects.permissions import OPERATOR
from annotator.projects.queries import worker_ids
from annotator.scoring.consensus import Answer, Ballot, Reason, Rules, Status, concurs, decide, severity, time_sd

BATCH = 900
DERIVED = ["status", "label", "revision", "reasons", "severity", "vote_count", "wanted", "time_sd"]


class _Counted(NamedTuple):
    """What is needed of a vote. Whole rows take several times as long to load."""

    annotator_id: int
    created_at: datetime
    ballot: Ballot


def recount(project: Project, video_ids: Iterable[int]) -> None:
    ids, workers = list(video_ids), worker_ids(project)
    for start in range(0, len(ids), BATCH):
        _recount_batch(project, ids[start : start + BATCH], workers)


def _recount_batch(project: Project, ids: list[int], workers: set[int]) -> None:
    votes = _votes_by_video(ids)
    answered: dict[int, dict[int, str]] = defaultdict(dict)
    for video_id, user_id, state in _answered(ids):
        answered[video_id][user_id] = state

    tallies = _tallies(ids)
    before = {tally.pk: (tally.status, tally.label) for tally in tallies}
    for tally in tallies:
        _update(tally, votes[tally.pk], answered[tally.pk], workers, rules_for(project, tally.pk))
    create_many(Label, [tally.label for tally in tallies if tally.label and tally.label._state.adding])
    for tally in tallies:
        tally.label = tally.label  # It has its id by now.
    update_many(Tally, tallies, DERIVED)
    changed = (tally for tally in tallies if (tally.status, tally.label) != before[tally.pk])
    summaries = [(tally.pk, label_summary(tally, was=before[tally.pk][0])) for tally in changed]
    events.record_each("label.changed", actor=OPERATOR, project=project, data_by_video=summaries)


@compiled
def _tallies(ids: list[int]) -> QuerySet[Tally]:
    return Tally.objects.filter(pk__in=ids).select_related("label")


@compiled
def _answered(ids: list[int]) -> QuerySet[Assignment, Any]:
    answered = Assignment.objects.filter(video__in=ids, purpose=Purpose.LABEL, state__in=Assignment.ANSWERED)
    return answered.values_list("video", "user", "state")


@compiled
def _votes(ids: list[int]) -> QuerySet[Vote, Any]:
    columns = ("video", "annotator", "created_at", "blind", "hinted", "flags", *ANSWER_FIELDS)
    return counted_votes().filter(video__in=ids).values_list(*columns)


def _votes_by_video(ids: list[int]) -> dict[int, list[_Counted]]:
    votes = defaultdict(list)
    for video_id, annotator_id, at, blind, hinted, flags, *said in _votes(ids):
        ballot = Ballot(Answer(*said), blind, hinted, Vote.Flag.SECOND_CRASH in flags)
        votes[video_id].append(_Counted(annotator_id, at, ballot))
    return votes


def label_freeze(tally: Tally) -> None:
    """From now on, votes no longer move the label."""
    Tally.objects.filter(pk=tally.pk, frozen_at=None).update(frozen_at=now())


def label_summary(tally: Tally, *, was: str) -> dict:
    return {"status": tally.status, "was": was, "revision": tally.revision}


def label_revise(tally: Tally, answer: Answer, ruling: Ruling | None = None) -> Label:
    """Gives the tally its next label. Saves neither."""
    tally.revision += 1
    tally.label = Label(video_id=tally.pk, revision=tally.revision, ruling=ruling, **vars(answer))
    return tally.label


def _update(tally: Tally, votes: list[_Counted], answered: dict[int, str], workers: set[int], rules: Rules) -> None:
    tally.vote_count = len(votes)
    tally.time_sd = time_sd(vote.ballot.answer for vote in votes)
    if tally.frozen_at and tally.label:
        later = (vote for vote in votes if vote.created_at > tally.frozen_at)
        differs = any(not concurs(vote.ballot.answer, tally.label.answer, rules) for vote in later)
        tally.reasons, tally.wanted = [Reason.LATER_VOTE_DIFFERS] if differs else [], 0
    else:
        _decide(tally, votes, answered, workers, rules)
    tally.severity = severity(tally.reasons, tally.time_sd)


def _decide(tally: Tally, votes: list[_Counted], answered: dict[int, str], workers: set[int], rules: Rules) -> None:
    someone_eligible = bool(workers - answered.keys() - {vote.annotator_id for vote in votes})
    outcome = decide(
        [vote.ballot for vote in votes],
        rules,
        skips=sum(state == Assignment.State.SKIPPED for state in answered.values()),
        someone_eligible=someone_eligible,
    )
    tally.status, tally.reasons, tally.wanted = outcome.status, list(outcome.reasons), outcome.wanted
    if someone_eligible and len(votes) < tally.votes_asked:
        tally.status, tally.wanted = Status.OPEN, tally.votes_asked - len(votes)
    if outcome.label and (tally.label is None or tally.label.answer != outcome.label):
        label_revise(tally, outcome.label)
