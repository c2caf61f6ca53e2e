import re
from datetime import datetime
from html import unescape

import pytest

from annotator.footage.models import Video
from annotator.labeling.actions.imports import ImportedVote, votes_import
from annotator.labeling.models import Vote
from annotator.labeling.queries.votes import has_seen_answers
from annotator.scoring.consensus import Answer

at = datetime.fromisoformat
CHICAGO = {"timezone": "America/Chicago"}


class VideoPage:
    def __init__(self, team):
        self.video, self.client = team.add_video(frames=30), team.client(team.supervisor)
        self.url = f"/p/test/library/{self.video.uid}"

    def text(self):
        return self.client.get(self.url).text

    def save(self, **edits):
        """Posts what the form shows, with these edits."""
        form = self.client.get(self.url).context["form"]
        shown = {field.name: field.value() for field in form if field.value() is not None}
        names, values = zip(*form.metadata_rows(), strict=True)
        if not form.is_repeated:
            shown.pop("moment", None)
        reply = self.client.post(self.url, shown | {"metadata_name": names, "metadata_value": values} | edits)
        self.video.refresh_from_db()
        return reply


@pytest.fixture
def page(team):
    return VideoPage(team)


def test_answers_are_withheld_from_someone_who_could_vote_until_they_ask(team, page):
    assert "Answers are hidden" not in page.text()
    team.vote(team.annotators[0])
    assert "Answers are hidden" in page.text() and "t-bone" not in page.text() and "20.jpg" not in page.text()
    assert not has_seen_answers(team.supervisor, page.video)
    page.client.post(f"{page.url}/reveal")
    assert "t-bone" in page.text() and has_seen_answers(team.supervisor, page.video)


@pytest.mark.parametrize("source", [Vote.Source.IMPORTED, Vote.Source.SIMULATED])
def test_a_settled_label_is_shown_with_its_point_and_the_votes_source(team, page, source):
    answer = Answer("yes", 20, 800_000, 0.25, 0, type="single")
    votes = [ImportedVote(page.video.pk, f"vendor{number}", answer, {}) for number in range(3)]
    votes_import(actor=team.owner, project=team.project, votes=votes, source=source)
    text = page.text()
    assert "frames/20.jpg" in text and 'x="25.000%" y="0.000%"' in text and "0:00.800" in text
    assert text.count(source.label) == 3 and has_seen_answers(team.supervisor, page.video)


def test_a_start_time_is_read_in_its_zone(page):
    assert "which time zone" in page.save(started_at="2026-01-13T11:08").text
    assert "did not exist" in page.save(started_at="2026-03-08T02:30", **CHICAGO).text
    assert "Enter a date" in page.save(started_at="0001-01-01T00:00", **CHICAGO).text
    page.save(started_at="2026-01-13T11:08:05", camera="North", **CHICAGO)
    assert (page.video.started_at, page.video.camera.timezone) == (at("2026-01-13 17:08:05Z"), "America/Chicago")
    page.save(timezone="Europe/Prague")
    assert page.video.started_at == at("2026-01-13 10:08:05Z")


def test_the_repeated_hour_is_asked_about_and_the_answer_remembered(page):
    repeated = {"started_at": "2026-11-01T01:30"} | CHICAGO
    question = page.save(**repeated).text
    assert "01:30 CDT" in question and "01:30 CST" in question and page.video.started_at is None
    page.save(moment="2026-11-01T07:30:00+00:00", **repeated)
    assert page.save(weather="rain").status_code == 302
    assert page.video.started_at == at("2026-11-01 07:30Z")
    page.save(moment="2026-11-01T06:30:00+00:00")
    assert page.video.started_at == at("2026-11-01 06:30Z")


def test_saving_other_details_leaves_the_start_time_exact(page):
    exact = at("2026-01-13 17:08:05.250Z")
    Video.objects.update(started_at=exact, metadata={"lane": "2", "old": "x", "note": "a\nb"})
    page.save(metadata_name=["lane", "", "note", "side"], metadata_value=["3", "", "ab", "east"])
    assert (page.video.started_at, page.video.metadata) == (exact, {"lane": "3", "note": "a\nb", "side": "east"})
    assert "name of its own" in page.save(metadata_name=["a", "a"], metadata_value=["1", "2"]).text


def test_the_place_that_the_form_showed_is_not_given_to_another_camera(team, page):
    page.save(camera="North", latitude=1, longitude=2)
    page.save(camera="South")
    assert (page.video.camera.name, page.video.camera.latitude) == ("South", None)


def test_a_page_opened_earlier_saves_only_what_was_edited_in_it(page):
    inputs = re.findall(r'<input[^>]* name="([^"]+)"(?: value="([^"]*)")?', page.text())
    page.save(started_at="2026-01-13T11:08:05", camera="North", metadata_name="lane", metadata_value="2", **CHICAGO)
    page.client.post(page.url, {name: unescape(value) for name, value in inputs} | {"weather": "rain"})
    video = Video.objects.get()
    assert (video.weather, video.started_at, video.metadata) == ("rain", at("2026-01-13 17:08:05Z"), {"lane": "2"})
    assert video.camera.name == "North"
