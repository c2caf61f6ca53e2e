"""A disk that fills, a bucket that is away, linked files that go, and an installation that is lost."""

import errno
import os
import re
import subprocess
from collections import Counter
from contextlib import contextmanager
from io import BytesIO
from zipfile import ZipFile

import pytest

from tests.drills.conftest import LONG_FRAMES
from tests.drills.crowd import (
    API,
    ended_jobs,
    jobs_when,
    listed,
    open_project,
    submissions,
    upload,
    wait_for_jobs,
    wait_until_running,
)
from tests.support import barcode
from tests.support.server import Installation, Session, wait_for
from tests.support.services import fresh_installation
from tests.support.uploads import padded_video, parts_of, sha256

pytestmark = pytest.mark.drill


@contextmanager
def small_disk(folder):
    if os.geteuid():
        pytest.skip("only root can mount the small disk")
    folder.mkdir(parents=True)
    subprocess.run(["mount", "-t", "tmpfs", "-o", "size=200m", "tmpfs", folder], check=True)
    try:
        yield
    finally:
        subprocess.run(["umount", "--lazy", folder], check=True)


def fill_disk(ballast):
    with pytest.raises(OSError) as full, ballast.open("ab", buffering=0) as file:
        while True:
            file.write(bytes(2**20))
    assert full.value.errno == errno.ENOSPC


def test_the_disk_fills_during_an_upload(site, tmp_path):
    content, ballast = padded_video(tmp_path / "big.mp4", 20 * 2**20, first=999).read_bytes(), site.data / "ballast"

    def interrupted(part):
        yield part[: 2**21]
        wait_for(lambda: list(site.data.glob("scratch/*/part")), what="the part to begin")
        fill_disk(ballast)
        yield part[2**21 :]

    with small_disk(site.data), site:
        with open_project(site, 20, pause=0.3) as crowd:
            begun = site.owner.post(f"{API}/uploads", json={"path": "big.mp4", "size": len(content)}).json()
            url, parts = f"{API}/uploads/{begun['id']}", parts_of(content, begun["part_size"])
            site.owner.put(f"{url}/parts/0", content=parts[0]).raise_for_status()
            crowd.wait_for_more_votes()

            length = {"Content-Length": str(len(parts[1]))}
            refusals = [site.owner.put(f"{url}/parts/1", content=interrupted(parts[1]), headers=length)]
            fill_disk(ballast)
            refusals.append(site.owner.post(f"{API}/videos?path=whole.mp4", content=content))
            for refusal in refusals:
                assert refusal.status_code == 507 and "disk is full" in refusal.json()["detail"]
            votes = len(crowd.acknowledged)
            wait_for(lambda: crowd.retries > 20 or len(crowd.acknowledged) > votes + 15, what="votes on a full disk")
            ballast.unlink()
            crowd.wait_for_more_votes()

        assert [part["number"] for part in site.owner.get(url).json()["parts"]] == [0]
        for number in (1, 2):
            site.owner.put(f"{url}/parts/{number}", content=parts[number]).raise_for_status()
        site.owner.post(f"{url}/finish", json={"parts": list(map(sha256, parts))}).raise_for_status()
        # A job that met the full disk says so, and waits for a supervisor to retry it.
        assert all("space" in job["error"] for job in ended_jobs(site) if job["state"] != "done")
        site.owner.post("/p/drill/jobs", data={"state": "failed"})
        crowd.check()
        video = site.owner.get(url).json()["video"]
        assert site.owner.get(f"/api/videos/{video['id']}/playable").content == content
        assert len(listed(site, "videos")) == 21 and list((site.data / "scratch").iterdir()) == []


def test_a_linked_file_is_moved_and_another_changed(site):
    def problems(video):
        replies = [site.owner.get(f"/api/videos/{video['id']}/{part}") for part in ("playable", "frames/9.png")]
        return [reply.is_error and "moved or changed" in reply.json()["detail"] for reply in replies]

    crowd, footage = open_project(site, 6, "--link", pause=0.3), site.folder / "footage"
    wait_for_jobs(site)
    moved, changed, untouched, *_ = listed(site, "videos")
    with crowd:
        crowd.wait_for_more_votes()
        (footage / "0.mp4").rename(footage / "elsewhere.mp4")
        barcode.write_barcode_video(footage / "1.mp4", 25, first=500, size=(192, 112))
        assert problems(moved) == problems(changed) == [True, True] and problems(untouched) == [False, False]
    site.run("ingest", footage / "elsewhere.mp4", "--project", "Drill", "--link")
    assert (problems(moved), problems(changed)) == ([False, False], [True, True])
    crowd.check()


def test_the_bucket_is_away_during_votes_and_ingest(services, long_video, tmp_path):
    with Installation(tmp_path, **fresh_installation(services.environment)) as site:
        with open_project(site, 20, pause=1) as crowd:
            wait_for_jobs(site)
            ready = listed(site, "videos")[0]["id"]
            video = upload(site, long_video)["id"]
            wait_until_running(site, "video.prepare")
            with services.s3.stopped():
                urls = [f"/api/videos/{ready}/playable", f"/api/videos/{ready}/index", "/readyz"]
                assert [site.owner.get(url).status_code for url in urls] == [503, 503, 503]
                jobs_when(site, lambda jobs: any("Waiting for the storage" in job["error"] for job in jobs), "a wait")
        crowd.check()
        described = site.owner.get(f"/api/videos/{video}").json()
        assert (described["frame_count"], described["warnings"]) == (LONG_FRAMES, [])


def issue_notice(site, video):
    details = {"camera": "Gate", "started_at": "2026-01-13T11:08:00Z", "timezone": "UTC", "latitude": 1, "longitude": 2}
    metadata = {"zone": "4", "a longer name": "é", "id": "7"}
    site.owner.patch(f"/api/videos/{video['id']}", json=details | {"metadata": metadata}).raise_for_status()
    page = f"/p/drill/notices/{video['id']}"
    seen = re.search(r'name="seen" value="([^"]+)"', site.owner.get(page).text)[1]
    approved = site.owner.post(page, data={"decision": "approve", "seen": seen})
    assert approved.status_code == 302, re.findall(r"errorlist.*", approved.text)
    return [f"{page}/v1.zip", f"{page}/v1.pdf"]


def test_a_restore_onto_an_empty_installation_gives_identical_exports(site, new_settings, services, tmp_path):
    with open_project(site, 10, pause=0.5) as crowd:
        crowd.wait_for_more_votes()
        before = Counter(crowd.acknowledged)
        site.run("backup", tmp_path / "while-voting.zip")
    crowd.check()
    earlier = Installation(tmp_path / "earlier", **new_settings())
    earlier.run("restore", tmp_path / "while-voting.zip")
    assert before <= submissions(earlier) <= Counter(crowd.acknowledged)

    video = listed(site, "videos")[0]
    urls = [f"{API}/exports/{kind}" for kind in ("labels", "votes", "accident", "predictions", "coco")]
    urls += [*issue_notice(site, video), f"/api/videos/{video['id']}/playable"]
    site.owner.post(f"{API}/releases", json={"name": "v1"}).raise_for_status()
    wait_for_jobs(site)
    urls.append(listed(site, "releases")[0]["files"][0]["url"])
    downloads = {url: site.owner.get(url).raise_for_status().content for url in urls}
    archives = [ZipFile(BytesIO(content)) for url, content in downloads.items() if url.endswith(".zip")]
    assert [archive.testzip() for archive in archives] == [None, None]
    site.run("backup", tmp_path / "after.zip")
    site.run("backup", tmp_path / "database.zip", "--database-only")
    site.stop()

    # Both set-ups must take the backup of either, and PostgreSQL the database alone, beside the files it had.
    key = ZipFile(tmp_path / "after.zip").read("secret-key").decode()
    team = fresh_installation(services.environment) | {"CRASHMARK_SECRET_KEY": key}
    database = {"CRASHMARK_DATABASE_URL": fresh_installation(services.environment)["CRASHMARK_DATABASE_URL"]}
    moves = [
        ("embedded", {}, "after.zip"),
        ("team", team, "after.zip"),
        ("moved", site.environment | database, "database.zip"),
    ]
    for name, settings, backup in moves:
        with Installation(tmp_path / name, **settings) as restored:
            restored.run("restore", tmp_path / backup)
            owner = Session(restored.start("--no-workers").url, cookies=site.owner.cookies)
            for url, content in downloads.items():
                assert owner.get(url).content == content, (name, url)
            assert submissions(restored) == Counter(crowd.acknowledged)
            owner.post("/api/projects", json={"name": "Later"}).raise_for_status()
