"""Failures whose message is written for the user. Pages, the API and commands all show it as it is."""


class CrashmarkError(Exception):
    """The request cannot be carried out; the message names the cause."""


class NotAllowed(CrashmarkError):
    """The person's role does not permit this."""


class Conflict(CrashmarkError):
    """Something changed since the person last looked."""


class StorageAway(OSError):
    """The bucket does not answer just now. Nothing is wrong with the request or the file."""
