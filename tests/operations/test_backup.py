"""On either database and storage. The drills restore across the two, from a server that is in use."""

import json
from concurrent.futures import ThreadPoolExecutor
from zipfile import ZipFile

import pytest
from click.testing import CliRunner
from django.apps import apps
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.core.management import call_command
from django.db import connection
from django.utils.timezone import now

from annotator.commands import backup
from annotator.errors import CrashmarkError
from annotator.footage.actions.manage import video_remove
from annotator.footage.models import Video
from annotator.operations.backup.restoring import backup_restore
from annotator.operations.backup.writing import backup_write
from annotator.prefill.models import Setup
from annotator.prefill.queries import setup_of
from annotator.projects.jobs.running import run_due_jobs
from annotator.projects.models import Job, User
from annotator.training.actions import weights_open
from tests.operations.support import furnish, stored

pytestmark = pytest.mark.django_db(transaction=True)


@pytest.fixture
def file(tmp_path):
    return tmp_path / "backup.zip"


def every_row():
    models = apps.get_models(include_auto_created=True)
    return {model._meta.label: list(model._base_manager.order_by("pk").values()) for model in models}


def lose_database():
    call_command("flush", interactive=False, verbosity=0)


def test_a_restore_brings_back_every_row_and_file(desk, file, new_storage):
    desk.describe(furnish(desk), metadata={"é “note”": "two\nlines"})
    removed = desk.add_video(frames=5)
    video_remove(actor=desk.owner, video=removed)
    default_storage.save("a-later-app/weights.bin", ContentFile(b"\0\1"))
    rows, files = every_row(), stored()
    backup_write(file)
    assert file.stat().st_mode & 0o777 == 0o600
    with pytest.raises(CrashmarkError, match="only onto an empty one"):
        backup_restore(file)

    lose_database()
    new_storage()
    backup_restore(file)
    assert (every_row(), stored()) == (rows, files)
    assert desk.add_video(frames=5).pk > removed.pk


def test_a_restored_project_has_its_trained_model_in_use(desk, file, new_storage):
    training = desk.project.trainings.create(number=1, seed=0, sizes={}, lengths={}, finished_at=now())
    default_storage.save(training.weights_key, ContentFile(b"weights"))
    Setup.objects.update_or_create(project=desk.project, defaults={"trained": training})
    backup_write(file)
    lose_database()
    new_storage()
    backup_restore(file)
    with weights_open(actor=desk.owner, training=setup_of(desk.project.pk).trained) as weights:
        assert weights.read() == b"weights"


def test_the_database_alone_is_restored_beside_the_files_it_had(desk, file):
    desk.add_video(frames=5)
    rows, files = every_row(), stored()
    backup_write(file, database_only=True)
    assert not any(name.startswith("files/") for name in ZipFile(file).namelist())
    lose_database()
    backup_restore(file)
    assert (every_row(), stored()) == (rows, files)


def test_a_backup_is_of_one_moment_and_holds_up_no_writer(desk, file, new_storage):
    video = desk.add_video(frames=5)
    rows, files = every_row(), stored()

    def remove():
        video_remove(actor=desk.owner, video=video)
        run_due_jobs(Job.objects.filter(kind="files.delete"))
        connection.close()

    def meanwhile(step, share):
        if (step, share) == ("Database", 0):
            with ThreadPoolExecutor(1) as elsewhere:
                elsewhere.submit(remove).result()

    backup_write(file, report=meanwhile)
    assert not Video.objects.exists()
    Job.objects.update(due_at=now())
    run_due_jobs()
    assert stored() == {}

    lose_database()
    new_storage()
    backup_restore(file)
    assert (every_row(), stored()) == (rows, files)


def test_a_backup_from_an_earlier_release_is_upgraded(desk, file):
    rows = every_row()
    call_command("migrate", "sessions", "zero", verbosity=0)
    backup_write(file)
    call_command("migrate", verbosity=0)
    lose_database()
    backup_restore(file)
    assert every_row() == rows


def rewritten(file, changes):
    """The backup with those members changed, added or (for None) left out."""
    with ZipFile(file) as archive:
        members = {name: archive.read(name) for name in archive.namelist()} | changes
    with ZipFile(file.with_name("rewritten.zip"), "w") as archive:
        for name, content in members.items():
            if content is not None:
                archive.writestr(name, content)
    return file.with_name("rewritten.zip").read_bytes()


def test_a_damaged_backup_is_refused_and_leaves_nothing(desk, file, new_storage, monkeypatch):
    video = desk.add_video(frames=5)
    backup_write(file)
    whole, original = file.read_bytes(), stored()[video.original_key]
    manifest, users = json.loads(ZipFile(file).read("manifest.json")), ZipFile(file).read("tables/projects_user.jsonl")
    later = manifest | {"migrations": [*manifest["migrations"], ["footage", "9999_later"]]}
    cases = [
        (b"camera,time", "not a Crashmark backup"),
        (whole[:-100], "damaged"),
        (whole.replace(original, original[::-1]), "CRC"),
        (rewritten(file, {f"files/{video.original_key}": None}), "not those that it lists"),
        (rewritten(file, {"files/../outside": b""}), "not safe to unpack"),
        (rewritten(file, {"tables/projects_user.jsonl": b""}), "wrong number of rows"),
        (rewritten(file, {"tables/projects_user.jsonl": users.replace(b'"owner"', b"null")}), "refused the table"),
        (rewritten(file, {"manifest.json": json.dumps(later)}), "newer Crashmark"),
        (rewritten(file, {"secret-key": "another"}), "--new-secret-key"),
    ]
    monkeypatch.setenv("CRASHMARK_SECRET_KEY", "set")
    lose_database()
    new_storage()
    for content, cause in cases:
        file.write_bytes(content)
        with pytest.raises(CrashmarkError, match=cause):
            backup_restore(file)
        assert not User.objects.exists() and stored() == {}, cause


def test_a_backup_says_what_it_lacks_and_a_failed_one_replaces_nothing(desk, file, new_storage, monkeypatch):
    def run(*options):
        return CliRunner().invoke(backup.command, [str(file), *options])

    monkeypatch.setattr(backup.signal, "signal", lambda *_: None)
    _, lost = desk.add_video(frames=5), desk.add_video(frames=5)
    assert run().exit_code == 0
    assert "give --replace" in str(run().exception)
    default_storage.delete(lost.original_key)
    assert "lost the originals of 1 video" in str(run("--replace").exception)

    content = file.read_bytes()
    new_storage()
    assert "holds none of the videos" in str(run("--replace").exception)
    assert file.read_bytes() == content and not list(file.parent.glob(".*")) and stored() == {}
