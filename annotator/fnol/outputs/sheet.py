"""A notice in words, as the PDF and the pages show it."""

from collections import Counter
from datetime import datetime
from pathlib import PurePosixPath
from typing import Any

from django.utils.text import capfirst

from annotator.fnol.facts import PARTS
from annotator.fnol.models import Details, Version
from annotator.fnol.wording import clock_text, coordinates_text, local_text

Rows = list[tuple[str, str]]
TITLES: dict[str, str] = {
    Version.Kind.ORIGINAL: "First notice of loss",
    Version.Kind.AMENDMENT: "Amended notice of loss",
    Version.Kind.WITHDRAWAL: "Withdrawal of notice",
}
# Hiding a plate in the pictures would be for nothing if the text spelled it out.
PERSONAL = ("reporter", "vehicles", "injuries", "remarks")
_SOURCES = {"person": "made in Crashmark", "imported": "imported", "simulated": "simulated"}
_RULINGS = {"median": "took the votes' median", "adopted": "adopted one vote", "own": "entered the answer"}


def sheet(document: dict[str, Any]) -> dict[str, Any]:
    """An empty value means not stated."""
    heading = {
        "title": TITLES[document["kind"]],
        "number": document["number"],
        "issue": f"Version {document['version']} · {_utc(document['issued_at'])}",
        "project": document["project"],
        "specimen": document["specimen"],
        "banners": _banners(document),
    }
    if document["kind"] == Version.Kind.WITHDRAWAL:
        by = document["withdrawn_by"] or "Followed automatically from a change to the label"
        return heading | {"withdrawal": [("Reason", document["reason"]), ("Withdrawn by", by)]}
    claim = document["claim"] | dict.fromkeys(PERSONAL if document["redacted"] else (), "Left out of this copy")
    return heading | {
        "time": local_text(document["time"]),
        "time_rows": time_rows(document["time"]),
        "place": document["place"]["road"] or coordinates_text(document["place"]),
        "place_rows": place_rows(document["place"]),
        "type": capfirst(document["collision"]["type"]),
        "manner": document["collision"]["mmucc_manner"],
        "description": document["description"],
        "stills": captions(document["footage"]["stills"]),
        "claim": [(capfirst(name.replace("_", " ")), claim[name] or "") for name in Details.CLAIM],
        "provenance": _provenance(document["provenance"], document["footage"]),
        "sha256": document["footage"]["sha256"],
    }


def time_rows(time: dict[str, Any]) -> Rows:
    rows = [("UTC", _utc(time["utc"], exact=True)), ("Zone", f"{time['timezone']} (UTC{time['local'][23:]})")]
    if spread := time.get("spread"):
        apart = f"{spread['earliest']:+.2f} to {spread['latest']:+.2f} s, SD {spread['sd']:.2f} s"
        is_exact = spread["earliest"] == spread["latest"] == 0
        rows.append(("Spread", f"{spread['votes']} votes, {'all at this time' if is_exact else apart}"))
    return [*rows, _source(time)]


def place_rows(place: dict[str, Any]) -> Rows:
    return [("Coordinates", coordinates_text(place)), ("Camera", place["camera"] or ""), _source(place)]


def captions(stills: dict[str, Any]) -> list[dict[str, Any]]:
    def title(name: str) -> str:
        gap = abs(stills[name]["seconds"] - stills["impact"]["seconds"])
        if name == "impact":
            return "Impact"
        return f"{gap:.1f} s {name}" if gap else f"Nothing recorded {name}"

    return [
        {"name": name, "title": title(name), "frame": still["frame"], "seconds": f"{still['seconds']:.3f}"}
        for name, still in stills.items()
    ]


def _source(part: dict[str, Any]) -> tuple[str, str]:
    return "Source", f"Typed by a supervisor, from: {part['source']}" if part["typed"] else part["source"]


def _utc(text: str, *, exact: bool = False) -> str:
    moment = datetime.fromisoformat(text)
    return clock_text(moment) if exact else f"{clock_text(moment.replace(microsecond=0))} UTC"


def _banners(document: dict[str, Any]) -> Rows:
    banners = []
    if document["specimen"]:
        banners.append(("Specimen.", "Made from simulated votes. It describes no real loss and is never delivered."))
    if earlier := document["refers_to"]:
        named = f"version {earlier['version']} of {earlier['number']}, issued {_utc(earlier['issued_at'])}"
        if document["kind"] == Version.Kind.WITHDRAWAL:
            banners.append(("Withdrawn.", f"Do not rely on {named}, or on any earlier version."))
        else:
            changed = ", ".join(PARTS.get(part, "the manner of collision") for part in document["changed"])
            banners.append(("Amendment.", f"Replaces {named}." + (f" Changed: {changed}." if changed else "")))
    if "provenance" in document and document["provenance"]["approval"]["self_approved"]:
        banners.append(
            ("Self-approved.", "The approver also helped to make the label, as the project's owner allowed.")
        )
    if document["redacted"]:
        banners.append(
            ("Redacted.", "Faces and plates are hidden. Reporter, vehicles, injuries and remarks are left out.")
        )
    return banners


def _provenance(provenance: dict[str, Any], footage: dict[str, Any]) -> Rows:
    votes, approval, ruling = provenance["votes"], provenance["approval"], provenance["ruling"]
    label = f"{capfirst(provenance['label_status'])}, revision {provenance['label_revision']}"
    if ruling:
        completed = " and completed it" if ruling["entered_answer"] and ruling["kind"] != "own" else ""
        label += f"; {ruling['supervisor']} {_RULINGS[ruling['kind']]}{completed}"
    sources = Counter(_SOURCES[vote["source"]] for vote in votes)
    made = ", ".join(f"{count} {source}" for source, count in sources.items())
    crashes, blind = sum(vote["crash"] == "yes" for vote in votes), sum(vote["blind"] for vote in votes)
    models = (f"{_model(shown)}, to {shown['votes']} of {len(votes)} voters" for shown in provenance["models_shown"])
    confirmed = "; confirmed the type" if approval["type_confirmed"] else ""
    first, last = footage["clip"]["first"], footage["clip"]["last"]
    return [
        ("Label", label),
        ("Votes", f"{made}; {crashes} saw a crash; {blind} without any hint" if votes else "None"),
        ("Models shown", "; ".join(models) or "None"),
        ("Approved by", f"{approval['approver']}, {_utc(approval['approved_at'])}{confirmed}"),
        ("Clip", f"Frames {first['frame']} to {last['frame']} ({first['seconds']:.1f} to {last['seconds']:.1f} s)"),
        ("Original file", PurePosixPath(footage["path"]).name),
    ]


def _model(shown: dict[str, Any]) -> str:
    return f"{shown['model']} version {shown['version']}" if shown["version"] else shown["model"]
