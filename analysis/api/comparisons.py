"""Comparing groups: the nesting, the tests, the groups side by side and the sample table."""

from collections.abc import Callable
from typing import Any

from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404
from django.urls import path
from django.utils.http import content_disposition_header
from django.utils.text import slugify
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from analysis.api.runs import FORMAT
from analysis.comparing import nesting, outcomes
from analysis.comparing import serializers as shapes
from analysis.comparing.answers import TABLE_HEADER, answer, table_rows
from analysis.comparing.frame import variable_choices
from analysis.comparing.question import Question
from analysis.comparing.sample_table import sample_table
from analysis.comparing.side_by_side import group_image, side_by_side
from limner.figures.files import zipped_figures
from limner.recipes import RECIPES
from limner.tables import csv_chunks
from studies.access import READERS
from studies.api.base import StudyView, download
from studies.jobs.awaited import in_child

CSV = {(200, "text/csv"): OpenApiTypes.STR}
ZIP = {(200, "application/zip"): OpenApiTypes.BINARY}
WAIT = {202: shapes.MeasuringSerializer}
FILTERS = [
    OpenApiParameter(key, many=True, description="Any other variable filters in the same way.")
    for key in ("country", "sex", "age_group", "context")
]
GROUPING = [
    OpenApiParameter("by", required=True, description="A variable's key, from `comparisons/choices/`."),
    OpenApiParameter("recipe", enum=RECIPES),
    *FILTERS,
]
QUESTION = [
    OpenApiParameter("outcome", required=True, description="An outcome's key, from `comparisons/choices/`."),
    OpenApiParameter("allow", many=True, description="Covariates. With any, the test is a regression."),
    OpenApiParameter("reference", description="The name of the group that the others are compared with."),
    OpenApiParameter("category", int, description="One answer or cluster alone, counted from 1."),
    OpenApiParameter("run", int, description="For the outcome `cluster`."),
    OpenApiParameter("clusters", int, description="How many; by default the number that the run chose."),
    *GROUPING,
]


@extend_schema(tags=["comparisons"])
class ComparingView(StudyView):
    roles = {"GET": READERS}
    pagination_class = None

    @property
    def question(self) -> Question:
        return Question.parse(self.request.query_params)

    def once_measured(self, work: Callable[..., Any], respond: Callable[[Any], HttpResponseBase]) -> HttpResponseBase:
        if job := outcomes.measuring_job(self.access, self.question):
            return Response(shapes.MeasuringSerializer(job).data, status=202)
        return respond(in_child(work, self.access, self.question))

    def csv_file(self, name: str, header: Any, rows: Any) -> HttpResponseBase:
        return download(csv_chunks(header, rows), self.access.study.file_name(name), "text/csv; charset=utf-8")

    def figure_files(self, work: Callable[..., Any]) -> HttpResponseBase:
        synthetic, wanted = self.access.study.synthetic, self.request.query_params.get("format", "csv")

        def respond(found: Any) -> HttpResponseBase:
            content = in_child(zipped_figures, found.figures, wanted, synthetic)
            return download([content], self.access.study.file_name("figures.zip"), "application/zip")

        return self.once_measured(work, respond)


class NestingView(ComparingView):
    roles = {}
    serializer_class = shapes.NestingSerializer

    def get(self, request: Request, slug: str) -> Response:
        study = self.access.study
        suggested = nesting.suggested(study)
        levels = None if nesting.declared(study) is None else study.nesting
        return Response(
            {"levels": levels, "suggested": [suggested[name].key for name in nesting.LEVELS if name in suggested]}
        )

    def put(self, request: Request, slug: str) -> Response:
        """Declare the nesting. An empty list says that the drawings are independent, and null takes it back."""
        in_child(nesting.declare, self.access.study, self.parsed()["levels"])
        self.access.study.refresh_from_db()
        return self.get(request, slug)


class Choices(ComparingView):
    @extend_schema(responses=shapes.ChoicesSerializer)
    def get(self, request: Request, slug: str) -> Response:
        """What can be compared, and by what."""
        offered = outcomes.offered(self.access, self.question.recipe).values()
        labels = {key: label for group in offered for key, label in group.items()}
        return Response({"outcomes": labels, "variables": variable_choices(self.access)[0]})


class ComparisonView(ComparingView):
    @extend_schema(operation_id="comparison", parameters=QUESTION, responses={200: shapes.AnswerSerializer, **WAIT})
    def get(self, request: Request, slug: str) -> HttpResponseBase:
        """Compare. While features are being measured the answer is 202: ask again later."""
        return self.once_measured(answer, lambda found: Response(shapes.AnswerSerializer(found).data))


class ComparisonTable(ComparingView):
    @extend_schema(parameters=QUESTION, responses={**CSV, **WAIT})
    def get(self, request: Request, slug: str) -> HttpResponseBase:
        """A row for each test, effect and covariate, unrounded."""
        return self.once_measured(
            answer, lambda found: self.csv_file("comparison.csv", TABLE_HEADER, table_rows(found))
        )


class ComparisonFigures(ComparingView):
    @extend_schema(parameters=[FORMAT, *QUESTION], responses={**ZIP, **WAIT})
    def get(self, request: Request, slug: str) -> HttpResponseBase:
        """Each figure as a picture, or its numbers as a CSV."""
        return self.figure_files(answer)


class GroupFigures(ComparingView):
    @extend_schema(parameters=[FORMAT, *GROUPING], responses={**ZIP, **WAIT})
    def get(self, request: Request, slug: str) -> HttpResponseBase:
        """The colour profiles and each heat map, as pictures or as CSVs."""
        return self.figure_files(side_by_side)


class Groups(ComparingView):
    @extend_schema(parameters=GROUPING, responses={200: shapes.SideBySideSerializer, **WAIT})
    def get(self, request: Request, slug: str) -> HttpResponseBase:
        """Each group's size, colour profile and position heat maps."""
        return self.once_measured(side_by_side, lambda found: Response(shapes.SideBySideSerializer(found).data))


class GroupImage(ComparingView):
    @extend_schema(
        parameters=[
            OpenApiParameter("group", required=True, description="The group's name."),
            OpenApiParameter("download", enum=["1"], description="As a figure: of the publishable drawings only."),
            *GROUPING,
        ],
        responses={(200, "image/png"): OpenApiTypes.BINARY},
    )
    def get(self, request: Request, slug: str) -> HttpResponse:
        """The mean of a group's drawings."""
        as_figure, group = bool(request.query_params.get("download")), request.query_params.get("group", "")
        image = in_child(group_image, self.access, self.question, group, as_figure)
        name = self.access.study.file_name(f"mean-of-{image.count}-{slugify(group, True)}.png")
        disposition = str(content_disposition_header(as_figure, name))
        return HttpResponse(image.png, content_type="image/png", headers={"Content-Disposition": disposition})


class Sample(ComparingView):
    @extend_schema(parameters=FILTERS, responses=shapes.SampleTableSerializer)
    def get(self, request: Request, slug: str) -> Response:
        """How many drawings there are of each country, age group, sex and context."""
        return Response(shapes.SampleTableSerializer(sample_table(self.access, self.question)).data)


class SampleCsv(ComparingView):
    @extend_schema(parameters=FILTERS, responses=CSV)
    def get(self, request: Request, slug: str) -> HttpResponseBase:
        header, *rows = sample_table(self.access, self.question).rows()
        return self.csv_file("sample.csv", header, rows)


class Measuring(ComparingView):
    @extend_schema(responses=shapes.MeasuringSerializer)
    def get(self, request: Request, slug: str, pk: int) -> Response:
        """How far the measuring is. Viewers may follow it too."""
        return Response(shapes.MeasuringSerializer(get_object_or_404(outcomes.measuring_jobs(self.access), pk=pk)).data)


urlpatterns = [
    path("nesting/", NestingView.as_view(), name="nesting"),
    path("comparisons/", ComparisonView.as_view(), name="comparison"),
    path("comparisons/choices/", Choices.as_view(), name="comparison-choices"),
    path("comparisons/table.csv", ComparisonTable.as_view(), name="comparison-table"),
    path("comparisons/figures.zip", ComparisonFigures.as_view(), name="comparison-figures"),
    path("comparisons/groups/figures.zip", GroupFigures.as_view(), name="comparison-group-figures"),
    path("comparisons/groups/", Groups.as_view(), name="comparison-groups"),
    path("comparisons/groups/mean.png", GroupImage.as_view(), name="comparison-mean-image"),
    path("comparisons/sample/", Sample.as_view(), name="sample"),
    path("comparisons/sample.csv", SampleCsv.as_view(), name="sample-csv"),
    path("comparisons/measuring/<int:pk>/", Measuring.as_view(), name="comparison-measuring"),
]
