"""One video's evidence, and the supervisor's decision on it."""

from typing import Any

from django.contrib import messages
from django.db import transaction
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from annotator.fnol import gate
from annotator.fnol.actions.approvals import approval_give, check_seal, notice_reject, seal
from annotator.fnol.actions.details import details_update, recording_describe
from annotator.fnol.actions.versions import standing
from annotator.fnol.document import models_shown, moments
from annotator.fnol.facts import details_of
from annotator.fnol.outputs.sheet import captions, place_rows, time_rows
from annotator.fnol.queries import queue_at, rejection_of
from annotator.fnol.wording import MANNERS, describe, local_text
from annotator.footage.models import Video
from annotator.labeling.actions.exposure import exposure_note
from annotator.pages.access import ProjectRequest, project_page
from annotator.pages.fnol.forms import DecisionForm, RecordingForm
from annotator.pages.fnol.issued import issued_context
from annotator.pages.submitting import errors_as_messages, errors_on, posted_edits
from annotator.pages.zones import zone_names
from annotator.projects.models import Role
from annotator.projects.queries import lock_project
from annotator.scoring.consensus import Reason


@never_cache
@project_page(Role.SUPERVISOR)
def approval_page(request: ProjectRequest, uid: str) -> HttpResponse:
    video = _video(request, uid)
    form = posted_edits(request, DecisionForm, button="decision", details=details_of(video))
    recording = posted_edits(request, RecordingForm, button="describe", video=video)
    if form.is_valid():
        with errors_on(form):
            messages.success(request, _decide(request, video, form))
            return redirect(request.path)
    if recording.is_valid():
        with errors_on(recording):
            recording_describe(actor=request.user, video=video, **recording.changes())
            messages.success(request, "The recording's details were saved.")
            return redirect(request.path)
    exposure_note(actor=request.user, project=request.project, video=video)
    evidence = gate.examine(video.pk, request.user)
    if evidence.facts["time"] and not evidence.facts["place"]:
        recording.fields["road"].widget.attrs["autofocus"] = True
    context = {"form": form, "recording": recording, "zones": zone_names(), "cameras": request.project.cameras.all()}
    context |= _decision_context(request, evidence) | _evidence_context(evidence) | issued_context(evidence.video)
    return render(request, "fnol/approval.html", context)


@require_POST
@project_page(Role.SUPERVISOR)
def reject(request: ProjectRequest, uid: str) -> HttpResponse:
    revision = request.POST.get("revision", "")[:9]
    with errors_as_messages(request):
        notice_reject(
            user=request.user,
            video=_video(request, uid),
            revision=int(revision) if revision.isdecimal() else -1,
            reason=request.POST.get("reason", ""),
        )
    return redirect("notice", request.project.slug, uid)


def _video(request: ProjectRequest, uid: str) -> Video:
    return get_object_or_404(request.project.videos.select_related(*gate.RELATED), uid=uid, tally__isnull=False)


@transaction.atomic
def _decide(request: ProjectRequest, video: Video, form: DecisionForm) -> str:
    user, entered = request.user, form.cleaned_data
    if request.POST["decision"] == "approve":
        choices = {name: entered[name] for name in ("seen", "chosen_type", "direction")}
        version = approval_give(user=user, video=video, details=form.details, **choices)
        return f"You approved version {version.number} of {version.notice.number}."
    lock_project(video.project_id)
    check_seal(video, user, entered["seen"])
    details_update(actor=user, video=video, **form.details)
    return "The details were saved, without approval."


def _decision_context(request: ProjectRequest, evidence: gate.Evidence) -> dict[str, Any]:
    video, time, place = evidence.video, evidence.facts["time"], evidence.facts["place"]
    version = standing(video)
    return {
        "seen": seal(evidence, request.user),
        # A time or place can be typed in the same step as the approval.
        "may_approve": all(block.fix in ("time", "place") for block in evidence.blocks),
        "standing": version,
        "withdraws": version or (hasattr(video, "notice") and video.notice.held),
        "next_ready": version and queue_at(request.project, request.user, "ready").first(),
        "rejection": rejection_of(video),
        "later_vote_differs": Reason.LATER_VOTE_DIFFERS in video.tally.reasons,
        "time": time and local_text(time),
        "time_rows": time and time_rows(time),
        "place": place,
        "place_rows": place and place_rows(place),
    }


def _evidence_context(evidence: gate.Evidence) -> dict[str, Any]:
    video, label, votes = evidence.video, evidence.video.tally.label, evidence.votes
    context: dict[str, Any] = {
        "evidence": evidence,
        "video": video,
        "label": label,
        "votes": [(vote, gate.took_suggested_type(vote)) for vote in votes],
        "models": models_shown(votes),
    }
    viewer: dict[str, Any] = {
        "video": {"id": video.uid, "width": video.width, "height": video.height},
        "votes": [{"frame": vote.frame, "name": str(vote.annotator)} for vote in votes if vote.frame is not None],
        "label": None,
    }
    if label and label.frame is not None:
        frames = moments(video, label.frame)
        context["stills"] = captions(frames["stills"])
        clip = [frames["clip"][end]["frame"] for end in ("first", "last")]
        viewer["label"] = {"frame": label.frame, "x": label.x, "y": label.y, "clip": clip}
        if manner := MANNERS.get(label.type):
            seconds = frames["stills"]["impact"]["seconds"]
            context |= {
                "manner": manner,
                "description": describe(manner=manner, frame=label.frame, seconds=seconds, votes=votes),
            }
    return context | {"viewer": viewer}
