"""Writing CSV and XLSX that Excel, R and pandas open rightly."""

import math
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import batched
from pathlib import Path
from typing import IO, Any

import numpy as np
import orjson

from limner.errors import InputError

Rows = Iterable[Sequence[Any]]

_BATCH = 2_000
_XLSX_ROWS, _XLSX_COLUMNS, _XLSX_TEXT = 1_048_576, 16_384, 32_767
# Apostrophes already there are counted in, so that taking one off always gives the original back.
_FORMULA = re.compile(r"'*\s*[=+\-@]|'*[\t\r]")
_NEGATIVE_NUMBER = re.compile(r"-[0-9]+(\.[0-9]+)?(e[+-]?[0-9]+)?")
_NEEDS_QUOTES = re.compile(r'[",;\t\r\n]')


def write_csv(file: Path | IO[bytes], header: Sequence[str], rows: Rows) -> None:
    """Write `csv_chunks` to a path or a binary file."""
    if isinstance(file, Path):
        with file.open("wb") as opened:
            opened.writelines(csv_chunks(header, rows))
    else:
        file.writelines(csv_chunks(header, rows))


def csv_chunks(header: Sequence[str], rows: Rows) -> Iterator[bytes]:
    """UTF-8 CSV, a few thousand rows at a time. Text that begins like a formula gets an apostrophe before it."""
    yield (",".join(map(_csv_cell, header)) + "\n").encode()
    for batch in batched(rows, _BATCH):
        columns = [_csv_column(values) for _, values in zip(header, zip(*batch, strict=True), strict=True)]
        yield ("\n".join(map(",".join, zip(*columns, strict=True))) + "\n").encode()


def unescape(cell: str) -> str:
    """A CSV cell without the apostrophe that keeps it from being a formula."""
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


def write_xlsx(file: Path | IO[bytes], sheets: Mapping[str, tuple[Sequence[str], Rows]]) -> None:
    """Write a workbook from `{sheet name: (header, rows)}`, in flat memory."""
    import xlsxwriter

    with xlsxwriter.Workbook(file, {"constant_memory": True}) as workbook:
        bold = workbook.add_format({"bold": True})
        for name, (header, rows) in sheets.items():
            sheet = workbook.add_worksheet(name)
            sheet.freeze_panes(1, 0)
            for column, title in enumerate(header):
                sheet.set_column(column, column, max(10, len(title) + 2))
                sheet.write_string(0, column, title, bold)
            for row, values in enumerate(rows, 1):
                for column, value in enumerate(map(_plain, values)):
                    if value is None:
                        continue
                    if isinstance(value, bool):
                        failed = sheet.write_boolean(row, column, value)
                    elif isinstance(value, int | float) and math.isfinite(value):
                        failed = sheet.write_number(row, column, value)
                    else:
                        failed = sheet.write_string(row, column, str(value))
                    if failed:
                        raise InputError(
                            f"“{name}” does not fit in a sheet, which holds {_XLSX_ROWS:,} rows, "
                            f"{_XLSX_COLUMNS:,} columns and {_XLSX_TEXT:,} characters a cell. Choose CSV."
                        )


def _csv_column(values: tuple[Any, ...]) -> Iterable[str]:
    """A column at a time, because numbers can then be spelt in one call, and each text once."""
    types = set(map(type, values))
    if types <= {str, bool, type(None)}:
        return map({value: _csv_cell(value) for value in set(values)}.__getitem__, values)
    if types <= {int, float, np.int64, np.float64, type(None)}:
        text = orjson.dumps(values, option=orjson.OPT_SERIALIZE_NUMPY).decode()[1:-1]
        if "null" not in text or {math.inf, -math.inf}.isdisjoint(values):
            return text.replace("null", "").split(",")
    return map(_csv_cell, values)


def _csv_cell(value: Any) -> str:
    if not isinstance(value, str):
        value = _plain(value)
        if value is None:
            return ""
        if isinstance(value, int | float):
            return str(value).upper() if isinstance(value, bool) else str(value)
        value = str(value)
    if _FORMULA.match(value) and not _NEGATIVE_NUMBER.fullmatch(value):
        value = "'" + value
    return '"' + value.replace('"', '""') + '"' if _NEEDS_QUOTES.search(value) else value


def _plain(value: Any) -> Any:
    """A Python value for a NumPy one, and None for NaN."""
    value = value.item() if isinstance(value, np.generic) else value
    return None if isinstance(value, float) and math.isnan(value) else value
