"""Makes and keeps each version's ZIP. Nothing here lets one out: see actions/outputs.py."""

import hashlib
import json
import secrets
from pathlib import Path
from typing import Any

from django.core.files.storage import default_storage

from annotator.fnol.models import Package, Version
from annotator.fnol.outputs.archives import chunks_of, write_archive
from annotator.fnol.outputs.pdf import PDF, write_pdf
from annotator.fnol.outputs.sheet import PERSONAL
from annotator.fnol.schema import SCHEMA, json_text
from annotator.footage import files
from annotator.predictors import registry
from annotator.prefill.config import detector_name
from annotator.projects.jobs.kinds import Progress

PICTURES = ("before.jpg", "impact.jpg", "after.jpg", "clip.mp4")


def stored_package(version: Version, *, redacted: bool = False) -> Package | None:
    return version.packages.filter(variant=_variant(version, redacted)).first()


def package_of(version: Version, *, redacted: bool = False, progress: Progress = lambda share: None) -> Package:
    """Raises RedactionFailed, and keeps nothing, if any picture of a redacted one could not be made safe."""
    if package := stored_package(version, redacted=redacted):
        return package
    video, variant = version.notice.video, _variant(version, redacted)
    with files.scratch_file("package.zip") as archive:
        names = _write_files(archive.parent, version, bool(variant), progress)
        members = ((name, chunks_of((archive.parent / name).open("rb"))) for name in names)
        write_archive(archive, members, version.issued_at)
        with archive.open("rb") as file:
            sha256 = hashlib.file_digest(file, "sha256").hexdigest()
        key = files.store(files.key(video, f"notices/{version}-{secrets.token_hex(8)}.zip"), archive)
    package, first = version.packages.get_or_create(variant=variant, defaults={"key": key, "sha256": sha256})
    if not first:  # a worker and a download made it at the same time
        default_storage.delete(key)
    return package


def _variant(version: Version, redacted: bool) -> str:
    if not redacted or version.is_withdrawal:
        return ""
    return "redacted-" + hashlib.sha256(json.dumps(version.notice.video.masks).encode()).hexdigest()[:16]


def _write_files(folder: Path, version: Version, redacted: bool, progress: Progress) -> list[str]:
    from annotator.fnol.outputs.pictures import write_pictures

    video = version.notice.video
    document = _without_personal_details(version.document) if redacted else version.document
    if not version.is_withdrawal:
        redactor = None
        if redacted:
            redactor = registry.build_redactor(detector_name=detector_name(), masks=video.masks)
        write_pictures(folder, video, document["footage"], redactor, progress)
    write_pdf(folder, document)
    texts = {"notice.json": document, "notice.schema.json": SCHEMA}
    for name, value in texts.items():
        (folder / name).write_bytes(json_text(value).encode())
    return [PDF, *texts, *(() if version.is_withdrawal else PICTURES)]


def _without_personal_details(document: dict[str, Any]) -> dict[str, Any]:
    return document | {"redacted": True, "claim": document["claim"] | dict.fromkeys(PERSONAL)}
