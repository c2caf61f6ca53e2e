import hashlib
import io
from fractions import Fraction
from types import SimpleNamespace

import av
import numpy as np
import pytest
from django.core.files.storage import default_storage

from annotator.errors import CrashmarkError, NotAllowed
from annotator.footage import space
from annotator.footage.actions.manage import video_remove
from annotator.footage.files import read_stored
from annotator.projects.jobs.running import run_due_jobs
from annotator.projects.models import Job
from annotator.releases import rendering
from annotator.releases.actions import release_create, release_preview, release_remove, release_retry
from annotator.releases.recipe import Recipe
from annotator.video.encode import Encoder, create_mp4, from_rgb
from tests.exchange.support import agree
from tests.records.support import S, listed_video, settle
from tests.releases.support import archive, build, freeze, table
from tests.support import barcode


def uneven_video(team, name, frames=300, first=0):
    """About one frame a second, never evenly. Frame N shows first + N."""
    file = team.folder / name
    with create_mp4(file) as output:
        encoder = Encoder(output, rate=Fraction(1))
        for frame in range(frames):
            encoder.add(from_rgb(barcode.draw(first + frame, 96, 64)), frame + (frame * 7 % 10) / 12)
        encoder.finish(1)
    return team.ingest(file)


def test_a_release_holds_the_labels_of_its_moment_whatever_happens_later(team):
    video = listed_video(team, "=a.mp4", "Gate", metadata={"split": "theirs"})
    settle(video, 10 * S)
    settle(listed_video(team, "b.mp4"), 5 * S, status="disputed")
    release = freeze(team)
    settle(video, 20 * S)
    release = build(release)
    [row] = table(release, "labels.csv")
    assert (row["path"], row["accident_time"], row["split"], row["metadata_split"]) == (
        "'=a.mp4",
        "10",
        "train",
        "theirs",
    )
    assert release.summary["withheld"] == {"disputed": 1}
    for line in archive(release).read("SHA256SUMS").decode().splitlines():
        digest, name = line.split()
        assert hashlib.sha256(archive(release).read(name)).hexdigest() == digest

    before = release.files.get()
    video_remove(actor=team.owner, video=video)
    release.project.releases.update(finished_at=None)
    Job.objects.update(state="queued")
    after = build(release).files.get()
    assert hashlib.sha256(read_stored(after.key)).hexdigest() == before.sha256


def test_splits_share_no_camera_and_leave_out_videos_without_one(team):
    for number in range(40):
        video = listed_video(team, f"{number}.mp4", f"c{number // 4}", weather=["Rain", "clear"][number // 2 % 2])
        settle(video, 5 * S if number % 2 else None)
    settle(listed_video(team, "nowhere.mp4"))
    release = build(freeze(team))
    cameras = [
        {row["camera"] for row in table(release, f"splits/{name}.csv")} for name in ("train", "validation", "test")
    ]
    assert list(map(len, cameras)) == [7, 1, 2] and len(set.union(*cameras)) == 10
    assert [row["path"] for row in table(release, "labels.csv") if not row["split"]] == ["nowhere.mp4"]
    [note] = release.summary["notes"]
    assert "1 video without a camera" in note and note in archive(release).read("README.txt").decode()


@pytest.mark.parametrize(
    ("cameras", "note"),
    [([None], "no video has a camera"), ("ab", "only 2 cameras, there is no validation"), ("abc", "too few cameras")],
)
def test_says_when_there_are_too_few_cameras(team, cameras, note):
    for number, camera in enumerate(cameras):
        settle(listed_video(team, str(number), camera))
    assert note in release_preview(actor=team.supervisor, project=team.project, recipe=Recipe())["notes"][0]


def test_rendered_cuts_show_the_very_frames_that_the_table_names(team):
    for number, (name, frames, answer) in enumerate(
        [
            ("crash.mp4", 300, "yes,171,0.5,0.5,t-bone"),
            ("calm.mp4", 150, "no,,,,"),
            ("early.mp4", 130, "yes,20,0.5,0.5,t-bone"),
        ]
    ):
        uneven_video(team, name, frames, first=1000 * number)
        agree(team, name, answer)
    release = build(freeze(team, cut_minutes=(2, 10), render=True))
    assert release.state == "done", release.job.error
    left_out = [tuple(row.values()) for row in table(release, "cuts/left-out.csv")]
    assert left_out[0] == ("early.mp4", "2", "with under 55 s before the crash") and len(left_out) == 4

    calm, crash = table(release, "cuts/2min.csv")
    for row, first in ((calm, 1000), (crash, 0)):
        with av.open(io.BytesIO(archive(release, "v1-2min-001.zip").read(row["path"]))) as video:
            shown = [(barcode.read(frame.to_ndarray(format="rgb24")), frame.time) for frame in video.decode()]
        numbers = np.array([number for number, _ in shown]) - first
        assert numbers.tolist() == list(range(int(row["first_frame"]), int(row["last_frame"]) + 1))
    assert shown[int(crash["accident_frame"])] == (171, pytest.approx(float(crash["accident_time"]), abs=2e-5))
    assert 55 <= float(crash["accident_time"]) <= 65 and calm["accident_frame"] == ""


def test_rendering_carries_on_after_a_missing_video_is_added_again(team, monkeypatch):
    monkeypatch.setattr(rendering, "PART_BYTES", 1)
    for number, name in enumerate(("a.mp4", "b.mp4")):
        uneven_video(team, name, 125, first=number)
        agree(team, name, "no,,,,")
    earlier, release = freeze(team, "v0", cut_minutes=(2,), render=True), freeze(team, cut_minutes=(2,), render=True)
    run_due_jobs(Job.objects.filter(pk=release.job_id))
    assert "Waiting for another" in Job.objects.get(pk=release.job_id).error and release.files.count() == 1

    release_remove(actor=team.supervisor, release=earlier)
    video_remove(actor=team.owner, video=team.project.videos.get(path="b.mp4"))
    Job.objects.update(due_at=release.created_at)
    release = build(release)
    assert release.state == "failed" and "b.mp4 has been removed" in release.job.error
    kept = list(release.files.values_list("key", flat=True))
    team.ingest(team.folder / "b.mp4", "renamed.mp4")
    release_retry(actor=team.supervisor, release=release)
    keys = list(build(release).files.values_list("key", flat=True))
    assert len(keys) == 3 and keys[:2] == kept


def test_a_release_waits_for_a_later_one_that_is_being_rendered(team):
    uneven_video(team, "a.mp4", 125)
    agree(team, "a.mp4", "no,,,,")
    earlier, later = (freeze(team, name, cut_minutes=(2,), render=True) for name in ("v0", "v1"))
    Job.objects.filter(pk=later.job_id).update(state=Job.State.RUNNING)
    run_due_jobs(Job.objects.filter(pk=earlier.job_id))
    assert "Waiting for another" in Job.objects.get(pk=earlier.job_id).error


def test_removing_deletes_the_files(team):
    settle(listed_video(team, "a.mp4"))
    release = build(freeze(team))
    keys = release.files.get().key, release.snapshot_key
    assert all(map(default_storage.exists, keys))
    release_remove(actor=team.supervisor, release=release)
    run_due_jobs()
    assert not any(map(default_storage.exists, keys))


def test_refusals_name_their_cause(team):
    with pytest.raises(CrashmarkError, match="nothing to release"):
        freeze(team)
    settle(listed_video(team, "a.mp4"))
    freeze(team, "V1.0")
    for cause, asked in {
        "already a release": {"name": "v1.0"},
        "letter or a digit": {"name": "../"},
        "at most 100": {"name": "a" * 101},
        "something for training": {"test_percent": 90},
        "Cuts are of": {"cut_minutes": (3,)},
        "at least one length": {"render": True},
    }.items():
        with pytest.raises(CrashmarkError, match=cause):
            freeze(team, **asked)
    with pytest.raises(NotAllowed):
        release_create(actor=team.annotators[0], project=team.project, name="v2", recipe=Recipe())


def test_rendering_leaves_the_database_its_room(team, monkeypatch):
    uneven_video(team, "a.mp4", 125)
    agree(team, "a.mp4", "no,,,,")
    release = freeze(team, cut_minutes=(2,), render=True)
    monkeypatch.setattr(space.shutil, "disk_usage", lambda _: SimpleNamespace(free=space.RESERVE_BYTES - 1))
    release = build(release)
    assert "disk is full" in release.job.error and release.files.count() == 1
