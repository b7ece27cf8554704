"""Answering a call that takes long: all at once, or line by line with its progress."""

from collections.abc import Iterator
from contextlib import closing
from typing import Any

import orjson
from django.http import HttpResponseBase, StreamingHttpResponse
from drf_spectacular.types import OpenApiTypes
from rest_framework import serializers
from rest_framework.response import Response

from exchange.steps import Steps, completed
from studies.api.conventions import handle_exception

MEDIA_TYPE = "application/x-ndjson"
LINES = {(200, MEDIA_TYPE): OpenApiTypes.STR}


class FollowedSerializer(serializers.Serializer):
    progress = serializers.BooleanField(
        default=False,
        help_text="Answer with lines of JSON: `{progress, message}` while it works, and last `{result}` or `{error}`. "
        "Closing the connection then cancels the work.",
    )


def answer(steps: Steps[Any], status: int, *, progress: bool) -> HttpResponseBase:
    if not progress:
        return Response(completed(steps), status)
    return StreamingHttpResponse(_lines(steps), content_type=MEDIA_TYPE, headers={"X-Accel-Buffering": "no"})


def _lines(steps: Steps[Any]) -> Iterator[bytes]:
    with closing(steps):
        try:
            while True:
                done, message = next(steps)
                yield _line(progress=done, message=message)
        except StopIteration as end:
            yield _line(result=end.value)
        except Exception as error:
            if (refusal := handle_exception(error, {})) is None:
                raise
            yield _line(error=refusal.data)


def _line(**members: Any) -> bytes:
    return orjson.dumps(members, option=orjson.OPT_APPEND_NEWLINE)
