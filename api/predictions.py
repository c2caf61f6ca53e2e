"""Models: running them, choosing what annotators see, two-pass and its consent, and scores."""

from typing import Any

from django.http import Http404, HttpResponse, StreamingHttpResponse
from django.urls import path
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework.generics import get_object_or_404
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.errors import CrashmarkError
from annotator.exchange.exports.download import download
from annotator.exchange.exports.kinds import export_start
from annotator.exchange.exports.predictions import ModelScope
from annotator.exchange.imports.kinds import import_run
from annotator.exchange.imports.predictions import NamedUpload
from annotator.prefill.actions.batches import batch_start, runs_cancel, runs_retry
from annotator.prefill.actions.setup import setup_update
from annotator.prefill.actions.two_pass import consent_give, consent_withdraw, masks_set, redaction_set, two_pass_update
from annotator.prefill.models import Batch, Setup
from annotator.prefill.plans import batch_plan
from annotator.prefill.queries import runs_of, setup_of, standings
from annotator.prefill.two_pass.previews import is_stale, preview_file, preview_request
from annotator.tables import TableError
from annotator.training.comparison import comparison_of
from annotator.training.showing import predictions_show, preview_show, runs_show
from annotator.training.truth import scored_videos
from api import prediction_serializers as shapes
from api.base import ProjectResource, VideoResource
from api.exchange import ImportedSerializer, RefusalSerializer, sent_file

UNCACHED = {"Cache-Control": "no-store"}


class Models(ProjectResource):
    pagination_class = None

    @extend_schema(operation_id="projects_models_list", responses=shapes.ModelSummarySerializer(many=True))
    def get(self, request: Request, slug: str) -> Response:
        """Every model that has predictions, scored against the settled labels."""
        return Response(
            shapes.ModelSummarySerializer(list(comparison_of(self.project).models.values()), many=True).data
        )


class Model(ProjectResource):
    @extend_schema(responses=shapes.ModelReportSerializer)
    def get(self, request: Request, slug: str, model: str) -> Response:
        """One model's scores, time bias and breakdowns."""
        report = comparison_of(self.project).models.get(model)
        if report is None:
            raise Http404("No model of that name has predictions in this project.")
        return Response(shapes.ModelReportSerializer(report).data)


class ModelPredictions(ProjectResource):
    parser_classes = (MultiPartParser,)

    @extend_schema(parameters=[shapes.ModelNameSerializer], responses={(200, "text/csv"): OpenApiTypes.BINARY})
    def get(self, request: Request, slug: str) -> StreamingHttpResponse:
        """The `predictions` export, for one model."""
        scope = ModelScope(self.project, **self.read(shapes.ModelNameSerializer, request.query_params))
        return download(export_start(actor=self.user, kind="predictions", scope=scope))

    @extend_schema(
        parameters=[shapes.ModelNameSerializer],
        request={"text/csv": OpenApiTypes.BINARY},
        responses={200: ImportedSerializer, 400: RefusalSerializer},
    )
    def post(self, request: Request, slug: str) -> Response:
        """The `predictions` import, under the model's name given."""
        name = self.read(shapes.ModelNameSerializer, request.query_params)
        upload = NamedUpload(self.user, self.project, sent_file(request), **name)
        try:
            return Response(ImportedSerializer(import_run(kind="predictions", upload=upload)).data)
        except TableError as error:
            return Response({"detail": str(error), "problems": list(map(vars, error.problems))}, 400)


class VideoPredictions(VideoResource):
    pagination_class = None

    @extend_schema(responses=shapes.StoredPredictionSerializer(many=True))
    def get(self, request: Request, id: str) -> Response:
        """Each model's latest prediction. After this, your own vote on the video is not blind."""
        predictions = predictions_show(self.user, self.video)
        return Response(shapes.StoredPredictionSerializer(predictions, many=True).data, headers=UNCACHED)


class Prefill(ProjectResource):
    @extend_schema(responses=shapes.PrefillSerializer)
    def get(self, request: Request, slug: str) -> Response:
        """What runs on new videos, and what annotators see."""
        return Response(shapes.PrefillSerializer(setup_of(self.project.pk)).data)

    @extend_schema(request=shapes.PrefillSerializer, responses=shapes.PrefillSerializer)
    def patch(self, request: Request, slug: str) -> Response:
        """Owners only."""
        values = self.read(shapes.PrefillSerializer, partial=True)
        return Response(shapes.PrefillSerializer(setup_update(actor=self.user, project=self.project, **values)).data)


class NewBatch(ProjectResource):
    def choice(self) -> dict[str, Any]:
        choice = self.read(shapes.NewBatchSerializer)
        videos = scored_videos(self.project) if choice.pop("settled_only") else self.project.videos.all()
        if "videos" in choice:
            named = self.project.videos.filter(uid__in=choice["videos"]).values_list("uid", flat=True)
            if unknown := set(choice["videos"]) - set(named):
                raise CrashmarkError(f"This project has no video {min(unknown)}.")
            videos = videos.filter(uid__in=choice["videos"])
        return choice | {"videos": videos}


class Estimate(NewBatch):
    @extend_schema(request=shapes.NewBatchSerializer, responses=shapes.PlanSerializer)
    def post(self, request: Request, slug: str) -> Response:
        """What such a batch would cover and cost. Starts nothing."""
        return Response(shapes.PlanSerializer(batch_plan(self.project, **self.choice())).data)


class Batches(NewBatch):
    serializer_class = shapes.BatchSerializer

    @extend_schema(responses=shapes.BatchSerializer(many=True))
    def get(self, request: Request, slug: str) -> Response:
        """The newest first."""
        return self.page_of(self.project.batches.order_by("-pk"))

    @extend_schema(request=shapes.NewBatchSerializer, responses={201: shapes.BatchSerializer})
    def post(self, request: Request, slug: str) -> Response:
        """Runs a predictor on the videos named, or else on all that it has not predicted."""
        batch = batch_start(actor=self.user, project=self.project, **self.choice())
        return Response(shapes.BatchSerializer(standings([batch])[0]).data, 201)

    def paginate_queryset(self, batches: Any) -> Any:
        return standings(super().paginate_queryset(batches) or [])


class OneBatch(ProjectResource):
    @property
    def batch(self) -> Batch:
        return get_object_or_404(self.project.batches.all(), pk=self.kwargs["batch"])

    def standing(self) -> Response:
        return Response(shapes.BatchSerializer(standings([self.batch])[0]).data)

    def which(self) -> dict[str, Any]:
        uid = self.read(shapes.OneVideoSerializer).get("video")
        video = uid and get_object_or_404(self.batch.runs.all(), video__uid=uid).video
        return {"actor": self.user, "batch": self.batch, "video": video}


class BatchStanding(OneBatch):
    @extend_schema(responses=shapes.BatchSerializer)
    def get(self, request: Request, slug: str, batch: int) -> Response:
        """Its progress and spending, and why it stopped."""
        return self.standing()


class Runs(OneBatch):
    serializer_class = shapes.RunSerializer

    @extend_schema(parameters=[shapes.RunFilter], responses=shapes.RunSerializer(many=True))
    def get(self, request: Request, slug: str, batch: int) -> Response:
        """Its videos. After this, your own vote on one that fell back is not blind."""
        return self.page_of(runs_of(self.batch, **self.read(shapes.RunFilter, request.query_params)))

    def paginate_queryset(self, runs: Any) -> Any:
        return runs_show(self.user, super().paginate_queryset(runs) or [])


class Cancel(OneBatch):
    @extend_schema(request=shapes.OneVideoSerializer, responses=shapes.BatchSerializer)
    def post(self, request: Request, slug: str, batch: int) -> Response:
        """Stops what is queued or running."""
        runs_cancel(**self.which())
        return self.standing()


class Retry(OneBatch):
    @extend_schema(request=shapes.OneVideoSerializer, responses=shapes.BatchSerializer)
    def post(self, request: Request, slug: str, batch: int) -> Response:
        """Queues what failed or was cancelled. Calls already answered are not paid for again."""
        runs_retry(**self.which())
        return self.standing()


def _two_pass(setup: Setup) -> Response:
    return Response(shapes.TwoPassSerializer(setup).data)


class TwoPass(ProjectResource):
    @extend_schema(responses=shapes.TwoPassSerializer)
    def get(self, request: Request, slug: str) -> Response:
        """Its settings, spending and consent."""
        return _two_pass(setup_of(self.project.pk))

    @extend_schema(request=shapes.TwoPassChangeSerializer, responses=shapes.TwoPassSerializer)
    def patch(self, request: Request, slug: str) -> Response:
        """Owners only. Naming other hosts voids the consent, and only the administrator may give any address."""
        values = self.read(shapes.TwoPassChangeSerializer)
        return _two_pass(two_pass_update(actor=self.user, project=self.project, **values))


class Consent(ProjectResource):
    @extend_schema(request=shapes.ConsentSerializer, responses=shapes.TwoPassSerializer)
    def put(self, request: Request, slug: str) -> Response:
        """An owner agrees to sending footage to these hosts."""
        return _two_pass(consent_give(actor=self.user, project=self.project, **self.read(shapes.ConsentSerializer)))

    @extend_schema(responses={200: shapes.TwoPassSerializer})
    def delete(self, request: Request, slug: str) -> Response:
        """An owner withdraws it, which stops queued and running work."""
        return _two_pass(consent_withdraw(actor=self.user, project=self.project))


class Redaction(ProjectResource):
    @extend_schema(request=shapes.RedactionSerializer, responses=shapes.TwoPassSerializer)
    def put(self, request: Request, slug: str) -> Response:
        """An owner turns the hiding of faces, plates and masks off or on."""
        return _two_pass(redaction_set(actor=self.user, project=self.project, **self.read(shapes.RedactionSerializer)))


class Masks(VideoResource):
    @extend_schema(responses=shapes.MasksSerializer)
    def get(self, request: Request, id: str) -> Response:
        """What redaction always paints black on this video's camera."""
        return Response({"masks": self.video.masks})

    @extend_schema(request=shapes.MasksSerializer, responses=shapes.MasksSerializer)
    def put(self, request: Request, id: str) -> Response:
        """Replaces them, for all of the camera's videos."""
        if self.video.camera is None:
            raise CrashmarkError("Masks belong to a camera, and this video has none.")
        camera = masks_set(actor=self.user, camera=self.video.camera, **self.read(shapes.MasksSerializer))
        return Response({"masks": camera.masks})


class TwoPassPreview(VideoResource):
    @extend_schema(responses=shapes.PreviewSerializer)
    def get(self, request: Request, id: str) -> Response:
        """What two-pass would send. After this, your own vote on the video is not blind."""
        preview = preview_show(self.user, self.video)
        if preview is None:
            raise Http404("No preview of this video has been asked for.")
        shown = {name: getattr(preview, name) for name in ("state", "error", "requests")}
        return Response(shown | {"stale": is_stale(preview)}, headers=UNCACHED)

    @extend_schema(request=None, responses={202: None})
    def post(self, request: Request, id: str) -> Response:
        """Queues a new preview. Nothing is sent."""
        preview_request(actor=self.user, video=self.video)
        return Response(status=202)


class PreviewFile(VideoResource):
    @extend_schema(operation_id="videos_preview_file", responses={(200, "*/*"): OpenApiTypes.BINARY})
    def get(self, request: Request, id: str, name: str) -> HttpResponse:
        """One picture or clip of the preview, byte for byte."""
        found = preview_show(self.user, self.video) and preview_file(self.video, name)
        if not found:
            raise Http404
        return HttpResponse(*found, headers=UNCACHED)


urlpatterns = [
    path("projects/<slug:slug>/models", Models.as_view()),
    path("projects/<slug:slug>/models/<path:model>", Model.as_view()),
    path("projects/<slug:slug>/predictions", ModelPredictions.as_view(), name="api-model-predictions"),
    path("projects/<slug:slug>/prefill", Prefill.as_view()),
    path("projects/<slug:slug>/batches", Batches.as_view()),
    path("projects/<slug:slug>/batches/estimate", Estimate.as_view()),
    path("projects/<slug:slug>/batches/<int:batch>", BatchStanding.as_view()),
    path("projects/<slug:slug>/batches/<int:batch>/runs", Runs.as_view()),
    path("projects/<slug:slug>/batches/<int:batch>/cancel", Cancel.as_view()),
    path("projects/<slug:slug>/batches/<int:batch>/retry", Retry.as_view()),
    path("projects/<slug:slug>/two-pass", TwoPass.as_view()),
    path("projects/<slug:slug>/two-pass/consent", Consent.as_view()),
    path("projects/<slug:slug>/two-pass/redaction", Redaction.as_view()),
    path("videos/<uuid:id>/predictions", VideoPredictions.as_view()),
    path("videos/<uuid:id>/masks", Masks.as_view()),
    path("videos/<uuid:id>/preview", TwoPassPreview.as_view()),
    path("videos/<uuid:id>/preview/<str:name>", PreviewFile.as_view(), name="api-preview-file"),
]
