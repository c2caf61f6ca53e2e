"""Starting batches, and following them."""

from typing import Any

from django import forms
from django.contrib import messages
from django.db.models import QuerySet
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from annotator.footage.models import Video
from annotator.pages.access import ProjectRequest, project_page
from annotator.pages.paging import page_of
from annotator.pages.submitting import errors_as_messages, errors_on, redirect_back
from annotator.predictors.registry import HYBRID_MAMBA, MOTION, PHYSICS, TWO_PASS
from annotator.prefill.actions.batches import batch_start, runs_cancel, runs_retry
from annotator.prefill.plans import batch_plan
from annotator.prefill.queries import FELL_BACK, runs_of, standings
from annotator.projects.models import Project, Role
from annotator.training.showing import runs_show
from annotator.training.truth import scored_videos
from annotator.wording import counted

PREDICTORS = {
    MOTION: "Quick, and needs no key or download.",
    PHYSICS: "Detects and tracks vehicles. Slow without a GPU.",
    TWO_PASS: "Asks vision-language models, which may charge for it.",
    HYBRID_MAMBA: "The model trained on this project's labels, once it is promoted.",
}


class BatchForm(forms.Form):
    model = forms.ChoiceField(choices=[(name, name) for name in PREDICTORS])
    settled_only = forms.BooleanField(label="Only videos with a settled label", required=False)
    again = forms.BooleanField(label="Include videos that it has predicted", required=False)
    limit = forms.IntegerField(
        label="At most",
        min_value=1,
        max_value=10**9,
        required=False,
        widget=forms.NumberInput(attrs={"placeholder": "All videos"}),
    )
    fell_back_in = forms.IntegerField(min_value=1, max_value=10**18, required=False)

    def choice(self, project: Project) -> dict[str, Any]:
        choice = dict(self.cleaned_data)
        videos: QuerySet[Video] = scored_videos(project) if choice.pop("settled_only") else project.videos.all()
        if batch_id := choice.pop("fell_back_in"):
            videos = videos.filter(runs__batch=batch_id, runs__fallbacks__isnull=False)
        return choice | {"videos": videos}


@project_page(Role.SUPERVISOR)
def batches(request: ProjectRequest) -> HttpResponse:
    page = page_of(request, request.project.batches.select_related("started_by").order_by("-automatic", "-pk"), 20)
    context = {"page": page, "standings": standings(page), "form": BatchForm(), "predictors": PREDICTORS}
    return render(request, "prefill/batches.html", context)


@project_page(Role.SUPERVISOR)
def new_batch(request: ProjectRequest) -> HttpResponse:
    """The choice is in the address. Its estimate is shown first, and a POST starts it."""
    form, plan = BatchForm(request.GET or None), None
    if form.is_valid():
        if request.method == "POST":
            with errors_on(form):
                started = batch_start(actor=request.user, project=request.project, **form.choice(request.project))
                return redirect("batch", request.project.slug, started.pk)
        plan = batch_plan(request.project, **form.choice(request.project))
    return render(request, "prefill/new_batch.html", {"form": form, "plan": plan, "predictors": PREDICTORS})


@project_page(Role.SUPERVISOR)
def batch(request: ProjectRequest, batch_id: int) -> HttpResponse:
    (standing,) = standings([get_object_or_404(request.project.batches, pk=batch_id)])
    counts = standing.counts | {FELL_BACK: standing.fell_back}
    state = request.GET["state"] if request.GET.get("state") in counts else ""
    page = page_of(request, runs_of(standing.batch, state))
    tabs = [(name, name.replace("-", " "), count) for name, count in counts.items() if count or name == state]
    context = {"standing": standing, "state": state, "tabs": tabs, "page": page, "runs": runs_show(request.user, page)}
    return render(request, "prefill/batch.html", context)


class RunsForm(forms.Form):
    action = forms.ChoiceField(choices=[("cancel", "Cancel"), ("retry", "Retry")])
    video = forms.UUIDField(required=False)


@require_POST
@project_page(Role.SUPERVISOR)
def act_on_runs(request: ProjectRequest, batch_id: int) -> HttpResponse:
    found, form = get_object_or_404(request.project.batches, pk=batch_id), RunsForm(request.POST)
    if form.is_valid():
        uid, cancels = form.cleaned_data["video"], form.cleaned_data["action"] == "cancel"
        video = uid and get_object_or_404(request.project.videos, uid=uid)
        with errors_as_messages(request):
            count = (runs_cancel if cancels else runs_retry)(actor=request.user, batch=found, video=video)
            messages.success(request, f"{'Cancelled' if cancels else 'Queued'} {counted(count, 'video')}.")
    return redirect_back(request, "batch", request.project.slug, batch_id)
