"""Real trainings of a tiny model, through the job and the command."""

from datetime import timedelta

import pytest
from click.testing import CliRunner
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.utils.timezone import now

from annotator.commands import train
from annotator.footage import files
from annotator.footage.actions.manage import video_remove
from annotator.labeling.queries.votes import has_seen_answers
from annotator.predictors.hybrid_mamba.presets import PRESETS, Architecture, Preset, Schedule
from annotator.prefill.models import Setup
from annotator.projects.actions.removal import project_remove
from annotator.projects.jobs.running import run_due_jobs
from annotator.projects.models import Job
from tests.prefill.support import start, work
from tests.support.collisions import write_encoder

jobs = pytest.importorskip("annotator.training.jobs")
API = "/api/projects/test/trainings"


class Killed(BaseException):
    pass


@pytest.fixture(autouse=True)
def tiny_preset(monkeypatch, tmp_path):
    sizes = Architecture(write_encoder(tmp_path / "encoder"), looks=8, width=8, layers=1, state=2, expand=1)
    monkeypatch.setitem(PRESETS, "small", Preset(sizes, Schedule(4, 4, 2, batch=2), "Tiny."))


def run(*arguments):
    return CliRunner().invoke(train.command, ["--project", "test", *map(str, arguments)], catch_exceptions=False)


def stored(folder):
    return [key.rpartition("/")[2].partition("-")[0] for key in files.keys_below(folder)]


def test_a_killed_training_resumes_and_ends_like_an_unbroken_one(few, monkeypatch, tmp_path):
    from annotator.predictors.hybrid_mamba.weights import read_tensors

    learn, steps = jobs.Trainer._learn, []

    def dies_once(trainer, phase):
        steps.append(trainer.step)
        if len(steps) == 7:
            raise Killed
        return learn(trainer, phase)

    monkeypatch.setattr(jobs, "CHECKPOINT_S", 0)
    monkeypatch.setattr(jobs.Trainer, "_learn", dies_once)
    with pytest.raises(Killed):
        run()
    client = few.client(few.supervisor)
    page = client.get("/p/test/models/training/1").text
    assert "data-changing" in page and "Supervised phase, step 6 of 10" in page
    assert [point["step"] for point in client.get(f"{API}/1").json()["curve"]] == [1, 2, 3, 4, 5, 6]
    assert [client.post(API, {}, "application/json").status_code, client.get(f"{API}/1/weights").status_code] == [
        409,
        409,
    ]

    monkeypatch.setattr(jobs, "extract", None)
    Job.objects.filter(kind="model.train").update(heartbeat_at=now() - timedelta(minutes=1))
    assert "Carrying on with hybrid-mamba v1" in run("-o", tmp_path / "resumed").stderr
    assert steps == [*range(7), *range(6, 10)] and stored(few.project.trainings.get().folder) == ["weights.safetensors"]
    run()
    run("--export", 2, "-o", tmp_path / "whole")
    (resumed, facts), (whole, _) = (read_tensors(tmp_path / name) for name in ("resumed", "whole"))
    assert all(resumed[name].equal(whole[name]) for name in whole)

    labels = {label["sha256"]: label for label in facts["record"]["labels"]}
    by_path = {path: labels.get(video.sha256) for path, video in few.videos.items()}
    assert by_path.pop("open.mp4") is None and by_path["north1.mp4"]["time"] == 0.8
    assert len({(path[:5], label["held_out"]) for path, label in by_path.items()}) == 2
    assert not has_seen_answers(few.supervisor, few.videos["north1.mp4"])
    assert b"".join(client.get(f"{API}/1/weights").streaming_content) == (tmp_path / "resumed").read_bytes()
    assert has_seen_answers(few.supervisor, few.videos["north1.mp4"])


def test_a_trained_model_predicts_only_what_it_has_not_learned_and_its_files_go_with_their_owners(few):
    client = few.client(few.owner)
    client.post("/p/test/models/training", {"preset": "small", "seed": 3})
    assert client.post(f"{API}/1/cancel").json()["state"] == "cancelled"
    assert client.post(f"{API}/1/resume").json()["state"] == "queued"
    training = few.project.trainings.get()
    unreadable = training.lessons.filter(held_out=False, answer__crash=False).get().video
    default_storage.delete(unreadable.playable_key or unreadable.original_key)
    work()
    assert "1 of the videos could not be read" in client.get("/p/test/models/training/1").text

    Setup.objects.update(trained=training)
    start(few, "hybrid-mamba", videos=few.project.videos.exclude(pk=unreadable.pk))
    work()
    predicted = few.project.videos.filter(predictions__model="hybrid-mamba v1")
    held_out = [lesson.video for lesson in training.lessons.filter(held_out=True)]
    assert len(held_out) == 3 and list(predicted.order_by("pk")) == [*held_out, few.videos["open.mp4"]]

    assert "features" in stored(held_out[0].folder)
    video_remove(actor=few.owner, video=held_out[0])
    run_due_jobs(Job.objects.filter(kind="files.delete"))
    assert not stored(held_out[0].folder) and stored(training.folder)
    project_remove(actor=few.owner, project=few.project, name="Test")
    run_due_jobs(Job.objects.filter(kind="files.delete"))
    assert not stored(training.folder) and not stored(held_out[1].folder)


def test_a_worker_predicts_new_videos_meanwhile_and_a_removed_model_leaves_no_files(few, monkeypatch):
    client = few.client(few.owner)
    client.post(API, {}, "application/json")
    few.client(few.owner).patch("/api/projects/test/prefill", {"automatic": ["motion"]}, "application/json")
    monkeypatch.setattr(jobs.Trainer, "steps", lambda trainer: iter(()))
    monkeypatch.setattr("annotator.pipeline.wakes_workers", True)
    monkeypatch.setattr("annotator.pipeline.wake", lambda queue: None)
    new = few.add_video("new.mp4", frames=10)
    run_due_jobs(Job.objects.filter(kind="model.train"))
    training = few.project.trainings.get()
    assert new.predictions.get().created_at < training.finished_at and stored(training.folder)

    assert client.delete(f"{API}/1").status_code == 204
    run_due_jobs(Job.objects.filter(kind="files.delete"))
    assert not stored(training.folder) and client.post(API, {}, "application/json").json()["name"] == "hybrid-mamba v2"


def test_a_training_keeps_its_labels_while_the_footage_is_away(few, monkeypatch):
    monkeypatch.setattr(jobs.Trainer, "steps", lambda trainer: iter(()))
    client = few.client(few.owner)
    client.post(API, {}, "application/json")
    keys = [video.playable_key or video.original_key for video in few.videos.values()]
    footage = {key: files.read_stored(key) for key in keys}
    for key in keys:
        default_storage.delete(key)
    work()
    assert "No crash is left to learn from" in client.get(f"{API}/1").json()["error"]
    for key, content in footage.items():
        default_storage.save(key, ContentFile(content))
    client.post(f"{API}/1/resume")
    work()
    training = few.project.trainings.get()
    assert (training.state, training.lessons.count()) == ("done", 6)
