"""The two-pass predictor's settings as a form."""

import hashlib
from dataclasses import asdict
from typing import Any

from django import forms

from annotator.predictors.two_pass.settings import GEMINI, QWEN, QWEN_REGIONS, Provider, Settings
from annotator.prefill.models import Setup
from annotator.prefill.two_pass.addresses import open_addresses

ROLES = {
    "grounding": ("Finding the crash", "Says whether there is a crash, then when and where."),
    "typing": ("Naming its type", "Sees five seconds, cropped around the point."),
}
PROVIDERS = {Provider.QWEN: "Qwen (Alibaba)", Provider.GEMINI: "Gemini (Google)", Provider.SELF_HOSTED: "Self-hosted"}
# What choosing a provider fills in.
DEFAULTS = {
    Provider.QWEN: asdict(QWEN),
    Provider.GEMINI: asdict(GEMINI),
    Provider.SELF_HOSTED: {"model": "", "url": "", "input_price": 0, "output_price": 0},
}
REGIONS = {url: region.capitalize() for region, url in QWEN_REGIONS.items()}
SERVICE_FIELDS = ("provider", "model", "url", "input_price", "output_price")
OPTIONS = ("max_spans", "assume_crash", "second_opinion", "redact_self_hosted")


class TwoPassForm(forms.Form):
    cap = forms.FloatField(
        label="Spending cap, US dollars", min_value=0, help_text="For all of this project's batches together."
    )
    max_spans = forms.IntegerField(
        label="Spans of a long video", min_value=1, max_value=100, help_text="30 s each, around motion's best guesses."
    )
    assume_crash = forms.BooleanField(label="Assume that every video holds a crash", required=False)
    second_opinion = forms.BooleanField(label="Compare every answer with the local predictor's", required=False)
    redact_self_hosted = forms.BooleanField(
        label="Redact for a private server too, as when it is a gateway to somebody else", required=False
    )
    # Fields cannot be merged with a colleague's: one provider's key might go to another's address.
    seen = forms.CharField(widget=forms.HiddenInput)

    def __init__(self, setup: Setup, *, any_address: bool, **options: Any) -> None:
        self.before: Settings = setup.settings
        initial = {"cap": setup.cap} | {name: getattr(self.before, name) for name in OPTIONS}
        initial["seen"] = hashlib.sha256(repr((self.before, setup.cap)).encode()).hexdigest()
        super().__init__(initial=initial, **options)
        self.addresses = [
            (url, REGIONS.get(url, ""), provider)
            for provider in Provider
            for url in open_addresses(provider, self.before)
        ]
        self.any_address = any_address
        for role in ROLES:
            for name, field in _service_fields().items():
                self.fields[f"{role}_{name}"] = field
                self.initial[f"{role}_{name}"] = getattr(getattr(self.before, role), name)

    def clean(self) -> dict[str, Any]:
        if self.cleaned_data.get("seen") != self.initial["seen"]:
            raise forms.ValidationError("These settings have changed since this page was opened. Open it again.")
        return self.cleaned_data

    def roles(self) -> list[dict[str, Any]]:
        return [
            {"title": title, "about": about} | {name: self[f"{role}_{name}"] for name in SERVICE_FIELDS}
            for role, (title, about) in ROLES.items()
        ]

    def values(self) -> dict[str, Any]:
        data = self.cleaned_data
        services = {role: {name: data[f"{role}_{name}"] for name in SERVICE_FIELDS} for role in ROLES}
        settings = self.before.to_json() | services | {name: data[name] for name in OPTIONS}
        return {"settings": settings, "cap": data["cap"]}


def _service_fields() -> dict[str, forms.Field]:
    return {
        "provider": forms.ChoiceField(label="Provider", choices=list(PROVIDERS.items())),
        "model": forms.CharField(label="Model", max_length=200),
        "url": forms.CharField(label="Address", max_length=500),
        "input_price": forms.FloatField(label="Input, $ per million tokens", min_value=0, max_value=1000),
        "output_price": forms.FloatField(label="Output, $ per million tokens", min_value=0, max_value=1000),
    }
