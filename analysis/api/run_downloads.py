"""Taking a run away: its table, its report and its bundle."""

from collections.abc import Callable

from django.http import QueryDict, StreamingHttpResponse
from django.urls import path
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request

from analysis.api.runs import CLUSTERS, FORMAT, VIEW_PARAMETERS, RunView
from analysis.explorer.cards import figure_files
from analysis.explorer.takeaway import bundle, report
from analysis.explorer.view import View
from analysis.models import Run
from analysis.points import points_csv
from studies.access import Access
from studies.api.base import download
from studies.jobs.awaited import in_child

SMALL_DRAWINGS = 2000
"""With more, or with pictures to draw, writing a file in a server thread would hold up annotators' saves."""


def _written(write: Callable[[View], bytes], access: Access, run: Run, query: QueryDict) -> bytes:
    return write(View(access, run, query))


class RunDownload(RunView):
    def send(self, write: Callable[[View], bytes], view: View, name: str, content_type: str) -> StreamingHttpResponse:
        small = len(view.snapshot.inputs.ids) <= SMALL_DRAWINGS and view.query.get("format", "csv") == "csv"
        content = write(view) if small else in_child(_written, write, view.access, view.run, view.query)
        self.access.log("export", f"{name} of run {self.kwargs['pk']}")
        return download([content], self.access.study.file_name(name), content_type)


class RunPoints(RunDownload):
    @extend_schema(parameters=VIEW_PARAMETERS, responses={(200, "text/csv"): OpenApiTypes.STR})
    def get(self, request: Request, slug: str, pk: int) -> StreamingHttpResponse:
        """A row per drawing in view: its name, cluster, coordinates and variables."""
        return self.send(points_csv, self.view(), "points.csv", "text/csv; charset=utf-8")


class RunFigures(RunDownload):
    @extend_schema(parameters=[FORMAT, *VIEW_PARAMETERS], responses={(200, "application/zip"): OpenApiTypes.BINARY})
    def get(self, request: Request, slug: str, pk: int) -> StreamingHttpResponse:
        """Each figure as a picture, or its numbers as a CSV. The map's numbers are in `points.csv`."""
        return self.send(figure_files, self.view(), "figures.zip", "application/zip")


class RunReport(RunDownload):
    @extend_schema(parameters=[CLUSTERS], responses={(200, "text/html"): OpenApiTypes.STR})
    def get(self, request: Request, slug: str, pk: int) -> StreamingHttpResponse:
        """One file that opens offline, with neutral ids and only publishable drawings."""
        return self.send(report, self.whole_view(), "report.html", "text/html; charset=utf-8")


class RunBundle(RunDownload):
    @extend_schema(parameters=[CLUSTERS], responses={(200, "application/zip"): OpenApiTypes.BINARY})
    def get(self, request: Request, slug: str, pk: int) -> StreamingHttpResponse:
        """The features and settings from which `limner cluster` reproduces the run. It holds no variables."""
        return self.send(bundle, self.whole_view(), "bundle.zip", "application/zip")


urlpatterns = [
    path("runs/<int:pk>/points.csv", RunPoints.as_view(), name="run-points"),
    path("runs/<int:pk>/figures.zip", RunFigures.as_view(), name="run-figures"),
    path("runs/<int:pk>/report.html", RunReport.as_view(), name="run-report"),
    path("runs/<int:pk>/bundle.zip", RunBundle.as_view(), name="run-bundle"),
]
