"""Runs an action for a page, so that what it refuses is shown to the person.

form = posted(request, RenameForm)
if form.is_valid():
    with errors_on(form):
        project_update(actor=request.user, project=request.project, **form.cleaned_data)
        return redirect("settings", request.project.slug)
return render(request, "projects/settings.html", {"form": form})
"""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

from django.contrib import messages
from django.forms import BaseForm, MultipleChoiceField
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.http import url_has_allowed_host_and_scheme

from annotator.errors import CrashmarkError

AnyForm = TypeVar("AnyForm", bound=BaseForm)


def posted(request: HttpRequest, form_class: type[AnyForm], *, button: str = "", **options: Any) -> AnyForm:
    """Bound on a POST, and otherwise blank. On a page of several forms, `button` names this one's submit button."""
    if request.method == "POST" and (not button or button in request.POST):
        return form_class(data=request.POST, files=request.FILES, **options)
    return form_class(**options)


def posted_edits(request: HttpRequest, form_class: type[AnyForm], **options: Any) -> AnyForm:
    """As `posted`, for a form of stored values. A field left alone takes whatever has been stored meanwhile."""
    form = posted(request, form_class, **options)
    for field in form.visible_fields():
        field.field.show_hidden_initial = True
    if form.is_bound:
        edited, data = form.changed_data, request.POST.copy()
        for field in form.visible_fields():
            # An empty list of choices leaves no hidden input.
            several = isinstance(field.field, MultipleChoiceField)
            stored = field.initial if several else [field.initial]
            if (several or field.html_initial_name in data) and field.name not in edited:
                data.setlist(field.html_name, stored)
            data.setlist(field.html_initial_name, stored)
        form.data = data
        del form.changed_data  # from here on, it compares with what is stored
    return form


@contextmanager
def errors_on(form: BaseForm, field: str | None = None) -> Iterator[None]:
    try:
        yield
    except CrashmarkError as error:
        form.add_error(field, str(error))


@contextmanager
def errors_as_messages(request: HttpRequest) -> Iterator[None]:
    """For a button with no form to show again."""
    try:
        yield
    except CrashmarkError as error:
        messages.error(request, str(error))


def next_url(request: HttpRequest) -> str:
    """The address in the posted `next` field, if it is one of ours."""
    url = request.POST.get("next", "")
    return url if url.startswith("/") and url_has_allowed_host_and_scheme(url, None) else ""


def redirect_back(request: HttpRequest, name: str, *arguments: Any) -> HttpResponse:
    """To the page that the form came from, or else to the named one."""
    return redirect(url) if (url := next_url(request)) else redirect(name, *arguments)
