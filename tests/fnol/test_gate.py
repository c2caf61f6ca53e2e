from datetime import UTC, datetime

import pytest

from annotator.errors import Conflict, CrashmarkError, NotAllowed
from annotator.fnol import gate, queries
from annotator.fnol.actions.approvals import approval_give
from annotator.fnol.actions.details import details_update, self_approval_set
from annotator.fnol.models import Version
from annotator.footage.actions.describe import camera_update
from annotator.footage.actions.manage import video_remove
from annotator.labeling.actions.imports import ImportedVote, votes_import
from annotator.labeling.actions.rulings import ruling_reopen
from annotator.prefill.models import Prediction
from annotator.prefill.suggestions import prediction_to_show
from annotator.projects.permissions import OPERATOR
from annotator.scoring.consensus import Answer
from tests.fnol.desk import RECORDING, START
from tests.prefill.support import predict

TYPED_TIME = {"occurred_at": START, "timezone": "Asia/Kolkata", "time_source": "Police report"}


def stage(desk, video, user=None):
    return queries.queue(desk.project, user or desk.supervisor).get(pk=video.pk).stage


def imported(desk, source="imported", answer=Answer("yes", 20, 800_000, 0.5, 0.5, type="t-bone")):  # noqa: B008
    video = desk.add_video(frames=30)
    desk.describe(video, **RECORDING)
    votes = [ImportedVote(video.pk, name, answer) for name in "abc"]
    votes_import(actor=OPERATOR, project=desk.project, votes=votes, source=source)
    return video


def test_an_approval_issues_a_numbered_notice_and_freezes_the_label(desk):
    video = desk.crash()
    assert stage(desk, video) == "ready"
    notice = desk.approve(video).document
    assert (notice["version"], notice["kind"], notice["refers_to"]) == (1, "original", None)
    assert (notice["time"]["utc"], notice["time"]["local"]) == (
        "2022-01-13T17:08:05.800Z",
        "2022-01-13T11:08:05.800-06:00",
    )
    assert notice["collision"] == {"type": "t-bone", "mmucc_manner": "Angle"}
    assert set(notice["claim"].values()) == {None}
    assert notice["footage"]["sha256"] == video.sha256
    for annotator in desk.annotators:
        desk.vote_on(video, annotator, frame=45)
    assert stage(desk, video) == "approved"
    assert gate.fresh(video.pk).tally.label.frame == 20
    with pytest.raises(Conflict, match="already approved"):
        desk.approve(video)
    with pytest.raises(CrashmarkError, match="a notice refers to it"):
        video_remove(actor=desk.owner, video=video)


def test_only_a_settled_and_complete_crash_passes(desk):
    video = desk.add_video(frames=50)
    desk.describe(video, **RECORDING)
    steps = [({}, "needs votes"), ({"frame": 45}, "needs votes"), ({"type": "single", "x": 0.1}, "needs a ruling")]
    for annotator, (answer, message) in zip(desk.annotators, steps, strict=True):
        desk.vote_on(video, annotator, **answer)
        assert stage(desk, video) == "blocked"
        with pytest.raises(CrashmarkError, match=message):
            desk.approve(video)
    for kind, answer in (("own", {"verdict": "no"}), ("unusable", {})):
        desk.rule(video, kind=kind, **answer)
        with pytest.raises(CrashmarkError, match="not a crash"):
            desk.approve(video)
    with pytest.raises(CrashmarkError, match="lacks its frame, point or type"):
        desk.approve(imported(desk, answer=Answer("yes", 20, 800_000)))
    assert not Version.objects.exists()


def test_imported_votes_are_marked_and_simulated_ones_give_a_specimen(desk, receiver):
    desk.connect(receiver, labels=True)
    specimen = desk.approve(imported(desk, "simulated"))
    desk.download(specimen)
    desk.deliver()
    assert specimen.document["specimen"] and not receiver.requests and not queries.deliverable(desk.project)
    assert queries.withheld_counts(desk.project) == {"with only a specimen": 1}
    real = desk.approve(imported(desk)).document
    assert not real["specimen"] and {vote["source"] for vote in real["provenance"]["votes"]} == {"imported"}


def test_only_a_supervisor_who_saw_the_present_evidence_approves(desk):
    video = desk.crash()
    with pytest.raises(NotAllowed):
        desk.approve(video, desk.add_member("bystander"))
    with pytest.raises(NotAllowed):
        approval_give(user=OPERATOR, video=video, seen=desk.look(video))
    with pytest.raises(Conflict):
        desk.approve(video, seen=desk.look(video, desk.owner))
    for change in (
        lambda: desk.describe(video, road="Elm Street"),
        lambda: details_update(actor=desk.owner, video=video, policy_number="7"),
        lambda: desk.vote_on(video, desk.annotators[0], frame=19),
        lambda: desk.rule(video, kind="median"),
        lambda: desk.reject(video),
    ):
        seen = desk.look(video)
        change()
        with pytest.raises(Conflict, match="changed while you were looking"):
            desk.approve(video, seen=seen)
    assert stage(desk, video) == "rejected"
    desk.approve(video)
    assert stage(desk, video) == "approved"


@pytest.mark.parametrize("how", ["voted", "ruled", "completed"])
def test_nobody_approves_their_own_answer_unless_the_owner_allows_it(desk, how):
    video = desk.crash()
    if how == "voted":
        desk.vote_on(video, desk.supervisor)
    else:
        desk.rule(video, desk.supervisor, kind="own" if how == "ruled" else "median", type="single")
    assert (stage(desk, video), stage(desk, video, desk.owner)) == ("blocked", "ready")
    with pytest.raises(NotAllowed, match="another supervisor"):
        desk.approve(video)
    with pytest.raises(NotAllowed):
        self_approval_set(actor=desk.supervisor, project=desk.project, allowed=True)
    self_approval_set(actor=desk.owner, project=desk.project, allowed=True)
    assert desk.approve(video).document["provenance"]["approval"]["self_approved"]
    assert desk.project.events.get(kind="approval.given").data["own"]


def test_taking_the_median_is_not_entering_an_answer(desk):
    video = desk.crash()
    desk.rule(video, desk.supervisor, kind="median")
    assert not desk.approve(video).document["provenance"]["approval"]["self_approved"]


@pytest.mark.parametrize(
    ("crash_type", "direction", "manner"),
    [("head-on", "", "Front to front"), ("sideswipe", "opposite", "Sideswipe, opposite direction")],
)
def test_hard_types_must_be_chosen(desk, crash_type, direction, manner):
    video = desk.crash(type=crash_type)
    with pytest.raises(CrashmarkError, match="Choose the type"):
        desk.approve(video, direction=direction)
    with pytest.raises(Conflict, match="not the label's type"):
        desk.approve(video, chosen_type="rear-end", direction=direction)
    if direction:
        with pytest.raises(CrashmarkError, match="same direction or"):
            desk.approve(video, chosen_type=crash_type)
    assert desk.approve(video, chosen_type=crash_type, direction=direction).document["collision"] == {
        "type": crash_type,
        "mmucc_manner": manner,
    }


@pytest.mark.parametrize(
    ("suggested", "shown_to", "must_choose"), [("t-bone", 2, True), ("t-bone", 1, False), ("single", 2, False)]
)
def test_a_type_that_a_majority_took_from_a_model_must_be_chosen(desk, suggested, shown_to, must_choose):
    video = desk.add_video(frames=30)
    desk.describe(video, **RECORDING)
    candidate = {"frame": 20, "time_us": 800_000, "x": 0.5, "y": 0.5, "type": suggested, "confidence": 0.9}
    prediction = Prediction.objects.create(video=video, model="physics", crash=True, candidates=[candidate])
    for place, annotator in enumerate(desk.annotators):
        desk.vote_on(video, annotator, prediction if place < shown_to else None)
    if must_choose:
        with pytest.raises(CrashmarkError, match="accepted a model's type"):
            desk.approve(video)
    notice = desk.approve(video, chosen_type="t-bone" * must_choose).document
    assert notice["provenance"]["models_shown"] == [{"model": "physics", "version": None, "votes": shown_to}]


def test_time_and_place_must_be_known_or_typed_with_a_source(desk):
    video = desk.crash(described=False)
    with pytest.raises(CrashmarkError, match=r"no start time.*no road or coordinates"):
        desk.approve(video)
    desk.describe(video, started_at=START, latitude=0.0, longitude=0.0)
    with pytest.raises(CrashmarkError, match=r"^The local time.*no time zone\.$"):
        desk.approve(video)
    for details, message in (
        (TYPED_TIME | {"time_source": " "}, "its source"),
        (TYPED_TIME | {"occurred_at": START.replace(year=2199)}, "future"),
        (TYPED_TIME | {"road": "Ring Road"}, "its source"),
        (TYPED_TIME | {"latitude": 3.0, "place_source": "Map"}, "both"),
        (TYPED_TIME | {"policy_number": "9" * 61}, "at most 60"),
    ):
        with pytest.raises(CrashmarkError, match=message):
            desk.approve(video, details=details)
    notice = desk.approve(video, details=TYPED_TIME | {"road": "Ring\nRoad", "place_source": "Street sign"}).document
    time, place = notice["time"], notice["place"]
    assert (time["local"], time["typed"], time["source"]) == ("2022-01-13T22:38:05.000+05:30", True, "Police report")
    assert (place["road"], place["latitude"], place["source"]) == ("Ring Road", None, "Street sign")


@pytest.mark.parametrize(
    ("start", "local"),
    [
        (datetime(2022, 3, 13, 7, 59, 59, 500_000, UTC), "2022-03-13T03:00:00.300-05:00"),
        (datetime(2022, 11, 6, 6, 59, 59, 500_000, UTC), "2022-11-06T01:00:00.300-06:00"),
    ],
)
def test_the_clocks_may_change_between_the_start_and_the_crash(desk, start, local):
    video = desk.crash()
    desk.describe(video, started_at=start)
    assert desk.approve(video).document["time"]["local"] == local


CHANGES = {
    "the label": lambda desk, video: desk.rule(video, x=0.3),
    "the time of loss": lambda desk, video: desk.describe(video, started_at=START.replace(hour=3)),
    "the place": lambda desk, video: camera_update(actor=desk.owner, camera=gate.fresh(video.pk).camera, road="Elm"),
    "the claim details": lambda desk, video: details_update(actor=desk.owner, video=video, injuries="None"),
}


@pytest.mark.parametrize("part", CHANGES)
def test_a_change_voids_the_approval_and_a_notice_that_left_is_amended(desk, part):
    video = desk.crash()
    first = desk.approve(video)
    desk.download(first)
    CHANGES[part](desk, video)
    assert stage(desk, video) == "amend"
    with pytest.raises(Conflict, match=part):
        desk.download(first)
    second = desk.approve(video).document
    assert (second["kind"], second["number"], second["version"]) == ("amendment", first.document["number"], 2)
    assert second["refers_to"]["version"] == 1 and len(second["changed"]) == 1
    assert Version.objects.get(pk=first.pk).text == first.text


def test_undoing_a_change_does_not_revive_the_approval_and_other_edits_leave_it_alone(desk):
    video = desk.crash()
    desk.approve(video)
    desk.describe(video, weather="snow", metadata={"lane": "2"})
    assert stage(desk, video) == "approved"
    desk.describe(video, road="Elm Street")
    desk.describe(video, road="Main Street")
    assert stage(desk, video) == "ready"
    again = desk.approve(video).document
    assert (again["kind"], again["version"], again["refers_to"]) == ("original", 2, None)


def test_a_change_that_recorded_no_event_is_caught_on_the_way_out(desk):
    video = desk.crash()
    version = desk.approve(video)
    desk.project.cameras.update(road="Elm Street")
    with pytest.raises(Conflict, match="the place"):
        desk.download(version)
    assert stage(desk, video) == "ready"


@pytest.mark.parametrize("has_left", [True, False])
@pytest.mark.parametrize("ending", ["rejected", "no crash", "unusable"])
def test_only_a_notice_that_left_is_withdrawn(desk, ending, has_left):
    video = desk.crash()
    version = desk.approve(video)
    if has_left:
        desk.download(version)
    if ending == "rejected":
        desk.reject(video)
    else:
        desk.rule(video, kind="own" if ending == "no crash" else "unusable", verdict="no")
    latest = desk.latest(video)
    assert (latest.is_withdrawal, bool(latest.voided_at)) == (has_left, not has_left)
    if has_left:
        assert latest.document["refers_to"]["version"] == 1 and stage(desk, video) == "rejected"
        assert "notice.pdf" in desk.download(latest).namelist()


def test_a_notice_can_be_withdrawn_when_reopening_has_left_no_label(desk):
    video = desk.add_video(frames=30)
    desk.describe(video, **RECORDING)
    desk.rule(video)
    desk.download(desk.approve(video))
    ruling_reopen(user=desk.owner, video=video, revision=1)
    assert stage(desk, video) == "amend"
    assert desk.client(desk.owner).get(f"/p/test/notices/{video.uid}").status_code == 200
    with pytest.raises(CrashmarkError, match="reason"):
        desk.reject(video, " ")
    desk.reject(video)
    assert desk.latest(video).is_withdrawal and stage(desk, video) == "rejected"


def test_a_notice_names_a_second_model_whose_candidate_voters_were_shown(desk):
    video = desk.add_video(frames=70)
    desk.describe(video, **RECORDING)
    predict(video, "physics", 65)
    predict(video, "motion", 20)
    for place, annotator in enumerate(desk.annotators[:3]):
        desk.vote_on(video, annotator, prediction_to_show(video) if place else None)
    shown = desk.approve(video, chosen_type="t-bone").document["provenance"]["models_shown"]
    assert [(each["model"], each["votes"]) for each in shown] == [("physics", 2), ("motion", 2)]
