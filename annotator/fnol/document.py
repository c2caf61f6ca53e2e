"""A notice's JSON, which schema.py describes. The PDF, the CSV and the pages are all drawn from it."""

from collections import Counter
from typing import Any

from annotator.fnol.facts import changed_parts, utc_text
from annotator.fnol.gate import Evidence, took_suggested_type
from annotator.fnol.models import Version
from annotator.fnol.wording import describe
from annotator.footage.frames import frame_index
from annotator.footage.models import Video
from annotator.labeling.models import Label, Vote
from annotator.scoring.consensus import time_sd

STILL_GAP_US = 1_000_000
CLIP_REACH_US = 10_000_000


def approved_content(
    evidence: Evidence, version: Version, *, manner: str, type_confirmed: bool, earlier: Version | None
) -> dict[str, Any]:
    """All but the heading that every version has."""
    video, label, facts = evidence.video, evidence.label, evidence.facts
    assert label.frame is not None and label.time_us is not None
    seconds = label.time_us / 1e6
    return {
        "changed": _changed(earlier, evidence, manner),
        "time": facts["time"] | {"spread": _spread(label.time_us, evidence.votes)},
        "place": facts["place"],
        "collision": {"type": label.type, "mmucc_manner": manner},
        "description": describe(manner=manner, frame=label.frame, seconds=seconds, votes=evidence.votes),
        "claim": facts["claim"],
        "footage": {
            "video_id": str(video.uid),
            "path": video.path,
            "sha256": video.sha256,
            "width": video.width,
            "height": video.height,
            "point": {"x": label.x, "y": label.y},
            **moments(video, label.frame),
        },
        "provenance": {
            "label_status": video.tally.status,
            "label_revision": label.revision,
            "ruling": _ruling(label),
            "votes": [_vote(vote) for vote in evidence.votes],
            "models_shown": models_shown(evidence.votes),
            "approval": {
                "approver": str(version.issued_by),
                "approved_at": utc_text(version.issued_at),
                "self_approved": evidence.is_own,
                "type_confirmed": type_confirmed,
            },
        },
    }


def moments(video: Video, frame: int) -> dict[str, Any]:
    """The frames of the stills and of the clip's ends, as far as the video reaches."""
    index = frame_index(video)

    def away(offset_us: int) -> dict[str, Any]:
        found = index.frame_at(index.time_us(frame) + offset_us) if offset_us else frame
        if offset_us and found == frame:  # at under one frame a second, the nearest is the impact itself
            found = min(max(frame + (1 if offset_us > 0 else -1), 0), len(index) - 1)
        return {"frame": found, "seconds": index.time_us(found) / 1e6}

    return {
        "stills": {"before": away(-STILL_GAP_US), "impact": away(0), "after": away(STILL_GAP_US)},
        "clip": {"first": away(-CLIP_REACH_US), "last": away(CLIP_REACH_US)},
    }


def models_shown(votes: list[Vote]) -> list[dict[str, Any]]:
    predictions = (each for vote in votes if vote.prediction for each in (vote.prediction, vote.prediction.second))
    shown = Counter((each.model, each.version) for each in predictions if each)
    return [{"model": model, "version": version or None, "votes": count} for (model, version), count in shown.items()]


def _changed(earlier: Version | None, evidence: Evidence, manner: str) -> list[str]:
    if earlier is None or earlier.facts is None:
        return []
    turned = earlier.document["collision"]["mmucc_manner"] != manner
    return changed_parts(earlier.facts, evidence.facts) + ["collision"] * turned


def _spread(label_us: int, votes: list[Vote]) -> dict[str, Any] | None:
    offsets = [(vote.time_us - label_us) / 1e6 for vote in votes if vote.time_us is not None]
    deviation = time_sd(vote.answer for vote in votes)
    if deviation is None:
        return None
    return {"votes": len(offsets), "sd": round(deviation, 6), "earliest": min(offsets), "latest": max(offsets)}


def _ruling(label: Label) -> dict[str, Any] | None:
    if (ruling := label.ruling) is None:
        return None
    return {"supervisor": str(ruling.supervisor), "kind": ruling.kind, "entered_answer": ruling.entered_answer}


def _vote(vote: Vote) -> dict[str, Any]:
    """Without its author's name, which a claims desk does not need."""
    return {
        "source": vote.source,
        "crash": vote.verdict,
        "frame": vote.frame,
        "seconds": None if vote.time_us is None else vote.time_us / 1e6,
        "x": vote.x,
        "y": vote.y,
        "type": vote.type or None,
        "blind": vote.blind,
        "model_shown": vote.prediction.model if vote.prediction else None,
        "accepted_model_type": took_suggested_type(vote),
    }
