import sqlite3
import sys

import httpx
import pytest
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage

from annotator.errors import CrashmarkError
from annotator.fnol.queries import KEEP_JOB
from annotator.projects.jobs.queueing import job_enqueue
from annotator.projects.jobs.running import run_due_jobs
from annotator.projects.models import Job
from annotator.service_urls import bucket_options
from tests.support import barcode
from tests.support.server import Installation, Session


def test_the_jobs_page_shows_a_failure_and_retries_it(team, tmp_path):
    file = barcode.write_barcode_video(tmp_path / "<b>.mp4", 10)
    content = file.read_bytes()
    file.write_bytes(b"words" * 99)
    video = team.ingest(file)
    client = team.client(team.supervisor)
    page = client.get("/p/test/jobs").text
    assert "&lt;b&gt;.mp4" in page and "not a video" in page

    default_storage.save(video.original_key, ContentFile(content))
    client.post("/p/test/jobs", {"state": "failed"})
    run_due_jobs(Job.objects.filter(kind="video.prepare"))
    assert team.project.videos.get().state == "ready"
    assert client.get("/api/projects/test/jobs?state=failed").json()["count"] == 0


def test_a_notices_jobs_do_not_say_which_video_shows_a_crash(team):
    video = team.add_video()
    job_enqueue(KEEP_JOB, project=team.project, video_id=video.pk)
    jobs = team.client(team.supervisor).get("/api/projects/test/jobs").json()["results"]
    named = {job["kind"]: job["video"] for job in jobs}
    assert (named[KEEP_JOB], named["video.prepare"]) == (None, str(video.uid))


def test_a_storage_url_names_its_bucket_keys_and_endpoint():
    options = bucket_options("s3://key:se%2Fcret@footage/crashmark/?endpoint=http://127.0.0.1:1")
    assert (options["bucket_name"], options["location"], options["secret_key"]) == ("footage", "crashmark", "se/cret")
    with pytest.raises(CrashmarkError, match="must look like"):
        bucket_options("s3://footage?endpoint_url=x")


def test_the_embedded_database_is_copied_before_it_is_migrated(tmp_path):
    site = Installation(tmp_path)
    site.run("migrate", "projects")
    site.run("reset-password", "nobody", check=False)
    [copy] = site.data.glob("before-upgrade-*.sqlite3")
    apps = [
        set(sqlite3.connect(file).execute("SELECT app FROM django_migrations"))
        for file in (copy, site.data / "crashmark.sqlite3")
    ]
    assert ("labeling",) in apps[1] - apps[0] and ("projects",) in apps[0]

    with sqlite3.connect(site.data / "crashmark.sqlite3") as database:
        database.execute(
            "INSERT INTO django_migrations (app, name, applied) VALUES ('labeling', '9999_later', '2030-01-01')"
        )
    assert "newer Crashmark" in site.run("reset-password", "nobody", check=False).stderr


def test_serving_a_network_over_plain_http_works_when_asked_for(tmp_path):
    site = Installation(tmp_path)
    # Another loopback address stands in for the machine's address on a network.
    with site.start("--host", "127.0.0.2", "--no-workers"):
        assert site.url.startswith("http://127.0.0.2:")
        owner = Session(site.url)
        owner.headers["Origin"] = site.url
        owner.redeem(site.first_account_link, "owner")
        assert owner.post("/api/projects", json={"name": "Depot"}).status_code == 201
        assert "default-src 'self';" in owner.get("/").headers["content-security-policy"]
        assert httpx.get(f"{site.url}/readyz").json() == {"database": True, "storage": True}


STUCK = """
import os, sys, time
from annotator.cli import main, start_django
start_django()
import annotator.footage.jobs as jobs
jobs.prepare = lambda *_: {}
main(sys.argv[1:])
"""


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux limits memory")
@pytest.mark.parametrize(
    ("decoder", "cause"),
    [("time.sleep(600)", "no progress"), ("bytearray(2**29 * (2 + os.cpu_count()) * os.cpu_count())", "more memory")],
)
def test_decoding_is_stopped_at_its_limits(tmp_path, decoder, cause):
    file = barcode.write_barcode_video(tmp_path / "a.mp4", 5)
    site = Installation(
        tmp_path,
        [sys.executable, "-c", STUCK.format(decoder)],
        CRASHMARK_DECODE_STALL_SECONDS="2",
        CRASHMARK_DECODE_MEMORY_MB="500",
    )
    result = site.run("ingest", file, "--project", "P", check=False)
    [(state, error)] = sqlite3.connect(site.data / "crashmark.sqlite3").execute(
        "SELECT state, error FROM footage_video"
    )
    assert (result.returncode, state) == (1, "failed") and cause in error and cause in result.stderr
