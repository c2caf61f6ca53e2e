"""A project's name and protocol settings, in plain words."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from django import forms
from django.contrib import messages
from django.core.validators import MaxValueValidator, MinValueValidator
from django.http import HttpResponse
from django.shortcuts import redirect, render

from annotator.pages.access import ProjectRequest, project_page
from annotator.pages.submitting import errors_on, posted_edits
from annotator.projects.actions.projects import project_update
from annotator.projects.models import Project, Role


class Setting(NamedTuple):
    name: str
    label: str
    help: str
    unit: str = ""


GROUPS = {
    "Project": (Setting("name", "Name", "Members see it, and commands find the project by it."),),
    "Votes for each video": (
        Setting("min_votes", "People who label each video", "With 1, a person's vote is the label.", "people"),
        Setting("max_votes", "Most votes", "While votes disagree, more are asked for, one at a time.", "votes"),
        Setting("skips_to_dispute", "Skips before review", "This many skips send a video to a supervisor.", "skips"),
    ),
    "When votes agree": (
        Setting("agreement_share", "Share that must concur", "75% means 3 of 3, 3 of 4 or 4 of 5.", "%"),
        Setting("time_tolerance", "Time tolerance", "A vote concurs this near the median, or one frame off.", "s"),
        Setting("point_tolerance", "Point tolerance", "How far from the median point, as a share of the picture.", "%"),
        Setting(
            "earlier_limit",
            "Earlier vote limit",
            "A vote this much earlier than the median blocks agreement: it may be the true first contact.",
            "s",
        ),
    ),
    "Independence and quality": (
        Setting(
            "blind_share",
            "Videos with a blind vote",
            "On these, one person is shown no suggestion, since three people accepting one is a single opinion.",
            "%",
        ),
        Setting("gold_share", "Gold assignments", "How much of each person's work is a test on a gold video.", "%"),
    ),
    "In the workbench": (
        Setting("window_seconds", "Window", "The length that the second stage starts with.", "s"),
        Setting("min_viewed", "Viewing before “no crash”", "Someone who saw less of the video must confirm.", "%"),
        Setting(
            "limit_to_recorded",
            "Keep to the recorded time",
            "Where a crash log gives a time, show only the ten minutes around it.",
        ),
    ),
    "Idle work": (
        Setting("lease_minutes", "Reservation", "An assignment left alone this long can go to a colleague.", "min"),
        Setting("stalled_days", "Stalled after", "Supervisors are shown open videos untouched this long.", "days"),
    ),
}
SETTINGS = [setting for group in GROUPS.values() for setting in group]
LIMITS: dict[type, str] = {MinValueValidator: "min_value", MaxValueValidator: "max_value"}


def _scaled(value: Any, setting: Setting) -> Any:
    """As the page shows it: a share as a percentage, and a whole number without decimals."""
    if not isinstance(value, float):
        return value
    shown = round(value * 100, 10) if setting.unit == "%" else value
    return int(shown) if shown.is_integer() else shown


def _field(setting: Setting, project: Project) -> forms.Field:
    column: Any = Project._meta.get_field(setting.name)
    rules = (rule for rule in column.validators if type(rule) in LIMITS)
    limits = {LIMITS[type(rule)]: _scaled(float(rule.limit_value), setting) for rule in rules}
    initial = _scaled(getattr(project, setting.name), setting)
    return column.formfield(label=setting.label, help_text=setting.help, initial=initial, **limits)


class SettingsForm(forms.Form):
    def __init__(self, project: Project, **options: Any) -> None:
        super().__init__(**options)
        self.fields = {setting.name: _field(setting, project) for setting in SETTINGS}

    def groups(self) -> Iterator[tuple[str, list]]:
        for title, group in GROUPS.items():
            yield title, [(self[setting.name], setting.unit) for setting in group]

    def changes(self) -> dict[str, Any]:
        changed = (setting for setting in SETTINGS if setting.name in self.changed_data)
        return {
            name: self.cleaned_data[name] / 100 if unit == "%" else self.cleaned_data[name]
            for name, _, _, unit in changed
        }


@project_page(Role.OWNER)
def project_settings(request: ProjectRequest) -> HttpResponse:
    form = posted_edits(request, SettingsForm, project=request.project)
    if form.is_valid():
        with errors_on(form):
            project_update(actor=request.user, project=request.project, **form.changes())
            messages.success(request, "The settings are saved.")
            return redirect("settings", request.project.slug)
    return render(request, "projects/settings.html", {"form": form})
