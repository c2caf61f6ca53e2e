import random
import uuid
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from django.db import connection, transaction
from django.utils.timezone import now

from annotator.labeling.actions.assignments import assignment_release, assignment_skip, draft_save, urgency_set
from annotator.labeling.actions.exposure import exposure_note
from annotator.labeling.actions.imports import ImportedVote, votes_import
from annotator.labeling.actions.rulings import reference_set, ruling_make
from annotator.labeling.models import Assignment, Tally
from annotator.labeling.queries.votes import counted_votes
from annotator.labeling.queries.work import open_to, progress_of
from annotator.prefill.models import Prediction
from annotator.projects.actions.members import member_remove, member_update
from annotator.projects.actions.projects import project_update
from annotator.scoring.consensus import Answer
from tests.support.team import CRASH, Team


def tally(video):
    return Tally.objects.get(pk=video.pk)


def expire(assignment):
    Assignment.objects.filter(pk=assignment.pk).update(expires_at=now() - timedelta(seconds=1))


def predict(video):
    candidate = {"frame": 20, "time_us": 800_000, "x": 0.5, "y": 0.5, "type": "t-bone", "confidence": 0.9}
    return Prediction.objects.create(video=video, model="motion", crash=True, candidates=[candidate])


@pytest.fixture
def pair(db, tmp_path):
    """Two people, and one vote a video."""
    return Team(tmp_path, min_votes=1, active=2)


def test_asking_again_gives_the_same_work(team):
    videos = [team.add_video() for _ in range(3)]
    first, again = team.next(team.annotators[0]), team.next(team.annotators[0])
    assert [first.current.video, first.upcoming.video] == videos[:2]
    assert again == first


def test_a_video_goes_to_no_more_people_than_its_quota(team):
    team.add_video()
    assert [bool(team.next(user).current) for user in team.annotators] == [True, True, True, False, False]


def test_nobody_gets_a_video_they_voted_on_skipped_or_have_an_imported_vote_for(team):
    *_, imported = (team.add_video() for _ in range(3))
    user = team.annotators[0]
    votes_import(actor=team.owner, project=team.project, votes=[ImportedVote(imported.pk, str(user), Answer("no"))])
    team.vote(user)
    assignment_skip(user=user, assignment=team.next(user).current, reason="Too dark")
    assert team.next(user).current is None


def test_a_preload_yields_to_a_colleague_with_nothing_else(pair):
    first, second = pair.add_video(), pair.add_video()
    one, other = pair.annotators
    handout = pair.next(one)
    assert (handout.current.video, handout.upcoming.video) == (first, second)
    assert pair.next(other).current.video == second
    pair.vote(one, handout.current)
    assert pair.next(one, showing=handout.upcoming.uid).current is None


def test_a_preload_is_left_alone_while_there_is_other_work(pair):
    videos = [pair.add_video() for _ in range(3)]
    pair.next(pair.annotators[0])
    assert pair.next(pair.annotators[1]).current.video == videos[2]


def test_work_goes_on_while_a_vote_is_still_on_its_way(team):
    videos = [team.add_video() for _ in range(3)]
    user = team.annotators[0]
    before = team.next(user)
    after = team.next(user, showing=before.upcoming.uid, finished=[before.current.uid])
    assert (after.current, after.upcoming.video) == (before.upcoming, videos[2])
    assert team.vote(user, before.current).counted


def test_an_urgent_video_is_next_but_interrupts_nobody(team):
    videos = [team.add_video() for _ in range(4)]
    team.next(team.annotators[0])
    urgency_set(actor=team.supervisor, tally=tally(videos[3]), urgent=True)
    handout = team.next(team.annotators[0])
    assert (handout.current.video, handout.upcoming.video) == (videos[0], videos[3])
    assert team.next(team.annotators[1]).current.video == videos[3]


@pytest.mark.parametrize("taken_over", [False, True])
def test_a_late_vote_is_kept_and_counts_only_if_there_is_room(pair, taken_over):
    video = pair.add_video()
    late, other = pair.annotators
    assignment = pair.next(late).current
    assert pair.next(other).current is None
    expire(assignment)
    if taken_over:
        assert pair.next(other).current.video == video
    assert pair.vote(late, assignment).counted is not taken_over
    assert (video.votes.count(), tally(video).vote_count) == (1, 0 if taken_over else 1)


def test_a_draft_comes_back_even_after_its_place_has_gone(pair):
    pair.add_video()
    late, other = pair.annotators
    assignment = pair.next(late).current
    draft_save(user=late, assignment=assignment, draft={"frame": 7})
    expire(assignment)
    pair.next(other)
    resumed = pair.next(late).current
    assert (resumed, resumed.draft, resumed.is_leased) == (assignment, {"frame": 7}, False)
    assignment_release(user=late, assignment=assignment)
    assert pair.next(late).current is None


def test_extra_votes_come_one_at_a_time_and_only_on_disagreement(team):
    agreed, split = team.add_video(), team.add_video()
    for user, frame in zip(team.annotators, (20, 21, 60), strict=False):
        team.vote(user)
        team.vote(user, frame=frame)
    extra = team.next(team.annotators[3])
    assert (tally(agreed).status, extra.current.video, extra.upcoming) == ("agreed", split, None)
    assert team.next(team.annotators[4]).current is None
    team.vote(team.annotators[3], frame=22)
    assert (tally(split).status, tally(split).label.frame) == ("agreed", 21)


def test_leaving_frees_the_place_and_disputes_what_nobody_else_can_settle(team):
    video = team.add_video()
    for user, frame in zip(team.annotators, (20, 21, 60), strict=False):
        team.vote(user, frame=frame)
    team.next(team.annotators[3])
    member_remove(actor=team.owner, membership=team.membership(team.annotators[3]))
    assert team.next(team.annotators[4]).current.video == video
    member_update(actor=team.owner, membership=team.membership(team.annotators[4]), takes_assignments=False)
    assert tally(video).status == "disputed"
    assert team.next(team.add_member("newcomer")).current is None


def test_exactly_one_of_the_first_votes_is_blind_and_so_is_every_extra(team):
    videos = [team.add_video() for _ in range(6)]
    for video in videos:
        predict(video)
    for user, frame in zip(team.annotators, (20, 21, 60, 20), strict=False):
        for _ in videos:
            team.vote(user, frame=frame)
    for video in videos:
        *first, extra = video.votes.order_by("pk")
        assert sorted((vote.blind, vote.hinted) for vote in first) == [(False, True), (False, True), (True, False)]
        assert extra.blind and extra.prediction is None


def test_nothing_is_blind_for_one_person_alone_or_at_a_share_of_zero(team, tmp_path):
    project_update(actor=team.owner, project=team.project, blind_share=0)
    alone = Team(tmp_path, name="Alone", min_votes=1, active=1)
    for group in (team, alone):
        predict(group.add_video())
        assert all(group.next(user).current.hinted for user in group.annotators[:3])


def test_a_vote_is_not_blind_once_its_author_has_seen_the_answers(team):
    seen = team.add_video()
    user = team.annotators[0]
    exposure_note(actor=user, project=team.project)
    later = team.add_video()
    assert [(vote.video, vote.blind) for vote in (team.vote(user), team.vote(user))] == [(seen, False), (later, True)]


def reference(team, purpose):
    video = team.add_video()
    ruling_make(user=team.supervisor, video=video, revision=0, kind="own", **CRASH)
    reference_set(user=team.supervisor, video=video, revision=1, purpose=purpose)
    return video


def test_newcomers_practise_first_and_are_told_how_they_did(team):
    real, practice = team.add_video(), reference(team, "practice")
    user = team.annotators[0]
    handout = team.next(user)
    assert (handout.current.video, handout.upcoming.video) == (practice, real)
    body = CRASH | {"submission": uuid.uuid4(), "frame": 45}
    reply = team.client(user).post(f"/api/assignments/{handout.current.uid}/votes", body, "application/json").json()
    assert reply["feedback"]["text"] == "First contact is on frame 20; you were 1.00 s late."
    assert (tally(practice).vote_count, tally(practice).reasons) == (0, [])


def test_gold_looks_like_any_other_work_and_stays_out_of_consensus(team, monkeypatch):
    monkeypatch.setattr("random.random", lambda: 0.0)
    team.add_video()
    gold = reference(team, "gold")
    user = team.annotators[0]
    reply = team.client(user).post("/api/projects/test/assignments/next", {}, "application/json").json()
    assert reply["current"]["video"]["id"] == str(gold.uid)
    disguised, real = ({**reply[which], "id": 0, "video": 0} for which in ("current", "upcoming"))
    assert disguised == real
    assert team.vote(user, verdict="no").purpose == "gold"
    assert (tally(gold).status, tally(gold).vote_count, tally(gold).reasons) == ("adjudicated", 0, [])


def test_a_crowd_never_exceeds_a_quota(transactional_db, tmp_path):
    team = Team(tmp_path, active=8)
    videos = [team.add_video(frames=25) for _ in range(8)]

    def work(user):
        try:
            while assignment := team.next(user).current:
                team.vote(user, assignment)
        finally:
            connection.close()

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(work, team.annotators))
    assert [video.votes.count() for video in videos] == [3] * 8
    assert counted_votes().values("video", "annotator").distinct().count() == 24


def test_people_who_agree_settle_every_video_with_its_quota_in_whatever_order_they_work(db, tmp_path):
    """At the end of the work they take each other's preloads, which must not cost a video its blind vote."""
    team = Team(tmp_path, active=4)
    videos = [team.add_video(frames=25) for _ in range(4)]
    for video in videos:
        predict(video)
    for seed in range(30):
        random.seed(seed)
        start, showing = transaction.savepoint(), dict.fromkeys(team.annotators)
        while showing:
            user = random.choice(list(showing))
            if showing[user]:
                team.vote(user, showing[user])
                showing[user] = None
            elif assignment := team.next(user).current:
                showing[user] = assignment
            else:
                del showing[user]
        assert [(tally(video).status, tally(video).vote_count) for video in videos] == [("agreed", 3)] * 4, seed
        transaction.savepoint_rollback(start)


def test_what_remains_is_counted_rightly_from_the_first_vote_to_the_last(team):
    for _ in range(5):
        team.add_video(frames=25)
    user, remaining = team.annotators[0], []
    assignment_skip(user=user, assignment=team.next(user).current, reason="Too dark")
    while assignment := team.next(user).current:
        team.vote(user, assignment)
        team.vote(user, assignment, frame=21)
        for colleague in team.annotators[1:3]:
            team.vote(colleague)
        remaining.append(progress_of(user, team.project).remaining)
        assert remaining[-1] == open_to(user, team.project).count()
    assert remaining == [3, 2, 1, 0]
