"""What a table and its columns are, and the columns that several tables share."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import compress, count
from typing import Any

from limner.edits import Mark

SPSS_WORDS = {"all", "and", "by", "eq", "ge", "gt", "le", "lt", "ne", "not", "or", "to", "with"}
R_WORDS = {"break", "else", "for", "function", "if", "in", "next", "repeat", "while"}
NAME_BYTES = 60  # SPSS takes 64, and a number may have to follow


@dataclass(frozen=True)
class Column:
    name: str
    type: str
    description: str
    private: bool = False
    """It can identify someone, so a de-identified export has no such column."""


@dataclass(frozen=True)
class Tidy:
    name: str
    columns: Sequence[Column]
    rows: Iterable[Sequence[Any]]

    @property
    def header(self) -> list[str]:
        return [column.name for column in self.columns]

    def public(self) -> Tidy:
        kept = [not column.private for column in self.columns]
        rows = (tuple(compress(row, kept)) for row in self.rows)
        return Tidy(self.name, list(compress(self.columns, kept)), rows)


def well_named(columns: Iterable[Column], taken: Collection[str]) -> list[Column]:
    """Columns that users named, under names that R, pandas and SPSS all take as they are, and that are not `taken`."""
    used, named = set(taken), []
    for column in columns:
        unfit = column.name in SPSS_WORDS | R_WORDS or column.name in taken or not column.name[0].isalpha()
        stem = (("var_" if unfit else "") + column.name).encode()[:NAME_BYTES].decode(errors="ignore").rstrip("_")
        name = stem if stem not in used else next(f"{stem}_{n}" for n in count(2) if f"{stem}_{n}" not in used)
        used.add(name)
        named.append(replace(column, name=name))
    return named


DRAWING = Column("drawing", "text", "The drawing’s name, which is unique in the study. Join tables on it.")
CODE = Column("code", "text", "The drawing’s neutral id.")
EXCLUDED = Column("excluded", "boolean", "Whether a lead keeps the drawing out of the analysis.")
WHOSE = (
    DRAWING,
    Column("task", "text", "The task’s short name."),
    Column("annotator", "text", "Who made the annotation."),
)
STANDING = (
    Column("counted", "boolean", "Whether this is the annotation that counts: the adjudicated one, else the first."),
    Column("adjudication", "boolean", "Whether the annotation is an adjudication."),
    EXCLUDED,
    CODE,
)
ITEM = Column("item", "text", "The item’s code in the codebook.")
ITEM_NAME = Column("item_name", "text", "The item’s name.")
MARK = Column("mark", "number", "The mark’s number in its annotation, from 1.")
PLACE = (
    Column("x", "number", "A point, or a box’s left edge, in pixels from the left of the upright original."),
    Column("y", "number", "A point, or a box’s top edge, in pixels from the top of the upright original."),
    Column("width", "number", "A box’s width in those pixels. Empty for a point."),
    Column("height", "number", "A box’s height in those pixels. Empty for a point."),
)
CENTRE = (
    Column("centre_x", "number", "From 0 (left) to 1 of the page, after crop and rotation. Empty outside the crop."),
    Column("centre_y", "number", "From 0 (top) to 1 of the page, after crop and rotation. Empty outside the crop."),
)


def centre(placed: Mark | None, width: int, height: int) -> tuple[float | None, float | None]:
    if placed is None:
        return None, None
    return (placed["x"] + placed.get("width", 0) / 2) / width, (placed["y"] + placed.get("height", 0) / 2) / height
