"""The sample as a paper reports it: by country, age group, sex and context, with the exclusions."""

from dataclasses import dataclass
from typing import Any
from urllib.parse import urlencode

from django.db.models import Count, Q

from analysis.comparing.frame import value_text
from analysis.comparing.question import Question
from drawings.models import Drawing
from drawings.variables import STANDARD, expression, filter_drawings, in_order, value_label
from studies.access import Access

KEYS = ("country", "age_group", "sex", "context")


@dataclass(frozen=True)
class Cell:
    values: dict[str, str | None]
    drawings: int
    """In the analysis."""
    excluded: int | None
    """None for a viewer, who sees only the drawings in the analysis."""


@dataclass(frozen=True)
class SampleTable:
    cells: list[Cell]
    exclusions: dict[str, int]
    """By reason."""

    def rows(self) -> list[list[Any]]:
        """With a header first."""
        rows = [
            [*(value_label(key, cell.values[key]) for key in KEYS), cell.drawings, cell.excluded] for cell in self.cells
        ]
        return [[*KEYS, "drawings", "excluded"], *rows]


def sample_table(access: Access, question: Question) -> SampleTable:
    drawings = filter_drawings(access, Drawing.objects.visible_to(access).fronts(), question.conditions).order_by()
    standard = {variable.key: variable for variable in STANDARD}
    columns: dict[str, Any] = {f"value_{key}": expression(access.study, standard[key]) for key in KEYS}
    counts = (
        drawings.annotate(**columns)
        .values_list(*columns)
        .annotate(Count("id"), left=Count("id", filter=~Q(exclusion="")))
    )
    cells = [
        Cell(dict(zip(KEYS, values, strict=True)), total - excluded, excluded if access.is_lead else None)
        for *values, total, excluded in counts
    ]
    orders = {key: in_order(key, (cell.values[key] for cell in cells)) for key in KEYS}
    cells.sort(key=lambda cell: [orders[key].index(cell.values[key]) for key in KEYS])
    reasons = drawings.exclude(exclusion="").values_list("exclusion").annotate(count=Count("id")).order_by("-count")
    return SampleTable(cells, dict(reasons))


def crossed(table: SampleTable, question: Question) -> dict[str, Any]:
    """For a page: country and age group down, context and sex across, with totals. Each count has a gallery query."""

    def count(**values: str | None) -> dict[str, Any]:
        cells = [cell for cell in table.cells if all(cell.values[key] == value for key, value in values.items())]
        wanted = {**question.conditions, **{key: value_text(value) for key, value in values.items()}}
        drawings, excluded = sum(cell.drawings for cell in cells), sum(cell.excluded or 0 for cell in cells)
        return {"n": drawings, "excluded": excluded, "gallery": urlencode(wanted, doseq=True)}

    def pairs(outer: str, inner: str) -> list[dict[str, str | None]]:
        firsts, seconds = (in_order(key, (cell.values[key] for cell in table.cells)) for key in (outer, inner))
        present = {(cell.values[outer], cell.values[inner]) for cell in table.cells}
        return [{outer: first, inner: second} for first in firsts for second in seconds if (first, second) in present]

    def labels(values: dict[str, str | None]) -> dict[str, str]:
        return {key: value_label(key, value) for key, value in values.items()}

    across = pairs("context", "sex")
    rows = [
        {**labels(row), "cells": [count(**row, **column) for column in across], "total": count(**row)}
        for row in pairs("country", "age_group")
    ]
    totals = {"cells": [count(**column) for column in across], "total": count()}
    return {"columns": [labels(column) for column in across], "rows": rows, "totals": totals}
