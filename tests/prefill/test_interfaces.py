"""The pages and the API."""

import re
import uuid

import pytest

from annotator.footage.actions.describe import videos_describe
from annotator.labeling.queries.votes import has_seen_answers
from annotator.predictors.two_pass.settings import QWEN_REGIONS
from annotator.prefill.models import Run
from annotator.prefill.queries import setup_of
from tests.exchange.support import agree
from tests.prefill.support import awaiting, predict
from tests.prefill.test_consent import HOSTS

API, PAGES = "/api/projects/test", "/p/test/models"
JSON = "application/json"


def test_a_batch_through_the_api(team):
    first, second = team.add_video("a.mp4"), team.add_video("b.mp4")
    agree(team, "b.mp4")
    client = team.client(team.supervisor)
    plan = client.post(f"{API}/batches/estimate", {"model": "two-pass", "settled_only": True}, JSON).json()
    assert plan["videos"] == 1 and plan["estimate"] > 0 and "has not been turned on" in plan["obstacle"]
    assert client.post(f"{API}/batches", {"model": "two-pass"}, JSON).status_code == 400
    assert client.post(f"{API}/batches", {"model": "physics", "videos": [uuid.uuid4()]}, JSON).status_code == 400

    started = client.post(f"{API}/batches", {"model": "physics", "videos": [first.uid, second.uid]}, JSON).json()
    batch = f"{API}/batches/{started['id']}"
    assert client.post(f"{batch}/cancel", {"video": first.uid}, JSON).json()["counts"]["queued"] == 1
    assert [run["path"] for run in client.get(f"{batch}/runs?state=cancelled").json()["results"]] == ["a.mp4"]
    assert client.post(f"{batch}/cancel", {}, JSON).json()["state"] == "cancelled"
    assert client.post(f"{batch}/retry", {}, JSON).json()["counts"]["queued"] == 2
    assert [each["model"] for each in client.get(f"{API}/batches").json()["results"]] == ["physics", "motion"]


def test_a_batch_through_the_pages(team):
    video, client = team.add_video(), team.client(team.supervisor)
    assert "Estimated cost" in client.get(f"{PAGES}/batches/new?model=two-pass").text
    assert "has not been turned on" in client.post(f"{PAGES}/batches/new?model=two-pass").text
    assert "Select a valid choice" in client.get(f"{PAGES}/batches/new?model=magic").text
    physics = client.post(f"{PAGES}/batches/new?model=physics").url
    assert "Cancelled 1 video" in client.post(f"{physics}/runs", {"action": "cancel"}, follow=True).text
    client.post(
        f"{PAGES}/batches/{video.runs.order_by('pk')[0].batch_id}/runs", {"action": "cancel", "video": video.uid}
    )
    assert not awaiting()
    assert "Queued" in client.post(f"{PAGES}/videos/{video.uid}", {"model": "motion"}, follow=True).text
    assert awaiting()


def test_an_owner_sets_two_pass_up_on_its_page(team):
    client = team.client(team.owner)
    form = client.get(f"{PAGES}/two-pass").context["form"].initial
    assert "administrator can set" in client.post(f"{PAGES}/two-pass", form | {"typing_url": "http://127.0.0.1"}).text
    client.post(f"{PAGES}/two-pass/decide", {"choice": "consent", "host": HOSTS})
    client.post(f"{PAGES}/two-pass/decide", {"choice": "unredacted"})
    client.post(f"{PAGES}/two-pass", form | {"cap": 25})
    assert "have changed since this page was opened" in client.post(f"{PAGES}/two-pass", form | {"cap": 30}).text
    seen = client.get(f"{API}/two-pass").json()
    assert (seen["cap"], seen["consented_hosts"], seen["unredacted"]) == (25, HOSTS, True)
    assert client.delete(f"{API}/two-pass/consent").json()["consented_hosts"] == []

    moved = client.patch(
        f"{API}/two-pass", {"settings": {"grounding": {"url": QWEN_REGIONS["singapore"]}}}, JSON
    ).json()
    assert client.put(f"{API}/two-pass/consent", {"hosts": HOSTS}, JSON).status_code == 409
    assert client.put(f"{API}/two-pass/consent", {"hosts": moved["third_parties"]}, JSON).status_code == 200
    assert client.put(f"{API}/two-pass/redaction", {"redact": False}, JSON).json()["unredacted"]


def test_an_owner_chooses_what_is_suggested(team):
    predict(team.add_video(), "none", 5)
    client = team.client(team.owner)
    client.post(f"{PAGES}/suggestions", {"shown": "none", "automatic": ["physics"]})
    expected = {"automatic": ["physics"], "suggest": True, "preferred": "none", "other_models": False}
    expected |= {"work_order": "added", "trained": ""}
    assert client.get(f"{API}/prefill").json() == expected
    client.post(f"{PAGES}/suggestions", {"shown": " none"})
    assert not setup_of(team.project.pk).suggest
    assert client.patch(f"{API}/prefill", {"suggest": True}, JSON).json()["suggest"]


@pytest.mark.parametrize("shown", [[], ["motion"]])
def test_a_suggestions_page_opened_earlier_saves_only_what_was_edited_in_it(team, shown):
    client = team.client(team.owner)
    client.patch(f"{API}/prefill", {"automatic": shown}, JSON)
    page = client.get(f"{PAGES}/suggestions").text
    hidden = re.findall(r'<input type="hidden" name="initial-([^"]+)"(?: value="([^"]*)")?', page)
    form = dict(hidden) | {f"initial-{name}": value for name, value in hidden} | {"work_order": "uncertain"}
    client.patch(f"{API}/prefill", {"automatic": ["motion", "physics"], "suggest": False}, JSON)
    client.post(f"{PAGES}/suggestions", form)
    setup = setup_of(team.project.pk)
    assert (setup.automatic, setup.suggest, setup.work_order) == (["motion", "physics"], False, "uncertain")

    client.post(f"{PAGES}/suggestions", {"initial-automatic": setup.automatic})
    assert setup_of(team.project.pk).automatic == []


def test_masks_are_checked_and_saved(team):
    video, client = team.add_video(), team.client(team.supervisor)
    resource = f"/api/videos/{video.uid}/masks"
    assert client.put(resource, {"masks": []}, JSON).status_code == 400
    videos_describe(actor=team.owner, project=team.project, details={video: {"camera": "North"}})
    page = f"{PAGES}/masks/{team.project.cameras.get().pk}"
    client.post(page, {"left": [0, 70.5], "top": [0, 10], "right": [50, 100], "bottom": [25, 20]})
    for right in ("5", "nan", "101", "wide"):
        assert client.post(page, {"left": 10, "top": 0, "right": right, "bottom": 9}).status_code == 200
    assert client.put(resource, {"masks": [[0, 0, 1]]}, JSON).status_code == 400
    assert client.get(resource).json() == {"masks": [[0, 0, 0.5, 0.25], [0.705, 0.1, 1, 0.2]]}

    # Removing every mask on a page that showed only the first.
    client.post(page, {"shown": re.findall('name="shown" value="(.*?)"', client.get(page).text)[0]})
    assert client.get(resource).json() == {"masks": [[0.705, 0.1, 1, 0.2]]}


def test_seeing_a_prediction_or_a_fallback_ends_blindness(team):
    videos = [team.add_video(frames=25) for _ in range(4)]
    for video in videos:
        predict(video, "motion", 5)
    client, batch = team.client(team.supervisor), team.project.batches.get()
    Run.objects.filter(video=videos[2]).update(fallbacks=[{"step": "typing", "reason": "cut off", "used": "pass-1"}])
    for url in (PAGES, f"{PAGES}/batches", f"{PAGES}/batches/{batch.pk}", f"{PAGES}/videos/{videos[0].uid}"):
        assert client.get(url).status_code == 200
    assert client.get(f"/api/videos/{videos[1].uid}/predictions").json()[0]["candidates"][0]["frame"] == 5
    assert [has_seen_answers(team.supervisor, video) for video in videos] == [True, True, True, False]


def test_videos_that_fell_back_can_be_run_again(team):
    _, fell_back = (team.add_video(frames=25) for _ in range(2))
    batch = team.project.batches.get()
    Run.objects.filter(video=fell_back).update(fallbacks=[{"step": "question", "reason": "down", "used": "motion"}])
    reply = team.client(team.supervisor).get(f"{PAGES}/batches/new?model=physics&again=on&fell_back_in={batch.pk}")
    assert reply.context["plan"].video_ids == [fell_back.pk]


def test_annotators_see_none_of_it_and_supervisors_no_settings(team):
    video, batch = team.add_video(), team.project.batches.get()
    pages = ("", "/batches", "/batches/new", f"/batches/{batch.pk}", "/import", "/masks", f"/videos/{video.uid}")
    resources = ("models", "prefill", "two-pass", "batches", f"batches/{batch.pk}/runs", "predictions?model=motion")
    urls = [PAGES + page for page in pages] + [f"{API}/{resource}" for resource in resources]
    urls.append(f"/api/videos/{video.uid}/predictions")
    annotator, supervisor = team.client(team.annotators[0]), team.client(team.supervisor)
    assert {(annotator.get(url).status_code, supervisor.get(url).status_code) for url in urls} == {(403, 200)}
    assert {supervisor.get(f"{PAGES}/{page}").status_code for page in ("two-pass", "suggestions")} == {403}
