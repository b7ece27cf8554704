"""What every endpoint shares: JSON, pages, and the shape of errors."""

from collections.abc import Iterable
from typing import Any

import orjson
from rest_framework.exceptions import ValidationError
from rest_framework.negotiation import DefaultContentNegotiation
from rest_framework.pagination import PageNumberPagination
from rest_framework.renderers import BaseRenderer
from rest_framework.request import Request
from rest_framework.response import Response

from limner.errors import InputError
from studies.disk import disk_is_full


class JsonRenderer(BaseRenderer):
    media_type = "application/json"
    format = "json"
    charset = None

    def render(self, data: Any, accepted_media_type: str | None = None, renderer_context: Any = None) -> bytes:
        options = orjson.OPT_SERIALIZE_NUMPY | orjson.OPT_NON_STR_KEYS
        return b"" if data is None else orjson.dumps(data, default=str, option=options)


class IgnoreAcceptHeader(DefaultContentNegotiation):
    """The address decides what comes back, so that `Accept: text/csv` on an export is not refused."""

    def select_renderer(
        self, request: Request, renderers: Iterable[BaseRenderer], format_suffix: str | None = None
    ) -> tuple[BaseRenderer, str]:
        renderer = next(iter(renderers))
        return renderer, renderer.media_type


class Pagination(PageNumberPagination):
    page_size = 100
    page_size_query_param = "page_size"
    max_page_size = 2000


def handle_exception(error: Exception, context: dict[str, Any]) -> Response | None:
    from rest_framework.views import exception_handler  # that module loads this one

    if isinstance(error, InputError):
        error = ValidationError({error.field: [str(error)]} if error.field else {"detail": str(error)})
    elif disk_is_full(error):
        return Response({"detail": "The server's disk is full, so this was not saved. Tell whoever runs it."}, 507)
    return exception_handler(error, context)
