from django.urls import include, path

PROJECT_SECTIONS = ("exchange", "prefill", "review", "quality", "records", "releases", "fnol")

handler500 = "annotator.server.failures.failure_page"
urlpatterns = [
    path("api/", include("api.urls")),
    path("", include("annotator.pages.urls")),
    path("", include("annotator.pages.operations.urls")),
    *(path("p/<slug:slug>/", include(f"annotator.pages.{section}.urls")) for section in PROJECT_SECTIONS),
]
