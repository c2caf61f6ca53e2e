"""Drives the workbench as an annotator does: by keys and clicks, reading only what the page shows."""

import re
from itertools import count

from playwright.sync_api import expect

from tests.support.barcode import BITS, write_barcode_video
from tests.support.server import wait_for

TYPES = ("head-on", "rear-end", "t-bone", "sideswipe", "single")
PLAYER = "document.getElementById('workbench').desk.queue.current.value.task.value.player"
WITHOUT_WEBCODECS = "delete window.VideoDecoder"
# The number, the time and the picture are read in one go, so nothing can change between them.
READ_SCREEN = f"""() => {{
    const canvas = document.querySelector(".stage-canvas canvas");
    const frame = Number.parseInt(document.querySelector(".readout-frame")?.textContent);
    if (Number.isNaN(frame)) return null;
    const row = canvas.getContext("2d").getImageData(0, canvas.height >> 4, canvas.width, 1).data;
    let barcode = 0;
    for (let bit = 0; bit < {BITS}; bit++) {{
        const at = 4 * Math.floor(((bit + 0.5) * canvas.width) / {BITS});
        if (row[at] + row[at + 1] + row[at + 2] > 3 * 128) barcode |= 1 << bit;
    }}
    const time = document.querySelector(".readout-time").textContent;
    return {{frame, barcode, time, source: document.querySelector(".readout").dataset.source}};
}}"""
_numbers = count(1)


def new_project(site, name, min_votes, predict):
    """Returns its slug. Without `predict` no predictor runs, so videos open on frame 0 and have no suggestion."""
    created = site.owner.post("/api/projects", json={"name": name, "min_votes": min_votes})
    slug = created.raise_for_status().json()["slug"]
    if not predict:
        site.owner.patch(f"/api/projects/{slug}/prefill", json={"automatic": []}).raise_for_status()
    return slug


def solo_project(site, files, predict=True, **settings):
    """A new project that `site.owner` labels alone. Returns its slug once the files are ready."""
    slug = new_project(site, f"Bench {next(_numbers)}", 1, predict)
    if settings:
        site.owner.patch(f"/api/projects/{slug}", json=settings).raise_for_status()
    for file in files:
        upload = site.owner.post(f"/api/projects/{slug}/videos", params={"path": file.name}, content=file.read_bytes())
        upload.raise_for_status()
    wait_for(lambda: all(video["frame_count"] for video in videos_of(site, slug).values()), what="the videos")
    return slug


def barcode_project(site, folder, videos=2, frames=400, **settings):
    """Frame N of video V (named V.mp4) shows the number 1000 V + N."""
    files = [
        write_barcode_video(folder / f"{number}.mp4", frames, first=1000 * number, size=(192, 112))
        for number in range(videos)
    ]
    return solo_project(site, files, **settings)


def videos_of(site, slug):
    """The project's videos by path."""
    videos, url = {}, f"/api/projects/{slug}/videos"
    while url:
        listing = site.owner.get(url).raise_for_status().json()
        videos |= {video["path"]: video for video in listing["results"]}
        url = listing["next"]
    return videos


def own_votes(session, slug):
    """The person's latest vote on each video, the newest first."""
    return session.get(f"/api/projects/{slug}/my-votes").raise_for_status().json()


class Workbench:
    def __init__(self, page):
        self.page = page
        self.root = page.locator(".workbench")
        self.picture = page.locator(".stage-canvas canvas")
        self.dialog = page.get_by_role("dialog")

    @classmethod
    def open(cls, page, url, slug):
        page.goto(f"{url}/p/{slug}/work")
        return cls(page).wait_for_picture()

    @property
    def assignment(self):
        return self.root.get_attribute("data-assignment")

    @property
    def video(self):
        """The video's id."""
        return self.root.get_attribute("data-video")

    @property
    def stage(self):
        return self.root.get_attribute("data-stage")

    @property
    def screen(self):
        """The `frame` and `time` shown, the `barcode` on the picture, and the picture's `source`."""
        return self.page.evaluate(READ_SCREEN)

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)
        return self

    def wait_until(self, script, argument=None):
        """Polls from outside, as the page's content security policy forbids Playwright's own way."""
        return wait_for(lambda: self.page.evaluate(script, argument), what=script)

    def wait_for_picture(self):
        expect(self.page.locator(".readout-frame")).to_have_text(re.compile(r"\d"))
        return self

    def wait_for_frame(self, frame):
        expect(self.page.locator(".readout-frame")).to_have_text(str(frame))
        return self

    def wait_for_video_after(self, video):
        expect(self.root).not_to_have_attribute("data-video", video)
        return self.wait_for_picture()

    def wait_until_saved(self):
        expect(self.page.locator(".save-state")).to_have_text("Saved")
        return self

    def wait_until_idle(self):
        expect(self.page.get_by_role("heading", name="Nothing to label right now")).to_be_visible()
        return self.wait_until_saved()

    def go_to(self, place):
        """Types a frame or a time. For a frame, waits until it is shown."""
        self.press("g").page.keyboard.insert_text(str(place))
        self.press("Enter")
        return self.wait_for_frame(place) if isinstance(place, int) else self

    def position(self, x, y):
        """Where a point of the picture is on the page."""
        box = self.picture.bounding_box()
        return box["x"] + x * box["width"], box["y"] + y * box["height"]

    def click(self, x, y):
        self.page.mouse.click(*self.position(x, y))
        return self

    def drag(self, start, end, button="left"):
        """From one place on the page to another."""
        mouse = self.page.mouse
        mouse.move(*start)
        mouse.down(button=button)
        mouse.move(*end, steps=3)
        mouse.up(button=button)
        return self

    def on_timeline(self, place):
        """Where a fraction of the timeline's width is on the page."""
        box = self.page.locator(".timeline-track").bounding_box()
        return box["x"] + place * box["width"], box["y"] + box["height"] / 3

    def choose(self, crash_type):
        return self.press(str(TYPES.index(crash_type) + 1))

    def mark_crash(self, frame, x=0.5, y=0.5, crash_type="t-bone"):
        """Everything but the submit."""
        return self.wait_for_picture().go_to(frame).press("y", "Enter").click(x, y).choose(crash_type)

    def label_crash(self, frame, x=0.5, y=0.5, crash_type="t-bone"):
        return self.mark_crash(frame, x, y, crash_type).press("Enter")

    def label_no_crash(self):
        self.wait_for_picture().press("n")
        return self.press("Enter") if self.dialog.count() else self

    def label_unclear(self, reason):
        return self.wait_for_picture()._give_reason("u", reason)

    def skip(self, reason):
        return self.wait_for_picture()._give_reason("x", reason)

    def _give_reason(self, key, reason):
        self.press(key).page.keyboard.insert_text(reason)
        return self.press("Enter")
