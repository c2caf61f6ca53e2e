from typing import Any
from uuid import UUID

from django.db import transaction
from django.db.models import QuerySet

from annotator.errors import Conflict, CrashmarkError
from annotator.labeling.actions.assignments import assignment_close, lock_own
from annotator.labeling.answers import complete_answer
from annotator.labeling.models import ANSWER_FIELDS, Assignment, Tally, Vote
from annotator.labeling.queries.votes import has_seen_answers
from annotator.labeling.queries.work import leases
from annotator.prefill.models import Prediction
from annotator.projects import events
from annotator.projects.bulk import create_many
from annotator.projects.compiled import compiled
from annotator.projects.models import User
from annotator.scoring.consensus import Answer, distance
from annotator.scoring.vocabulary import CrashType, Verdict

# A suggested point that comes back rounded has not been moved.
SAME_POINT = 0.001


def vote_submit(*, user: User, assignment: Assignment, submission: UUID, **entered: Any) -> Vote:
    """Keeps the vote whatever has become of the assignment. A further vote on it amends the first."""
    vote = _checked(assignment, entered)
    with transaction.atomic():
        project = lock_own(user, assignment)
        for repeated in _submitted_as(submission):
            if repeated.assignment_id != assignment.pk:
                raise Conflict("This submission id was used for another assignment.")
            return repeated
        earlier = next(iter(_standing(user.pk, vote.video_id, purpose=vote.purpose)), None)
        if earlier:
            Vote.objects.filter(pk=earlier.pk).update(replaced=True)
        vote.submission = submission
        vote.counted = bool(earlier and earlier.counted) or _claim_place(assignment)
        vote.blind = not vote.hinted and not has_seen_answers(user, vote.video)
        create_many(Vote, [vote])
        kind = "vote.amended" if earlier else "vote.submitted"
        events.record(kind, actor=user, project=project, video_id=vote.video_id, vote_id=vote.pk)
        assignment_close(project, assignment, Assignment.State.SUBMITTED)
    return vote


@compiled
def _submitted_as(submission: UUID) -> QuerySet[Vote]:
    return Vote.objects.filter(submission=submission)


@compiled
def _standing(user_id: int, video_id: int, *, purpose: str) -> QuerySet[Vote]:
    return Vote.objects.filter(video=video_id, annotator=user_id, purpose=purpose, replaced=False)


def _checked(assignment: Assignment, entered: dict[str, Any]) -> Vote:
    said = Answer(**{name: entered[name] for name in ANSWER_FIELDS if name in entered})
    answer = complete_answer(assignment.video, said)
    vote = Vote(
        **entered | vars(answer),
        project_id=assignment.project_id,
        video=assignment.video,
        annotator_id=assignment.user_id,
        assignment=assignment,
        purpose=assignment.purpose,
        hinted=assignment.hinted,
        prediction=assignment.prediction,
        changed=_departures(answer, assignment.prediction) if assignment.prediction else [],
    )
    if answer.verdict == Verdict.UNCLEAR and not vote.reason.strip():
        raise CrashmarkError("Say why the video is unclear.")
    if answer.frame is None:
        vote.window_start, vote.window_end, vote.cue = None, None, ""
        vote.flags = [flag for flag in vote.flags if flag in (Vote.Flag.OCCLUDED, Vote.Flag.POOR_VISIBILITY)]
    else:
        vote.cue = vote.cue or Vote.Cue.CONTACT
        _check_window(vote, answer.frame)
    if answer.type != CrashType.SINGLE:
        vote.struck = ""
    return vote


def _check_window(vote: Vote, frame: int) -> None:
    if vote.window_start is None and vote.window_end is None:
        return
    if vote.window_start is None or vote.window_end is None:
        raise CrashmarkError("A window needs both its first and its last frame.")
    if not 0 <= vote.window_start <= frame <= vote.window_end < vote.video.frame_count:
        raise CrashmarkError("The window must lie inside the video, and the frame inside the window.")


def _claim_place(assignment: Assignment) -> bool:
    """Without a lease, a vote counts only if the quota has room. It may displace a preload to find some."""
    if assignment.is_leased or not assignment.needs_place:
        return True
    wanted = Tally.objects.get(pk=assignment.video_id).wanted
    others = list(leases().filter(video=assignment.video_id))
    preloads = [lease for lease in others if lease.state == Assignment.State.RESERVED]
    if len(others) - len(preloads) >= wanted:
        return False
    if len(others) >= wanted:
        Assignment.objects.filter(pk=preloads[0].pk).update(state=Assignment.State.RELEASED)
    return True


def _departures(answer: Answer, prediction: Prediction) -> list[str]:
    """Compared with the nearest candidate, since people can step through them all."""
    changed = ["verdict"] if answer.verdict != (Verdict.CRASH if prediction.crash else Verdict.NO_CRASH) else []
    if answer.frame is None or not prediction.candidates:
        return changed
    nearest = min(prediction.candidates, key=lambda candidate: abs(candidate["frame"] - answer.frame))
    kept = {
        "frame": nearest["frame"] == answer.frame,
        "point": nearest["x"] is not None
        and distance(answer, Answer(Verdict.CRASH, x=nearest["x"], y=nearest["y"])) <= SAME_POINT,
        "type": nearest["type"] == answer.type,
    }
    return changed + [name for name, same in kept.items() if not same]
