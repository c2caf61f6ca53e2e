"""Nothing that an annotator did is lost, whatever happens to the page, the network or the server."""

import re
import signal

import pytest
from playwright.sync_api import expect

from tests.browser.workbench import Workbench, barcode_project, own_votes
from tests.support.server import PASSWORD, Installation, wait_for

# Done in the page, because Playwright lets a request that it is holding through when the tab closes.
CUT_OFF = """() => {
    const reach = fetch;
    fetch = (url, init) => /api.(projects|assignments)/.test(url) ? Promise.reject(new TypeError()) : reach(url, init);
}"""


@pytest.fixture
def slug(site, tmp_path):
    return barcode_project(site, tmp_path, frames=60, predict=False)


def frames_voted(session, slug):
    return [vote["frame"] for vote in own_votes(session, slug)]


def events(site, slug, kind):
    listing = site.owner.get(f"/api/projects/{slug}/events").raise_for_status().json()
    return sum(event["kind"] == kind for event in listing["results"])


def test_a_draft_survives_a_reload_and_follows_to_another_browser(site, new_page, slug):
    bench = Workbench.open(new_page(site.owner), site.url, slug)
    bench.page.route("**/draft", lambda route: route.abort())
    bench.mark_crash(33, crash_type="sideswipe").page.reload()
    bench.wait_for_frame(33)
    assert bench.stage == "precise"

    bench.page.unroute("**/draft")
    with bench.page.expect_response("**/draft"):
        bench.press("6")
    elsewhere = Workbench.open(new_page(site.owner), site.url, slug)
    elsewhere.wait_for_frame(33).press("Enter").wait_until_saved()

    [vote] = own_votes(site.owner, slug)
    assert (vote["frame"], vote["type"], vote["flags"]) == (33, "sideswipe", ["occluded"])


def test_votes_made_without_a_connection_arrive_after_the_tab_was_closed(site, new_page, slug):
    page = new_page(site.owner)
    bench = Workbench.open(page, site.url, slug)
    bench.wait_until("() => performance.getEntries().filter(({name}) => name.endsWith('/thumbnails')).length > 1")
    page.evaluate(CUT_OFF)

    video = bench.video
    bench.label_crash(10).wait_for_video_after(video).label_crash(20)
    expect(page.locator(".save-state")).to_have_text("Offline: 2 kept to send")
    page.close()
    assert frames_voted(site.owner, slug) == []

    page = page.context.new_page()
    page.goto(f"{site.url}/p/{slug}/work")
    Workbench(page).wait_until_idle()
    assert frames_voted(site.owner, slug) == [20, 10]


def test_a_submit_whose_answer_is_lost_is_repeated_and_counts_once(site, new_page, slug):
    bench = Workbench.open(new_page(site.owner), site.url, slug)
    sent = []

    def lose_the_first_answers(route):
        sent.append(route.request.post_data_json["submission"])
        response = route.fetch()
        route.fulfill(response=response) if len(sent) > 2 else route.abort()

    bench.page.route("**/votes", lose_the_first_answers)
    bench.label_crash(10).press("Enter", "Enter").wait_until_saved()

    assert (len(sent), len(set(sent))) == (3, 1)
    assert (events(site, slug, "vote.submitted"), events(site, slug, "vote.amended")) == (1, 0)


def test_an_expired_sign_in_is_renewed_in_place(site, new_page, slug):
    bench = Workbench.open(new_page(site.owner), site.url, slug)
    bench.mark_crash(12).wait_until_saved()
    # Held back, or the draft would notice the expiry before the vote does.
    bench.page.route("**/draft", lambda route: None)
    bench.page.context.clear_cookies(name=re.compile("^(?!csrftoken)"))
    bench.press("Enter")

    bench.dialog.get_by_label("Username").fill("owner")
    bench.dialog.get_by_label("Password").fill("not the password")
    expect(bench.press("Enter").dialog.get_by_role("alert")).to_be_visible()
    bench.dialog.get_by_label("Password").fill(PASSWORD)
    bench.press("Enter").wait_until_saved().wait_for_picture()

    assert frames_voted(site.owner, slug) == [12]


def test_a_vote_that_crosses_a_new_sign_in_is_sent_again(site, new_page, slug):
    bench = Workbench.open(new_page(site.owner), site.url, slug)

    def change_the_token(route):
        bench.page.context.add_cookies([{"name": "csrftoken", "value": "n" * 32, "url": site.url}])
        cookie = "; ".join(f"{cookie['name']}={cookie['value']}" for cookie in bench.page.context.cookies())
        route.fulfill(response=route.fetch(headers=route.request.headers | {"cookie": cookie}))

    bench.page.route("**/votes", change_the_token, times=1)
    with bench.page.expect_response(lambda reply: reply.status == 403):
        bench.label_crash(12)
    bench.wait_until_saved()

    assert frames_voted(site.owner, slug) == [12]


def test_a_refused_vote_stays_in_sight_and_can_be_reopened(site, new_page, slug):
    bench = Workbench.open(new_page(site.owner), site.url, slug)

    def spoil(route):
        route.continue_(post_data=route.request.post_data_json | {"window_end": 9999})

    bench.page.route("**/votes", spoil, times=1)
    alert = bench.label_crash(25).page.get_by_role("alert")
    expect(alert).to_contain_text("The window must lie inside the video")
    bench.page.reload()
    alert.get_by_role("button", name="Reopen").click()
    bench.wait_for_frame(25).press("Enter").wait_until_saved()

    assert (frames_voted(site.owner, slug), alert.count()) == ([25], 0)


def test_leaving_gives_the_video_back_and_a_preload_never_starves_a_colleague(site, new_page, slug):
    bench = Workbench.open(new_page(site.owner), site.url, slug)
    colleague = Workbench.open(new_page(site.invite(site.owner, slug, f"{slug}-colleague")), site.url, slug)
    taken = colleague.video

    bench.label_crash(5).wait_until_idle()
    expect(bench.page.locator(".toast")).to_contain_text("no longer needs your vote")

    colleague.page.get_by_title("Back to the project").click()
    colleague.page.wait_for_url(f"**/p/{slug}")
    bench.page.reload()
    assert bench.wait_for_picture().video == taken


def test_a_vote_outlives_a_server_that_is_killed_and_restarted(new_page, tmp_path):
    with Installation(tmp_path / "site").start() as site:
        site.owner = site.create_owner()
        slug = barcode_project(site, tmp_path, frames=60, predict=False)
        bench = Workbench.open(new_page(site.owner), site.url, slug).mark_crash(44)
        video = bench.video

        site.stop(signal.SIGKILL)
        expect(bench.press("Enter").page.locator(".save-state")).to_contain_text("Offline")
        site.start()

        bench.wait_until_saved().wait_for_video_after(video).go_to(59)
        assert wait_for(lambda: frames_voted(site.owner, slug)) == [44]
