"""Reading a table of metadata into rows of typed values."""

import re
from collections import defaultdict
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import Any

from drawings.metadata.ages import read_ages
from drawings.metadata.cells import convert
from drawings.metadata.choices import Choices
from drawings.metadata.columns import HEADERS, Column, assign_roles, variable_key
from drawings.metadata.rows import Row, merge
from drawings.metadata.values import (
    read_categories,
    read_countries,
    read_permissions,
    read_sexes,
    read_variable,
    variable_type,
)
from limner.errors import InputError
from limner.tables import MAX_ROWS, Table, read_table

_EXAMPLES = 3
_DAY_NUMBER = re.compile(r"\d{5}(?:[.,]\d+)?")
_WITHOUT_PAGE = re.compile(r"(?!.* page \d+$).+", re.IGNORECASE)


@dataclass(frozen=True)
class Metadata:
    columns: list[Column]
    rows: list[Row]
    warnings: list[str]


def read_metadata(source: Path | bytes, *, choices: Choices | None = None, max_rows: int = MAX_ROWS) -> Metadata:
    """Raises `Question` where the table can be read in more than one way and `choices` does not say which."""
    choices = choices or Choices()
    table = read_table(source, expect=[*chain(*HEADERS.values()), *choices.roles], max_rows=max_rows)
    if not len(table):
        raise InputError("The table has a header but no rows.")
    warnings: list[str] = []
    if table.guessed_encoding:
        warnings.append(
            f"The file does not say how its letters are stored, and was read as {table.guessed_encoding}. "
            "If any look wrong, save it as “CSV UTF-8” or XLSX."
        )
    roles = assign_roles(table, choices, warnings)
    headers = {role: header for header, role in roles.items()}
    standard = _standard_values(table, headers, choices, warnings)

    columns = []
    variables: dict[str, list[Any]] = {}
    for header, role in roles.items():
        cells = table.column(header)
        examples = [] if role in ("birth_date", "ignored") else islice(filter(None, dict.fromkeys(cells)), _EXAMPLES)
        column = Column(header, role, None, None, list(examples))
        if role in ("variable", "drawing_date"):
            column.key = variable_key(header, variables)
            # Dates that lost their format in a spreadsheet are to be refused as dates, not kept as numbers.
            serial = role == "drawing_date" and any(map(_DAY_NUMBER.fullmatch, cells))
            column.type = choices.types.get(header) or ("date" if serial else variable_type(table, header, warnings))
            variables[column.key] = read_variable(table, header, column.type, choices, warnings)
        columns.append(column)

    by_file = defaultdict(list)
    codes = table.column(headers["code"]) if "code" in headers else [""] * len(table)
    for index, (file, code) in enumerate(zip(_file_names(table, headers), codes, strict=True)):
        values = {name: column[index] for name, column in standard.items()}
        values["variables"] = {key: column[index] for key, column in variables.items()}
        by_file[code or file].append(Row(table.line(index), file, values, code))
    if unnamed := by_file.pop("", None):
        lines = ", ".join(str(row.line) for row in unnamed[:10]) + ("…" if len(unnamed) > 10 else "")
        warnings.append(f"Rows with no file name were left out: line {lines} ({len(unnamed):,} in all).")
    return Metadata(columns, [merge(rows) for rows in by_file.values()], warnings)


def _file_names(table: Table, headers: dict[str, str]) -> list[str]:
    names = table.column(headers["file"])
    if "page" not in headers:
        return names

    def number(cell: str) -> int:
        if not re.fullmatch(r"0*[1-9][0-9]{0,5}(\.0)?", cell):
            raise InputError("is not a page number")
        return int(float(cell))

    pages = convert(table, headers["page"], number)
    return [
        f"{name}, page {page}" if page and _WITHOUT_PAGE.fullmatch(name) else name
        for name, page in zip(names, pages, strict=True)
    ]


def _standard_values(
    table: Table, headers: dict[str, str], choices: Choices, warnings: list[str]
) -> dict[str, list[Any]]:
    values: dict[str, list[Any]] = {}
    if "country" in headers:
        values["country"] = read_countries(table, headers["country"], choices, warnings)
    if "sex" in headers:
        values["sex"] = read_sexes(table, headers["sex"], choices)
    if ages := read_ages(table, headers, choices, warnings):
        values["age"] = ages
    if "context" in headers:
        values["context"] = read_categories(table, headers["context"], warnings)
    if "publishable" in headers:
        values["publishable"] = read_permissions(table, headers["publishable"])
    return values
