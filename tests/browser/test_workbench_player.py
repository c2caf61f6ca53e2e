"""Moving through a video, and what the player does when pictures are late or wrong."""

import time
from itertools import pairwise

import numpy as np
import pytest
from playwright.sync_api import expect

from annotator.video.encode import write_video
from tests.browser.workbench import PLAYER, WITHOUT_WEBCODECS, Workbench, barcode_project, own_votes, solo_project
from tests.support.barcode import draw
from tests.support.server import wait_for

FRAMES = 3000
SECOND = 25
# A decoder that loses frame 70 and breaks down at frame 1010, as a faulty graphics driver might.
FAULTY_DECODER = """self.VideoDecoder = class extends VideoDecoder {
    constructor({output, error}) {
        super({error, output: (picture) => {
            const frame = Math.round(picture.timestamp / 40000);
            if (frame !== 70 && frame !== 1010) return output(picture);
            picture.close();
            if (frame === 1010) this.close(), error(new Error("Broken"));
        }});
    }
};
"""


@pytest.fixture(scope="module")
def slug(site, tmp_path_factory):
    return barcode_project(site, tmp_path_factory.mktemp("long"), videos=1, frames=FRAMES, predict=False)


@pytest.fixture
def page(site, new_page):
    page = new_page(site.owner)
    # The tests share one assignment, and each starts it afresh.
    alter_assignment(page, draft=None)
    return page


def alter_assignment(page, **fields):
    def alter(route):
        handout = route.fetch().json()
        route.fulfill(json=handout | {"current": handout["current"] and handout["current"] | fields})

    page.route("**/assignments/next", alter)


def frames_until(bench, condition):
    """The frames on screen until one meets the condition. Each must be the picture that it claims to be."""
    frames = []
    while not frames or not condition(frames):
        if screen := bench.screen:
            assert screen["frame"] == screen["barcode"]
            frames.append(screen["frame"])
    return frames


def test_keys_and_the_timeline_move_through_the_video(site, page, slug):
    bench = Workbench.open(page, site.url, slug)
    bench.go_to("1:02,5").wait_for_frame(1562).press("Shift+ArrowRight").wait_for_frame(1562 + SECOND)
    bench.press("PageUp").wait_for_frame(1562 - 9 * SECOND)
    expect(bench.go_to("3000").dialog).to_contain_text("outside this video")
    bench.press("Escape")

    bench.drag(bench.on_timeline(0.1), bench.on_timeline(0.75))
    frames_until(bench, lambda frames: abs(frames[-1] - 0.75 * FRAMES) <= 3)
    bench.go_to(1500).press(*"z" * 10)
    page.mouse.click(*bench.on_timeline(0.7))
    bench.wait_for_frame(1502)

    page.keyboard.down("f")
    frames_until(bench, lambda frames: frames[-2:] == [1501, 1502])
    page.keyboard.up("f")
    assert bench.screen["frame"] == 1502


def test_playback_runs_both_ways_drops_frames_at_speed_and_loops_the_window(site, page, slug):
    bench = Workbench.open(page, site.url, slug).go_to(2000).press(*"lllll")
    expect(page.locator(".transport-speed")).to_have_text("16×")
    forward = frames_until(bench, lambda frames: frames[-1] == FRAMES - 1)
    assert forward == sorted(forward)
    backward = frames_until(bench.press("j"), lambda frames: frames[-1] < 2600)
    assert backward == sorted(backward, reverse=True)

    bench.press("k").go_to(100).press("y", "[").go_to(104).press("]", "Enter", "o")
    looped = frames_until(bench, lambda frames: sum(a > b for a, b in pairwise(frames)) > 2)
    assert set(looped) <= set(range(100, 105))


def test_the_server_stands_in_where_the_decoder_fails(site, page, slug):
    def spoil(route):
        response = route.fetch()
        route.fulfill(response=response, body=FAULTY_DECODER + response.text())

    page.context.route("**/worker-*.js", spoil)
    bench = Workbench.open(page, site.url, slug)
    for frame, source in ((69, "decoder"), (70, "stills"), (71, "decoder"), (1010, "stills"), (1100, "decoder")):
        screen = bench.go_to(frame).screen
        assert (screen["barcode"], screen["source"]) == (frame, source)


def test_on_a_slow_link_a_jump_shows_a_still_until_the_frame_is_decoded(site, page, tmp_path):
    def noisy(frame):
        picture = draw(frame, 192, 112)
        # Mostly the same, or the encoder would see a cut and start a new group.
        picture[40:] = sum(
            np.random.default_rng(seed).integers(0, top, (72, 192, 1)) for seed, top in ((999, 200), (frame, 50))
        )
        return picture

    def slow_then_stuck(route):
        if not route.request.headers["range"].startswith("bytes=0-"):
            return held.append(route)
        time.sleep(0.3)
        return route.continue_()

    write_video(tmp_path / "noisy.mp4", map(noisy, range(240)), fps=25, keyframe_interval=240)
    slug, held = solo_project(site, [tmp_path / "noisy.mp4"], predict=False), []
    page.context.route("**/playable", slow_then_stuck)
    bench = Workbench.open(page, site.url, slug)
    assert bench.go_to(230).screen["barcode"] == 230
    assert held
    page.context.unroute("**/playable")
    bench.wait_until(f"() => {PLAYER}.picture(230) instanceof VideoFrame")
    assert bench.screen["barcode"] == 230
    assert bench.press("ArrowLeft").wait_for_frame(229).screen["barcode"] == 229


def test_a_late_picture_is_neither_numbered_nor_voted_for(site, page, tmp_path):
    slug = barcode_project(site, tmp_path, videos=1, predict=False)
    held = []
    page.add_init_script(WITHOUT_WEBCODECS)
    page.route("**/frames/{102,103,300}.jpg*", lambda route: held.append(route))
    bench = Workbench.open(page, site.url, slug)
    wait_for(lambda: site.owner.get(f"/api/videos/{bench.video}/thumbnails").json()["frames"])
    with page.expect_response("**/thumbnails/0.jpg"):
        page.reload()
    bench.wait_for_picture().go_to(101).press("y", "Enter")

    bench.go_to("300")
    expect(page.locator(".stage-status")).to_have_text("Preview near 0:12")
    assert bench.screen is None
    expect(bench.click(0.5, 0.5).page.locator(".toast")).to_contain_text("Wait for the exact picture")

    bench.go_to(101).press("ArrowRight", "ArrowRight").click(0.5, 0.5)
    for route in held:
        route.continue_()
    assert bench.press("3").screen["barcode"] == 101
    bench.press("Enter").wait_until_idle()
    assert own_votes(site.owner, slug)[0]["frame"] == 101


def test_viewing_stays_inside_the_assignments_span(site, page, slug):
    alter_assignment(page, draft=None, span=[500, 549])
    bench = Workbench.open(page, site.url, slug)
    bench.press("Home", "ArrowLeft").wait_for_frame(500).press(*"lll").wait_for_frame(549).press("PageDown")
    expect(page.locator(".viewed")).to_contain_text("100%")
    assert bench.screen["barcode"] == 549
