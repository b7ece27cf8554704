"""Tidy tables, and the dictionary that explains their columns."""

from collections.abc import Callable, Iterable

from exchange.selection import Selection
from exchange.tables.annotations import annotations_table, answers_table, marks_table
from exchange.tables.columns import Column, Tidy
from exchange.tables.drawings import drawings_table
from exchange.tables.figures import figures_table

Tabulate = Callable[[Selection], Tidy]
TABLES: tuple[Tabulate, ...] = (drawings_table, marks_table, figures_table, answers_table, annotations_table)


def dictionary_of(tables: Iterable[Tidy]) -> Tidy:
    columns = [
        Column("table", "text", "The table that has the column."),
        Column("column", "text", "Its name."),
        Column("type", "text", "text, number, boolean (TRUE or FALSE), date or time (ISO 8601, in UTC)."),
        Column("description", "text", "What it holds."),
    ]
    rows = [(table.name, column.name, column.type, column.description) for table in tables for column in table.columns]
    return Tidy("dictionary", columns, rows)


def dictionary_table(selection: Selection) -> Tidy:
    return dictionary_of(tabulate(selection) for tabulate in TABLES)
