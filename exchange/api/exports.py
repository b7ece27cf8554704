"""Downloads."""

from django.http import StreamingHttpResponse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request

from drawings.variables import conditions_in
from exchange.exporting import export, select
from exchange.formats import format_named
from studies.api.base import StudyView, download


@extend_schema(tags=["export"])
class ExportFile(StudyView):
    @extend_schema(responses={(200, "text/csv"): OpenApiTypes.BINARY})
    def get(self, request: Request, slug: str, name: str) -> StreamingHttpResponse:
        chosen = format_named(name)
        selection = select(self.access, conditions_in(request.query_params))
        return download(export(chosen, selection), f"{slug}-{name}", chosen.media_type)
