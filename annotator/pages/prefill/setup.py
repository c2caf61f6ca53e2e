"""What annotators see and what runs by itself, and bringing in a model's predictions."""

from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render

from annotator.exchange.imports.kinds import import_run
from annotator.exchange.imports.predictions import PREDICTIONS, NamedUpload
from annotator.pages.access import ProjectRequest, project_page
from annotator.pages.prefill.batches import PREDICTORS
from annotator.pages.submitting import errors_on, posted, posted_edits
from annotator.predictors.registry import NAMES
from annotator.prefill.actions.setup import setup_update
from annotator.prefill.models import NAME_LIMIT, Setup
from annotator.prefill.plans import obstacle_to
from annotator.prefill.queries import choosable_models, setup_of
from annotator.projects.models import Role

# No model's name is empty or starts with a space.
USUAL, NONE = "", " none"


class SetupForm(forms.Form):
    shown = forms.ChoiceField(label="Annotators see", required=False)
    other_models = forms.BooleanField(
        label="Use other models too",
        required=False,
        help_text="They stand in where the first has no prediction. A crash that only the next one sees is offered as "
        "the second candidate.",
    )
    work_order = forms.ChoiceField(
        label="Hand out videos",
        choices=Setup.Order.choices,
        required=False,
        help_text="Annotators are not told the order. Some videos go early by lot, so a place in it is no proof.",
    )
    automatic = forms.MultipleChoiceField(choices=[(name, name) for name in NAMES], required=False)

    def __init__(self, setup: Setup, models: list[str], **options: Any) -> None:
        shown = setup.preferred if setup.suggest else NONE
        initial = {"shown": shown} | {
            name: getattr(setup, name) for name in ("other_models", "automatic", "work_order")
        }
        super().__init__(initial=initial, **options)
        names = dict.fromkeys(filter(None, [*models, setup.preferred]))
        self.fields["shown"].choices = [  # type: ignore[attr-defined]
            (USUAL, "The best there is: trained, then imported, two-pass, physics, motion"),
            *((name, name) for name in names),
            (NONE, "None: annotators see no suggestions"),
        ]

    def values(self) -> dict[str, Any]:
        values = dict(self.cleaned_data)
        shown = values.pop("shown")
        values["work_order"] = values["work_order"] or Setup.Order.ADDED
        return values | {"suggest": shown != NONE, "preferred": "" if shown == NONE else shown}


@project_page(Role.OWNER)
def suggestions(request: ProjectRequest) -> HttpResponse:
    setup = setup_of(request.project.pk)
    form = posted_edits(request, SetupForm, setup=setup, models=choosable_models(request.project, setup))
    if form.is_valid():
        with errors_on(form):
            setup_update(actor=request.user, project=request.project, **form.values())
            messages.success(request, "Saved. Assignments already handed out keep the suggestion they have.")
            return redirect("suggestions", request.project.slug)
    predictors = [(name, about, obstacle_to(name, setup)) for name, about in PREDICTORS.items()]
    return render(request, "prefill/suggestions.html", {"form": form, "predictors": predictors})


class ImportForm(forms.Form):
    file = forms.FileField(
        label="CSV file",
        help_text="All or nothing, and safe to import twice.",
        widget=forms.FileInput(attrs={"accept": ".csv,.tsv,.txt,text/csv"}),
    )
    model = forms.CharField(
        label="Model's name",
        max_length=NAME_LIMIT,
        required=False,
        help_text="If empty, the file's model column, or else the file's name.",
    )


@project_page(Role.SUPERVISOR)
def import_predictions(request: ProjectRequest) -> HttpResponse:
    form = posted(request, ImportForm)
    if form.is_valid():
        with errors_on(form):
            upload = NamedUpload(request.user, request.project, **form.cleaned_data)
            messages.success(request, str(import_run(kind="predictions", upload=upload)))
            return redirect("models", request.project.slug)
    return render(request, "prefill/import.html", {"form": form, "kind": PREDICTIONS})
