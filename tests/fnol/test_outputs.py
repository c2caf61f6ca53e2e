import csv
import io
import json
import shutil
import subprocess
from types import SimpleNamespace

import cv2
import jsonschema
import numpy as np
import pytest
from django.core.files.storage import default_storage
from pypdf import PdfReader

from annotator.errors import Conflict, CrashmarkError
from annotator.exchange.exports.base import Scope
from annotator.exchange.exports.kinds import export_start
from annotator.fnol import gate
from annotator.fnol.actions.details import self_approval_set
from annotator.fnol.actions.outputs import redaction_request, redaction_state
from annotator.fnol.models import Details, Package
from annotator.fnol.outputs import pdf
from annotator.footage import space
from annotator.footage.actions.describe import camera_update
from annotator.footage.frames import frame_png
from annotator.predictors import registry
from annotator.predictors.detector import Detection
from annotator.projects.jobs.running import run_due_jobs
from annotator.projects.models import Job
from annotator.projects.permissions import OPERATOR
from annotator.video.reader import open_video
from tests.fnol.desk import START, unzip
from tests.support import barcode

MARKUP = '#panic("x") *b* _i_ <b>&amp;</b> $x$ @a \\ // ]'


def picture(archive, name):
    return cv2.imdecode(np.frombuffer(archive.read(name), np.uint8), cv2.IMREAD_COLOR_RGB)


def page_text(archive):
    (page,) = PdfReader(io.BytesIO(archive.read("notice.pdf"))).pages
    return page.extract_text()


def check_sums(archive, folder):
    archive.extractall(folder)
    if not shutil.which("sha256sum"):
        pytest.skip("needs the sha256sum program")
    result = subprocess.run(["sha256sum", "--strict", "-c", "SHA256SUMS"], cwd=folder, capture_output=True, check=True)
    assert result.stdout.count(b": OK") == len(archive.namelist()) - 1


@pytest.mark.parametrize(
    ("frame", "stills", "clip"),
    [(130, [120, 130, 140], (30, 230)), (0, [0, 0, 10], (0, 100)), (259, [249, 259, 259], (159, 259))],
)
def test_the_package_shows_the_labelled_frames(desk, tmp_path, frame, stills, clip):
    version = desk.approve(desk.crash(desk.add_video(frames=260, fps=10, first=0), frame=frame, x=0.75, y=0.4))
    archive = desk.download(version)
    assert [barcode.read(picture(archive, f"{name}.jpg")) for name in ("before", "impact", "after")] == stills
    impact = picture(archive, "impact.jpg").astype(int)
    change = np.abs(impact - barcode.draw(frame, 192, 112)).sum(axis=2) > 200
    assert np.argwhere(change).mean(axis=0) == pytest.approx((0.4 * 112, 0.75 * 192), abs=1.5)
    jsonschema.validate(json.loads(archive.read("notice.json")), json.loads(archive.read("notice.schema.json")))
    check_sums(archive, tmp_path / "out")
    with open_video(tmp_path / "out/clip.mp4") as video:
        shown = [barcode.read(picture) for _, picture in video.pictures(range(len(video.index)))]
    assert shown == list(range(clip[0], clip[1] + 1))
    assert desk.download(version).fp.getvalue() == archive.fp.getvalue()


def test_the_pdf_prints_markup_and_other_scripts_as_text(desk):
    video = desk.crash()
    desk.rule(video, desk.supervisor)
    self_approval_set(actor=desk.owner, project=desk.project, allowed=True)
    text = page_text(desk.download(desk.approve(video, details={"remarks": MARKUP, "reporter": "Иван Петров"})))
    for words in (MARKUP, "Иван Петров", "Self-approved", "11:08:05.800 CST", "Angle", video.sha256):
        assert words in text
    assert "[U+" not in text


def test_a_letter_without_a_font_is_spelled_out(desk, monkeypatch):
    import typst

    monkeypatch.setattr(pdf, "_fonts", lambda folders: typst.Fonts(include_system_fonts=False))
    text = page_text(desk.download(desk.approve(desk.crash(), details={"reporter": "東 Ж \u202eab\ue000"})))
    assert "[U+6771] Ж [U+202E]ab[U+E000]" in text and "could not be printed" in text


@pytest.mark.parametrize("filler", ["W", "W ", "\U0002a6d6"])
def test_the_longest_fields_fit_on_one_page(desk, filler):
    def longest(length):
        return (filler * length)[: length - 1] + "§"

    video = desk.crash(desk.add_video(longest(250) + ".mp4", frames=30, size=(112, 192)))
    desk.describe(video, camera=longest(200))
    names = (*Details.CLAIM, "road", "time_source", "place_source")
    details = {name: longest(Details._meta.get_field(name).max_length) for name in names}
    version = desk.approve(video, details=details | {"occurred_at": START, "timezone": "UTC"})
    assert page_text(desk.download(version)).count("§") == len(names) + 2


class SeesOnePerson:
    """Stands in for the model: there is a person in the top left quarter, until it breaks."""

    def __init__(self, breaks_after=1000):
        self.calls_left = breaks_after

    def detect(self, pictures):
        self.calls_left -= 1
        if self.calls_left < 0:
            raise MemoryError("out of memory")
        return [[Detection("person", 1, 0, 0, 1, 0.5)]]


def redact(desk, version):
    redaction_request(actor=desk.supervisor, version=version)
    run_due_jobs(Job.objects.filter(kind="notice.redact"))
    return redaction_state(version)


def test_the_redacted_package_hides_things_in_every_picture_and_in_the_text(desk, monkeypatch, tmp_path):
    monkeypatch.setattr(registry, "Detector", lambda *_, **__: SeesOnePerson())
    video = desk.crash(y=0.9)
    desk.approve(video, details={"vehicles": "KX57 TMA", "policy_number": "P-1"})
    assert redact(desk, desk.latest(video))["ready"]
    camera_update(actor=desk.owner, camera=gate.fresh(video.pk).camera, masks=[[0, 0.55, 0.2, 1]])
    version = desk.latest(video)
    assert not redaction_state(version)["ready"] and redact(desk, version)["ready"]
    archive = desk.download(version, redacted=True)
    check_sums(archive, tmp_path / "out")
    with open_video(tmp_path / "out/clip.mp4") as clip:
        pictures = [picture for _, picture in clip.pictures(range(50))]
    for shown in pictures + [picture(archive, f"{name}.jpg") for name in ("before", "impact", "after")]:
        assert np.abs(np.diff(shown[:50, :, 1].astype(int))).max() < 80
        assert shown[70:, :30].max() < 40
    assert np.abs(np.diff(picture(desk.download(version), "impact.jpg")[:50, :, 1].astype(int))).max() > 200
    notice = json.loads(archive.read("notice.json"))
    assert notice["redacted"] and (notice["claim"]["vehicles"], notice["claim"]["policy_number"]) == (None, "P-1")
    assert "KX57" not in page_text(archive) and "Left out of this copy" in page_text(archive)


@pytest.mark.parametrize("fault", ["no models", "breaks in the clip"])
def test_redaction_fails_closed(desk, monkeypatch, fault):
    if fault == "no models":
        monkeypatch.setattr("annotator.predictors.detector.models_installed", lambda: False)
    else:
        monkeypatch.setattr(registry, "Detector", lambda *_, **__: SeesOnePerson(breaks_after=4))
    version = desk.approve(desk.crash())
    state = redact(desk, version)
    assert not state["ready"] and "Faces and plates" in state["error"] and not Package.objects.exists()
    with pytest.raises(Conflict, match="not been made"):
        desk.download(version, redacted=True)


@pytest.mark.parametrize("everything", [False, True])
def test_the_export_holds_only_what_passed_the_gate(desk, tmp_path, everything):
    approved, changed, withdrawn, _ = (desk.crash() for _ in range(4))
    desk.crash(described=False)
    desk.crash(verdict="no")
    desk.add_video(frames=5)
    version = desk.approve(approved, details={"reporter": "=cmd|x"})
    desk.download(desk.approve(changed))
    desk.rule(changed, frame=3)
    desk.download(desk.approve(withdrawn))
    desk.reject(withdrawn)
    export = export_start(actor=OPERATOR, kind="fnol", scope=Scope(desk.project, everything))
    assert export.summary.videos == 1
    assert export.summary.withheld == dict.fromkeys(
        [
            "awaiting approval",
            "awaiting an amendment or withdrawal",
            "withdrawn",
            "not labelled yet",
            "without a crash",
            "without a time",
        ],
        1,
    )
    archive = unzip(export.chunks)
    withdrawal = desk.latest(withdrawn)
    assert {name.split("/")[0] for name in archive.namelist() if "/" in name} == {str(version), str(withdrawal)}
    jsonschema.validate(withdrawal.document, json.loads(archive.read(f"{version}/notice.schema.json")))
    first, second = csv.DictReader(archive.read("notices.csv").decode().splitlines())
    assert (first["reporter"], first["accident_frame"], first["votes"]) == ("'=cmd|x", "20", "3")
    assert (second["kind"], second["refers_to_version"], second["withdrawal_reason"]) == (
        "withdrawal",
        "1",
        "A duplicate",
    )
    assert desk.latest(approved).left_at
    check_sums(archive, tmp_path / "all")


def test_a_change_during_an_export_stops_it(desk):
    first, second = desk.crash(), desk.crash()
    desk.approve(first), desk.approve(second)
    scope = Scope(desk.project, progress=lambda share: share and desk.rule(first, frame=3))
    with pytest.raises(Conflict, match="is void"):
        export_start(actor=OPERATOR, kind="fnol", scope=scope)
    assert not desk.latest(second).left_at


def test_linked_footage_is_copied_in_once_a_notice_cites_it(desk, tmp_path):
    files = [barcode.write_barcode_video(tmp_path / f"{n}.mp4", 30, size=(192, 112), first=n) for n in (0, 1)]
    kept, lost = (desk.crash(desk.ingest(file, link=True)) for file in files)
    desk.approve(kept)
    run_due_jobs(Job.objects.filter(kind="notice.keep"))
    for file in files:
        file.unlink()
    assert frame_png(gate.fresh(kept.pk), 20)
    assert default_storage.exists(Package.objects.get().key)
    with pytest.raises(CrashmarkError, match="moved or changed"):
        desk.approve(lost)


def test_copying_a_linked_original_leaves_the_database_its_room(desk, tmp_path, monkeypatch):
    file = barcode.write_barcode_video(tmp_path / "linked.mp4", 25, size=(192, 112))
    video = desk.crash(desk.ingest(file, link=True))
    desk.approve(video)
    monkeypatch.setattr(space.shutil, "disk_usage", lambda _: SimpleNamespace(free=space.RESERVE_BYTES))
    run_due_jobs(Job.objects.filter(kind="notice.keep"))
    assert "disk is full" in Job.objects.get(kind="notice.keep").error and not gate.fresh(video.pk).original_key
