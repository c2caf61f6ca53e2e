"""Processes that are killed, restarted or asked to stop."""

import signal
import socket
import time
from contextlib import suppress

import psutil
import pytest

from tests.drills.conftest import LONG_FRAMES
from tests.drills.crowd import API, QUOTA, open_project, upload, wait_for_jobs, wait_until_running
from tests.support import barcode
from tests.support.server import Installation, wait_for
from tests.support.services import fresh_installation
from tests.support.sockets import hear, open_socket

pytestmark = pytest.mark.drill


def workers_of(site):
    return psutil.Process(site.process.pid).children(recursive=True)


def jobs_where(site, condition):
    query = f"Job.objects.filter({condition}).order_by('pk').values_list('kind', flat=True)"
    return site.python(f"from annotator.projects.models import Job; print(*{query})").split()


def test_the_server_is_killed_during_submits(site):
    with open_project(site, 20) as crowd:
        for with_workers in (False, False, True):
            crowd.wait_for_more_votes()
            workers, retries = workers_of(site), crowd.retries
            site.stop(signal.SIGKILL)
            for worker in workers * with_workers:
                with suppress(psutil.NoSuchProcess):
                    worker.kill()
            site.start()
            assert crowd.retries > retries
    crowd.check()


def test_workers_are_killed_during_ingest_and_prediction(site, long_video):
    crowd = open_project(site, 4, pause=1)
    wait_for_jobs(site)
    with crowd:
        video = upload(site, long_video)
        for kind, queue in (("video.prepare", "ingest"), ("predict.motion", "predict")):
            wait_until_running(site, kind)
            for worker in workers_of(site):
                with suppress(psutil.NoSuchProcess):
                    if queue in worker.cmdline():
                        worker.kill()
    crowd.check()
    assert jobs_where(site, "interruptions=1") == ["video.prepare", "predict.motion"]
    assert site.owner.get(f"/api/videos/{video['id']}").json()["frame_count"] == LONG_FRAMES
    assert site.owner.get(f"/api/videos/{video['id']}/frames/{LONG_FRAMES - 1}.png").is_success
    history = site.owner.get(f"/api/videos/{video['id']}/history").json()
    assert [entry["kind"] for entry in history].count("prediction.added") == 1


def test_a_watcher_is_killed_while_a_file_grows(site, tmp_path):
    crowd, inbox = open_project(site, 1), site.folder / "footage"
    content = barcode.write_barcode_video(tmp_path / "new.mp4", 25, first=100, size=(192, 112)).read_bytes()
    with Installation(tmp_path / "watcher") as watcher:
        watcher.environment = site.environment
        (inbox / "new.mp4").write_bytes(content[:1000])
        watcher.launch("watch", inbox, "--project", "Drill", "--settle", 3600)
        wait_for(lambda: "Watching" in watcher.log.read_text(), what="the watcher")
        watcher.stop(signal.SIGKILL)
        (inbox / "new.mp4").write_bytes(content)
        watcher.launch("watch", inbox, "--project", "Drill", "--settle", 1)
        wait_for(lambda: "added" in watcher.log.read_text(), what="the file")
    assert (watcher.process.returncode, watcher.log.read_text().splitlines()[1:]) == (0, ["new.mp4: added."])
    crowd.check()
    assert len(crowd.acknowledged) == 2 * QUOTA


def test_redis_and_postgresql_are_restarted_under_load(services, tmp_path):
    def add_video(first):
        return upload(site, barcode.write_barcode_video(tmp_path / f"{first}.mp4", 25, first=first, size=(192, 112)))

    with Installation(tmp_path, **fresh_installation(services.environment)) as site:
        crowd = open_project(site, 30, pause=0.5)
        with crowd, open_socket(site.url, "drill", site.owner.cookies) as live:
            crowd.wait_for_more_votes()
            with services.postgres.stopped():
                wait_for(lambda: crowd.retries, what="a refused request")
                assert [site.owner.get(url).status_code for url in ("/readyz", API, "/p/drill")] == [503] * 3
            crowd.wait_for_more_votes()
            hear(live, "changed", videos=None)

            retries = crowd.retries
            with services.redis.stopped():
                crowd.wait_for_more_votes()
                add_video(100)
                assert site.owner.get("/readyz").json() == {"database": True, "storage": True, "redis": False}
            crowd.wait_for_more_votes()
            assert crowd.retries == retries
        with open_socket(site.url, "drill", site.owner.cookies) as live:
            hear(live, "presence")
            hear(live, "changed", videos=[add_video(200)["id"]])
        crowd.check()


def test_a_busy_server_stops_cleanly(site, long_video):
    """With a transcode under way, a socket open and an upload that has fallen silent."""
    crowd = open_project(site, 1)
    wait_for_jobs(site)
    cookies = "; ".join(f"{name}={value}" for name, value in site.owner.cookies.items())
    head = (
        f"POST {API}/videos?path=silent.mp4 HTTP/1.1\r\nHost: 127.0.0.1\r\nContent-Length: 1000000\r\n"
        f"Cookie: {cookies}\r\nX-CSRFToken: {site.owner.cookies['csrftoken']}\r\n\r\nthe first bytes"
    )
    scratch = site.data / "scratch"
    with (
        socket.create_connection(("127.0.0.1", site.port)) as silent,
        open_socket(site.url, "drill", site.owner.cookies),
    ):
        silent.sendall(head.encode())
        wait_for(lambda: list(scratch.glob("*/upload")), what="the upload to begin")
        upload(site, long_video)
        wait_until_running(site, "video.prepare")
        workers, asked_at = workers_of(site), time.monotonic()
        site.stop()
        print(f"It stopped in {time.monotonic() - asked_at:.1f} s.")
    assert site.process.returncode == 0
    assert psutil.wait_procs(workers, timeout=1)[1] == []
    assert "Traceback" not in site.log.read_text(), site.log.read_text()
    assert list(scratch.iterdir()) == []
    assert jobs_where(site, "state='queued', interruptions=0") == ["video.prepare"]
    site.start()
    crowd.check()
