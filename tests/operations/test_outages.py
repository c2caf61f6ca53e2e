import errno

import pytest
from django.db import OperationalError

from annotator.errors import StorageAway


@pytest.mark.parametrize(
    ("error", "status", "words"),
    [
        (StorageAway(errno.EIO, "timed out"), 503, "storage is not available"),
        (OperationalError("refused"), 503, "database is not available"),
        (OSError(errno.ENOSPC, "no space"), 507, "disk is full"),
        (KeyError("bug"), 500, "Something went wrong"),
    ],
)
def test_a_page_tells_an_outage_from_a_fault(team, monkeypatch, error, status, words):
    def fail(*_):
        raise error

    monkeypatch.setattr("annotator.pages.access.check_role", fail)
    client = team.client(team.owner)
    client.raise_request_exception = False
    reply = client.get("/p/test")
    assert reply.status_code == status and words in reply.text
