"""The form for one video's camera, start time, place and other metadata."""

from datetime import UTC, datetime, tzinfo
from typing import Any
from zoneinfo import ZoneInfo

from django import forms
from django.http import QueryDict
from django.utils import timezone

from annotator.footage.actions.describe import PLACE
from annotator.footage.models import Video
from annotator.pages.zones import PlaceForm
from annotator.tables import moments_at


class LocalTimeField(forms.DateTimeField):
    """What a wall clock showed. The form decides whose."""

    widget = forms.DateTimeInput({"type": "datetime-local", "step": "1"}, "%Y-%m-%dT%H:%M:%S")

    def has_changed(self, initial: Any, data: Any) -> bool:
        try:
            return self.to_python(data) != initial
        except forms.ValidationError:
            return True

    def to_python(self, value: Any) -> datetime | None:
        with timezone.override(UTC):
            read = super().to_python(value)
        if read and (read.utcoffset() or not 1900 <= read.year <= 2200):
            raise forms.ValidationError("Enter a date and time like 2026-01-13 11:08:05.")
        return read and read.replace(tzinfo=None)


class VideoForm(PlaceForm):
    data: QueryDict

    camera = forms.CharField(
        required=False, max_length=200, widget=forms.TextInput({"list": "cameras", "autocomplete": "off"})
    )
    started_at = LocalTimeField(label="Start time", required=False, help_text="Of frame 0, in the time zone below.")
    # Shown only for a time in the hour that repeats. Its values are moments, so an answer fits one time alone.
    moment = forms.CharField(label="That time came twice, as the clocks went back. Which was it?", required=False)
    weather = forms.CharField(required=False, max_length=100)
    day_time = forms.CharField(label="Time of day", required=False, max_length=100)
    # As the page showed it, so that a detail stored meanwhile is not taken for one that was removed.
    shown_metadata = forms.JSONField(required=False, widget=forms.HiddenInput)

    def __init__(self, video: Video, **options: Any) -> None:
        self.video, self.is_repeated = video, False
        start = video.clock_time(0)
        initial = {name: getattr(video, name) for name in ("weather", "day_time")}
        initial |= {name: _own_or_cameras(video, name) for name in PLACE}
        initial |= {"camera": video.camera.name if video.camera else "", "shown_metadata": video.metadata}
        if start:
            initial["started_at"] = start.replace(tzinfo=None, microsecond=0)
            initial["moment"] = start.astimezone(UTC).replace(microsecond=0).isoformat()
            initial["timezone"] = initial["timezone"] or "UTC"
        super().__init__(initial=initial, **options)
        if start and not self.is_bound:
            self._ask_which(moments_at(initial["started_at"], video.zone or UTC), video.zone or UTC)

    def metadata_rows(self) -> list[tuple[str, str]]:
        """Names with their values, and one empty row for another."""
        if not self.is_bound:
            return [*self.video.metadata.items(), ("", "")]
        return list(zip(self.data.getlist("metadata_name"), self.data.getlist("metadata_value"), strict=False))

    def clean(self) -> dict[str, Any]:
        if self.errors:
            return self.cleaned_data
        details = {
            name: self.cleaned_data[name] for name in self.changed_data if name not in ("moment", "shown_metadata")
        }
        other_pass = self.cleaned_data["moment"] and "moment" in self.changed_data
        if other_pass or "started_at" in details or "timezone" in details:
            details["started_at"] = self._start(details)
        self.details = details | {"metadata": self._metadata()}
        return self.cleaned_data

    def _start(self, details: dict[str, Any]) -> datetime | None:
        local = self.cleaned_data["started_at"]
        if local is None:
            return None
        if self.cleaned_data["timezone"]:
            details["timezone"] = self.cleaned_data["timezone"]
        camera = self.video.project.cameras.filter(name__iexact=self.cleaned_data["camera"]).first()
        name = self.cleaned_data["timezone"] or (camera.timezone if camera else "")
        if not name:
            raise forms.ValidationError({"timezone": "Say which time zone the start time is in."})
        moments = moments_at(local, ZoneInfo(name))
        if not moments:
            text = f"{local:%H:%M} did not exist in {name} that day: the clocks went forward over it."
            raise forms.ValidationError({"started_at": f"{text} Check the time and the zone."})
        if self._ask_which(moments, ZoneInfo(name)):
            moments = [moment for moment in moments if moment.isoformat() == self.cleaned_data["moment"]]
        if not moments:
            raise forms.ValidationError({"moment": "Choose one, then save again."})
        return moments[0]

    def _ask_which(self, moments: list[datetime], zone: tzinfo) -> bool:
        self.is_repeated = len(moments) == 2
        if self.is_repeated:
            words = ("Before they went back", "After they went back")
            choices = [
                (moment.isoformat(), f"{text} ({moment.astimezone(zone):%H:%M %Z})")
                for moment, text in zip(moments, words, strict=True)
            ]
            self.fields["moment"].widget = forms.RadioSelect(choices=choices)
        return self.is_repeated

    def _metadata(self) -> dict[str, str]:
        rows = [(name.strip(), value.strip()) for name, value in self.metadata_rows() if name.strip() or value.strip()]
        names = [name for name, _ in rows]
        if "" in names or len(set(names)) < len(names):
            raise forms.ValidationError("Give each of the other details a name of its own.")
        shown = self.cleaned_data["shown_metadata"]
        saved = shown if isinstance(shown, dict) else self.video.metadata
        removed = {name: "" for name in saved if name not in names}
        # A one-line field drops the line breaks of an imported value, which is no edit.
        edited = {name: text for name, text in rows if text != "".join(str(saved.get(name, "")).splitlines()).strip()}
        return removed | edited


def _own_or_cameras(video: Video, name: str) -> Any:
    own = getattr(video, name)
    return getattr(video.camera, name, own) if own in (None, "") else own
