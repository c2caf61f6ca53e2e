"""S3-compatible storage."""

import errno
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, BinaryIO

from boto3.exceptions import Boto3Error
from botocore import exceptions
from django.core.files import File
from smart_open.s3 import Reader
from storages.backends.s3 import S3Storage

from annotator.errors import StorageAway

# Each seek starts a new request, so one that asked for the whole rest of a video would waste most of it.
RANGE_BYTES = 8 * 2**20


@contextmanager
def as_os_error(location: str | None = None) -> Iterator[None]:
    """Commands and jobs then explain a bucket's failure as they do a disk's."""
    try:
        yield
    except (Boto3Error, exceptions.BotoCoreError, exceptions.ClientError) as error:
        raise (StorageAway if _is_passing(error) else OSError)(errno.EIO, str(error).rstrip("."), location) from error
    except OSError as error:
        # smart_open wraps the bucket's refusals.
        if _is_passing(getattr(error, "backend_error", None)):
            raise StorageAway(errno.EIO, str(error), location) from error
        raise


def _is_passing(error: Exception | None) -> bool:
    return isinstance(error, exceptions.ConnectionError | exceptions.HTTPClientError) or _status(error) >= 500


def _status(error: Exception | None) -> int:
    return error.response["ResponseMetadata"]["HTTPStatusCode"] if isinstance(error, exceptions.ClientError) else 0


class _Reader(Reader):
    read = as_os_error()(Reader.read)
    seek = as_os_error()(Reader.seek)


@as_os_error()
def open_object(client: Any, bucket: str, key: str) -> BinaryIO:
    """A seekable file that fetches only what is read."""
    try:
        return _Reader(bucket, key, client=client, range_chunk_size=RANGE_BYTES)  # type: ignore[return-value]
    except OSError as error:
        if _status(getattr(error, "backend_error", None)) == 404:
            raise FileNotFoundError(2, "No such object", f"s3://{bucket}/{key}") from error
        raise


class BucketStorage(S3Storage):
    _save = as_os_error()(S3Storage._save)
    delete = as_os_error()(S3Storage.delete)
    exists = as_os_error()(S3Storage.exists)
    listdir = as_os_error()(S3Storage.listdir)
    size = as_os_error()(S3Storage.size)

    def _open(self, name: str, mode: str = "rb") -> File:
        """The library's own files download the whole object before the first byte can be read."""
        return File(open_object(self.connection.meta.client, self.bucket_name, self._normalize_name(name)), name)
