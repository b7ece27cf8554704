"""What all columns share: missing values, errors that name the cell, and dates."""

import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import replace
from datetime import date, datetime

from drawings.metadata.choices import Choices, Option, Question
from limner.errors import InputError
from limner.tables import Table, fold

_NOT_AVAILABLE = frozenset({"", "NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "NULL"})
_UNKNOWN = frozenset({"", "na", "#na", "—", "nan", "null", "unknown", "missing", "xx", "inconnu", "unbekannt"})

_TIME = r"(?:[T ]+\d\d?:\d\d.*)?"
_YEAR_FIRST = re.compile(rf"(\d{{4}})[-/.](\d\d?)[-/.](\d\d?){_TIME}")
_YEAR_LAST = re.compile(rf"(\d\d?)[-/.] ?(\d\d?)[-/.] ?(\d{{4}}|\d\d){_TIME}")
_WITH_MONTH_NAME = re.compile(r"(?:\d\d?\W+[A-Za-z]+|[A-Za-z]+\W+\d\d?)\W+\d{2,4}")


def present(cell: str) -> bool:
    """False for what programs write for a missing value. In free text, `unknown` or `-` may be a real answer."""
    return cell not in _NOT_AVAILABLE


def known(cell: str) -> bool:
    """False also for what people write for a missing value, in a column with a fixed meaning."""
    return fold(cell) not in _UNKNOWN


def convert[T](
    table: Table, header: str, parse: Callable[[str], T], keep: Callable[[str], bool] = known
) -> list[T | None]:
    """Parse each distinct cell once. The message of an InputError from `parse` goes on from the cell's value."""
    cells = table.column(header)
    values = {}
    for cell in filter(keep, dict.fromkeys(cells)):
        try:
            values[cell] = parse(cell)
        except Question:
            raise
        except InputError as error:
            raise table.error(cells.index(cell), header, str(error)) from None
    return [values.get(cell) for cell in cells]


def is_date(cell: str) -> bool:
    return bool(_date_readings(cell))


def read_dates(table: Table, header: str, choices: Choices) -> list[date | None]:
    """Whether day or month comes first is settled by the choices, else by the column, else by the whole table."""
    cells = table.column(header)
    orders = {choices.date_order} if choices.date_order else _proven_orders(cells)
    if not orders and any(map(_YEAR_LAST.fullmatch, cells)):
        orders = _proven_orders(cell for other in table.header for cell in table.column(other))

    def parse(cell: str) -> date:
        readings = _date_readings(cell)
        days = {day for order, day in readings.items() if order in orders or not orders}
        if not days:
            problem = "has its day and month the other way round from the rest" if readings else "is not a date"
            raise InputError(f"{problem}. Write it like 2015-04-23, or format the column as dates in the spreadsheet")
        if len(days) > 1:
            labels = {order: f"{day.day} {day:%B %Y}" for order, day in readings.items()}
            raise Question(
                table.error(cells.index(cell), header, f"could be {' or '.join(labels.values())}"),
                "Which is it? Dates written like 2015-04-23 are never in doubt.",
                [Option(label, replace(choices, date_order=order)) for order, label in labels.items()],
            )
        return days.pop()

    return convert(table, header, parse)


def _proven_orders(cells: Iterable[str]) -> set[str]:
    return {order for readings in map(_date_readings, set(cells)) if len(readings) == 1 for order in readings}


def _date_readings(cell: str) -> dict[str, date]:
    """The date under each order of day and month that fits the cell."""
    readings = {}
    if match := _YEAR_FIRST.fullmatch(cell):
        with suppress(ValueError):
            return dict.fromkeys(("dmy", "mdy"), date(*map(int, match.groups())))
    elif match := _YEAR_LAST.fullmatch(cell):
        first, second, year = map(int, match.groups())
        if year < 100:
            year += 2000 if 2000 + year <= date.today().year else 1900
        for order, month, day in ("dmy", second, first), ("mdy", first, second):
            with suppress(ValueError):
                readings[order] = date(year, month, day)
    elif _WITH_MONTH_NAME.fullmatch(cell):
        for spelling in "%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y", "%d %b %y":
            with suppress(ValueError):
                return dict.fromkeys(("dmy", "mdy"), datetime.strptime(re.sub(r"\W+", " ", cell), spelling).date())
    return readings
