"""JSON and ZIP written piece by piece, so that a large export is never in memory."""

import io
import zipfile
from collections.abc import Iterable, Iterator
from itertools import batched
from typing import IO, Any

import orjson

Entry = tuple[str, Iterable[bytes]]
"""A file's name in a ZIP, and its content."""
PIECE = 2**20


def json_chunks(members: Iterable[tuple[str, Any]], batch: int = 200) -> Iterator[bytes]:
    """One JSON object. A member whose value is an iterator is written as a list."""
    for position, (key, value) in enumerate(members):
        yield (b",\n" if position else b"{") + orjson.dumps(key) + b":"
        if not isinstance(value, Iterator):
            yield orjson.dumps(value)
            continue
        separator = b"["
        for entries in batched(value, batch):
            yield separator + orjson.dumps(entries)[1:-1]
            separator = b",\n"
        yield b"[]" if separator == b"[" else b"]"
    yield b"}\n"


def zip_chunks(entries: Iterable[Entry], *, huge: bool = False) -> Iterator[bytes]:
    """`huge` allows entries past 2 GB, at the price of a form that a few old programs cannot open."""
    sink = _Sink()
    with zipfile.ZipFile(sink, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, chunks in entries:
            archive.compresslevel = 0 if name.endswith((".jpg", ".jpeg", ".png")) else 1
            with archive.open(name, "w", force_zip64=huge) as entry:
                for chunk in chunks:
                    entry.write(chunk)
                    yield sink.take()
    yield sink.take()


def file_chunks(file: IO[bytes]) -> Iterator[bytes]:
    with file:
        file.seek(0)
        while chunk := file.read(PIECE):
            yield chunk


class _Sink(io.RawIOBase):
    """It cannot seek, so `zipfile` never goes back to what has been sent."""

    def __init__(self) -> None:
        self._pieces: list[bytes] = []

    def write(self, data: Any) -> int:
        self._pieces.append(bytes(data))
        return len(data)

    def take(self) -> bytes:
        pieces, self._pieces = self._pieces, []
        return b"".join(pieces)
