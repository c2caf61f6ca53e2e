"""Every error is `{"detail": "one message for a person"}`."""

import logging
from typing import Any

from django.core.exceptions import RequestDataTooBig
from django.http import UnreadablePostError
from rest_framework.exceptions import ValidationError
from rest_framework.response import Response
from rest_framework.views import exception_handler

from annotator.errors import Conflict, CrashmarkError, NotAllowed
from annotator.outages import outage_behind

log = logging.getLogger(__name__)
STATUSES = {NotAllowed: 403, Conflict: 409, CrashmarkError: 400}


def explain(error: Exception, context: dict[str, Any]) -> Response | None:
    if isinstance(error, CrashmarkError):
        return Response(
            {"detail": str(error)}, next(code for kind, code in STATUSES.items() if isinstance(error, kind))
        )
    if isinstance(error, ValidationError):
        return Response({"detail": _flatten(error.detail)}, 400)
    if isinstance(error, RequestDataTooBig):
        return Response({"detail": "The request is too large."}, 413)
    if isinstance(error, UnreadablePostError):
        return Response({"detail": "The request was cut short, and none of it was used. Send it again."}, 408)
    if outage := outage_behind(error):
        log.error("%s (%s)", outage.message, error)
        return Response({"detail": outage.message}, outage.status)
    return exception_handler(error, context)


def _flatten(detail: Any) -> str:
    if isinstance(detail, dict):
        named = ((str(name), _flatten(problem)) for name, problem in detail.items())
        return " ".join(text if name == "non_field_errors" else f"{name}: {text}" for name, text in named)
    return " ".join(map(_flatten, detail)) if isinstance(detail, list) else str(detail)
