"""Gauntlet's exports: a table for each drawing and annotator. The layout is known from its authors' scripts only."""

import math
import re

from exchange.readers.records import Label, Reading, Record, Shape, box_around
from limner.errors import InputError
from limner.tables import fold, read_table

NAME = re.compile(
    r"(?:^|/)annotation_([^/]+?)_(\d+)_(\d+)_csv_export_([^/]*?)(?:\.(?:csv|tsv|txt|xlsx?|ods))?$", re.IGNORECASE
)
CODE, SHAPE = 1, 3
CORNERS = {"x1.onFile": 8, "y1.onFile": 9, "x2.onFile": 10, "y2.onFile": 11}


def read(name: re.Match[str], data: bytes, reading: Reading) -> None:
    table = read_table(data, expect=("Feature.code", *CORNERS))
    if len(table.header) <= max(CORNERS.values()):
        raise InputError("It has fewer than the 12 columns of a Gauntlet export.")
    columns = {
        known: table.find(known) or table.header[index] for known, index in ({"Feature.code": CODE} | CORNERS).items()
    }
    codes = table.column(columns["Feature.code"])
    candidates = ([*map(fold, table.column(header))] for header in (table.header[SHAPE], *table.header))
    kinds = next(filter({"box", "point"}.intersection, candidates), [])
    if len(kinds) != len(table):
        raise InputError("No column says “box” or “point”, as the fourth does in a Gauntlet export.")
    corners = [table.numbers(columns[corner]).tolist() for corner in CORNERS]
    remarks = [table.column(header) for header in table.header if "comment" in fold(header)]
    shapes: dict[Shape, str] = {}
    for row, (code, kind, x1, y1, x2, y2) in enumerate(zip(codes, kinds, *corners, strict=True)):
        if kind not in ("box", "point"):
            reading.notes["Rows left out, as they are neither a box nor a point"] += 1
            continue
        if not code or not all(map(math.isfinite, (x1, y1, x2, y2) if kind == "box" else (x1, y1))):
            raise InputError(f"Line {table.line(row)} lacks its code or a coordinate.")
        label = Label(code, kind)
        shape = box_around(label, (x1, x2), (y1, y2)) if kind == "box" else Shape(label, x1, y1)
        reading.notes["Repeated rows, taken once"] += shape in shapes
        shapes[shape] = shapes.get(shape) or "\n".join(filter(None, (column[row] for column in remarks)))
        reading.items.setdefault(code, {"parent": code.rpartition(".")[0]})
    marked = [shape._replace(comment=comment) for shape, comment in shapes.items()]
    reading.records.append(Record([name[1]], (int(name[2]), int(name[3])), marked, annotator=name[4]))
