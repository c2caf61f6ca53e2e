"""Takes cameras and start times from file names, once the person has seen what a pattern reads."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any, NamedTuple
from zoneinfo import ZoneInfo

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render

from annotator.errors import CrashmarkError
from annotator.footage.actions.describe import videos_describe
from annotator.footage.name_patterns import Mismatch, NamePattern, readings
from annotator.footage.name_suggestions import has_rival_order, suggest_patterns
from annotator.pages.access import ProjectRequest, project_page
from annotator.pages.submitting import errors_on
from annotator.pages.zones import ZoneField, zone_names
from annotator.projects.models import Project, Role
from annotator.tables import moments_at
from annotator.wording import counted

ROWS_SHOWN = 10
BATCH = 250


class PatternForm(forms.Form):
    pattern = forms.CharField(
        widget=forms.TextInput(
            {"class": "mono", "spellcheck": "false", "placeholder": "{camera}_{YYYY}{MM}{DD}_{hh}{mm}{ss}"}
        )
    )
    timezone = ZoneField("Time zone of the times in the names", placeholder="Each camera's own")
    repeated_hour = forms.ChoiceField(
        label="In the hour that repeats when clocks go back",
        required=False,
        choices=[("", "Leave those videos out"), ("first", "Take the first pass"), ("second", "Take the second pass")],
    )
    replace = forms.BooleanField(label="Replace cameras and start times that are already set", required=False)

    def clean_pattern(self) -> NamePattern:
        try:
            return NamePattern(self.cleaned_data["pattern"])
        except CrashmarkError as error:
            raise forms.ValidationError(str(error)) from error


class Named(NamedTuple):
    """The columns of a video that a pattern needs. Whole rows would be ten times slower to load."""

    pk: int
    path: str
    camera__name: str | None
    started_at: datetime | None
    timezone: str


class Change(NamedTuple):
    video: Named
    # As `videos_describe` takes them.
    details: dict[str, Any]


class NoZone(Mismatch):
    pass


@dataclass
class Plan:
    """What applying a pattern would do."""

    pattern: NamePattern
    timezone: str
    repeated_hour: str
    replace: bool

    def work_out(self, project: Project, videos: list[Named]) -> None:
        self.zones = {name.casefold(): zone for name, zone in project.cameras.values_list("name", "timezone")}
        self.changes: list[Change] = []
        self.misses: list[tuple[str, str]] = []
        self.lacks_zone = False
        for video in videos:
            try:
                if details := self._details(video):
                    self.changes.append(Change(video, details))
            except Mismatch as error:
                self.misses.append((video.path, str(error)))
                self.lacks_zone |= isinstance(error, NoZone)
        self.unchanged = len(videos) - len(self.changes) - len(self.misses)
        named = {change.details["camera"].casefold() for change in self.changes if "camera" in change.details}
        self.new_cameras = len(named - set(self.zones))

    def _details(self, video: Named) -> dict[str, Any]:
        reading = self.pattern.read(video.path)
        details: dict[str, Any] = {}
        camera = video.camera__name or ""
        if (self.replace or not camera) and reading.camera.casefold() not in ("", camera.casefold()):
            camera = details["camera"] = reading.camera
        if reading.started_at and (self.replace or not video.started_at):
            own_zone = video.timezone or self.zones.get(camera.casefold())
            start = self._moment(reading.started_at, self.timezone or own_zone)
            if start != video.started_at:
                details["started_at"] = start.astimezone(ZoneInfo(own_zone or self.timezone or "UTC"))
                # Recorders often name files in UTC wherever they stand.
                if not own_zone and self.timezone not in ("", "UTC"):
                    details["timezone"] = self.timezone
        return details

    def _moment(self, written: datetime, zone_name: str | None) -> datetime:
        if written.tzinfo:
            return written
        if not zone_name:
            raise NoZone("Its time zone is not known.")
        zone = ZoneInfo(zone_name)
        moments = moments_at(written, zone)
        if not moments:
            raise Mismatch(f"{written:%H:%M} did not exist in {zone} that day: the clocks went forward over it.")
        if len(moments) == 2 and not self.repeated_hour:
            raise Mismatch(f"{written:%H:%M} came twice in {zone} that day. Choose above which pass to take.")
        return moments[-1 if self.repeated_hour == "second" else 0]


@project_page(Role.SUPERVISOR)
def file_names(request: ProjectRequest) -> HttpResponse:
    project = request.project
    videos = [Named(*row) for row in project.videos.order_by("path").values_list(*Named._fields)]
    paths = [video.path for video in videos]
    suggestions = suggest_patterns(paths)
    asked = request.POST or request.GET or ({"pattern": suggestions[0].text} if suggestions else None)
    form, plan = PatternForm(asked), None
    if form.is_valid():
        plan = Plan(**form.cleaned_data)
        plan.work_out(project, videos)
        if request.method == "POST":
            with errors_on(form):
                return _apply(request, plan)
    context = {
        "form": form,
        "plan": plan,
        "suggestions": [(pattern.text, next(readings(pattern, paths), None)) for pattern in suggestions],
        "is_order_open": plan and has_rival_order(plan.pattern, suggestions, paths),
        "examples": paths[:: len(paths) // ROWS_SHOWN + 1],
        "changes": plan and plan.changes[:: (len(plan.changes) - 1) // ROWS_SHOWN + 1 or 1],
        "misses": plan and plan.misses[:ROWS_SHOWN],
        "zones": zone_names(),
    }
    return render(request, "footage/file_names.html", context)


def _apply(request: ProjectRequest, plan: Plan) -> HttpResponse:
    if request.POST.get("previewed") != str(len(plan.changes)):
        raise CrashmarkError("The videos have changed since the preview. Check it again before you apply it.")
    changed = 0
    # In short transactions, since each holds up the annotators' votes.
    for start in range(0, len(plan.changes), BATCH):
        batch = {video.pk: values for video, values in plan.changes[start : start + BATCH]}
        details = {video: batch[video.pk] for video in request.project.videos.filter(pk__in=batch)}
        changed += videos_describe(actor=request.user, project=request.project, details=details)
    messages.success(request, f"Described {counted(changed, 'video')} from the file names.")
    return redirect("library", request.project.slug)
