"""What classification and preference runs predicted. `POST runs/` launches them."""

from typing import Any

from django.db.models import QuerySet
from django.http import StreamingHttpResponse
from django.shortcuts import get_object_or_404
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from analysis.api.runs import NotFinished
from analysis.models import Run
from learning import predictions
from learning.labelling import request_labels
from learning.models import ItemPrediction, Prediction
from learning.runs import model_runs
from limner.learning.settings import PREFERENCE
from limner.tables import csv_chunks
from studies.access import READERS
from studies.api.base import StudyView, download
from studies.api.jobs import JobSerializer
from studies.models import Job

SELECTION = [
    OpenApiParameter("show", enum=list(predictions.SHOWN), description="`new` is what the trained model labelled."),
    OpenApiParameter("actual", description="A class."),
    OpenApiParameter("predicted", description="A class."),
]


class PredictionSerializer(serializers.Serializer):
    id = serializers.IntegerField(help_text="The drawing's.")
    drawing = serializers.CharField()
    actual = serializers.CharField(allow_null=True, help_text="Null for a drawing that the run did not learn from.")
    predicted = serializers.CharField()
    confidence = serializers.FloatField()
    held_out = serializers.BooleanField()


class ItemPredictionSerializer(serializers.ModelSerializer):
    drawings = serializers.ListField(source="drawing_ids", child=serializers.IntegerField())

    class Meta:
        model = ItemPrediction
        fields = ["item", "drawings", "key", "chosen", "confidence", "principle"]


@extend_schema(tags=["models"])
class ModelView(StudyView):
    roles = {"GET": READERS}
    serializer_class: type[serializers.Serializer] = PredictionSerializer

    def get_queryset(self) -> QuerySet[Run]:
        return model_runs(self.access)

    def finished_run(self) -> Run:
        run = get_object_or_404(self.get_queryset(), pk=self.kwargs["pk"])
        if run.job.status != Job.Status.DONE:
            raise NotFinished
        return run

    def choices(self, run: Run) -> QuerySet[ItemPrediction]:
        return ItemPrediction.objects.visible_to(self.access).filter(run=run)

    def described(self, run: Run, row: Prediction) -> dict[str, Any]:
        classes = (run.summary or {})["classes"]
        return {
            "id": row.drawing_id,
            "drawing": row.drawing.name_for(self.access),
            "actual": None if row.actual is None else classes[row.actual],
            "predicted": classes[row.predicted],
            "confidence": row.confidence,
            "held_out": row.actual is not None,
        }


class PredictionList(ModelView):
    @extend_schema(parameters=SELECTION, responses=PredictionSerializer(many=True))
    def get(self, request: Request, slug: str, pk: int) -> Response:
        """A classification run's predictions, most confident first."""
        run = self.finished_run()
        page = self.paginate_queryset(predictions.selected(self.access, run, request.query_params.dict())) or []
        return self.get_paginated_response([self.described(run, row) for row in page])


class ChoiceList(ModelView):
    @extend_schema(responses=ItemPredictionSerializer(many=True))
    def get(self, request: Request, slug: str, pk: int) -> Response:
        """What a preference run chose in each held-out item."""
        page = self.paginate_queryset(self.choices(self.finished_run()))
        return self.get_paginated_response(ItemPredictionSerializer(page, many=True).data)


class PredictionTable(ModelView):
    @extend_schema(parameters=SELECTION, responses={(200, "text/csv"): OpenApiTypes.STR})
    def get(self, request: Request, slug: str, pk: int) -> StreamingHttpResponse:
        """A row for each drawing or, for a preference run, each item."""
        run = self.finished_run()
        if run.kind == PREFERENCE:
            header = ["first", "second", "third", "key", "chosen", "confidence", "principle"]
            rows = (self._item_cells(row) for row in self.choices(run).select_related(*header[:3]))
        else:
            header = list(PredictionSerializer().fields)
            found = predictions.selected(self.access, run, request.query_params.dict())
            rows = (list(self.described(run, row).values()) for row in found.iterator(2000))
        self.access.log("export", f"The predictions of run {run.pk}")
        name = self.access.study.file_name("predictions.csv")
        return download(csv_chunks(header, rows), name, "text/csv; charset=utf-8")

    def _item_cells(self, row: ItemPrediction) -> list[Any]:
        names = [drawing.name_for(self.access) for drawing in row.drawings]
        return [*[*names, None][:3], names[row.key], names[row.chosen], row.confidence, row.principle]


class Label(ModelView):
    @extend_schema(request=None, responses={202: JobSerializer})
    def post(self, request: Request, slug: str, pk: int) -> Response:
        """Have the trained model label every drawing that it did not learn from. No variable is changed."""
        return Response(JobSerializer(request_labels(self.finished_run())).data, status=202)
