"""Runs: launching, following, renaming and deleting them."""

from typing import Any

from django.urls import path
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import mixins, serializers
from rest_framework.exceptions import APIException
from rest_framework.request import Request
from rest_framework.response import Response

from analysis import kinds, runs
from analysis.explorer.view import PARAMETERS, View
from analysis.models import Run, RunQuerySet
from analysis.preview import preview
from limner.blocks import BLOCKS
from limner.clustering.settings import LONGEST_NAME
from limner.complexity import SUBSETS
from limner.figures.files import FORMATS
from limner.recipes import RECIPES
from studies.access import READERS
from studies.api.base import StudyView
from studies.jobs import queue
from studies.models import Job

VIEW_PARAMETERS = [OpenApiParameter(name, description=meaning) for name, meaning in PARAMETERS.items()]
FORMAT = OpenApiParameter("format", enum=FORMATS, default="csv", description="Pictures need the `pictures` extra.")
CLUSTERS = OpenApiParameter("clusters", int, description=PARAMETERS["clusters"])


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
    name = serializers.CharField(required=False, max_length=LONGEST_NAME)


class AnyLaunchSerializer(LaunchSerializer):
    kind = serializers.ChoiceField(kinds.KINDS, required=False, help_text="`cluster` by default.")
    blocks = serializers.DictField(
        child=serializers.FloatField(min_value=0), required=False, help_text="A model’s default is complexity."
    )
    target = serializers.CharField(required=False, help_text="To classify: a variable’s key, or `answer.CODE`.")
    classes = serializers.ListField(child=serializers.CharField(), required=False, help_text="Those to keep.")
    model = serializers.ChoiceField(["best", "paper"], required=False)
    metrics = serializers.ChoiceField(list(SUBSETS), required=False, help_text="Of the complexity block.")


class BlockPreviewSerializer(serializers.Serializer):
    block = serializers.CharField()
    remaining = serializers.IntegerField(help_text="With the filter and this block alone.")
    left_out = serializers.DictField(child=serializers.IntegerField(), help_text="Drawings by reason.")


class RunPreviewSerializer(serializers.Serializer):
    drawings = serializers.IntegerField(help_text="In the study.")
    excluded = serializers.IntegerField(help_text="By a lead.")
    outside_filter = serializers.IntegerField()
    blocks = BlockPreviewSerializer(many=True)
    remaining = serializers.IntegerField(help_text="With the filter and every block.")
    unmeasured = serializers.IntegerField(help_text="Of those remaining. Some may turn out to be blank.")


class RunNameSerializer(serializers.Serializer):
    name = serializers.CharField(max_length=LONGEST_NAME)


class RunSerializer(serializers.ModelSerializer):
    status = serializers.CharField(source="job.public_status", help_text="queued, running, done, failed or cancelled")
    progress = serializers.FloatField(source="job.progress")
    message = serializers.CharField(source="job.message", allow_blank=True)
    error = serializers.CharField(source="job.error", allow_blank=True)

    class Meta:
        model = Run
        fields = [
            *("id", "kind", "name", "status", "progress", "message", "error"),
            *("settings", "software", "created", "summary", "cluster_names"),
        ]

    def to_representation(self, run: Run) -> dict[str, Any]:
        access = self.context["access"]
        shown = super().to_representation(run) | {"error": runs.error_for(access, run)}
        shown["settings"] = run.settings | {"filter": runs.filter_for(access, run.settings["filter"])}
        shown["summary"] = run.summary and run.summary | {"settings": shown["settings"]}
        return shown


class RunDetailSerializer(RunSerializer):
    out_of_date = serializers.SerializerMethodField()

    class Meta(RunSerializer.Meta):
        fields = [*RunSerializer.Meta.fields, "out_of_date"]

    def get_out_of_date(self, run: Run) -> bool:
        return kinds.is_out_of_date(run)


@extend_schema(tags=["runs"])
class RunView(StudyView):
    roles = {"GET": READERS}
    serializer_class: type[serializers.Serializer] = RunDetailSerializer

    def get_queryset(self) -> RunQuerySet:
        return Run.objects.visible_to(self.access)

    def finished_run(self) -> Run:
        run = self.get_object()
        if run.job.status != Job.Status.DONE:
            raise NotFinished
        return run

    def view(self) -> View:
        return View(self.access, self.finished_run(), self.request.query_params)

    def whole_view(self) -> View:
        return View.whole(self.access, self.finished_run(), self.request.query_params.get("clusters", ""))


class AnyRunView(RunView):
    def get_queryset(self) -> RunQuerySet:
        return kinds.all_runs(self.access)


class RunList(mixins.ListModelMixin, AnyRunView):
    serializer_class = RunSerializer

    def get(self, request: Request, slug: str) -> Response:
        return self.list(request)

    @extend_schema(request=AnyLaunchSerializer, responses={202: RunSerializer})
    def post(self, request: Request, slug: str) -> Response:
        """Launch a run. It first computes any features that are missing."""
        return Response(self.get_serializer(kinds.launch(self.access, request.data)).data, status=202)


class RunPreview(RunView):
    @extend_schema(request=LaunchSerializer, responses=RunPreviewSerializer)
    def post(self, request: Request, slug: str) -> Response:
        """How many drawings a run with these settings would have, and why others would drop out."""
        return Response(preview(self.access.study, request.data))


class RunDetail(AnyRunView):
    def get(self, request: Request, slug: str, pk: int) -> Response:
        return Response(self.get_serializer(self.get_object()).data)

    @extend_schema(request=RunNameSerializer)
    def patch(self, request: Request, slug: str, pk: int) -> Response:
        """Rename the run."""
        run = self.get_object()
        runs.rename(run, self.parsed(RunNameSerializer)["name"])
        return Response(self.get_serializer(run).data)

    def delete(self, request: Request, slug: str, pk: int) -> Response:
        runs.delete_run(self.get_object())
        return Response(status=204)


class RunCancel(AnyRunView):
    @extend_schema(request=None)
    def post(self, request: Request, slug: str, pk: int) -> Response:
        queue.cancel(self.get_object().job)
        return Response(self.get_serializer(self.get_object()).data)


class RunAgain(RunView):
    serializer_class = RunSerializer

    @extend_schema(request=None, responses={202: RunSerializer})
    def post(self, request: Request, slug: str, pk: int) -> Response:
        """Launch the same settings on the drawings as they are now. Variables in the query narrow the filter."""
        view = self.view()
        return Response(self.get_serializer(runs.launch_again(self.access, view.run, view.filter())).data, status=202)


urlpatterns = [
    path("runs/", RunList.as_view(), name="runs"),
    path("runs/<int:pk>/", RunDetail.as_view(), name="run"),
    path("runs/<int:pk>/cancel/", RunCancel.as_view(), name="run-cancel"),
    path("runs/<int:pk>/rerun/", RunAgain.as_view(), name="run-again"),
    path("runs/preview/", RunPreview.as_view(), name="run-preview"),
]
