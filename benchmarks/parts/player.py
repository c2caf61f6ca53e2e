"""The workbench in headless Chromium with software decoding. Drawn video has a keyframe every 250 frames."""

import random
import shutil
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from statistics import mean, median
from urllib.parse import urlsplit

import psutil
from playwright.sync_api import Browser, Page, Request, expect, sync_playwright

from benchmarks.inputs import FPS, KEYFRAME_INTERVAL, cut, long_720p, long_h264
from benchmarks.measuring import percentile
from benchmarks.populate import copy_of, kept
from benchmarks.report import CACHE, ROOT, SHARED, Report
from benchmarks.slow_link import slow_link
from tests.browser.workbench import PLAYER, Workbench
from tests.support.chromium import launch_chromium
from tests.support.server import Installation

HOUR = 3600
KEY_REPEAT_S = 1 / 30
JUMPS = 20
TIMED_SUBMITS = 20
VIDEOS = 200
PLAYING_MS = 5000
# Times each key from its own timestamp to the first animation frame at which what `probe` reads has changed.
STOPWATCH = """(what) => {
    const root = document.querySelector(".workbench");
    const frame = () => Number.parseInt(root.querySelector(".readout-frame")?.textContent);
    const probe = () => (Number.isNaN(frame()) ? null : what === "frame" ? frame() : root.dataset.video);
    window.timed = new Promise((resolve) => addEventListener("keydown", ({timeStamp}) => {
        const before = probe();
        let waits = 0;
        const look = () => {
            if (probe() === null || probe() === before) return waits++, requestAnimationFrame(look);
            resolve({ms: performance.now() - timeStamp, first: waits === 0});
        };
        requestAnimationFrame(look);
    }, {capture: true, once: true}));
}"""
SEEK_VIDEO_ELEMENT = """async ([url, times]) => {
    const video = Object.assign(document.createElement("video"), {src: url, muted: true});
    document.body.append(video);
    await new Promise((resolve) => (video.onloadeddata = resolve));
    const spent = [];
    for (const time of times) {
        const start = performance.now();
        video.currentTime = time;
        await new Promise((resolve) => (video.onseeked = resolve));
        await new Promise(requestAnimationFrame);
        spent.push(performance.now() - start);
    }
    video.removeAttribute("src");
    video.load();
    video.remove();
    return spent.slice(1);
}"""
WATCH_CACHE = """() => {
    const {desk} = document.getElementById("workbench");
    window.peakCache = 0;
    setInterval(() => {
        const slots = [desk.queue.current.value, desk.queue.upcoming];
        const bytes = slots.reduce((sum, slot) => sum + (slot?.task.value?.player.cacheBytes ?? 0), 0);
        peakCache = Math.max(peakCache, bytes);
    }, 50);
}"""
# Other jobs would take the processor from the browser.
ONLY_THUMBNAILS = """
from annotator.footage.queries import THUMBNAILS_JOB
from annotator.projects.jobs.running import run_due_jobs
from annotator.projects.models import Job
run_due_jobs(Job.objects.filter(kind=THUMBNAILS_JOB))
Job.objects.filter(state__in=Job.UNFINISHED).update(state=Job.State.CANCELLED)
"""
# From Enter to the first animation frames that show a preview, or else the picture, and the picture.
JUMP_STOPWATCH = """(frame) => {
    const text = (selector) => document.querySelector(selector)?.textContent ?? "";
    window.timed = new Promise((resolve) => addEventListener("keydown", ({timeStamp}) => {
        let preview = null;
        const look = () => {
            const [exact, ms] = [text(".readout-frame") === `${frame}`, performance.now() - timeStamp];
            if (exact || text(".stage-status").startsWith("Preview")) preview ??= ms;
            if (exact) resolve({preview, exact: ms});
            else requestAnimationFrame(look);
        };
        requestAnimationFrame(look);
    }, {capture: true, once: true}));
}"""
WATCH_FIRST_PICTURE = """new MutationObserver((_, observer) => {
    if (!/\\d/.test(document.querySelector(".readout-frame")?.textContent ?? "")) return;
    window.firstPicture = performance.now();
    observer.disconnect();
}).observe(document, {subtree: true, childList: true, characterData: true})"""

# How many frames go by in a stretch of time, and how many pictures are shown of them.
WATCH_PLAYBACK = f"""async (milliseconds) => {{
    const [player, start] = [{PLAYER}, performance.now()];
    const seen = new Set([player.frame]);
    while (performance.now() - start < milliseconds) {{
        await new Promise(requestAnimationFrame);
        if (player.frame !== null) seen.add(player.frame);
    }}
    return [Math.max(...seen) - Math.min(...seen), performance.now() - start, seen.size];
}}"""


@dataclass(frozen=True)
class Case:
    """`footage` names an entry of FOOTAGE. The targets for speed are set for 720p."""

    title: str
    footage: str
    measures: tuple[Callable[["Sitting"], None], ...]
    throttled: bool = False


@dataclass(frozen=True)
class Sitting:
    """One annotator, with the workbench open."""

    report: Report
    case: Case
    bench: Workbench
    fetched: list[tuple[str, int]]

    def figure(self, name: str, value: float, unit: str, *, always: bool = False, **target: float) -> None:
        is_judged = always or self.case.footage in ("hour", "clips")
        self.report.figure(f"{self.case.title}: {name}", value, unit, **target if is_judged else {})

    @property
    def frames(self) -> int:
        return self.bench.page.evaluate(f"{PLAYER}.index.length")


def run(report: Report) -> None:
    expect.set_options(timeout=120_000)
    for section in report.chosen(list(CASES)):
        if section == "real" and not (SHARED / "footage").exists():
            continue
        with _sitting(report, CASES[section]) as sitting:
            for measure in sitting.case.measures:
                measure(sitting)
            sitting.figure(
                "frame cache, peak", sitting.bench.page.evaluate("peakCache") / 1e6, "MB", always=True, at_most=512
            )


def prepared(footage: str) -> Path:
    def fill(site: Installation) -> None:
        site.run("ingest", FOOTAGE[footage](), "--project", "bench", "--link", "--votes", 1)
        site.python(ONLY_THUMBNAILS)

    return kept(f"player-{footage}", fill)


@contextmanager
def _sitting(report: Report, case: Case) -> Iterator[Sitting]:
    with (
        copy_of(prepared(case.footage)) as site,
        site.start(),
        slow_link(site.port) if case.throttled else nullcontext(site.url) as url,
        sync_playwright() as playwright,
        launch_chromium(playwright) as browser,
    ):
        context = browser.new_context(viewport={"width": 1366, "height": 768})
        context.add_cookies(site.create_owner().browser_cookies())
        context.add_init_script(WATCH_FIRST_PICTURE)
        fetched: list[tuple[str, int]] = []

        def note(request: Request) -> None:
            fetched.append((request.url, request.sizes()["responseBodySize"]))

        context.on("requestfinished", note)
        page = context.new_page()
        # The server's first request for each page pays for its imports and templates.
        page.request.get(f"{site.url}/p/bench/work")
        bench = Workbench.open(page, url, "bench")
        page.wait_for_timeout(3000)
        context.remove_listener("requestfinished", note)
        page.evaluate(WATCH_CACHE)
        yield Sitting(report, case, bench, fetched)


def _clips() -> Path:
    """Ten seconds each for the timed submits, then short ones."""
    folder = CACHE / "player-clip-files"
    folder.mkdir(exist_ok=True)
    for number in range(VIDEOS):
        cut(long_720p(10), folder / f"{number:03}.mp4", range(KEYFRAME_INTERVAL if number <= TIMED_SUBMITS else FPS))
    return folder


def _timed(bench: Workbench, key: str, what: str = "frame") -> dict[str, float]:
    bench.page.evaluate(STOPWATCH, what)
    return bench.press(key).page.evaluate("timed")


def _opening(sitting: Sitting) -> None:
    sitting.figure("first picture, with an empty browser cache", sitting.bench.page.evaluate("firstPicture"), "ms")
    megabytes = sum(size for _, size in sitting.fetched) / 1e6
    sitting.figure("fetched up to 3 s after it, with the timeline", megabytes, "MB", at_most=5)


def _scripts(sitting: Sitting) -> None:
    paths = (urlsplit(address).path for address, _ in sitting.fetched)
    size = sum((ROOT / path[1:]).stat().st_size for path in paths if path.endswith(".js")) / 1e3
    sitting.figure("JavaScript, with the worker, before compression", size, "KB", at_most=600)


def _jumps(sitting: Sitting, count: int = JUMPS) -> None:
    bench, timings = sitting.bench, []
    for frame in random.Random(1).sample(range(sitting.frames), count):
        bench.press("g").page.keyboard.insert_text(str(frame))
        bench.page.evaluate(JUMP_STOPWATCH, frame)
        timings.append(bench.press("Enter").page.evaluate("timed"))
        bench.page.wait_for_timeout(300)
    previews, pictures = ([timing[name] for timing in timings] for name in ("preview", "exact"))
    sitting.figure("jump to a preview, p95", percentile(previews, 95), "ms", at_most=50)
    sitting.figure("jump to the exact frame, median", median(pictures), "ms")
    sitting.figure("jump to the exact frame, p95", percentile(pictures, 95), "ms", at_most=300)


def _steps(sitting: Sitting, reach: int = 124, against_video_element: bool = False) -> None:
    """From the moment the window is confirmed: back to its start, on to its end, and back again, at key-repeat pace."""
    bench = sitting.bench
    middle = sitting.frames // 2
    crash = middle - middle % KEYFRAME_INTERVAL + 165 if middle > KEYFRAME_INTERVAL else middle
    bench.go_to(crash).press("y", "Enter")
    steps: dict[str, list[dict[str, float]]] = {"ArrowLeft": [], "ArrowRight": []}
    for key, count in (("ArrowLeft", reach), ("ArrowRight", 2 * reach), ("ArrowLeft", reach)):
        for _ in range(count):
            start = time.perf_counter()
            steps[key].append(_timed(bench, key))
            time.sleep(max(0, KEY_REPEAT_S - (time.perf_counter() - start)))
    for key, name, direction in (("ArrowLeft", "back", -1), ("ArrowRight", "forward", 1)):
        ours = [step["ms"] for step in steps[key]]
        share = 100 * mean(step["first"] for step in steps[key])
        sitting.figure(f"steps {name} drawn by the first animation frame", share, "%", at_least=95)
        sitting.figure(f"step {name}, p95", percentile(ours, 95), "ms")
        if against_video_element:
            # Across the same window: a seek costs what its distance from the keyframe does.
            frames = [crash + offset + step * direction for offset in range(-120, 121, 30) for step in (0, 1)]
            times = [(frame + 0.5) / FPS for frame in [crash, *frames]]
            theirs = bench.page.evaluate(SEEK_VIDEO_ELEMENT, [f"/api/videos/{bench.video}/playable", times])[1::2]
            sitting.figure(f"step {name}, median", median(ours), "ms")
            sitting.figure(f"step {name} by seeking a <video>, median", median(theirs), "ms")
            sitting.figure(f"step {name}, times faster than <video>", median(theirs) / median(ours), "×", at_least=10)
    bench.press("Backspace", "Backspace")


def _fast_playback(sitting: Sitting) -> None:
    bench = sitting.bench.press("ArrowUp", "ArrowUp", "ArrowUp", "ArrowUp")
    for key, name in (("l", "forward"), ("j", "backward")):
        # From a picture that the browser has decoded, and not from a still that stands in for it.
        bench.go_to(sitting.frames // 2).wait_until(
            f"() => {PLAYER}.picture({sitting.frames // 2}) instanceof VideoFrame"
        )
        bench.press(key)
        frames, milliseconds, pictures = bench.page.evaluate(WATCH_PLAYBACK, PLAYING_MS)
        bench.press("Space")
        sitting.figure(f"pace of 16× {name}", 1000 * frames / FPS / milliseconds, "×", at_least=14)
        sitting.figure(f"pictures shown at 16× {name}", 1000 * pictures / milliseconds, "/s")


def _submits(sitting: Sitting) -> None:
    submits = []
    for _ in range(TIMED_SUBMITS):
        # A second a video is quicker than any person.
        sitting.bench.mark_crash(120).page.wait_for_timeout(1000)
        submits.append(_timed(sitting.bench, "Enter", "video")["ms"])
    sitting.figure("submit to next picture, p95", percentile(submits, 95), "ms", at_most=150)


def _memory(sitting: Sitting) -> None:
    bench, memory = sitting.bench, {}
    for number in range(1, VIDEOS):
        video = bench.video
        bench.label_crash(20).wait_for_video_after(video)
        if number in (50, VIDEOS - 1):
            memory[number] = _page_megabytes(bench.page)
    sitting.figure("the page's memory after 50", memory[50], "MB")
    sitting.figure("growth from there to the last", memory[VIDEOS - 1] - memory[50], "MB", at_most=50)


def _page_megabytes(page: Page) -> float:
    page.wait_for_timeout(2000)
    page.request_gc()
    browser = page.context.browser
    assert isinstance(browser, Browser)
    processes = browser.new_browser_cdp_session().send("SystemInfo.getProcessInfo")["processInfo"]
    renderers = [psutil.Process(process["id"]) for process in processes if process["type"] == "renderer"]
    return max(renderer.memory_info().rss for renderer in renderers) / 1e6


FOOTAGE: dict[str, Callable[[], Path]] = {
    "hour": partial(long_720p, HOUR),
    "clips": _clips,
    "240p": partial(long_h264, 8 * HOUR, 426, 240),
    "4k": partial(long_h264, 300, 3840, 2160),
    # A copy, since a linked file must not so much as change its date.
    "real": lambda: Path(shutil.copyfile(SHARED / "footage" / "accident_2BBwMYE-FC4_00.mp4", CACHE / "real.mp4")),
}
_FEW_JUMPS, _FEW_STEPS = partial(_jumps, count=6), partial(_steps, reach=8)
CASES = {
    "hour": Case(
        "An hour of 720p",
        "hour",
        (_opening, _scripts, _jumps, partial(_steps, against_video_element=True), _fast_playback),
    ),
    "submits": Case("720p clips", "clips", (_submits,)),
    "hour-throttled": Case("The hour, throttled", "hour", (_opening, _jumps, _steps, _fast_playback), throttled=True),
    "submits-throttled": Case("Clips, throttled", "clips", (_submits,), throttled=True),
    "240p": Case("Eight hours of 240p", "240p", (_opening, _FEW_JUMPS, _FEW_STEPS, _fast_playback)),
    "4k": Case("Five minutes of 4K", "4k", (_opening, _FEW_JUMPS, _FEW_STEPS, _fast_playback)),
    "real": Case("A real clip", "real", (_opening, _FEW_JUMPS, _FEW_STEPS)),
    "memory": Case(f"{VIDEOS} videos", "clips", (_memory,)),
}
