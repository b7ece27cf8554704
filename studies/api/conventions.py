"""What every endpoint shares: JSON, pages, and the shape of errors."""

from collections.abc import Iterable
from typing import Any

import orjson
from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, JsonResponse
from django.views.decorators.csrf import csrf_exempt
from rest_framework.exceptions import ErrorDetail, NotAuthenticated, ValidationError
from rest_framework.negotiation import DefaultContentNegotiation
from rest_framework.pagination import PageNumberPagination
from rest_framework.renderers import BaseRenderer
from rest_framework.request import Request
from rest_framework.response import Response

from limner.errors import InputError
from studies.api.bodies import TOO_DEEP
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
    elif isinstance(error, RecursionError):  # how the JSON parser gives up
        error = ValidationError({"detail": TOO_DEEP})
    elif isinstance(error, NotAuthenticated):  # also when a client writes Bearer
        error.detail = ErrorDetail("Sign in, or send the header “Authorization: Token …”.", error.default_code)
    elif disk_is_full(error):
        return Response({"detail": "The server's disk is full, so this was not saved. Tell whoever runs it."}, 507)
    return exception_handler(error, context)


@csrf_exempt
@login_not_required
def no_such_call(request: HttpRequest) -> JsonResponse:
    """Never a redirect to the address with a slash: clients follow it with a GET, and a lost POST would seem done."""
    hint = "Addresses end with a slash, unless they end with a file's name. All are listed at /api/v1/docs/."
    return JsonResponse({"detail": f"There is no such call. {hint}"}, status=404)
