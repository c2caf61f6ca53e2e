"""Actions on videos chosen in the library, or on one from its own page."""

from collections.abc import Callable
from uuid import UUID

from django.contrib import messages
from django.core.exceptions import BadRequest
from django.db.models import QuerySet
from django.http import HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_POST

from annotator.errors import CrashmarkError
from annotator.footage.actions.describe import videos_describe
from annotator.footage.actions.manage import video_remove, video_retry
from annotator.footage.models import Video
from annotator.labeling.actions.assignments import urgency_set
from annotator.labeling.models import Vote
from annotator.pages.access import ProjectRequest, project_page
from annotator.pages.library import filtered_videos
from annotator.pages.submitting import errors_as_messages, next_url, redirect_back
from annotator.projects.models import Role
from annotator.wording import counted

MAX_SELECTION = 2000
NAMES_SHOWN = 8


@require_POST
@project_page(Role.SUPERVISOR)
def act_on_selection(request: ProjectRequest) -> HttpResponse:
    action = request.POST.get("action", "")
    if action not in ACTIONS:
        raise BadRequest
    with errors_as_messages(request):
        videos = _selection(request)
        if action == "remove" and (question := _ask_before_removing(request, videos)):
            return question
        messages.success(request, ACTIONS[action](request, videos))
    return redirect_back(request, "library", request.project.slug)


def _selection(request: ProjectRequest) -> QuerySet[Video]:
    """The ticked videos, or with `all` every one that the address's filters match."""
    videos = filtered_videos(request)
    if not request.POST.get("all"):
        try:
            uids = [UUID(uid) for uid in request.POST.getlist("video")]
        except ValueError as error:
            raise BadRequest from error
        videos = request.project.videos.filter(uid__in=uids).order_by("path")
    count = videos.count()
    if count == 0:
        raise CrashmarkError("No video is selected.")
    if count > MAX_SELECTION:
        raise CrashmarkError(f"At most {MAX_SELECTION:,} videos can be changed at once. Narrow the search.")
    return videos


def _ask_before_removing(request: ProjectRequest, videos: QuerySet[Video]) -> HttpResponse | None:
    """Asks again if videos or votes have arrived since the person was asked."""
    count, votes = videos.count(), Vote.objects.filter(video__in=videos.values("pk"), replaced=False).count()
    stake = f"{count} {votes}"
    if request.POST.get("confirmed") == stake:
        return None
    context = {
        "count": count,
        "votes": votes,
        "stake": stake,
        "has_changed": "confirmed" in request.POST,
        "names": videos.values_list("path", flat=True)[:NAMES_SHOWN],
        "unnamed": max(0, count - NAMES_SHOWN),
        "uids": request.POST.getlist("video"),
        "next": next_url(request),
    }
    return render(request, "footage/remove.html", context)


def _remove(request: ProjectRequest, videos: QuerySet[Video]) -> str:
    removed, refusals = 0, []
    for video in videos:
        try:
            video_remove(actor=request.user, video=video)
            removed += 1
        except CrashmarkError as error:
            refusals.append(str(error))
    if refusals:
        summary = f"Removed {counted(removed, 'video')}, and kept {len(refusals):,}:"
        raise CrashmarkError("\n".join([summary, *refusals[:NAMES_SHOWN]]))
    return f"Removed {counted(removed, 'video')}."


def _retry(request: ProjectRequest, videos: QuerySet[Video]) -> str:
    failed = list(videos.filter(state=Video.State.FAILED))
    if not failed:
        raise CrashmarkError("Only videos that failed can be retried, and none of these has.")
    for video in failed:
        video_retry(actor=request.user, video=video)
    return f"Preparing {counted(len(failed), 'video')} again."


def _set_urgency(request: ProjectRequest, videos: QuerySet[Video]) -> str:
    urgent = request.POST["action"] == "urgent"
    tallies = list(request.project.tallies.filter(video__in=videos.values("pk")))
    if not tallies:
        raise CrashmarkError("Only videos that are ready can be urgent, and none of these is.")
    for tally in tallies:
        urgency_set(actor=request.user, tally=tally, urgent=urgent)
    return f"Marked {counted(len(tallies), 'video')} as {'urgent, to be handed out first' if urgent else 'not urgent'}."


def _set_camera(request: ProjectRequest, videos: QuerySet[Video]) -> str:
    name = request.POST.get("camera_name", "").strip()
    details = {video: {"camera": name} for video in videos}
    videos_describe(actor=request.user, project=request.project, details=details)
    return f"{'Set' if name else 'Cleared'} the camera of {counted(len(details), 'video')}."


ACTIONS: dict[str, Callable[[ProjectRequest, QuerySet[Video]], str]] = {
    "remove": _remove,
    "retry": _retry,
    "urgent": _set_urgency,
    "not-urgent": _set_urgency,
    "set-camera": _set_camera,
}
