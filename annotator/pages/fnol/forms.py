from datetime import UTC, datetime
from typing import Any
from zoneinfo import ZoneInfo

from django import forms
from django.utils.text import capfirst

from annotator.fnol.models import Details, Webhook
from annotator.footage.models import Video
from annotator.pages.video_form import LocalTimeField, VideoForm
from annotator.pages.zones import PlaceForm
from annotator.scoring.vocabulary import CrashType
from annotator.tables import moments_at

PASSES = [("0", "The first, before the clocks went back"), ("1", "The second, after they went back")]


def _text(name: str, placeholder: str = "", rows: int = 0) -> forms.CharField:
    field: Any = Details._meta.get_field(name)
    attributes = {"placeholder": placeholder, "dir": "auto", "autocomplete": "off"}
    widget = forms.Textarea(attributes | {"rows": rows}) if rows else forms.TextInput(attributes)
    return field.formfield(widget=widget)


class DecisionForm(PlaceForm):
    """All that the approval screen sends. Nothing preselects the type: choosing it is the confirmation."""

    seen = forms.CharField(widget=forms.HiddenInput)
    chosen_type = forms.ChoiceField(
        label="Which type do you see?",
        required=False,
        choices=[(kind.value, capfirst(kind)) for kind in CrashType],
        widget=forms.RadioSelect,
    )
    direction = forms.ChoiceField(
        label="Which way did the vehicles travel?",
        required=False,
        choices=[("same", "Same direction"), ("opposite", "Opposite directions")],
        widget=forms.RadioSelect,
    )
    occurred_at = LocalTimeField(label="Local time of loss", required=False)
    fold = forms.ChoiceField(
        label="That time came twice. Which was it?", required=False, choices=PASSES, widget=forms.RadioSelect
    )
    time_source = _text("time_source", "Police report, clock in the picture…")
    road = _text("road")
    place_source = _text("place_source", "Police report, street sign…")
    policy_number = _text("policy_number")
    police_report_number = _text("police_report_number")
    reporter = _text("reporter", "Name and phone number")
    vehicles = _text("vehicles", rows=2)
    injuries = _text("injuries", rows=2)
    remarks = _text("remarks", "Facts only; assign no fault", rows=2)

    def __init__(self, details: Details, **options: Any) -> None:
        initial = {name: getattr(details, name) for name in Details.FIELDS}
        self.saved_at, self.is_repeated = details.occurred_at, False
        if details.occurred_at:
            local = details.occurred_at.astimezone(ZoneInfo(details.timezone))
            initial["occurred_at"] = local.replace(tzinfo=None, microsecond=0)
            if len(moments_at(initial["occurred_at"], ZoneInfo(details.timezone))) == 2:
                initial["fold"], self.is_repeated = str(local.fold), True
        super().__init__(initial=initial, **options)

    def clean(self) -> dict[str, Any]:
        if not self.errors:
            self.details = {name: self.cleaned_data[name] for name in Details.FIELDS} | {"occurred_at": self._moment()}
        return self.cleaned_data

    @property
    def types_time(self) -> bool:
        return any(self[name].value() for name in Details.TIME)

    @property
    def types_place(self) -> bool:
        return any(self[name].value() for name in Details.PLACE)

    @property
    def has_claim(self) -> bool:
        return any(self[name].value() for name in Details.CLAIM)

    def _moment(self) -> datetime | None:
        local, zone, fold = (self.cleaned_data[name] for name in ("occurred_at", "timezone", "fold"))
        if local is None:
            return None
        if not zone:
            raise forms.ValidationError({"timezone": "Say which time zone the time is in."})
        moments = moments_at(local, ZoneInfo(zone))
        if not moments:
            raise forms.ValidationError({"occurred_at": f"The clocks in {zone} went forward over this time."})
        self.is_repeated = len(moments) == 2
        if self.is_repeated and not fold:
            raise forms.ValidationError({"fold": "Choose one."})
        moment = moments[int(fold) if self.is_repeated else 0].astimezone(UTC)
        # The field shows whole seconds, which must not round off a time that came through the API.
        return self.saved_at if self.saved_at and self.saved_at.replace(microsecond=0) == moment else moment


class RecordingForm(VideoForm):
    """The part of a video's description that a notice needs, with its camera's road."""

    weather = day_time = None  # type: ignore[assignment]
    road = forms.CharField(label="The camera's road", required=False, max_length=200)

    def __init__(self, video: Video, **options: Any) -> None:
        super().__init__(video, prefix="recording", **options)
        self.initial["road"] = video.camera.road if video.camera else ""

    def changes(self) -> dict[str, Any]:
        return {"road": ""} | {name: value for name, value in self.details.items() if name != "metadata"}


class WebhookForm(forms.Form):
    url = forms.CharField(
        label="Address",
        max_length=Webhook._meta.get_field("url").max_length,
        widget=forms.URLInput({"placeholder": "https://claims.example.com/hook"}),
    )
    notices = forms.BooleanField(label="Approved notices, with their amendments and withdrawals", required=False)
    labels = forms.BooleanField(label="Settled labels, which need no approval", required=False)
