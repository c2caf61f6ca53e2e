"""What a person can do with an assignment, short of voting."""

from typing import Any

from django.db import transaction
from django.db.models import QuerySet
from django.utils.timezone import now

from annotator.errors import CrashmarkError, NotAllowed
from annotator.labeling.actions.recount import recount
from annotator.labeling.models import Assignment, Purpose, Tally
from annotator.projects import events
from annotator.projects.bulk import update_many
from annotator.projects.compiled import compiled
from annotator.projects.models import Project, Role, User
from annotator.projects.permissions import Actor, require_membership, require_role
from annotator.projects.queries import lock_project

State = Assignment.State


def lock_own(user: User, assignment: Assignment) -> Project:
    """Locks the project and brings the assignment up to date, provided that it is this member's."""
    project = lock_project(assignment.project_id)
    require_membership(user, project)
    if assignment.user_id != user.pk:
        raise NotAllowed("This assignment is somebody else's.")
    if not (found := _lease_of(assignment.pk)):
        raise Assignment.DoesNotExist
    assignment.state, assignment.expires_at = found[0]
    return project


@compiled
def _lease_of(assignment_id: int) -> QuerySet[Assignment, Any]:
    return Assignment.objects.filter(pk=assignment_id).values_list("state", "expires_at")


def assignment_close(project: Project, assignment: Assignment, state: str) -> None:
    was_returned = assignment.state == State.ADDRESSED
    assignment.state, assignment.answered_at, assignment.draft, assignment.comment = state, now(), None, ""
    update_many(Assignment, [assignment], ["state", "answered_at", "draft", "comment", "skip_reason"])
    if assignment.purpose == Purpose.LABEL:
        touched = Tally(pk=assignment.video_id, touched_at=now(), returned_until=None)
        update_many(Tally, [touched], ["touched_at", "returned_until"] if was_returned else ["touched_at"])
        recount(project, [assignment.video_id])


def draft_save(*, user: User, assignment: Assignment, draft: dict[str, Any]) -> None:
    """A draft that arrives after its vote is out of date, and is dropped."""
    require_membership(user, Project(pk=assignment.project_id))
    Assignment.objects.filter(pk=assignment.pk, user=user).exclude(state__in=Assignment.ANSWERED).update(draft=draft)


@transaction.atomic
def assignment_skip(*, user: User, assignment: Assignment, reason: str) -> None:
    project = lock_own(user, assignment)
    if not reason.strip():
        raise CrashmarkError("Say why you are skipping this video.")
    if assignment.state not in Assignment.ANSWERED:
        assignment.skip_reason = reason.strip()
        events.record("assignment.skipped", actor=user, project=project, video_id=assignment.video_id, reason=reason)
        # Declining to look at a returned vote again leaves that vote standing.
        assignment_close(project, assignment, State.SUBMITTED if assignment.votes.exists() else State.SKIPPED)


@transaction.atomic
def assignment_release(*, user: User, assignment: Assignment) -> None:
    """Gives it back unanswered."""
    project = lock_own(user, assignment)
    if Assignment.objects.filter(pk=assignment.pk, state__in=Assignment.HELD).update(state=State.RELEASED):
        events.record("assignment.released", actor=user, project=project, video_id=assignment.video_id)


@transaction.atomic
def urgency_set(*, actor: Actor, tally: Tally, urgent: bool) -> None:
    require_role(actor, tally.project, Role.SUPERVISOR)
    if Tally.objects.filter(pk=tally.pk).exclude(urgent=urgent).update(urgent=urgent):
        events.record("video.urgency-set", actor=actor, project=tally.project, video_id=tally.pk, urgent=urgent)
    tally.urgent = urgent
