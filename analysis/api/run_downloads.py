"""Taking a run away: its table, its report and its bundle."""

from collections.abc import Iterable

from django.http import StreamingHttpResponse
from django.urls import path
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request

from analysis.api.runs import CLUSTERS, VIEW_PARAMETERS, RunView
from analysis.explorer.takeaway import bundle, report
from analysis.points import points
from limner.tables import csv_chunks
from studies.api.base import download


class RunDownload(RunView):
    def send(self, chunks: Iterable[bytes], name: str, content_type: str) -> StreamingHttpResponse:
        self.access.log("export", f"{name} of run {self.kwargs['pk']}")
        return download(chunks, "synthetic-" * self.access.study.synthetic + name, content_type)


class RunPoints(RunDownload):
    @extend_schema(parameters=VIEW_PARAMETERS, responses={(200, "text/csv"): OpenApiTypes.STR})
    def get(self, request: Request, slug: str, pk: int) -> StreamingHttpResponse:
        """A row per drawing in view: its name, cluster, coordinates and variables."""
        table = points(self.view())
        rows = zip(*table.values(), strict=True)
        return self.send(csv_chunks(list(table), rows), "points.csv", "text/csv; charset=utf-8")


class RunReport(RunDownload):
    @extend_schema(parameters=[CLUSTERS], responses={(200, "text/html"): OpenApiTypes.STR})
    def get(self, request: Request, slug: str, pk: int) -> StreamingHttpResponse:
        """One file that opens offline, with neutral ids and only publishable drawings."""
        return self.send([report(self.whole_view()).encode()], "report.html", "text/html; charset=utf-8")


class RunBundle(RunDownload):
    @extend_schema(parameters=[CLUSTERS], responses={(200, "application/zip"): OpenApiTypes.BINARY})
    def get(self, request: Request, slug: str, pk: int) -> StreamingHttpResponse:
        """The features and settings from which `limner cluster` reproduces the run. It holds no variables."""
        return self.send([bundle(self.whole_view())], "bundle.zip", "application/zip")


urlpatterns = [
    path("runs/<int:pk>/points.csv", RunPoints.as_view(), name="run-points"),
    path("runs/<int:pk>/report.html", RunReport.as_view(), name="run-report"),
    path("runs/<int:pk>/bundle.zip", RunBundle.as_view(), name="run-bundle"),
]
