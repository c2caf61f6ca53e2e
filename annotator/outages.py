"""Failures that pass by themselves, as the API and pages both explain them."""

import errno
from typing import NamedTuple

from django.db import InterfaceError, OperationalError

from annotator.errors import StorageAway


class Outage(NamedTuple):
    status: int
    message: str


def outage_behind(error: BaseException | None) -> Outage | None:
    if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT):
        return Outage(507, "The server's disk is full. Nothing was lost; try again once it has room.")
    if isinstance(error, StorageAway):
        return Outage(503, "The storage is not available just now. Try again.")
    if isinstance(error, OperationalError | InterfaceError):
        return Outage(503, "The database is not available just now. Try again.")
    return None
