"""The three stages, as an annotator goes through them."""

import pytest
from playwright.sync_api import expect

from tests.browser.workbench import Workbench, barcode_project, own_votes

COUNT_INPUT = """window.pressed = {keydown: 0, pointerdown: 0};
for (const kind in pressed) addEventListener(kind, () => pressed[kind]++, true);"""


@pytest.fixture
def open_bench(site, new_page, tmp_path):
    def open_bench(**options):
        slug = barcode_project(site, tmp_path, predict=False, **options)
        return Workbench.open(new_page(site.owner), site.url, slug), lambda: own_votes(site.owner, slug)

    return open_bench


def picked(vote, *names):
    return tuple(vote[name] for name in names)


def test_a_label_takes_four_keys_and_one_click_and_the_next_video_follows(open_bench):
    bench, votes = open_bench()
    first = bench.go_to(200).video
    bench.page.evaluate(COUNT_INPUT)

    bench.press("y", "Enter").click(0.25, 0.75).press("2", "Enter").wait_for_video_after(first).wait_until_saved()

    assert bench.page.evaluate("pressed") == {"keydown": 4, "pointerdown": 1}
    [vote] = votes()
    assert picked(vote, "verdict", "frame", "type", "cue", "box_width") == ("yes", 200, "rear-end", "contact", None)
    assert picked(vote, "window_start", "window_end") == (75, 324)
    assert picked(vote, "x", "y") == pytest.approx((0.25, 0.75), abs=0.002)
    assert bench.stage == "binary"
    expect(bench.page.locator(".topbar-progress")).to_have_text("1 today · 1 left")

    # Undo on an untouched video reopens that vote.
    bench.press("Control+z").wait_for_frame(200).press("ArrowLeft").wait_for_frame(199).press("m", "Enter")
    bench.wait_for_video_after(first).wait_until_saved()
    assert [picked(vote, "frame", "type") for vote in votes()] == [(199, "rear-end")]


def test_window_box_zoom_details_and_undo(open_bench):
    bench, votes = open_bench(videos=1)
    times = bench.page.locator(".window-times b")
    bench.go_to(200).press("y")
    grip = bench.page.locator(".timeline-grip").bounding_box()
    left, level = bench.on_timeline(0.5)[0], grip["y"] + 5
    bench.drag((left, level), (bench.on_timeline(0.625)[0], level))
    expect(times).to_have_text("0:05.0 – 0:15.0")
    bench.press("Control+z")
    expect(times).to_have_text("0:03.0 – 0:13.0")
    bench.press("Control+Shift+Z").go_to(150).press("[", "Enter")

    bench.page.locator(".filmstrip").get_by_role("button", name="152").click()
    bench.wait_for_frame(152).press("+", "+", "b")
    bench.drag(bench.position(0.6, 0.6), bench.position(0.5, 0.5), button="right")
    bench.drag(bench.position(0.5, 0.5), bench.position(0.7, 0.6))
    bench.press("Enter")
    expect(bench.page.locator(".toast")).to_contain_text("Choose the type")
    bench.press(
        "1", "Control+z", "5", "t", "t", "v", "6", "9", "7", "7", "Backspace", "Enter", "Enter"
    ).wait_until_idle()

    [vote] = votes()
    assert picked(vote, "frame", "window_start", "window_end") == (152, 150, 374)
    assert picked(vote, "x", "y", "box_width", "box_height") == pytest.approx((0.6, 0.55, 0.2, 0.1), abs=0.002)
    assert picked(vote, "type", "struck", "cue") == ("single", "pedestrian", "left-road")
    assert set(vote["flags"]) == {"occluded", "poor-visibility"}


def test_keys_alone_label_a_crash_and_only_the_frame_on_screen_is_submitted(open_bench):
    bench, votes = open_bench(videos=1)
    bench.go_to(30).press("y", "Enter", "d", "d", "d", "Shift+A", "3", "ArrowRight").wait_for_frame(31)

    bench.press("Enter").wait_for_frame(30)
    assert (bench.stage, votes()) == ("precise", [])
    bench.press("Enter").wait_until_idle()

    assert picked(votes()[0], "frame", "x", "y") == pytest.approx((30, 0.538, 0.5))


def test_no_crash_unclear_skip_and_amending(open_bench):
    bench, votes = open_bench(videos=4, frames=50)
    video = bench.press("n").video
    expect(bench.dialog).to_contain_text("You have viewed 2%")
    bench.press("Space", "ArrowUp", "ArrowUp").wait_for_frame(49)
    expect(bench.page.locator(".viewed")).to_contain_text("100%")
    video = bench.press("n").wait_for_video_after(video).video
    expect(bench.page.locator(".transport-speed")).to_have_text("4×")
    video = bench.label_no_crash().wait_for_video_after(video).video
    video = bench.press("u", "Enter", "ArrowDown", "Enter").wait_for_video_after(video).video
    bench.skip("A dashcam").wait_until_idle()
    assert [picked(vote, "verdict", "reason", "viewed") for vote in votes()] == [
        ("unclear", "Hidden from view", 0.02),
        ("no", "", 0.02),
        ("no", "", 1),
    ]

    bench.press("r").dialog.get_by_role("button", name="Unclear: Hidden from view").click()
    bench.mark_crash(7).page.reload()
    bench.wait_for_frame(7).press("Enter").wait_until_idle()
    assert [vote["verdict"] for vote in votes()] == ["yes", "no", "no"]


def test_help_is_at_hand_and_the_picture_fills_the_screen(open_bench):
    bench, _ = open_bench(videos=1, frames=10)
    for key, text in (("?", "Go to a frame or time"), ("h", "Sideswipe")):
        expect(bench.press(key).dialog).to_contain_text(text)
        bench.press("y", key)
        assert (bench.dialog.count(), bench.stage) == (0, "binary")

    bench.press("y", "Enter", "5")
    for width, height in ((1366, 768), (1920, 1080)):
        bench.page.set_viewport_size({"width": width, "height": height})
        bench.wait_until("(least) => document.querySelector('.stage-picture').clientHeight >= least", 0.74 * height)
        assert bench.page.locator(".panel-body").evaluate("(panel) => panel.scrollHeight <= panel.clientHeight")


PREDICT = """
from annotator.footage.models import Video
from annotator.prefill.models import Prediction
from annotator.records.models import Record
for video in Video.objects.filter(project__slug="{slug}"):
    candidates = [
        dict(frame=frame, time_us=frame * 40_000, x=0.2, y=0.4, type="t-bone", confidence=0.5) for frame in (300, 90)
    ]
    Prediction.objects.create(video=video, model="physics", crash=True, candidates=candidates, curve=[0, 0.5, 0, 1])
    Record.objects.create(video=video, time_us=8_000_000, precision_us=1_000_000)
"""


def test_suggestions_are_accepted_or_overruled_with_one_key_each(site, new_page, tmp_path):
    slug = barcode_project(site, tmp_path, predict=False)
    site.python(PREDICT.format(slug=slug))
    bench = Workbench.open(new_page(site.owner), site.url, slug).wait_for_frame(250)
    card = bench.page.get_by_role("region", name="A model's suggestion")
    expect(card).to_contain_text("physics")
    expect(bench.page.locator(".timeline [data-curve=true]")).to_be_visible()

    video = bench.press("e", "e").wait_for_frame(300).video
    expect(card).to_contain_text("head-on?")
    bench.press("e", "e", "e", "Enter").wait_for_video_after(video)

    bench.press("i").wait_for_frame(200).press("c").wait_for_frame(300).press("c").wait_for_frame(90)
    bench.press("y", "Enter", "ArrowLeft").wait_for_frame(89).click(0.5, 0.5).press("1", "Enter").wait_until_idle()

    overruled, accepted = own_votes(site.owner, slug)
    assert picked(accepted, "frame", "x", "y", "type") == (300, 0.2, 0.4, "t-bone")
    assert picked(overruled, "frame", "type") == (89, "head-on")


def test_practice_gives_feedback_and_a_returned_vote_opens_as_it_was(site, new_page, tmp_path):
    slug = barcode_project(site, tmp_path, videos=1, frames=100, predict=False)
    bench = Workbench.open(new_page(site.owner), site.url, slug)
    video = bench.video
    bench.label_crash(40).wait_until_idle()

    def supervise(method, action, **data):
        review = site.owner.get(f"/api/videos/{video}/review").raise_for_status().json()
        data |= {"revision": review["revision"], "vote": review["votes"][0]["vote"]["id"]}
        site.owner.request(method, f"/api/videos/{video}/{action}", json=data).raise_for_status()

    supervise("POST", "return-vote", comment="Look <b>earlier</b>")
    bench.page.reload()
    expect(bench.page.locator(".banner")).to_contain_text("Look <b>earlier</b>")
    bench.wait_for_frame(40).go_to(20).press("m", "Enter").wait_until_idle()

    supervise("PUT", "reference", purpose="practice")
    newcomer = Workbench.open(new_page(site.invite(site.owner, slug, f"{slug}-newcomer")), site.url, slug)
    newcomer.label_crash(70).wait_for_frame(20)
    expect(newcomer.page.locator(".lesson")).to_contain_text("2.00 s late")
    expect(newcomer.page.locator(".stage-mark[data-tone=reference]")).to_have_count(1)
    newcomer.press("Enter").wait_until_idle()


def test_a_supervisor_opts_in_on_the_spot_and_tries_a_failed_video_again(site, new_page, tmp_path):
    slug = barcode_project(site, tmp_path, predict=False, videos=1, frames=25)
    page = new_page(site.invite(site.owner, slug, f"{slug}-supervisor", role="supervisor"))
    page.route("**/api/videos/**", lambda route: route.fulfill(status=404, json={"detail": "It is missing."}))
    page.goto(f"{site.url}/p/{slug}/work")
    page.get_by_role("button", name="Opt in and start labelling").click()
    expect(page.get_by_role("heading", name="This video cannot be opened")).to_be_visible()
    page.unroute_all()
    page.get_by_role("button", name="Try again").click()
    Workbench(page).label_no_crash().wait_until_idle()
