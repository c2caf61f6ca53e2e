"""One video: its facts, details, label and votes."""

from typing import Any
from uuid import UUID

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from annotator.footage.actions.describe import videos_describe
from annotator.footage.models import Video
from annotator.footage.queries import preparing_progress
from annotator.labeling.actions.exposure import exposure_note
from annotator.labeling.models import Assignment, Purpose, Tally
from annotator.labeling.queries.library import library, status_of
from annotator.labeling.queries.votes import has_seen_answers, rules_for
from annotator.labeling.queries.work import open_to
from annotator.pages.access import ProjectRequest, project_page
from annotator.pages.submitting import errors_on, posted_edits
from annotator.pages.video_form import VideoForm
from annotator.pages.zones import zone_names
from annotator.projects.models import Role
from annotator.review.queue.reasons import explain
from annotator.scoring.consensus import concurs


@never_cache
@project_page(Role.SUPERVISOR)
def video_page(request: ProjectRequest, uid: UUID) -> HttpResponse:
    project = request.project
    video = get_object_or_404(library(project), uid=uid)
    form = posted_edits(request, VideoForm, video=video)
    if form.is_valid():
        with errors_on(form):
            videos_describe(actor=request.user, project=project, details={video: form.details})
            messages.success(request, "The details are saved.")
            return redirect("video", project.slug, uid)
    paths = project.videos.values_list("uid", flat=True)
    context = {
        "video": video,
        "status": status_of(video),
        "progress": preparing_progress(project).get(video.pk),
        "form": form,
        "zones": zone_names(),
        "cameras": project.cameras.order_by("name").values_list("name", flat=True),
        "previous": paths.filter(path__lt=video.path).order_by("-path").first(),
        "next": paths.filter(path__gt=video.path).order_by("path").first(),
    }
    if video.state == Video.State.READY:
        context |= _answers(request, video)
    return render(request, "footage/video.html", context)


@require_POST
@project_page(Role.SUPERVISOR)
def reveal_answers(request: ProjectRequest, uid: UUID) -> HttpResponse:
    exposure_note(actor=request.user, project=request.project, video=get_object_or_404(request.project.videos, uid=uid))
    return redirect("video", request.project.slug, uid)


def _answers(request: ProjectRequest, video: Video) -> dict[str, Any]:
    label = video.tally.label
    votes = list(video.votes.filter(purpose=Purpose.LABEL, replaced=False).select_related("annotator").order_by("pk"))
    skips = list(video.assignments.filter(state=Assignment.State.SKIPPED).select_related("user"))
    if _could_vote_blind(request, video):
        return {"could_vote_blind": True, "is_withheld": bool(label or votes or skips)}
    if not (label or votes or skips):
        return {}
    exposure_note(actor=request.user, project=request.project, video=video)
    rules = rules_for(request.project, video.pk)
    concurring = [vote for vote in votes if label and concurs(vote.answer, label.answer, rules)]
    label_clock = label and label.time_us is not None and video.clock_time(label.time_us)
    return {
        "label": label,
        "label_clock": label_clock,
        "has_crash": label and label.frame is not None and video.tally.status in Tally.SETTLED,
        "reasons": explain(video.tally),
        "votes": votes,
        "concurring": concurring,
        "skips": skips,
    }


def _could_vote_blind(request: ProjectRequest, video: Video) -> bool:
    """Also true of a supervisor who has not opted in, since that is one click away."""
    holds = video.assignments.filter(user=request.user, state__in=(*Assignment.HELD, Assignment.State.ADDRESSED))
    could_vote = holds.exists() or open_to(request.user, request.project).filter(pk=video.pk).exists()
    return could_vote and not has_seen_answers(request.user, video)
