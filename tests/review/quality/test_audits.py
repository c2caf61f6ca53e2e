import pytest

from annotator.errors import CrashmarkError
from annotator.footage.actions.manage import video_remove
from annotator.labeling.actions.assignments import assignment_skip
from annotator.labeling.actions.exposure import exposure_note
from annotator.labeling.actions.rulings import ruling_make
from annotator.labeling.queries.work import progress_of
from annotator.review.quality.audit_results import audit_result
from annotator.review.quality.audits import audit_cancel, audit_start
from tests.support.disputes import vote_on
from tests.support.simulation import agreed_videos, many_videos


def start(team, **options):
    return audit_start(**{"user": team.owner, "project": team.project, "auditor": team.supervisor} | options)


def drawn(audit):
    return list(audit.items.order_by("pk").values_list("label__video", flat=True))


def test_an_audit_is_labelled_blind_in_the_workbench_and_scored(team):
    agreed_videos(team, 15)
    client = team.client(team.supervisor)
    form = {"auditor": team.supervisor.pk, "size": 13, "seed": 7}
    assert "supervisor has 13 videos" in client.post("/p/test/quality/audits", form, follow=True).text
    assert "Audit 13 videos" in client.get("/p/test").text
    assert progress_of(team.supervisor, team.project).remaining == 13
    assignment_skip(user=team.supervisor, assignment=team.next(team.supervisor).current, reason="Too dark")
    answers = [{"verdict": "no"}, {"frame": 33}, {"frame": 32}, {"type": "single"}, *[{}] * 8]
    votes = [team.vote(team.supervisor, **answer) for answer in answers]
    assert team.next(team.supervisor).current is None
    # Neither second thoughts nor a corrected label improve the score.
    team.vote(team.supervisor, votes[0].assignment)
    ruling_make(user=team.owner, video=votes[0].video, revision=1, kind="own", verdict="no")

    [result] = client.get("/api/projects/test/audits").json()
    assert (result["state"], result["answered"], result["skipped"], result["population"]) == ("done", 12, 1, 15)
    assert [score["value"] for score in result["blind"].values()] == [11 / 12, 10 / 11, 10 / 11]
    assert [one["differs_on"] for one in result["differences"]] == [["occurrence"], ["time"], ["type"]]
    evidence = client.get(f"/api/videos/{votes[1].video.uid}/review").json()
    assert ([vote["frame"] for vote in evidence["audit_votes"]], len(evidence["votes"])) == ([33], 3)
    assert "91.7%" in client.get("/p/test/quality").text
    assert "3 videos where the audit differs" in client.get("/p/test/quality/audits").text
    assert b"blind_occurrence,0.9167" in b"".join(client.get("/p/test/quality/figures.csv").streaming_content)
    assert set(team.project.tallies.values_list("vote_count", flat=True)) == {3}


def test_the_seed_decides_the_sample_and_cancelling_frees_it(team):
    agreed_videos(team, 30)
    first = start(team, size=5, seed=1)
    with pytest.raises(CrashmarkError, match="has an audit to finish"):
        start(team)
    audit_cancel(user=team.owner, audit=first)
    assert team.next(team.supervisor).current is None
    again = start(team, size=5, seed=1)
    assert drawn(again) == drawn(first) != drawn(start(team, auditor=team.owner, size=5, seed=2))
    with pytest.raises(CrashmarkError, match="already ended"):
        audit_cancel(user=team.owner, audit=first)
    vote = team.vote(team.supervisor)
    assert (audit_result(first).answered, audit_result(again).answered) == (0, 1)
    video_remove(actor=team.owner, video=vote.video)
    assert audit_result(again).size == 4
    assert team.client(team.owner).post(f"/api/projects/test/audits/{again.pk}/cancel").json()["state"] == "cancelled"


def test_the_sample_holds_only_agreed_labels_new_to_the_auditor(team):
    many_videos(team, 1)
    with pytest.raises(CrashmarkError, match="no agreed label"):
        start(team)
    voted, opened, fresh = agreed_videos(team, 3)
    vote_on(voted, team.supervisor)
    exposure_note(actor=team.supervisor, project=team.project, video=opened)
    assert drawn(start(team)) == [fresh.pk]
    refusal = team.client(team.owner).post("/api/projects/test/audits", {"auditor": "annotator1"}, "application/json")
    assert "annotator1 is not a supervisor" in refusal.json()["detail"]


def test_votes_after_an_export_are_reported_apart(team):
    agreed_videos(team, 4)
    client = team.client(team.supervisor)
    assert client.post("/api/projects/test/audits", {}, "application/json").json()["waiting_not_blind"] == 0
    team.vote(team.supervisor)
    exposure_note(actor=team.supervisor, project=team.project)
    team.vote(team.supervisor)
    result = audit_result(team.project.audits.get())
    assert (result.blind.occurrence.n, result.not_blind.occurrence.n, result.waiting_not_blind) == (1, 1, 2)
    assert "Those votes will be reported apart." in client.get("/p/test/quality/audits").text
