"""Annotators who keep voting through a fault, retrying as the workbench does."""

import csv
import threading
import time
import uuid
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import httpx

from tests.support import barcode
from tests.support.server import wait_for

API = "/api/projects/drill"
PEOPLE, QUOTA = 4, 3
PATIENCE_SECONDS = 120


def open_project(site, videos, *options, pause=0):
    """Starts the server on a project of tiny videos. Each of the crowd rests for `pause` seconds after a vote."""
    footage = site.folder / "footage"
    footage.mkdir()
    for number in range(videos):
        barcode.write_barcode_video(footage / f"{number}.mp4", 25, first=number, size=(192, 112))
    site.run("ingest", footage, "--project", "Drill", *options)
    site.owner = site.start().create_owner()
    return Crowd(site, pause)


def upload(site, file):
    return site.owner.post(f"{API}/videos?path={file.name}", content=file.read_bytes()).raise_for_status().json()


def listed(site, what):
    return site.owner.get(f"{API}/{what}").raise_for_status().json()["results"]


def jobs_when(site, condition, what):
    """Waits for as long as the jobs make progress, since a busy machine gives the workers little time."""
    before, deadline = None, 0
    while not condition(jobs := listed(site, "jobs?page_size=1000")):
        if (progress := [(job["state"], job["progress"]) for job in jobs]) != before:
            before, deadline = progress, time.monotonic() + PATIENCE_SECONDS
        assert time.monotonic() < deadline, f"Gave up waiting for {what}: {jobs}"
        time.sleep(0.2)
    return jobs


def wait_until_running(site, kind):
    jobs_when(site, lambda jobs: any((job["kind"], job["state"]) == (kind, "running") for job in jobs), kind)


def ended_jobs(site):
    return jobs_when(site, lambda jobs: not {"queued", "running"} & {job["state"] for job in jobs}, "every job to end")


def wait_for_jobs(site):
    assert [job for job in ended_jobs(site) if job["state"] != "done"] == []


def submissions(site):
    code = "from annotator.labeling.models import Vote; print(*Vote.objects.values_list('submission', flat=True))"
    return Counter(site.python(code).split())


class Crowd:
    """Works inside `with`, which ends when there is nothing left to vote on."""

    def __init__(self, site, pause):
        self.site, self.pause, self.acknowledged, self.retries = site, pause, [], 0
        self.sessions = [site.invite(site.owner, "drill", f"annotator{number}") for number in range(PEOPLE)]
        self.leaving = threading.Event()

    def __enter__(self):
        self.pool = ThreadPoolExecutor(PEOPLE)
        self.working = [self.pool.submit(self._work, session) for session in self.sessions]
        return self

    def __exit__(self, error, *_):
        if error:
            self.leaving.set()
        self.pool.shutdown()
        if not error:
            for worker in self.working:
                worker.result()

    def wait_for_more_votes(self, count=5):
        wanted = len(self.acknowledged) + count

        def enough():
            finished = all(worker.done() and not worker.result() for worker in self.working)
            assert len(self.acknowledged) >= wanted or not finished, "The crowd ran out of videos before the fault."
            return len(self.acknowledged) >= wanted

        wait_for(enough, seconds=PATIENCE_SECONDS, what="more votes")

    def check(self):
        """Every job finishes, every video gets exactly its quota, and every acknowledged vote is there once."""
        wait_for_jobs(self.site)
        with self:
            pass
        assert submissions(self.site) == Counter(self.acknowledged)
        labels = csv.DictReader(self.site.owner.get(f"{API}/exports/labels?all=true").text.splitlines())
        videos = len(listed(self.site, "videos?page_size=1000"))
        outcomes = [(label["status"], int(label["votes"])) for label in labels]
        assert outcomes == [("agreed", QUOTA)] * videos, Counter(outcomes)
        assert len(self.acknowledged) == QUOTA * videos

    def _work(self, session):
        while assignment := self._insist(session, f"{API}/assignments/next", {})["current"]:
            vote = {"submission": str(uuid.uuid4()), "verdict": "yes", "frame": 9, "x": 0.5, "y": 0.5, "type": "single"}
            self._insist(session, f"/api/assignments/{assignment['id']}/votes", vote)
            self.acknowledged.append(vote["submission"])
            self.leaving.wait(self.pause)

    def _insist(self, session, url, body):
        deadline = time.monotonic() + PATIENCE_SECONDS
        while time.monotonic() < deadline and not self.leaving.is_set():
            try:
                if (reply := session.post(url, json=body)).status_code < 500:
                    assert reply.is_success, reply.text
                    return reply.json()
            except httpx.TransportError:
                pass
            self.retries += 1
            time.sleep(0.2)
        raise TimeoutError(url)
