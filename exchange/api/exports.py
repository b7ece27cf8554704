"""Downloads."""

from django.http import HttpResponseBase
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema, inline_serializer
from rest_framework import serializers
from rest_framework.exceptions import NotFound
from rest_framework.request import Request
from rest_framework.response import Response

from drawings.api.drawings import FILTERS
from drawings.variables import conditions_in
from exchange import exporting
from exchange.formats import FORMATS, MEDIA_TYPES, Format, format_named
from exchange.options import OPTIONS, select
from exchange.selection import Selection
from limner.errors import InputError
from studies.api.base import StudyView, download

PARAMETERS = [
    OpenApiParameter(
        "name",
        location="path",
        enum=list(FORMATS),
        description="\n".join(f"- `{name}`: {declared.description}" for name, declared in FORMATS.items()),
    ),
    *FILTERS,
    *(
        OpenApiParameter(
            name,
            description=option.description,
            many=option.many,
            enum=None if callable(option.choices) else list(option.choices) or None,
        )
        for name, option in OPTIONS.items()
    ),
]
STILL_MEASURING = inline_serializer(
    "StillMeasuring", {"detail": serializers.CharField(), "job": serializers.IntegerField()}
)


class ExportSummarySerializer(serializers.Serializer):
    drawings = serializers.IntegerField()
    annotations = serializers.IntegerField()
    left_out = serializers.ListField(child=serializers.CharField())


class ExportView(StudyView):
    def chosen(self) -> tuple[Format, Selection]:
        try:
            chosen = format_named(self.kwargs["name"])
        except InputError as error:
            raise NotFound(str(error)) from error
        return chosen, select(self.access, chosen, conditions_in(self.request.query_params))


class ExportFile(ExportView):
    @extend_schema(
        tags=["exchange"],
        parameters=PARAMETERS,
        responses={
            **{
                (200, media_type): OpenApiTypes.ANY if "json" in media_type else OpenApiTypes.BINARY
                for media_type in MEDIA_TYPES.values()
            },
            (503, "application/json"): STILL_MEASURING,
        },
    )
    def get(self, request: Request, slug: str, name: str) -> HttpResponseBase:
        """Download the study's data. A file with features waits until they are measured, for five minutes at most."""
        chosen, selection = self.chosen()
        try:
            pieces = exporting.export(chosen, selection)
        except exporting.StillMeasuringError as error:
            return Response({"detail": str(error), "job": error.job.pk}, 503, headers={"Retry-After": "30"})
        return download(pieces, f"{slug}-{name}", chosen.media_type + "; charset=utf-8" * (chosen.extension == "csv"))


class ExportSummary(ExportView):
    @extend_schema(tags=["exchange"], parameters=PARAMETERS, responses=ExportSummarySerializer)
    def get(self, request: Request, slug: str, name: str) -> Response:
        """How much the same download would cover, and what COCO or YOLO would have to leave out."""
        chosen, selection = self.chosen()
        counts = {"drawings": selection.drawings().count(), "annotations": selection.annotations().count()}
        return Response(counts | {"left_out": exporting.left_out(chosen, selection)})
