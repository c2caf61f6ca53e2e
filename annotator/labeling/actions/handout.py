"""Decides which video a person works on now, and which their browser preloads."""

import random
from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cached_property
from typing import Any
from uuid import UUID

from django.db import transaction
from django.db.models import QuerySet
from django.utils.timezone import now

from annotator.labeling.actions.exposure import exposure_note
from annotator.labeling.hints import hints_attach
from annotator.labeling.models import Assignment, Purpose, Tally, Vote
from annotator.labeling.queries.votes import counted_votes, has_seen_answers, rules_for
from annotator.labeling.queries.work import leases, open_to, references_for
from annotator.projects import events
from annotator.projects.bulk import create_many, update_many
from annotator.projects.compiled import compiled
from annotator.projects.models import Membership, Project, User
from annotator.projects.permissions import require_membership
from annotator.projects.queries import lock_project

State = Assignment.State
# An audit addresses hundreds to one person.
MOST_HELD = 50


@dataclass(frozen=True)
class Handout:
    current: Assignment | None = None
    upcoming: Assignment | None = None


@transaction.atomic
def assignments_next(
    *, user: User, project: Project, showing: UUID | None = None, finished: Collection[UUID] = ()
) -> Handout:
    """Safe to repeat. `showing` is on the person's screen already; `finished` have answers on their way."""
    project = lock_project(project.pk)
    desk = _Desk(require_membership(user, project), user, project, finished)
    current = desk.resume(showing) or desk.take(State.STARTED)
    upcoming = desk.take(State.RESERVED) if current else None
    desk.release_the_rest()
    return Handout(current, upcoming)


class _Desk:
    """One person's view of the work, for the length of one transaction."""

    def __init__(self, membership: Membership, user: User, project: Project, finished: Collection[UUID]) -> None:
        self.user, self.project, self.takes_assignments = user, project, membership.takes_assignments
        held_now = _held(user.pk, project.pk, now())
        for assignment in held_now:
            assignment.project = project
        self.held = {assignment.video_id: assignment for assignment in held_now if assignment.uid not in finished}
        # Videos that cannot be handed out again in this call.
        self.spoken_for = {assignment.video_id for assignment in held_now if assignment.uid in finished}
        self.colleagues: dict[int, list] = defaultdict(list)
        for lease in _leased_to_others(user.pk, project.pk, now()):
            self.colleagues[lease.video_id].append(lease)
        # Enough videos that two are left when every one that somebody holds is full.
        enough = len(self.colleagues) + len(held_now) + 2
        limit = 1 << enough.bit_length()  # Each limit is a query of its own.
        self.choices = _choices(user.pk, project.pk, limit=limit)[:enough] if self.takes_assignments else []

    def resume(self, showing: UUID | None) -> Assignment | None:
        """Work in progress continues, even when its place has gone to a colleague: its vote will be kept."""
        begun = [held for held in self.held.values() if held.uid == showing or held.state == State.STARTED]
        for assignment in sorted(begun, key=lambda held: held.uid != showing):
            tally = assignment.video.tally
            if not assignment.needs_place or self._has_room(tally.pk, tally.wanted):
                return self._lease(assignment, State.STARTED)
            if assignment.draft or (assignment.uid == showing and assignment.state == State.STARTED):
                self.spoken_for.add(tally.pk)
                assignment.expires_at = min(assignment.expires_at, now())
                assignment.save(update_fields=["expires_at"])
                return assignment
        return None

    def take(self, state: str) -> Assignment | None:
        best = self._best_video(state)
        assignment = (
            None if best and best.urgent else self._other_work(may_be_gold=bool(best and best.pk not in self.held))
        )
        if assignment is None and best:
            assignment = self.held.get(best.pk) or self._offer(_tally(best.pk)[0])
        # One begun in another tab is not demoted to a preload that a colleague could take.
        return assignment and self._lease(assignment, State.STARTED if assignment.state == State.STARTED else state)

    def _best_video(self, state: str) -> Any:
        """Urgent videos first, then the one already preloaded, then a free place before a colleague's preload."""
        usable = [
            tally
            for tally in self.choices
            if tally.pk not in self.spoken_for
            and (self._has_room(tally.pk, tally.wanted) if state == State.STARTED else self._is_free(tally))
        ]
        return min(usable, key=lambda t: (not t.urgent, t.pk not in self.held, not self._is_free(t)), default=None)

    def _other_work(self, *, may_be_gold: bool) -> Assignment | None:
        """Work outside the quotas: what the person already holds, then practice, then now and again a gold video."""
        for held in self.held.values():
            if not held.needs_place and held.video_id not in self.spoken_for:
                return held
        if self._practice_videos:
            return self._offer(self._practice_videos.pop(0), Purpose.PRACTICE)
        if may_be_gold and random.random() < self.project.gold_share:
            gold = _references(self.user.pk, self.project.pk, purpose=Purpose.GOLD, order="?", limit=MOST_HELD)
            unseen = next((tally for tally in gold if not has_seen_answers(self.user, tally.video)), None)
            return self._offer(unseen, Purpose.GOLD) if unseen else None
        return None

    @cached_property
    def _practice_videos(self) -> list[Tally]:
        if not self.takes_assignments or _an_own_vote(self.user.pk, self.project.pk):
            return []
        return _references(self.user.pk, self.project.pk, purpose=Purpose.PRACTICE, order="pk", limit=2)

    def release_the_rest(self) -> None:
        idle = (held for held in self.held.values() if held.state in Assignment.HELD and not held.draft)
        if unused := [held.pk for held in idle if held.video_id not in self.spoken_for]:
            Assignment.objects.filter(pk__in=unused).update(state=State.RELEASED)

    def _is_free(self, tally: Tally) -> bool:
        return len(self.colleagues[tally.pk]) < tally.wanted

    def _has_room(self, video_id: int, wanted: int) -> bool:
        return sum(lease.state == State.STARTED for lease in self.colleagues[video_id]) < wanted

    def _offer(self, tally: Tally, purpose: Purpose = Purpose.LABEL) -> Assignment:
        earlier = _offered(self.user.pk, tally.pk, purpose=purpose)
        assignment = earlier[0] if earlier else Assignment(user=self.user, purpose=purpose)
        assignment.project, assignment.video = self.project, tally.video
        return assignment

    def _lease(self, assignment: Assignment, state: str) -> Assignment:
        tally = assignment.video.tally
        self.spoken_for.add(tally.pk)
        if assignment.state == State.ADDRESSED:
            return assignment
        if assignment.needs_place and not self._is_free(tally):
            self._displace_preload(tally.pk)
        if not assignment.is_leased and not assignment.hinted:
            self._choose_hints(assignment)
        if state == State.STARTED != assignment.state:
            events.record("assignment.started", actor=self.user, project=self.project, video_id=tally.pk)
        assignment.state, assignment.expires_at = state, now() + timedelta(minutes=self.project.lease_minutes)
        if assignment.pk:
            update_many(Assignment, [assignment], ["state", "expires_at", "blind", "hinted", "prediction"])
        else:
            create_many(Assignment, [assignment])
        return assignment

    def _displace_preload(self, video_id: int) -> None:
        lease = next(lease for lease in self.colleagues[video_id] if lease.state == State.RESERVED)
        self.colleagues[video_id].remove(lease)
        Assignment.objects.filter(pk=lease.pk).update(state=State.RELEASED)

    def _choose_hints(self, assignment: Assignment) -> None:
        assignment.hinted = not self._must_be_blind(assignment) and hints_attach(assignment)
        if assignment.hinted:
            exposure_note(actor=self.user, project=self.project, video=assignment.video)
        assignment.blind = not assignment.hinted and not has_seen_answers(self.user, assignment.video)

    def _must_be_blind(self, assignment: Assignment) -> bool:
        tally = assignment.video.tally
        if assignment.purpose != Purpose.LABEL:
            # Gold videos come with hints as often as the rest, or their absence would give them away.
            blind_odds = self.project.blind_share / self.project.min_votes if self.project.min_votes > 1 else 0
            return assignment.purpose != Purpose.GOLD or random.random() < blind_odds
        if tally.vote_count >= self.project.min_votes:
            return True
        colleagues = self.colleagues[tally.pk]
        if not rules_for(self.project, tally.pk).needs_blind or (tally.vote_count and _a_blind_vote(tally.pk)):
            return False
        # Whoever has had the hints and lost their place may come back, so a blind lease is no guarantee.
        if len(_hinted_unanswered(tally.pk)) >= tally.wanted - 1:
            return True
        if any(lease.blind for lease in colleagues):
            return False
        # Any free place may be the blind one, or it would always fall to the quickest annotator.
        return random.randrange(max(1, tally.wanted - len(colleagues))) == 0


@compiled
def _held(user_id: int, project_id: int, at: datetime) -> QuerySet[Assignment]:
    """Started and reserved ones sort ahead of those addressed to the person."""
    held = Assignment.objects.filter(user=user_id, project=project_id, state__in=[*Assignment.HELD, State.ADDRESSED])
    held = held.exclude(state=State.ADDRESSED, expires_at__lt=at)
    return held.select_related("video__tally", "prediction").order_by("-state", "pk")[:MOST_HELD]


@compiled
def _leased_to_others(user_id: int, project_id: int, at: datetime) -> QuerySet[Assignment, Any]:
    others = leases(at).filter(project=project_id).exclude(user=user_id)
    return others.values_list("pk", "video_id", "state", "blind", named=True)


@compiled
def _choices(user_id: int, project_id: int, *, limit: int) -> QuerySet[Tally, Any]:
    return open_to(user_id, project_id).values_list("pk", "wanted", "urgent", named=True)[:limit]


@compiled
def _references(user_id: int, project_id: int, *, purpose: Purpose, order: str, limit: int) -> QuerySet[Tally]:
    return references_for(user_id, project_id, purpose).order_by(order)[:limit]


@compiled
def _tally(video_id: int) -> QuerySet[Tally]:
    return Tally.objects.select_related("video").filter(pk=video_id)


@compiled
def _offered(user_id: int, video_id: int, *, purpose: Purpose) -> QuerySet[Assignment]:
    return Assignment.objects.filter(user=user_id, video=video_id, purpose=purpose)


@compiled
def _an_own_vote(user_id: int, project_id: int) -> QuerySet[Vote, Any]:
    votes = Vote.objects.filter(project=project_id, annotator=user_id, purpose=Purpose.LABEL, source=Vote.Source.PERSON)
    return votes.values_list("pk")[:1]


@compiled
def _hinted_unanswered(video_id: int) -> QuerySet[Assignment, Any]:
    hinted = Assignment.objects.filter(video=video_id, purpose=Purpose.LABEL, hinted=True)
    return hinted.exclude(state__in=Assignment.ANSWERED).values_list("pk")


@compiled
def _a_blind_vote(video_id: int) -> QuerySet[Vote, Any]:
    return counted_votes().filter(video=video_id, blind=True).values_list("pk")[:1]
