"""Everything a supervisor weighs when ruling on one video."""

from dataclasses import dataclass

from django.utils.timezone import now

from annotator.footage.models import Video
from annotator.labeling.actions.exposure import exposure_note
from annotator.labeling.models import Assignment, Purpose, Ruling, Tally, Vote
from annotator.labeling.queries.votes import rules_for
from annotator.labeling.queries.work import eligible_ids
from annotator.prefill.models import Prediction
from annotator.projects.models import Role, User
from annotator.projects.permissions import require_role
from annotator.projects.queries import worker_ids
from annotator.records.models import Record
from annotator.review.queue.reasons import Explanation, explain
from annotator.scoring.consensus import Answer, Reason, differences, merge


@dataclass(frozen=True)
class WeighedVote:
    vote: Vote
    # How it departs from the label.
    differences: list[Reason]
    returnable: bool


@dataclass(frozen=True)
class Evidence:
    video: Video
    tally: Tally
    reasons: list[Explanation]
    # Of the counted votes as they stand, which a frozen label no longer follows.
    median: Answer | None
    votes: list[WeighedVote]
    audit_votes: list[Vote]
    skips: list[Assignment]
    returned: Assignment | None
    # Each model's latest.
    predictions: list[Prediction]
    recorded: Record | None
    rulings: list[Ruling]
    eligible: int


def evidence_show(*, user: User, video: Video) -> Evidence:
    """Notes that the person has seen the answers."""
    project = video.project
    require_role(user, project, Role.SUPERVISOR)
    exposure_note(actor=user, project=project, video=video)
    # Read first: if the label changes during the rest, a ruling on this revision is refused.
    tally = Tally.objects.select_related("label").get(pk=video.pk)
    tally.project = project
    cast = video.votes.filter(purpose__in=[Purpose.LABEL, Purpose.AUDIT]).select_related("annotator").order_by("pk")
    votes = [vote for vote in cast if vote.purpose == Purpose.LABEL]
    counted = [vote.answer for vote in votes if vote.counted and not vote.replaced]
    assignments = video.assignments.filter(purpose=Purpose.LABEL).select_related("user").order_by("pk")
    return Evidence(
        video=video,
        tally=tally,
        reasons=explain(tally),
        median=merge(counted) if counted else None,
        votes=_weigh(votes, tally),
        audit_votes=[vote for vote in cast if vote.purpose == Purpose.AUDIT],
        skips=list(assignments.filter(state=Assignment.State.SKIPPED)),
        returned=assignments.filter(state=Assignment.State.ADDRESSED, expires_at__gt=now()).first(),
        predictions=list({prediction.model: prediction for prediction in video.predictions.order_by("pk")}.values()),
        recorded=Record.objects.filter(video=video).first(),
        rulings=list(video.rulings.select_related("supervisor", "label").order_by("pk")),
        eligible=len(eligible_ids(tally)),
    )


def _weigh(votes: list[Vote], tally: Tally) -> list[WeighedVote]:
    rules, workers = rules_for(tally.project, tally.pk), worker_ids(tally.project)
    return [
        WeighedVote(
            vote,
            sorted(differences(vote.answer, tally.label.answer, rules)) if tally.label else [],
            returnable=vote.assignment_id is not None and vote.annotator_id in workers and not vote.replaced,
        )
        for vote in votes
    ]
