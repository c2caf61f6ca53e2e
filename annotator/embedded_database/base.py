"""SQLite, with a process's transactions queued for its one write lock.

Left to itself, SQLite has each waiter sleep and try again, for up to 100 ms at a time, while the lock lies idle.
"""

import os
import threading

from django.db.backends.sqlite3 import base

# After this, a transaction leaves the queue and waits in SQLite, which has the time limit.
LONGEST_WAIT_S = 5


class DatabaseWrapper(base.DatabaseWrapper):
    _turn = threading.Lock()
    _has_turn = False

    def _start_transaction_under_autocommit(self) -> None:
        self._has_turn = self._turn.acquire(timeout=LONGEST_WAIT_S)
        try:
            super()._start_transaction_under_autocommit()  # type: ignore[misc]
        except BaseException:
            self._pass_turn()
            raise

    def _commit(self) -> None:
        try:
            super()._commit()  # type: ignore[misc]
        finally:
            self._pass_turn()

    def _rollback(self) -> None:
        try:
            super()._rollback()  # type: ignore[misc]
        finally:
            self._pass_turn()

    def _close(self) -> None:
        self._pass_turn()
        super()._close()  # type: ignore[misc]

    def _pass_turn(self) -> None:
        if self._has_turn:
            self._has_turn = False
            self._turn.release()


# A worker may be forked while another thread has the turn.
os.register_at_fork(after_in_child=lambda: setattr(DatabaseWrapper, "_turn", threading.Lock()))
