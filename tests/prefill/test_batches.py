import pytest

from annotator.errors import CrashmarkError, NotAllowed
from annotator.footage.actions.manage import video_remove
from annotator.pipeline import JOBS
from annotator.predictors.motion.predictor import MotionPredictor
from annotator.prefill.actions.batches import batch_start, runs_add, runs_cancel, runs_retry
from annotator.prefill.actions.setup import setup_update
from annotator.prefill.models import Batch, Prediction
from annotator.projects.jobs.queueing import jobs_cancel, jobs_retry
from annotator.projects.models import Job
from tests.exchange.support import load
from tests.prefill.support import awaiting, events, standing, start, work


def add(team, *paths):
    return [team.add_video(path, frames=25) for path in paths]


def test_motion_runs_on_each_new_video_once(team):
    (video,) = add(team, "a.mp4")
    assert awaiting() == {"a.mp4"}
    work()
    # As after a worker's death between storing and finishing.
    Job.objects.filter(kind="predict.motion").update(state="queued")
    work()
    prediction = video.predictions.get()
    assert (prediction.model, prediction.version) == ("motion", MotionPredictor.version) and prediction.curve
    assert events(team, "prediction.added") == [
        ("prediction.added", None, {"prediction_id": prediction.pk, "model": "motion"})
    ]
    assert not awaiting()
    assert standing(team.project.batches.get()).progress == 1


def test_predicted_videos_are_handed_out_first_and_the_others_without_waiting(team):
    waiting, predicted = add(team, "a.mp4", "b.mp4")
    load(team, "predictions", "path,accident_time", "b.mp4,0.5")
    assert awaiting() == {"a.mp4"}
    handout = team.next(team.annotators[0])
    assert (handout.current.video, handout.upcoming.video) == (predicted, waiting)


def test_awaiting_follows_cancel_failure_and_retry(team, monkeypatch):
    first, _ = add(team, "a.mp4", "b.mp4")
    batch = team.project.batches.get()
    assert runs_cancel(actor=team.supervisor, batch=batch, video=first) == 1
    assert awaiting() == {"b.mp4"}

    def fail(*arguments):
        raise CrashmarkError("The disk is full.")

    with monkeypatch.context() as patch:
        patch.setattr(MotionPredictor, "predict", fail)
        work()
    assert not awaiting()
    assert (standing(batch).state, standing(batch).reasons) == ("failed", [("The disk is full.", 1)])
    assert team.next(team.annotators[0]).current.video == first

    assert runs_retry(actor=team.supervisor, batch=batch, video=first) == 1
    assert awaiting() == {"a.mp4"}
    jobs_retry(actor=team.supervisor, project=team.project, jobs=Job.objects.all())
    assert awaiting() == {"a.mp4", "b.mp4"}
    work()
    assert not awaiting() and standing(batch).counts["done"] == 2


def test_a_video_awaits_while_any_model_is_still_to_come(team):
    add(team, "a.mp4")
    physics = start(team, "physics")
    runs_cancel(actor=team.supervisor, batch=team.project.batches.get(automatic=True))
    assert awaiting() == {"a.mp4"}
    runs_cancel(actor=team.supervisor, batch=physics)
    assert not awaiting()


@pytest.mark.parametrize("interruption", ["cancel", "remove"])
def test_a_run_interrupted_at_its_very_end_stores_nothing(team, monkeypatch, interruption):
    (video,) = add(team, "a.mp4")
    predict = MotionPredictor.predict

    def interrupted(*arguments):
        findings = predict(*arguments)
        if interruption == "cancel":
            jobs_cancel(actor=team.supervisor, project=team.project, jobs=Job.objects.all())
        else:
            video_remove(actor=team.supervisor, video=video)
        return findings

    monkeypatch.setattr(MotionPredictor, "predict", interrupted)
    work()
    assert not Prediction.objects.exists() and not Job.objects.filter(state="failed").exists()


def test_a_batch_takes_only_what_is_missing_and_yields_to_new_videos(team):
    add(team, "a.mp4")
    setup_update(actor=team.owner, project=team.project, automatic=[])
    add(team, "b.mp4", "c.mp4")
    assert not awaiting()
    assert standing(start(team, "motion", limit=2)).videos == 2
    assert standing(start(team, "motion")).videos == 1
    with pytest.raises(CrashmarkError, match="No ready video is left"):
        start(team, "motion", again=True)
    setup_update(actor=team.owner, project=team.project, automatic=["motion"])
    add(team, "new.mp4")
    work()
    order = Prediction.objects.order_by("pk").values_list("video__path", flat=True)
    assert list(order) == ["new.mp4", "a.mp4", "b.mp4", "c.mp4"]
    assert standing(start(team, "motion", again=True)).videos == 4 and not awaiting()


def test_who_may_start_and_choose(team):
    add(team, "a.mp4")
    with pytest.raises(NotAllowed):
        batch_start(actor=team.annotators[0], project=team.project, model="physics", videos=team.project.videos.all())
    with pytest.raises(NotAllowed):
        setup_update(actor=team.supervisor, project=team.project, suggest=False)
    with pytest.raises(CrashmarkError, match="no predictor called"):
        start(team, "magic")
    with pytest.raises(CrashmarkError, match="No model called"):
        setup_update(actor=team.owner, project=team.project, preferred="magic")


def test_models_take_their_turns_and_a_training_yields_to_motion_and_the_model_in_use(team):
    (video,) = add(team, "a.mp4")
    Job.objects.all().delete()
    Batch.objects.all().delete()
    turns = [(model, new) for model in ("motion", "hybrid-mamba", "two-pass", "physics") for new in (True, False)]
    for model, new in reversed(turns):
        runs_add(Batch.objects.create(project=team.project, model=model, automatic=new), [video.pk])
    waiting = Job.objects.order_by("-priority", "id").values_list("run__batch__model", "run__batch__automatic")
    assert list(waiting) == turns
    assert list(waiting.filter(priority__gte=JOBS["model.train"].priority)) == turns[:4]
