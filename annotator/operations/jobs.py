"""A project's background jobs, as supervisors see them."""

from django.db.models import Case, OuterRef, Q, QuerySet, Subquery, When

from annotator.fnol.queries import KEEP_JOB, REDACT_JOB
from annotator.footage.models import Video
from annotator.projects.models import Job, Project

# In the order in which they deserve attention.
STATES = (Job.State.RUNNING, Job.State.FAILED, Job.State.QUEUED, Job.State.CANCELLED, Job.State.DONE)


def jobs_of(project: Project, state: str = "") -> QuerySet[Job]:
    """Waiting jobs come in the order they will run, and the others newest first."""
    video = Video.objects.filter(pk=OuterRef("video_id"))
    # That a video has a notice would tell a supervisor who is still blind to it that it shows a crash.
    named = ~Q(kind__in=(KEEP_JOB, REDACT_JOB))
    jobs = project.jobs.annotate(
        video_path=Case(When(named, then=Subquery(video.values("path")))),
        video_uid=Case(When(named, then=Subquery(video.values("uid")))),
    )
    ordered = jobs.order_by("-priority", "pk") if state == Job.State.QUEUED else jobs.order_by("-pk")
    return ordered.filter(state=state) if state else ordered
