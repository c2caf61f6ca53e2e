from datetime import UTC, datetime

import pytest

from annotator.projects.bulk import BATCH, create_many, insert_many, update_many
from annotator.projects.models import Job

pytestmark = pytest.mark.django_db
MOMENT = datetime(2024, 2, 29, 23, 59, 59, 999_999, tzinfo=UTC)


def test_rows_come_back_as_django_would_have_saved_them():
    given = {"kind": "it's 100%s", "arguments": {"at": [1, None, "é"]}, "due_at": MOMENT, "state": Job.State.FAILED}
    insert_many(Job, [given, {"kind": "plain"}, given])
    first, plain, last = Job.objects.order_by("pk")
    for job in (first, last):
        assert {name: getattr(job, name) for name in given} == given
    assert (plain.arguments, plain.state, plain.finished_at, plain.project) == ({}, "queued", None, None)

    first.kind, first.arguments, first.finished_at, plain.arguments = "not saved", [], MOMENT, {"a": 1}
    update_many(Job, [first, plain], ["arguments", "finished_at"])
    assert list(Job.objects.order_by("pk").values_list("kind", "arguments", "finished_at")) == [
        (given["kind"], [], MOMENT),
        ("plain", {"a": 1}, None),
        (given["kind"], given["arguments"], None),
    ]


def test_created_rows_get_their_own_ids_across_batches():
    jobs = [Job(kind=str(number), arguments={"at": MOMENT}) for number in range(BATCH + 2)]
    create_many(Job, jobs)
    assert dict(Job.objects.values_list("pk", "kind")) == {job.pk: job.kind for job in jobs}
    jobs[-1].save()
    assert Job.objects.count() == len(jobs)
