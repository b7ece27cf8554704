"""Stored figures of agreement, laid out as tables for a page."""

from collections import defaultdict
from collections.abc import Mapping
from itertools import groupby
from typing import Any

from limner.agreement.comparison import MEASURES

Figure = Mapping[str, Any]
Column = tuple[str, str]
GROUPS = {"presence": "Is it there?", "count": "How many?", "place": "Where?", "answer": "Answers"}
PERCENT_DIGITS = {"same": 0, "matched": 0, "point_distance": 1}


def lay_out(figures: list[Figure], names: Mapping[str, str]) -> dict[str, Any]:
    """`tables`; `reasons`, each with the letter of its footnote; and `unused`, the names of items never marked."""
    by_item: dict[str, dict[Column, Figure]] = defaultdict(dict)
    for figure in figures:
        by_item[figure["item"]][figure["of"], figure["measure"]] = figure
    kinds: dict[str, list[tuple[str, dict[Column, Figure]]]] = {"Boxes": [], "Points": [], "Questions": [], "": []}
    for code, row in by_item.items():
        kinds[_title(row)].append((names.get(code, code), row))
    unused = [name for name, _ in kinds.pop("")]
    reasons: dict[str, str] = {}
    tables = [{"title": title, **_table(rows, reasons)} for title, rows in kinds.items() if rows]
    return {"tables": tables, "reasons": reasons, "unused": unused}


def _title(row: Mapping[Column, Figure]) -> str:
    if ("answer", "same") in row:
        return "Questions"
    if not row["place", "matched"]["n"]:
        return ""
    return "Boxes" if ("place", "box_overlap") in row else "Points"


def _table(rows: list[tuple[str, dict[Column, Figure]]], reasons: dict[str, str]) -> dict[str, Any]:
    columns = [(of, measure) for of in GROUPS for measure in MEASURES if any((of, measure) in row for _, row in rows)]
    groups = [list(group) for _, group in groupby(columns, key=lambda column: column[0])]
    starts = {group[0] for group in groups}
    return {
        "groups": [(GROUPS[group[0][0]], len(group)) for group in groups],
        "columns": [{"label": MEASURES[column[1]], "starts": column in starts} for column in columns],
        "rows": [
            {
                "name": name,
                "n": max(figure["n"] for figure in row.values()),
                "cells": [{"starts": column in starts, **_cell(row.get(column), reasons)} for column in columns],
            }
            for name, row in rows
        ],
    }


def _cell(figure: Figure | None, reasons: dict[str, str]) -> dict[str, Any]:
    if figure is None:
        return {}
    digits = PERCENT_DIGITS.get(figure["measure"])
    value, low, high = (
        "–" if number is None else format(number, "z.2f" if digits is None else f"z.{digits}%").replace("-", "−")
        for number in (figure["value"], figure["low"], figure["high"])
    )
    reason = figure["reason"]
    return {
        "value": value,
        "interval": "" if figure["low"] is None else f"{low} to {high}",
        "n": figure["n"],
        "reason": reason,
        "note": reason and reasons.setdefault(reason, chr(ord("a") + len(reasons))),
    }
