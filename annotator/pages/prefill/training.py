"""Training a model on the project's labels, watching it learn, and promoting it."""

from collections.abc import Callable

from django import forms
from django.contrib import messages
from django.db.models import Count, Q
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from annotator.pages.access import ProjectRequest, project_page
from annotator.pages.paging import page_of
from annotator.pages.prefill.curves import charts_of
from annotator.pages.submitting import errors_as_messages, errors_on, posted, redirect_back
from annotator.predictors.hybrid_mamba.presets import DEFAULT_PRESET, PRESETS
from annotator.predictors.registry import hybrid_mamba_obstacle
from annotator.prefill.models import FUSION, Fusion
from annotator.prefill.queries import setup_of, trainings_of
from annotator.projects.jobs.queueing import due_jobs
from annotator.projects.models import Job, Role
from annotator.training import actions
from annotator.training.lessons import LEAST_HELD_OUT, LEAST_TO_LEARN, syllabus_of
from annotator.training.reactions import CALIBRATE_JOB
from annotator.training.trial import trial_of

ACTIONS: dict[str, tuple[Callable[..., None], str]] = {
    "stop": (actions.training_cancel, "Stopped {}. Its checkpoint is kept."),
    "resume": (actions.training_resume, "{} carries on from its last checkpoint."),
    "promote": (actions.model_promote, "Annotators now start from {}, as soon as it has predicted their videos."),
    "roll-back": (actions.model_roll_back, "Rolled back. New assignments no longer show {}."),
    "remove": (actions.training_remove, "Removed {}."),
}


class TrainingForm(forms.Form):
    preset = forms.ChoiceField(choices=[(name, name) for name in PRESETS], initial=DEFAULT_PRESET)
    seed = forms.IntegerField(
        min_value=0, max_value=actions.MOST_SEED, initial=0, help_text="The same labels and seed give the same model."
    )


@project_page(Role.SUPERVISOR)
def trainings(request: ProjectRequest) -> HttpResponse:
    project, form = request.project, posted(request, TrainingForm)
    if form.is_valid():
        with errors_on(form):
            started = actions.training_start(actor=request.user, project=project, **form.cleaned_data)
            return redirect("training", project.slug, started.number)
    syllabus = syllabus_of(project)
    context = {
        "form": form,
        "presets": PRESETS,
        "page": page_of(request, trainings_of(project), 20),
        "in_use": setup_of(project.pk).trained,
        "unfinished": actions.unfinished_training(project),
        "syllabus": syllabus,
        "needed": LEAST_TO_LEARN + LEAST_HELD_OUT,
        "obstacle": hybrid_mamba_obstacle() or syllabus.obstacle,
    }
    return render(request, "prefill/trainings.html", context)


@project_page(Role.SUPERVISOR)
def training(request: ProjectRequest, number: int) -> HttpResponse:
    found = get_object_or_404(trainings_of(request.project), number=number)
    counts = {"videos": Count("pk"), "crashes": Count("pk", filter=Q(answer__crash=True))}
    cameras = Count("camera", distinct=True, filter=~Q(camera=""))
    context = {
        "training": found,
        "in_use": setup_of(request.project.pk).trained,
        "charts": charts_of(found),
        "trial": trial_of(found),
        "parts": found.lessons.values("held_out").annotate(**counts, cameras=cameras).order_by("held_out"),
    }
    return render(request, "prefill/training.html", context)


@require_POST
@project_page(Role.SUPERVISOR)
def act_on_training(request: ProjectRequest, number: int) -> HttpResponse:
    found = get_object_or_404(trainings_of(request.project), number=number)
    if chosen := ACTIONS.get(request.POST.get("action", "")):
        with errors_as_messages(request):
            chosen[0](actor=request.user, training=found)
            messages.success(request, chosen[1].format(found.name))
    return redirect_back(request, "trainings", request.project.slug)


@project_page(Role.SUPERVISOR)
def fusion(request: ProjectRequest) -> HttpResponse:
    from annotator.predictors.fusion import LEAST_CRASHES  # It loads SciPy.

    project = request.project
    if request.method == "POST":
        actions.fusion_calibrate(actor=request.user, project=project)
        return redirect("fusion", project.slug)
    found = Fusion.objects.filter(project=project).first()
    fullest = found.calibrations[0] if found and found.calibrations else None
    checked = {row["model"]: row for row in found.check_result.get("rows", ())} if found else {}
    habits = fullest["habits"] if fullest else {}
    names = [FUSION, *habits] if checked else habits
    context = {
        "fusion": found,
        "fullest": fullest,
        "rows": [(name, habits.get(name), checked.get(name)) for name in names],
        "shown": (setup := setup_of(project.pk)).suggest and setup.preferred == FUSION,
        "working": (due_jobs() | Job.objects.filter(state=Job.State.RUNNING)).filter(
            project=project, kind=CALIBRATE_JOB
        ),
        "least": LEAST_CRASHES,
    }
    return render(request, "prefill/fusion.html", context)
