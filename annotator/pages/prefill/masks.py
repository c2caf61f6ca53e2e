"""The parts of a camera's picture that redaction always paints black."""

from django.contrib import messages
from django.db.models import Count
from django.http import HttpResponse, QueryDict
from django.shortcuts import get_object_or_404, redirect, render

from annotator.errors import CrashmarkError
from annotator.footage.queries import ready_videos
from annotator.pages.access import ProjectRequest, project_page
from annotator.pages.paging import page_of
from annotator.pages.submitting import errors_as_messages
from annotator.prefill.actions.two_pass import masks_set
from annotator.projects.models import Role

SIDES = ("left", "top", "right", "bottom")


@project_page(Role.SUPERVISOR)
def cameras(request: ProjectRequest) -> HttpResponse:
    page = page_of(request, request.project.cameras.annotate(video_count=Count("videos")).order_by("name"))
    unplaced = request.project.videos.filter(camera=None).count()
    return render(request, "prefill/cameras.html", {"page": page, "unplaced": unplaced})


@project_page(Role.SUPERVISOR)
def masks(request: ProjectRequest, camera_id: int) -> HttpResponse:
    camera = get_object_or_404(request.project.cameras, pk=camera_id)
    rows = [[f"{100 * side:g}" for side in mask] for mask in camera.masks]
    shown = [" ".join(row) for row in rows]
    if request.method == "POST":
        edited, seen = _posted_rows(request.POST), request.POST.getlist("shown")
        # A mask added since the page was opened stays, or redaction would stop hiding what it covers.
        rows = edited + [row for row in rows if " ".join(row) not in seen and row not in edited]
        with errors_as_messages(request):
            masks_set(actor=request.user, camera=camera, masks=[_fractions(row) for row in rows])
            messages.success(request, f"The masks of {camera.name} are saved.")
            return redirect("masks", request.project.slug, camera.pk)
    context = {
        "camera": camera,
        "video": ready_videos(request.project).filter(camera=camera).order_by("pk").last(),
        "rows": [list(zip(SIDES, row, strict=True)) for row in rows],
        "shown": shown,
        "blank": [(side, "") for side in SIDES],
    }
    return render(request, "prefill/masks.html", context)


def _posted_rows(data: QueryDict) -> list[list[str]]:
    return [list(row) for row in zip(*map(data.getlist, SIDES), strict=False) if any(row)]


def _fractions(row: list[str]) -> list[float]:
    try:
        left, top, right, bottom = (round(float(side) / 100, 6) for side in row)
    except ValueError:
        raise CrashmarkError("Each mask needs four numbers, from 0 to 100.") from None
    if left >= right or top >= bottom:
        raise CrashmarkError("A mask's right must be greater than its left, and its bottom than its top.")
    return [left, top, right, bottom]
