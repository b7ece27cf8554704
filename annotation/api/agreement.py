"""Agreement, disagreements and adjudication, all for leads."""

from typing import Any

from django.db.models import F, Value
from django.http import StreamingHttpResponse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotation import adjudication, agreement
from annotation.api import shapes
from annotation.api.annotating import SAVED, SavingView
from annotation.models import Agreement, Annotation, Task
from annotation.reach import task_for
from annotation.saving import as_json, send_back
from annotation.validation import MAX_TEXT
from drawings.models import Drawing
from limner.agreement.comparison import MEASURES
from limner.tables import csv_chunks
from studies.api.base import download
from studies.api.jobs import JobSerializer

STALE = OpenApiParameter("stale", bool, description="Give figures that are out of date, which otherwise get 400.")


class AgreementFigureSerializer(serializers.Serializer):
    item = serializers.CharField()
    of = serializers.ChoiceField(["presence", "count", "place", "answer"])
    measure = serializers.ChoiceField(list(MEASURES.items()))
    value = serializers.FloatField(allow_null=True)
    low = serializers.FloatField(allow_null=True, help_text="Of the 95% interval.")
    high = serializers.FloatField(allow_null=True)
    n = serializers.IntegerField(help_text="The drawings behind it.")
    reason = serializers.CharField(allow_blank=True, help_text="Why the value, or else its interval, is undefined.")


class AgreementSerializer(serializers.ModelSerializer):
    first = serializers.CharField(allow_null=True, help_text="Null in the entry for all raters.")
    second = serializers.CharField(allow_null=True)
    figures = AgreementFigureSerializer(many=True)
    up_to_date = serializers.SerializerMethodField()

    class Meta:
        model = Agreement
        fields = ["first", "second", "drawings", "nested_in", "computed", "up_to_date", "figures"]

    def get_up_to_date(self, stored: Agreement) -> bool:
        return self.context["up_to_date"]


class DisagreementSerializer(serializers.Serializer):
    drawing = serializers.IntegerField()
    code = serializers.CharField()
    disagreement = serializers.FloatField(allow_null=True, help_text="0 to 1. Null until agreement is computed.")
    disputed_items = serializers.ListField(child=serializers.CharField(), allow_null=True)
    adjudicated = serializers.BooleanField()
    up_to_date = serializers.BooleanField(help_text="Whether the ranking is.")


class RatingSerializer(shapes.ContentSerializer):
    rater = serializers.IntegerField()
    name = serializers.CharField()
    status = serializers.ChoiceField(Annotation.Status.choices)
    submitted = serializers.BooleanField(help_text="If so, the content is as last submitted; else as last saved.")
    comment = serializers.CharField(allow_blank=True)
    flagged = serializers.BooleanField()
    can_return = serializers.BooleanField()


class RatingsSerializer(serializers.Serializer):
    ratings = RatingSerializer(many=True)
    merged = shapes.ContentSerializer()
    next = serializers.IntegerField(allow_null=True, help_text="The next worst drawing that is not yet adjudicated.")


class SendBackSerializer(serializers.Serializer):
    rater = serializers.IntegerField(min_value=1, max_value=shapes.MAX_KEY)
    note = serializers.CharField(allow_blank=True, default="", max_length=MAX_TEXT)


@extend_schema(tags=["agreement"])
class AgreementView(SavingView):
    @property
    def allow_stale(self) -> bool:
        return self.request.query_params.get("stale", "").lower() in ("true", "1")

    def task_and_drawing(self) -> tuple[Task, Drawing]:
        task = task_for(self.access, self.kwargs["task"])
        return task, adjudication.drawing_to_adjudicate(task, self.kwargs["drawing"])


class Figures(AgreementView):
    @extend_schema(parameters=[STALE], responses=AgreementSerializer(many=True))
    def get(self, request: Request, slug: str, task: str) -> Response:
        """First for all raters, then for each pair."""
        found = task_for(self.access, task)
        context: dict[str, Any] = {"up_to_date": agreement.check_up_to_date(found, allow_stale=self.allow_stale)}
        page = self.paginate_queryset(found.agreements.select_related("first", "second"))
        return self.get_paginated_response(AgreementSerializer(page, many=True, context=context).data)

    @extend_schema(request=None, responses={202: JobSerializer})
    def post(self, request: Request, slug: str, task: str) -> Response:
        """Compute agreement and rank the disagreements, in a job."""
        return Response(JobSerializer(agreement.start(task_for(self.access, task))).data, 202)


class FiguresCsv(AgreementView):
    @extend_schema(operation_id="agreement_csv", parameters=[STALE], responses={(200, "text/csv"): OpenApiTypes.STR})
    def get(self, request: Request, slug: str, task: str) -> StreamingHttpResponse:
        rows = agreement.table_rows(task_for(self.access, task), allow_stale=self.allow_stale)
        self.access.log("export", f"Agreement of {task}")
        return download(csv_chunks(agreement.COLUMNS, rows), f"{slug}-{task}-agreement.csv", "text/csv; charset=utf-8")


class Disagreements(AgreementView):
    @extend_schema(parameters=[STALE], responses=DisagreementSerializer(many=True))
    def get(self, request: Request, slug: str, task: str) -> Response:
        """Worst first, as ranked when agreement was last computed."""
        found = task_for(self.access, task)
        fresh = agreement.check_up_to_date(found, allow_stale=self.allow_stale)
        rows = adjudication.disagreements(found).values(
            "drawing", "disagreement", "disputed_items", "adjudicated", code=F("drawing__code"), up_to_date=Value(fresh)
        )
        return self.get_paginated_response(self.paginate_queryset(rows))


class Adjudication(AgreementView):
    def get(self, request: Request, slug: str, task: str, drawing: int) -> Response:
        return Response(as_json(adjudication.adjudication_of(*self.task_and_drawing())))

    @extend_schema(responses=SAVED)
    def put(self, request: Request, slug: str, task: str, drawing: int) -> Response:
        """Once submitted, it counts in place of the raters' annotations."""
        return self.saved(*self.task_and_drawing(), adjudication=True)


class AdjudicationHistory(AgreementView):
    @extend_schema(responses=shapes.PastStateSerializer(many=True))
    def get(self, request: Request, slug: str, task: str, drawing: int) -> Response:
        return self.history(adjudication.adjudication_of(*self.task_and_drawing()))


class Ratings(AgreementView):
    serializer_class = RatingsSerializer

    def get(self, request: Request, slug: str, task: str, drawing: int) -> Response:
        """Each rater's annotation, and a proposed merge."""
        return Response(adjudication.ratings_of(*self.task_and_drawing()))


class SendBack(AgreementView):
    @extend_schema(request=SendBackSerializer)
    def post(self, request: Request, slug: str, task: str, drawing: int) -> Response:
        """Return a rater's annotation to them with a note."""
        body = self.parsed(SendBackSerializer)
        return Response(as_json(send_back(*self.task_and_drawing(), body["rater"], body["note"])))
