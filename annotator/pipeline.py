"""Which event starts which work. Each app lists its own reactions and jobs; this puts them in layer order."""

from collections.abc import Sequence

from annotator.fnol import reactions as fnol
from annotator.footage import reactions as footage
from annotator.labeling import prefill_order
from annotator.labeling import reactions as labeling
from annotator.prefill import reactions as prefill
from annotator.projects.jobs.kinds import JobKind
from annotator.projects.models import Event
from annotator.releases import reactions as releases
from annotator.training import reactions as training

APPS = (footage, prefill, labeling, prefill_order, training, fnol, releases)
JOBS: dict[str, JobKind] = {name: kind for app in APPS for name, kind in getattr(app, "JOBS", {}).items()}

# Only the web server and the workers use the broker. What a command queues is found by the workers' next sweep.
wakes_workers = False


def react(events: Sequence[Event]) -> None:
    """To events of one kind, project and actor. A reaction that asks the database takes them together if it can."""
    for app in APPS:
        for reaction in app.REACTIONS.get(events[0].kind, ()):
            for event in events:
                reaction(event)
        for reaction in getattr(app, "REACTIONS_TO_MANY", {}).get(events[0].kind, ()):
            reaction(events)


def wake(queue: str) -> None:
    if wakes_workers:
        from annotator.celery import wake_a_worker

        wake_a_worker(queue)
