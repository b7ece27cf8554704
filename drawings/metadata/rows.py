"""What a table says about one file."""

from dataclasses import dataclass
from typing import Any

from limner.errors import InputError


@dataclass(frozen=True, slots=True)
class Row:
    """`values` always has `variables`, and has each standard name for which the table has a column."""

    line: int
    file: str
    values: dict[str, Any]
    code: str = ""
    """The drawing's neutral id, in a table that Limner exported."""


def merge(rows: list[Row]) -> Row:
    """Rows about one file as one row. They may fill each other's empty cells, but not disagree."""
    if len(rows) == 1:
        return rows[0]

    def combined(cells: list[dict[str, Any]]) -> dict[str, Any]:
        values = {}
        for name in cells[0]:
            if name != "variables":
                given = [(row, own[name]) for row, own in zip(rows, cells, strict=True) if own[name] is not None]
                first, values[name] = given[0] if given else (rows[0], None)
                for row, value in given:
                    if value != values[name]:
                        raise InputError(
                            f"Lines {first.line} and {row.line} are both about “{row.file}”, but give its {name} "
                            f"as “{values[name]}” and “{value}”. Correct or remove one."
                        )
        return values

    values = combined([row.values for row in rows])
    values["variables"] = combined([row.values["variables"] for row in rows])
    return Row(rows[0].line, rows[0].file, values, rows[0].code)
