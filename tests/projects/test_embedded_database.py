import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection, transaction

from annotator.embedded_database.base import DatabaseWrapper
from annotator.projects.models import Job

pytestmark = pytest.mark.skipif(connection.vendor != "sqlite", reason="PostgreSQL queues its own writers")


@pytest.mark.parametrize("ending", ["commit", "rollback", "close"])
def test_a_transaction_passes_its_turn_on_however_it_ends(transactional_db, ending):
    begun = threading.Event()

    def first():
        with transaction.atomic():
            Job.objects.create(kind="first")
            begun.set()
            time.sleep(0.05)
            assert DatabaseWrapper._turn.locked()
            transaction.set_rollback(ending == "rollback")
            if ending == "close":
                connection.close()
        connection.close()

    with ThreadPoolExecutor(1) as pool:
        running = pool.submit(first)
        begun.wait()
        with transaction.atomic():
            assert connection._has_turn
            assert Job.objects.count() == (ending == "commit")
        running.result()
    assert not DatabaseWrapper._turn.locked()
