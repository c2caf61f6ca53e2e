from django import forms
from django.contrib import messages
from django.db.models import Count, Q
from django.forms.models import model_to_dict
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from annotator.footage.actions.describe import camera_update
from annotator.pages.access import ProjectRequest, project_page
from annotator.pages.library import chosen_filters
from annotator.pages.paging import page_of
from annotator.pages.submitting import errors_on, posted_edits
from annotator.pages.zones import PlaceForm, zone_names
from annotator.projects.models import Role


class CameraForm(PlaceForm):
    name = forms.CharField(max_length=200)
    road = forms.CharField(max_length=200, required=False, help_text="The road or junction that it watches.")


@project_page(Role.SUPERVISOR)
def cameras(request: ProjectRequest) -> HttpResponse:
    search = chosen_filters(request).get("search", "")
    found = request.project.cameras.filter(Q(name__icontains=search) | Q(road__icontains=search))
    page = page_of(request, found.annotate(video_count=Count("videos")).order_by("name"))
    return render(request, "footage/cameras.html", {"page": page, "search": search})


@project_page(Role.SUPERVISOR)
def camera(request: ProjectRequest, camera_id: int) -> HttpResponse:
    found = get_object_or_404(request.project.cameras, pk=camera_id)
    form = posted_edits(request, CameraForm, initial=model_to_dict(found))
    if form.is_valid():
        with errors_on(form):
            camera_update(actor=request.user, camera=found, **form.cleaned_data)
            messages.success(request, f"{found.name} is saved.")
            return redirect("cameras", request.project.slug)
    return render(request, "footage/camera.html", {"camera": found, "form": form, "zones": zone_names()})
