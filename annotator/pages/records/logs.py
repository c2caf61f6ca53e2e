"""A crash log's preview, from which it is imported."""

from uuid import UUID

from django.contrib import messages
from django.http import HttpResponse, HttpResponseBase, StreamingHttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.http import content_disposition_header
from django.views.decorators.http import require_POST

from annotator.exchange.imports.records.logs import Choices, log_import, log_open, log_upload
from annotator.exchange.imports.records.plan import Outcome, Plan, plan_import
from annotator.pages.access import ProjectRequest, project_page
from annotator.pages.paging import page_of
from annotator.pages.records.forms import ReadingForm, UploadForm, ZoneForm, choices_from, questions
from annotator.pages.submitting import errors_as_messages, posted
from annotator.pages.zones import zone_names
from annotator.projects.models import Role
from annotator.records.actions import log_remove
from annotator.records.models import CrashLog

SAMPLE_ROWS = 3
TABS = {
    "matched": (Outcome.NEW, Outcome.CHANGED, Outcome.UNCHANGED),
    "unmatched": (Outcome.UNMATCHED,),
    "passed-over": (Outcome.PASSED_OVER,),
}


@require_POST
@project_page(Role.SUPERVISOR)
def upload(request: ProjectRequest) -> HttpResponse:
    form = posted(request, UploadForm)
    if form.is_valid():
        file = form.cleaned_data["file"]
        with errors_as_messages(request):
            log = log_upload(actor=request.user, project=request.project, name=file.name, file=file)
            return redirect("log", request.project.slug, log.uid)
    else:
        messages.error(request, str(form.errors["file"][0]))
    return redirect("records", request.project.slug)


@project_page(Role.SUPERVISOR)
def preview(request: ProjectRequest, uid: UUID) -> HttpResponseBase:
    """The answers are in the address, so what is imported is what was shown."""
    log = get_object_or_404(request.project.crash_logs, uid=uid)
    choices, zone = _choices(request, log)
    with errors_as_messages(request):
        opened = log_open(actor=request.user, log=log, choices=choices)
        plan = plan_import(opened)
        if request.method == "POST" and not plan.table.problems and not zone.errors:
            imported = log_import(upload=opened, plan=plan, log=log, choices=choices)
            messages.success(request, f"{log.name}: {imported}")
            return redirect("records", request.project.slug)
        if "download" in request.GET:
            headers = {"Content-Disposition": content_disposition_header(True, "unmatched.csv") or ""}
            return StreamingHttpResponse(plan.unmatched_csv(), content_type="text/csv; charset=utf-8", headers=headers)
        context = {"log": log, "form": ReadingForm(plan, choices), "zone": zone, "zones": zone_names()}
        return render(request, "records/preview.html", context | _shown(request, plan))
    return redirect("records", request.project.slug)


@require_POST
@project_page(Role.SUPERVISOR)
def remove(request: ProjectRequest, uid: UUID) -> HttpResponse:
    log = get_object_or_404(request.project.crash_logs, uid=uid)
    log_remove(actor=request.user, log=log)
    messages.success(request, f"{log.name} was removed.")
    return redirect("records", request.project.slug)


def _choices(request: ProjectRequest, log: CrashLog) -> tuple[Choices, ZoneForm]:
    if "timezone" not in request.GET:
        choices = Choices(**log.choices)
        return choices, ZoneForm(initial={"timezone": choices.timezone})
    zone = ZoneForm(request.GET)
    return choices_from(request.GET, zone.cleaned_data["timezone"] if zone.is_valid() else ""), zone


def _shown(request: ProjectRequest, plan: Plan) -> dict[str, object]:
    table = plan.table
    tabs = {name: [line for line in plan.lines if line.outcome in outcomes] for name, outcomes in TABS.items()}
    tab = request.GET.get("tab", "")
    tab = tab if tab in tabs else "matched" if tabs["matched"] else "unmatched"
    problems = sorted(table.problems, key=lambda problem: problem.row)
    return {
        "plan": plan,
        "counts": {outcome.name.lower(): count for outcome, count in plan.counts.items()},
        "sample": [[row.text(key) for key in table.names] for row, _ in zip(table, range(SAMPLE_ROWS), strict=False)],
        "questions": questions(plan),
        "upload": UploadForm(auto_id="upload_%s"),  # ReadingForm has a file too
        "tabs": {name: len(lines) for name, lines in tabs.items()},
        "tab": tab,
        "page": page_of(request, problems or tabs[tab]),
    }
