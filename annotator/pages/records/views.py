"""Recorded times beside their labels."""

from uuid import UUID

from django.contrib import messages
from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_GET, require_POST

from annotator.labeling.actions.exposure import exposure_note
from annotator.pages.access import ProjectRequest, project_page
from annotator.pages.paging import page_of
from annotator.pages.records.forms import ExplainForm, UploadForm
from annotator.pages.submitting import errors_as_messages, posted, redirect_back
from annotator.projects.models import Role
from annotator.records.actions import record_remove, records_clear
from annotator.review.adjustments import (
    ADJUSTED,
    Reason,
    Standing,
    adjustment_explain,
    adjustment_report,
    compared_records,
    reasons_for,
    records_seen,
)
from annotator.review.quality.download import csv_download
from annotator.tables import csv_chunks, seconds
from annotator.wording import counted

TABS = {
    Standing.FLAGGED: "Needs a reason",
    Standing.EXPLAINED: "Explained",
    Standing.CONFIRMED: "Confirmed",
    Standing.NO_CRASH: "No crash seen",
    Standing.WAITING: "Not settled yet",
}
MEANINGS = {
    Reason.TOO_EARLY: "Logged before first contact",
    Reason.AFTERMATH: "Logged at its later effects",
    Reason.SECONDARY_IMPACT: "Logged at a later impact",
    Reason.OTHER: "Such as a wrong clock",
}
CSV_HEADER = ("path", "written", "recorded_time", "precision", "accident_time", "difference", "standing", "reason")


@project_page(Role.SUPERVISOR)
def records(request: ProjectRequest) -> HttpResponse:
    rows, report = compared_records(request.project), adjustment_report(request.project)
    counts, tab = report.standings, request.GET.get("tab", "")
    tab = tab if tab in (*TABS, "logs") else next((name for name in TABS if counts[name]), Standing.FLAGGED)
    page = page_of(request, rows.filter(standing=tab))
    records_seen(actor=request.user, project=request.project, records=page)
    context = {
        "report": report,
        "total": sum(counts.values()),
        "reasons": [(reason.label, meaning, report.reasons[reason]) for reason, meaning in MEANINGS.items()],
        "tabs": [(name, title, counts[name]) for name, title in TABS.items()],
        "tab": tab,
        "page": page,
        "rows": [(row, reasons_for(row.shift_us) if tab in ADJUSTED else []) for row in page],
        "logs": request.project.crash_logs.order_by("-created_at"),
        "form": UploadForm(),
    }
    return render(request, "records/records.html", context)


@require_GET
@project_page(Role.SUPERVISOR)
def download(request: ProjectRequest) -> HttpResponseBase:
    fields = ("video__path", "written", "time_us", "precision_us", "label_us", "shift_us", "standing", "reason")
    exposure_note(actor=request.user, project=request.project)
    found = compared_records(request.project).values_list(*fields).iterator()
    rows = (
        (path, written, *map(seconds, times), standing, reason) for path, written, *times, standing, reason in found
    )
    return csv_download(request.project, "records", csv_chunks(CSV_HEADER, rows))


@require_POST
@project_page(Role.SUPERVISOR)
def change(request: ProjectRequest, uid: UUID) -> HttpResponse:
    video, form = get_object_or_404(request.project.videos, uid=uid), posted(request, ExplainForm)
    with errors_as_messages(request):
        if "remove" in request.POST:
            record_remove(actor=request.user, video=video)
        elif form.is_valid():
            adjustment_explain(user=request.user, video=video, **form.cleaned_data)
    return redirect_back(request, "records", request.project.slug)


@require_POST
@project_page(Role.SUPERVISOR)
def clear(request: ProjectRequest) -> HttpResponse:
    removed = records_clear(actor=request.user, project=request.project)
    messages.success(request, f"{counted(removed, 'recorded time')} removed.")
    return redirect("records", request.project.slug)
