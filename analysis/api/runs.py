"""Runs: launching, following and downloading them."""

from django.db.models import QuerySet
from django.http import StreamingHttpResponse
from django.urls import path
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import mixins, serializers
from rest_framework.exceptions import APIException
from rest_framework.request import Request
from rest_framework.response import Response

from analysis import runs
from analysis.explorer.view import PARAMETERS, View
from analysis.models import Run
from analysis.points import points
from limner.blocks import BLOCKS
from limner.recipes import RECIPES
from limner.tables import csv_chunks
from studies.access import READERS
from studies.api.base import StudyView, download
from studies.jobs import queue
from studies.models import Job

VIEW_PARAMETERS = [OpenApiParameter(name, description=meaning) for name, meaning in PARAMETERS.items()]


class NotFinished(APIException):
    status_code = 409
    default_detail = "This run has no result yet."


class LaunchSerializer(serializers.Serializer):
    """For the schema only: `RunSettings` checks the body, as it does for `limner cluster`."""

    blocks = serializers.DictField(child=serializers.FloatField(min_value=0), help_text=f"Of {', '.join(BLOCKS)}.")
    theta = serializers.DictField(child=serializers.FloatField(min_value=0), required=False)
    recipe = serializers.ChoiceField(RECIPES, required=False)
    clusters = serializers.IntegerField(min_value=2, required=False)
    max_clusters = serializers.IntegerField(min_value=2, required=False)
    seed = serializers.IntegerField(min_value=0, required=False)
    filter = serializers.DictField(required=False, help_text="Variables, each with a value or a list of values.")
    subject = serializers.CharField(required=False, help_text="The code of a box item to take as the main figure.")
    name = serializers.CharField(required=False, max_length=200)


class RunSerializer(serializers.ModelSerializer):
    status = serializers.CharField(source="job.public_status", help_text="queued, running, done, failed or cancelled")
    progress = serializers.FloatField(source="job.progress")
    message = serializers.CharField(source="job.message")
    error = serializers.CharField(source="job.error")

    class Meta:
        model = Run
        fields = [
            *("id", "kind", "name", "status", "progress", "message", "error"),
            *("settings", "software", "created", "summary"),
        ]


class RunDetailSerializer(RunSerializer):
    out_of_date = serializers.SerializerMethodField()

    class Meta(RunSerializer.Meta):
        fields = [*RunSerializer.Meta.fields, "out_of_date"]

    def get_out_of_date(self, run: Run) -> bool:
        return runs.is_out_of_date(run)


@extend_schema(tags=["runs"])
class RunView(StudyView):
    roles = {"GET": READERS}
    serializer_class: type[serializers.Serializer] = RunDetailSerializer

    def get_queryset(self) -> QuerySet[Run]:
        return Run.objects.visible_to(self.access)

    def view(self) -> View:
        run = self.get_object()
        if run.job.status != Job.Status.DONE:
            raise NotFinished
        return View(self.access, run, self.request.query_params)


class RunList(mixins.ListModelMixin, RunView):
    serializer_class = RunSerializer

    def get(self, request: Request, slug: str) -> Response:
        return self.list(request)

    @extend_schema(request=LaunchSerializer, responses={202: RunSerializer})
    def post(self, request: Request, slug: str) -> Response:
        """Launch a run. It first computes any features that are missing."""
        return Response(RunSerializer(runs.launch(self.access, request.data)).data, status=202)


class RunDetail(RunView):
    def get(self, request: Request, slug: str, pk: int) -> Response:
        return Response(self.get_serializer(self.get_object()).data)

    def delete(self, request: Request, slug: str, pk: int) -> Response:
        runs.delete_run(self.get_object())
        return Response(status=204)


class RunCancel(RunView):
    @extend_schema(request=None)
    def post(self, request: Request, slug: str, pk: int) -> Response:
        queue.cancel(self.get_object().job)
        return Response(self.get_serializer(self.get_object()).data)


class RunPoints(RunView):
    @extend_schema(parameters=VIEW_PARAMETERS, responses={(200, "text/csv"): OpenApiTypes.STR})
    def get(self, request: Request, slug: str, pk: int) -> StreamingHttpResponse:
        """A row per drawing: its name, cluster, coordinates and variables."""
        table = points(self.view())
        rows = zip(*table.values(), strict=True)
        return download(csv_chunks(list(table), rows), "points.csv", "text/csv; charset=utf-8")


urlpatterns = [
    path("runs/", RunList.as_view(), name="runs"),
    path("runs/<int:pk>/", RunDetail.as_view(), name="run"),
    path("runs/<int:pk>/cancel/", RunCancel.as_view(), name="run-cancel"),
    path("runs/<int:pk>/points.csv", RunPoints.as_view(), name="run-points"),
]
