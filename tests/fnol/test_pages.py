"""The pages and the API, without a browser."""

import re

import pytest
from django.test import Client

from annotator.fnol import gate
from annotator.fnol.actions.details import details_update
from annotator.fnol.models import Details, Version
from annotator.labeling.queries.votes import has_seen_answers
from annotator.projects.actions.accounts import token_create
from tests.fnol.desk import START, Desk


def address(video):
    return f"/p/test/notices/{video.uid}"


def decide(client, video, decision="approve", **fields):
    seen = re.search(r'name="seen" value="(\w+)"', client.get(address(video)).text)[1]
    return client.post(address(video), {"seen": seen, "decision": decision, **fields})


def with_token(user):
    return Client(headers={"Authorization": f"Bearer {token_create(user=user, name='desk')}"})


def test_a_token_cannot_approve_but_can_fetch_what_was_approved(desk):
    video, robot = desk.crash(), with_token(desk.supervisor)
    refused = robot.post(address(video), {"seen": desk.look(video), "decision": "approve"})
    assert "sign-in" in refused.url and not Version.objects.exists()
    assert robot.get("/api/projects/test/notices").json()["results"] == []
    assert robot.get("/api/projects/test/notice-queue").json()["results"][0]["blocks"] == []
    assert decide(desk.client(desk.supervisor), video).status_code == 302
    (row,) = robot.get("/api/projects/test/notices").json()["results"]
    assert robot.get(row["package_url"])["Content-Type"] == "application/zip"

    details = f"/api/videos/{video.uid}/notice-details"
    assert robot.patch(details, {"occurred_at": "2022-01-01T10:00"}, "application/json").status_code == 400
    assert robot.patch(details, {"policy_number": "7"}, "application/json").json()["policy_number"] == "7"
    itself = f"/api/notices/{row['notice']['id']}"
    assert [robot.get(url).status_code for url in (row["package_url"], itself)] == [409, 409]
    rejection = {"revision": desk.revision(video), "reason": "Wrong policy"}
    assert robot.post(f"/api/videos/{video.uid}/notice-rejection", rejection, "application/json").status_code == 204
    assert robot.get(itself).json()["notice"]["reason"] == "Wrong policy"
    assert Client().get("/api/notices/schema.json").json()["oneOf"]


def test_annotators_and_outsiders_get_nothing(desk, receiver, tmp_path):
    desk.connect(receiver)
    video = desk.crash()
    notice = desk.approve(video).notice
    pages = [address(video), f"{address(video)}/v1.zip", f"{address(video)}/v1/redaction"]
    pages += [f"/p/test/{name}" for name in ("notices", "notices.csv", "webhooks")]
    pages += [
        f"/api/projects/test/{name}" for name in ("notices", "notices.csv", "notice-queue", "webhooks", "deliveries")
    ]
    pages += [f"/api/notices/{notice.uid}", f"/api/notices/{notice.uid}/versions/1/package.zip"]
    outsider = Desk(tmp_path, name="Other", active=0).owner
    for user, status in ((desk.annotators[0], 403), (outsider, 404), (desk.owner, 200)):
        client = desk.client(user)
        assert {url: client.get(url).status_code for url in pages} == dict.fromkeys(pages, status)
    assert desk.client(outsider).get(f"/p/other/notices/{video.uid}/v1.zip").status_code == 404
    assert desk.client(desk.supervisor).get("/p/test/webhooks").status_code == 403


def test_the_queue_says_why_and_finds_by_number(desk):
    blocked, approved = desk.crash(described=False), desk.crash()
    number = desk.approve(approved, details={"remarks": "<script>x</script>"}).notice.number
    client = desk.client(desk.owner)
    page = client.get("/p/test/notices").text
    assert "the recording has no start time" in page and f"{address(blocked)}?describe" in page
    assert has_seen_answers(desk.owner, blocked)
    found = [
        approved.path in client.get("/p/test/notices", {"stage": "approved", "search": q}).text for q in (number, "x")
    ]
    assert found == [True, False]
    assert "<script>x" not in client.get(address(approved)).text


def test_the_recording_can_be_described_on_the_approval_screen(desk):
    video = desk.crash(described=False)
    desk.describe(video, weather="snow", metadata={"lane": "2"})
    fields = {"started_at": "2022-01-13T11:08:05", "timezone": "chicago", "camera": "Gate", "road": "Elm"}
    posted = {f"recording-{name}": value for name, value in fields.items()} | {"describe": ""}
    assert desk.client(desk.supervisor).post(address(video), posted).status_code == 302
    video = gate.fresh(video.pk)
    assert (video.started_at, video.camera.road, video.weather, video.metadata) == (START, "Elm", "snow", {"lane": "2"})


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ({"occurred_at": "2022-03-13T02:30"}, "went forward"),
        ({"occurred_at": "2022-11-06T01:30"}, "came twice"),
        ({"occurred_at": "2022-11-06T01:30", "fold": "0"}, "2022-11-06T06:30:00.000Z"),
        ({"occurred_at": "2022-11-06T01:30", "fold": "1"}, "2022-11-06T07:30:00.000Z"),
    ],
)
def test_a_typed_time_is_never_guessed(desk, typed, expected):
    video = desk.crash()
    fields = typed | {"timezone": "America/Chicago", "time_source": "Police report", "reporter": "Kept"}
    reply = decide(desk.client(desk.supervisor), video, **fields)
    if "fold" in typed:
        assert desk.latest(video).document["time"]["utc"] == expected
    else:
        assert expected in reply.text and 'value="Kept"' in reply.text and not Details.objects.exists()


def test_saving_does_not_approve(desk):
    decide(desk.client(desk.supervisor), desk.crash(), "save", policy_number="7")
    assert Details.objects.get().policy_number == "7" and not Version.objects.exists()


def test_a_colleagues_edit_is_shown_rather_than_approved_or_overwritten(desk):
    video = desk.crash()
    mine = {"decision": "approve", "seen": desk.look(video), "reporter": "Mine", "policy_number": ""}
    details_update(actor=desk.owner, video=video, policy_number="Theirs")
    reply = desk.client(desk.supervisor).post(
        address(video), mine | {"initial-reporter": "", "initial-policy_number": ""}
    )
    assert "changed while you were looking" in reply.text and not Version.objects.exists()
    assert 'name="policy_number" value="Theirs"' in reply.text and 'name="reporter" value="Mine"' in reply.text


def test_a_time_of_loss_with_a_two_digit_year_is_asked_for_again(desk):
    typed = {"decision": "save", "seen": "x", "occurred_at": "0022-01-13T11:08", "initial-occurred_at": ""}
    assert "Enter a date and time" in desk.client(desk.supervisor).post(address(desk.crash()), typed).text


def test_a_webhooks_secret_is_shown_once(desk, receiver):
    owner = desk.client(desk.owner)
    added = owner.post("/p/test/webhooks", {"add": "", "url": receiver.url, "notices": "on"}, follow=True)
    receiver.secret = re.search(r'value="(whsec_[^"]+)"', added.text)[1]
    (row,) = owner.get("/api/projects/test/webhooks").json()["results"]
    owner.post("/p/test/webhooks", {"webhook": row["id"], "do": "test"})
    desk.deliver()
    page = owner.get("/p/test/webhooks").text
    assert receiver.types == ["webhook.test"] and "HTTP 200" in page and "<ok>" not in page
    assert "whsec_" not in page and "secret" not in row
    (delivery,) = owner.get("/api/projects/test/deliveries").json()["results"]
    assert owner.post(f"/api/projects/test/deliveries/{delivery['id']}/resend").status_code == 204
    assert owner.delete(f"/api/projects/test/webhooks/{row['id']}").status_code == 204
    desk.deliver()
    assert len(receiver.requests) == 1
    made = owner.post("/api/projects/test/webhooks", {"url": receiver.url, "labels": True}, "application/json").json()
    assert made["secret"].startswith("whsec_") and made["labels"] and made["notices"]


def test_changing_the_details_shows_them_and_so_ends_blindness(desk):
    video = desk.add_video(frames=5)
    details_update(actor=desk.owner, video=video, remarks="The van hit the post.")
    reply = desk.client(desk.supervisor).patch(f"/api/videos/{video.uid}/notice-details", {}, "application/json")
    assert "van" in reply.json()["remarks"] and has_seen_answers(desk.supervisor, video)
