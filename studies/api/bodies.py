"""Bodies that no endpoint could use are refused in one place."""

import re
from collections.abc import Mapping
from typing import IO, Any

from rest_framework import parsers
from rest_framework.exceptions import UnsupportedMediaType

from limner.errors import InputError

DEEPEST = 20
TOO_DEEP = f"This is nested more than {DEEPEST} levels deep."
_NOT_TEXT = re.compile("[\0\ud800-\udfff]")


class FormParser(parsers.FormParser):
    """`curl -d` calls its data a form unless told otherwise, and then every field would seem to be missing."""

    def parse(self, stream: IO[Any], media_type: str | None = None, parser_context: Any = None) -> Any:
        form = super().parse(stream, media_type, parser_context)
        if next(iter(form), "").lstrip().startswith("{"):
            raise UnsupportedMediaType("", "Send JSON with the header Content-Type: application/json.")
        return form


def refuse_unstorable(value: Any, field: str | None = None, depth: int = 0) -> None:
    """JSON can hold text and numbers that a database cannot, and that could not even be quoted in an answer."""
    if depth > DEEPEST:
        raise InputError(TOO_DEEP, field)
    if isinstance(value, str) and _NOT_TEXT.search(value):
        raise InputError("Text cannot hold a NUL character or half of a surrogate pair.", field)
    if isinstance(value, int) and abs(value) >= 2**63:
        raise InputError("This number is too large.", field)
    if isinstance(value, list):
        for part in value:
            refuse_unstorable(part, field, depth + 1)
    if isinstance(value, Mapping):
        for key, part in value.items():
            refuse_unstorable(key, field)
            refuse_unstorable(part, field or key, depth + 1)
