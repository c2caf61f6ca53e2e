"""How soon footage can be annotated, and whether the server's memory depends on its length."""

import hashlib
import os
import random
import subprocess
import tempfile
from pathlib import Path
from statistics import median

from playwright.sync_api import expect, sync_playwright

from annotator.video.encode import KEYFRAME_INTERVAL, X264_OPTIONS
from benchmarks.inputs import long_720p
from benchmarks.measuring import peak_memory, seconds_for
from benchmarks.report import CACHE, SHARED, Report
from tests.support.chromium import launch_chromium
from tests.support.server import Installation, Session, wait_for

ROUNDS = 3
HOUR = 3600
# Beyond what 32 bits can count.
LARGE_BYTES, PADDING_BYTES = 5 * 10**9, 2**26
FFMPEG = ("ffmpeg", "-nostdin", "-v", "error", "-y")


def run(report: Report) -> None:
    sections = {"hour": _hour, "transcode": _transcode, "folder": _folder, "memory": _memory, "upload": _upload}
    CACHE.mkdir(exist_ok=True)
    for section in report.chosen(list(sections)):
        # Beside the inputs, so that every copy is on one disk.
        with tempfile.TemporaryDirectory(dir=CACHE) as folder:
            sections[section](report, Path(folder))


def _hour(report: Report, folder: Path) -> None:
    for container in ("mp4", "ts"):
        _time_ingest(report, long_720p(HOUR, container=container), folder)


def _transcode(report: Report, folder: Path) -> None:
    """The whole command, with its start and its hashing, against the ffmpeg program alone."""
    video, site = long_720p(120, codec="hevc"), _warm(folder)
    options = X264_OPTIONS | {"g": str(KEYFRAME_INTERVAL), "movflags": "+faststart"}
    settings = [word for name, value in options.items() for word in (f"-{name}", value)]
    reference = [*FFMPEG, "-i", str(video), "-c:v", "libx264", *settings, str(folder / "copy.mp4")]
    rounds = [
        (
            seconds_for(lambda: subprocess.run(reference, check=True)),
            seconds_for(lambda: site.run("ingest", video, "--project", f"Round {number}")),  # noqa: B023
        )
        for number in range(ROUNDS)
    ]
    theirs, ours = map(median, zip(*rounds, strict=True))
    report.figure("Two minutes of 720p HEVC: ffmpeg at the same settings", theirs, "s")
    report.figure("Two minutes of 720p HEVC: crashmark ingest", ours, "s")
    report.figure("Two minutes of 720p HEVC: ratio", ours / theirs, "×", at_most=1.2)


def _folder(report: Report, folder: Path) -> None:
    if not (SHARED / "footage").is_dir():
        report.remark("A folder is not timed: ../shared/footage is absent.")
        return
    site = _warm(folder)
    before = os.times()
    site.run("ingest", SHARED / "footage", "--project", "Real")
    _, _, user, system, seconds = (end - start for start, end in zip(before, os.times(), strict=True))
    report.figure("The folder of real clips", seconds, "s")
    report.figure("Its use of all cores", 100 * (user + system) / seconds / (os.cpu_count() or 1), "%", at_least=75)


def _upload(report: Report, folder: Path) -> None:
    """In a browser, whose tab is closed halfway."""
    file = folder / "large.mp4"
    with file.open("wb") as large:
        large.write(long_720p(HOUR // 10).read_bytes())
        while large.tell() < LARGE_BYTES:
            large.write((8 + PADDING_BYTES).to_bytes(4) + b"free" + random.randbytes(PADDING_BYTES))
    with Installation(folder / "site").start() as site, sync_playwright() as playwright:
        owner, context = site.create_owner(), launch_chromium(playwright).new_context()
        owner.post("/api/projects", json={"name": "Large"}).raise_for_status()
        context.add_cookies(owner.browser_cookies())
        parts: list[str] = []
        context.on("requestfinished", lambda request: parts.append(request.url) if "/parts/" in request.url else None)

        def send() -> None:
            for is_last in (False, True):
                page = context.new_page()
                page.goto(f"{site.url}/p/large/library")
                page.set_input_files("#pick-files", file)
                if is_last:
                    expect(page.locator("#upload-summary")).to_have_text("1 of 1 file uploaded", timeout=1_800_000)
                else:
                    page.wait_for_event("requestfinished", lambda request: "/parts/300" in request.url, timeout=900_000)
                page.close()

        report.figure(f"Uploading {file.stat().st_size / 1e9:.1f} GB in two sittings", seconds_for(send), "s")
        report.figure("Parts that arrived twice", len(parts) - len(set(parts)), at_most=0)
        with file.open("rb") as original:
            sent = hashlib.file_digest(original, "sha256").hexdigest()
        [video] = owner.get("/api/projects/large/videos").json()["results"]
        report.figure("Stored with the file's SHA-256 (1 is yes)", video["sha256"] == sent, at_least=1)


def _warm(folder: Path) -> Installation:
    installation = Installation(folder)
    installation.run("ingest", long_720p(10), "--project", "Warm")
    return installation


def _memory(report: Report, folder: Path) -> None:
    short, long = (_serving_peak(long_720p(seconds), folder / str(seconds)) for seconds in (HOUR // 10, HOUR))
    report.figure("Server memory to upload, prepare and stream 6 minutes", short, "MB")
    report.figure("Server memory to upload, prepare and stream an hour", long, "MB")
    report.figure("The hour's memory over the 6 minutes'", long / short, "×", at_most=1.2)


def _time_ingest(report: Report, video: Path, folder: Path) -> None:
    installation = _warm(folder / video.suffix[1:])
    rounds = [
        (
            seconds_for(lambda: _copy_and_hash(video, folder)),
            seconds_for(lambda: installation.run("ingest", video, "--project", f"Copied {number}")),  # noqa: B023
            seconds_for(lambda: installation.run("ingest", video, "--project", f"Linked {number}", "--link")),  # noqa: B023
        )
        for number in range(ROUNDS)
    ]
    reference, copied, linked = (median(times) for times in zip(*rounds, strict=True))
    name = f"An hour of 720p H.264 in {video.suffix}"
    report.figure(f"{name}: ffmpeg -c copy plus sha256sum", reference, "s")
    report.figure(f"{name}: crashmark ingest", copied, "s")
    report.figure(f"{name}: ratio", copied / reference, "×", at_most=3)
    report.figure(f"{name}: ratio with --link", linked / reference, "×", at_most=3)


def _copy_and_hash(video: Path, folder: Path) -> None:
    subprocess.run([*FFMPEG, "-i", video, "-c", "copy", folder / "copy.mp4"], check=True)
    subprocess.run(["sha256sum", video], check=True, stdout=subprocess.DEVNULL)


def _serving_peak(video: Path, folder: Path) -> float:
    with Installation(folder).start() as site:
        owner = site.create_owner()
        owner.post("/api/projects", json={"name": "Memory"}).raise_for_status()
        # Every worker has started, and loaded what it needs, before the watch begins.
        _upload_and_stream(owner, long_720p(10))
        with peak_memory(site.process.pid) as peak:
            _upload_and_stream(owner, video)
    return peak.megabytes


def _upload_and_stream(owner: Session, video: Path) -> None:
    with video.open("rb") as file:
        added = owner.post("/api/projects/memory/videos", params={"path": video.name}, content=file).raise_for_status()
    url = f"/api/videos/{added.json()['id']}"
    wait_for(lambda: owner.get(f"{url}/thumbnails").json().get("frames"), seconds=600)
    with owner.stream("GET", f"{url}/playable") as playable:
        assert sum(map(len, playable.iter_bytes())) > video.stat().st_size / 2
