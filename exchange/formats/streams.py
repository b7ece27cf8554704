"""JSON written piece by piece, so that a large export is never in memory."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any

import orjson


def json_chunks(members: Iterable[tuple[str, Any]], batch: int = 200) -> Iterator[bytes]:
    """One JSON object. A member whose value is an iterator is written as a list."""
    for position, (key, value) in enumerate(members):
        yield (b",\n" if position else b"{") + orjson.dumps(key) + b":"
        if not isinstance(value, Iterator):
            yield orjson.dumps(value)
            continue
        separator = b"["
        while entries := list(islice(value, batch)):
            yield separator + orjson.dumps(entries)[1:-1]
            separator = b",\n"
        yield b"[]" if separator == b"[" else b"]"
    yield b"}\n"
