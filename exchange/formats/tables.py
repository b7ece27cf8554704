"""Tidy tables."""

from collections.abc import Iterator

from exchange.selection import Selection
from limner.tables import csv_chunks


def write_marks(selection: Selection) -> Iterator[bytes]:
    rows = (
        (
            done.picture.name,
            done.task,
            done.annotator,
            *map(mark.get, ("item", "x", "y", "width", "height")),
            done.counted,
        )
        for done in selection.submissions()
        for mark in done.marks
    )
    return csv_chunks(["drawing", "task", "annotator", "item", "x", "y", "width", "height", "counted"], rows)
