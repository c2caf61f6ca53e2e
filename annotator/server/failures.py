"""The page that a failed request gets."""

import sys

from django.http import HttpRequest, HttpResponse
from django.template.loader import render_to_string
from django.views.defaults import server_error

from annotator.outages import outage_behind


def failure_page(request: HttpRequest) -> HttpResponse:
    """Django calls it while handling the exception. It renders without the request, which could need the database."""
    if outage := outage_behind(sys.exception()):
        return HttpResponse(render_to_string("outage.html", {"outage": outage}), status=outage.status)
    return server_error(request)
