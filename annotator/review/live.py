"""Tells open pages what has changed.

Each web process reads the audit log for its own sockets. So a change arrives whichever process made it, and the
process that made it pays nothing.
"""

import asyncio
import logging
import time
from collections.abc import Collection
from dataclasses import dataclass
from typing import Protocol

from channels.db import database_sync_to_async
from django.contrib.sessions.models import Session
from django.utils.timezone import now

from annotator.footage.models import Video
from annotator.projects.models import Event, Membership, Project, Role
from annotator.review.queue.lists import any_listed, tab_counts

POLL_S, LONGEST_POLL_S = 0.2, 0.6
# It rests so many times as long as it worked, so that many sockets on a large project do not slow the annotators.
RESTS_FOR = 9
# Signing out leaves no event, so permits are checked this often even when nothing happens.
PERMIT_CHECK_S = 1
# Nor is there one when a video stalls, or when the wait for a voter runs out.
RECOUNT_S = 15
MOST_NAMED = 100
UNSEEN_BY_SUPERVISORS = ("assignment.started", "assignment.released")

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Permit:
    """What let a socket in. It holds for as long as none of it changes."""

    session_key: str
    user_id: int
    password_hash: str
    project_id: int


@dataclass(frozen=True)
class Change:
    """A hint to fetch again."""

    # None when any of them may have changed.
    videos: list[str] | None
    queue: bool
    counts: dict[str, int]


class Listener(Protocol):
    permit: Permit

    async def tell(self, change: Change) -> None: ...

    async def dismiss(self) -> None:
        """Leaves the watcher's listeners, and closes."""


def valid_permits(permits: Collection[Permit]) -> set[Permit]:
    sessions = Session.objects.filter(pk__in={permit.session_key for permit in permits}, expire_date__gt=now())
    members = Membership.objects.filter(user__in={permit.user_id for permit in permits}, user__is_active=True)
    supervisors = set(members.exclude(role=Role.ANNOTATOR).values_list("user", "user__password", "project"))
    keys = set(sessions.values_list("pk", flat=True))
    return {p for p in permits if p.session_key in keys and (p.user_id, p.password_hash, p.project_id) in supervisors}


class Feed:
    """One project's changes, from the moment that it is made."""

    def __init__(self, project_id: int) -> None:
        self.project_id = project_id
        self.newest_first = Event.objects.filter(project=project_id).order_by("-pk")
        self.last_seen = self.newest_first.values_list("pk", flat=True).first() or 0
        self.counts = tab_counts(Project.objects.get(pk=project_id))
        self.counted_at = time.monotonic()

    def poll(self, at: float) -> Change | None:
        events = list(
            self.newest_first.filter(pk__gt=self.last_seen).values_list("pk", "kind", "video_id")[:MOST_NAMED]
        )
        ids = {video_id for _, kind, video_id in events if kind not in UNSEEN_BY_SUPERVISORS}
        overflowed = len(events) == MOST_NAMED
        due = ids or overflowed or at - self.counted_at >= RECOUNT_S
        change = self._change(ids, overflowed, at) if due else None
        self.last_seen = events[0][0] if events else self.last_seen
        return change

    def _change(self, ids: set[int | None], overflowed: bool, at: float) -> Change | None:
        project = Project.objects.get(pk=self.project_id)
        before, self.counts, self.counted_at = self.counts, tab_counts(project), at
        uids = dict(Video.objects.filter(pk__in=filter(None, ids)).values_list("pk", "uid"))
        # An event about the whole project, or about a removed video, names none.
        if overflowed or len(uids) < len(ids):
            return Change(None, True, self.counts)
        queue = self.counts != before or any_listed(project, list(uids))
        return Change([str(uid) for uid in uids.values()], queue, self.counts) if uids or queue else None


class Watcher:
    """Polls while it has listeners, and costs nothing while it has none."""

    def __init__(self) -> None:
        self.listeners: set[Listener] = set()
        self._greeted: set[Listener] = set()
        self._feeds: dict[int, Feed] = {}
        self._checked_at = 0.0
        self._task: asyncio.Task | None = None

    def add(self, listener: Listener) -> None:
        self.listeners.add(listener)
        if self._task is None or self._task.done():
            self._task = asyncio.create_task(self._run())

    async def _run(self) -> None:
        while self.listeners:
            start = time.monotonic()
            try:
                await self._tick()
            except Exception:
                logger.exception("Live updates failed. Trying again.")
                self._greeted.clear()
                await asyncio.sleep(PERMIT_CHECK_S)
            await asyncio.sleep(min(max(POLL_S, RESTS_FOR * (time.monotonic() - start)), LONGEST_POLL_S))
        self._feeds.clear()
        self._greeted.clear()

    async def _tick(self) -> None:
        listeners = set(self.listeners)
        valid, changes = await database_sync_to_async(self._poll)({listener.permit for listener in listeners})
        for listener in listeners & self.listeners:
            project_id = listener.permit.project_id
            if listener.permit not in valid:
                await listener.dismiss()
            elif listener not in self._greeted:
                # Whatever happened before it connected is covered by fetching everything.
                await listener.tell(Change(None, True, self._feeds[project_id].counts))
            elif change := changes[project_id]:
                await listener.tell(change)
        self._greeted = listeners

    def _poll(self, permits: set[Permit]) -> tuple[set[Permit], dict[int, Change | None]]:
        at = time.monotonic()
        if at - self._checked_at >= PERMIT_CHECK_S:
            permits, self._checked_at = valid_permits(permits), at
        self._feeds = {pk: self._feeds.get(pk) or Feed(pk) for pk in {permit.project_id for permit in permits}}
        changes = {pk: feed.poll(at) for pk, feed in self._feeds.items()}
        # The change may be that somebody has lost the right to hear of it.
        return valid_permits(permits) if any(changes.values()) else permits, changes
