from annotator.labeling.models import Tally
from annotator.prefill.actions.batches import runs_add
from annotator.prefill.models import Batch, Prediction, Setup
from annotator.prefill.queries import setup_of
from annotator.prefill.suggestions import prediction_to_show
from annotator.projects.models import Job
from tests.exchange.support import exported_rows
from tests.prefill.support import awaiting, events, predict, work
from tests.training.support import finished_training

API = "/api/projects/test"


def motion_says(team, frame):
    for video in team.videos.values():
        predict(video, "motion", frame)


def shown(team):
    return prediction_to_show(team.videos["open.mp4"]).model


def test_a_model_is_shown_only_when_it_wins_and_an_owner_agrees(few):
    owner, supervisor = few.client(few.owner), few.client(few.supervisor)
    worse, equal, better = (finished_training(few, frame) for frame in (45, 35, 21))
    assert "has predicted 0 of the held-out crashes" in owner.put(f"{API}/trainings/3/promotion").json()["detail"]
    motion_says(few, 35)
    for training in (worse, equal, better):
        predict(few.videos["open.mp4"], training.name, 5)
    for number in (1, 2):
        assert "does not beat motion" in owner.put(f"{API}/trainings/{number}/promotion").json()["detail"]
        assert "Use it for pre-fill" not in owner.get(f"/p/test/models/training/{number}").text
    assert supervisor.put(f"{API}/trainings/3/promotion").status_code == 403
    for change in ({"preferred": better.name}, {"automatic": ["hybrid-mamba"]}):
        assert "promote" in owner.patch(f"{API}/prefill", change, "application/json").json()["detail"]
    assert shown(few) == "motion" and {row["model"] for row in exported_rows(few, "predictions")} == {"motion"}

    report = owner.get(f"{API}/models/{better.name}").json()
    assert (report["overall"]["scores"]["videos"], report["unpredicted"]) == (3, 0)
    assert "Use it for pre-fill" in owner.get("/p/test/models/training/3").text
    owner.post("/p/test/models/training/3/act", {"action": "promote"})
    assert shown(few) == better.name and owner.get(f"{API}/prefill").json()["automatic"] == ["hybrid-mamba"]
    assert events(few, "model.promoted") == [("model.promoted", few.owner.pk, {"model": better.name})]


def test_better_times_do_not_make_up_for_wrong_verdicts(few):
    motion_says(few, 22)
    training = finished_training(few, 20)
    Prediction.objects.filter(model=training.name).update(crash=False)
    assert few.client(few.owner).put(f"{API}/trainings/1/promotion").status_code == 409


def test_rolling_back_returns_at_once_to_what_came_before(few):
    owner = few.client(few.owner)
    motion_says(few, 45)
    owner.patch(f"{API}/prefill", {"preferred": "motion"}, "application/json")
    for frame in (30, 20):
        training = finished_training(few, frame)
        assert owner.put(f"{API}/trainings/{training.number}/promotion").json()["in_use"]
        (queued,) = Job.objects.filter(kind="predict.hybrid-mamba", state="queued")
        assert queued.video_id == Tally.objects.get(status="open").pk
        predict(few.videos["open.mp4"], training.name, 5)
    assert shown(few) == "hybrid-mamba v2" and owner.delete(f"{API}/trainings/1").status_code == 409

    for _ in range(2):
        owner.post("/p/test/models/training/2/act", {"action": "roll-back"})
        assert shown(few) == "hybrid-mamba v1"
    owner.delete(f"{API}/trainings/1/promotion")
    setup = setup_of(few.project.pk)
    assert (shown(few), setup.preferred, setup.automatic, setup.trained) == ("motion", "motion", [], None)
    assert not Job.objects.filter(kind="predict.hybrid-mamba", state="queued").exists()


def test_a_retried_run_passes_over_a_video_that_the_model_now_in_use_learned_from(few):
    training = finished_training(few, 20)
    learned = training.lessons.filter(held_out=False).first().video
    runs_add(Batch.objects.create(project=few.project, model="hybrid-mamba"), [learned.pk])
    Setup.objects.update(trained=training)
    work()
    assert Job.objects.get(kind="predict.hybrid-mamba").state == "done" and not learned.predictions.exists()


def test_a_run_retried_after_a_rollback_fails_and_holds_up_no_video(few):
    motion_says(few, 45)
    Prediction.objects.filter(video=few.videos["open.mp4"]).delete()
    owner, training = few.client(few.owner), finished_training(few, 20)
    for request in (owner.put, owner.delete):
        request(f"{API}/trainings/{training.number}/promotion")
    job = Job.objects.get(kind="predict.hybrid-mamba")
    assert owner.post(f"{API}/jobs/{job.pk}/retry").json()["state"] == "queued"
    work()
    assert "No trained model is in use" in Job.objects.get(pk=job.pk).error and not awaiting()


def test_a_removed_model_is_still_not_scored_on_what_it_learned_from(few):
    owner, training = few.client(few.owner), finished_training(few, 20)
    assert owner.delete(f"{API}/trainings/1").status_code == 204
    scores = owner.get(f"{API}/models/{training.name}").json()["overall"]["scores"]
    assert (scores["videos"], scores["T"]) == (3, 1)
