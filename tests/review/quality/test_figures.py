import csv
import io
import random
from datetime import UTC, date, datetime

import pytest
from django.utils.html import strip_tags

from annotator.footage.actions.manage import video_remove
from annotator.labeling.actions.rulings import ruling_make
from annotator.labeling.models import Exposure, Vote
from annotator.projects.actions.projects import project_update
from annotator.review.quality.report import quality_report
from annotator.review.quality.selection import Filters
from annotator.scoring.consensus import Answer
from tests.prefill.support import predict
from tests.support.disputes import vote_on
from tests.support.simulation import (
    TRUTH,
    accepting,
    agreed_videos,
    crash_at,
    honest,
    import_votes,
    late,
    many_videos,
    suggest,
    work_through,
)
from tests.support.team import Team


def report(team, **filters):
    return quality_report(team.project, Filters(**filters))


def people(team, **filters):
    return {person.name: person for person in report(team, **filters).annotators}


def page(team, query=""):
    return team.client(team.supervisor).get(f"/p/test/quality{query}").text


def cast(team, videos, name, answer, **details):
    import_votes(team, videos, {name: answer}, **details)


def test_the_page_exposes_a_late_annotator_and_one_who_always_accepts(db, tmp_path):
    random.seed(1)
    team = Team(tmp_path, active=4)
    for video in many_videos(team, 48):
        suggest(video, TRUTH + random.choice([0, 1, 6, 8, 20]))
    work_through(team, dict(zip(team.annotators, [honest, late, accepting, honest], strict=True)))

    html = page(team)
    findings = strip_tags(html.split('id="findings"')[1].split("</section>")[0])
    assert any(f"annotator2 marks crashes {seconds / 100:.2f} s late." in findings for seconds in range(32, 49))
    assert "annotator3 always accepts the suggestion unchanged." in findings
    assert "annotator1" not in findings
    assert "annotator4" not in findings
    assert "annotator3 marks" not in findings
    assert "style=" not in html
    assert not Exposure.objects.filter(user=team.supervisor).exists()

    client = team.client(team.supervisor)
    answered = client.get("/api/projects/test/quality").json()
    table = b"".join(client.get("/p/test/quality/annotators.csv").streaming_content).decode()
    row = list(csv.DictReader(io.StringIO(table)))[1]
    assert float(row["bias"]) == pytest.approx(answered["annotators"][1]["bias"]["value"], abs=1e-4)
    assert row["findings"] == answered["findings"][0]["text"]
    assert answered["work"]["stage_seconds"]["precise"]["value"] == 12
    assert answered["work"]["votes_per_hour"]["value"] == 200


def test_a_late_annotator_among_three_is_the_only_one_named(team):
    import_votes(team, many_videos(team, 12), {"ada": crash_at(20), "ben": crash_at(20), "cy": crash_at(30)})
    assert [found.text for found in report(team).findings] == ["cy marks crashes 0.40 s late."]
    assert report(team, annotator="ada").findings == []


def test_between_two_people_nobody_is_blamed(team):
    import_votes(team, many_videos(team, 12), {"ada": crash_at(20), "ben": crash_at(30)})
    assert [found.kind for found in report(team).findings] == ["apart", "apart"]


@pytest.mark.parametrize(("suggested", "named"), [(TRUTH, []), (TRUTH + 30, ["ada", "ben"])])
def test_everyone_accepting_is_a_fault_only_when_the_suggestions_are_wrong(team, suggested, named):
    for video in many_videos(team, 12):
        # Supplying the point that a suggestion lacks does not change it.
        shown = {"prediction_id": suggest(video, suggested, x=None, y=None).pk, "hinted": True, "changed": ["point"]}
        import_votes(team, [video], dict.fromkeys(["ada", "ben"], crash_at(suggested)), **shown)
        cast(team, [video], "cy", crash_at(TRUTH), blind=True)
    found = report(team)
    assert [finding.annotator for finding in found.findings] == named
    assert found.anchoring.pull.value == pytest.approx((suggested - TRUTH) * 0.04)
    assert found.anchoring.prefilled_bands[0].share == 1
    assert ("Suggestions pull votes towards them." in page(team)) == bool(named)


def test_agreement_and_being_overruled(team):
    videos = many_videos(team, 22)
    import_votes(team, videos[:12], {"ada": crash_at(10), "ben": crash_at(15), "cy": crash_at(20)})
    import_votes(team, videos[12:], {"ada": Answer("no"), "ben": crash_at(15), "cy": crash_at(15)})
    assert people(team)["ada"].overruled.n == 12
    for video in videos[12:]:
        ruling_make(user=team.supervisor, video=video, revision=1, kind="median")
    found = report(team)
    assert found.agreement.time_sd.value == pytest.approx(0.2 * 12 / 22)
    assert found.agreement.verdict_alpha.value == pytest.approx(1 - 65 * 20 / (2 * 10 * 56))
    assert found.agreement.type_alpha.value is None
    assert [person.overruled.hits for person in found.annotators] == [10, 0, 0]
    assert "ada is often overruled." in page(team)
    assert "No variation" in page(team)


def test_figures_follow_new_amended_and_removed_votes(team):
    videos = agreed_videos(team, 11)
    assert report(team).agreement.time_sd.value == 0
    cast(team, videos, "cy", crash_at(TRUTH + 3))
    assert report(team).agreement.time_sd.value == pytest.approx(0.12 / 3**0.5)
    vote_on(videos[0], team.annotators[0])
    assert report(team).work.votes == 34
    video_remove(actor=team.supervisor, video=videos[0])
    assert report(team).work.votes == 30
    assert list(people(team)) == ["ada", "ben", "cy"]


def test_filters_choose_votes_that_are_still_compared_with_all_the_others(team):
    north = many_videos(team, 10, camera=team.project.cameras.create(name="North"))
    agreed_videos(team, 10)
    import_votes(team, north, dict.fromkeys(["ada", "ben"], crash_at(20)))
    cast(team, north, "dee", crash_at(25), created_at=datetime(2024, 3, 5, 23, 59, tzinfo=UTC))
    assert report(team).work.votes == 60
    assert report(team, camera="North").work.votes == 30
    assert report(team, camera="South").work.votes == 0
    assert report(team, annotator="cy").agreement.time_sd.value == 0
    [dee] = people(team, since=date(2024, 3, 5), until=date(2024, 3, 5)).values()
    assert dee.bias.value == pytest.approx(0.2, abs=0.005)
    assert "dee" not in people(team, since=date(2024, 3, 6))
    assert "The filter “From” is not applied. Enter a valid date." in page(team, "?since=soon")
    assert "No votes match the filters." in page(team, "?camera=South")


def test_hours_remaining_come_from_the_pace_so_far(team):
    videos = many_videos(team, 20)
    timed = {"seconds_binary": 30, "seconds_precise": 90, "created_at": datetime.now(UTC)}
    import_votes(team, videos[:10], dict.fromkeys(["a", "b", "c", "d"], crash_at(20)), **timed)
    assert report(team).work.days == []
    Vote.objects.bulk_create(
        Vote(project=team.project, video=video, annotator=team.owner, verdict="no", counted=False, **timed)
        for video in videos[:10]
    )
    work = report(team).work
    assert work.votes_remaining == 40
    assert work.hours_remaining.value == pytest.approx(40 * 120 / 3600)
    assert [(day.votes, round(day.hours * 60)) for day in work.days] == [(10, 20)]


def test_too_little_data_says_so(team):
    assert "No votes yet" in page(team)
    client = team.client(team.supervisor)
    assert client.get("/api/projects/test/quality").json()["annotators"] == []
    agreed_videos(team, 3)
    assert "Too little data" in page(team)
    assert "Nobody stands out" not in page(team)
    assert b"time_sd,,,,3" in b"".join(client.get("/api/projects/test/quality/figures.csv").streaming_content)


def test_annotators_are_kept_out(team):
    client, video = team.client(team.annotators[0]), team.add_video()
    pages = ["quality", "quality/days.csv", "quality/gold", "quality/audits", "audit-log", "audit-log.csv"]
    resources = ["quality", "quality/days.csv", "gold-videos", "audits", "audit-log", "audit-log.csv"]
    urls = [*(f"/p/test/{name}" for name in pages), *(f"/api/projects/test/{name}" for name in resources)]
    urls += [f"/p/test/library/{video.uid}/history", f"/api/videos/{video.uid}/history"]
    assert {client.get(url).status_code for url in urls} == {403}


def test_a_suggestion_with_a_second_models_candidate_counts_like_any_other(team):
    project_update(actor=team.owner, project=team.project, min_votes=1)
    video = team.add_video()
    predict(video, "physics", 20)
    predict(video, "motion", 90)
    assert team.vote(team.annotators[0]).prediction.second.model == "motion"
    accepted = people(team)["annotator1"].accepted
    assert (accepted.hits, accepted.n) == (1, 1)
