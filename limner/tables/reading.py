"""Reading CSV, TSV, XLSX, XLS and ODS as people save them."""

import csv
import io
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from datetime import datetime, time
from itertools import islice, zip_longest
from pathlib import Path
from statistics import median_high

import chardet
from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

from limner.errors import InputError
from limner.tables.table import Table, fold
from limner.tables.writing import unescape

MAX_ROWS = 500_000
_TOP = 50  # The header is among this many rows.
_WORKBOOK_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")

Row = tuple[int, list[str]]  # The line number and the cells.


def read_table(source: Path | bytes, *, expect: Collection[str] = (), max_rows: int = MAX_ROWS) -> Table:
    """Read a table of any supported format. `expect` names likely headers, to find the header row and the sheet."""
    try:
        data = source if isinstance(source, bytes) else source.read_bytes()
    except OSError as error:
        raise InputError(f"Cannot read {source!s}: {error.strerror}.") from error
    expected = {fold(name) for name in expect}
    if data.startswith(_WORKBOOK_SIGNATURES):
        return _table(_best_sheet(data, expected), expected, max_rows)
    encoding = chardet.detect(data, max_bytes=len(data), prefer_superset=True)["encoding"]
    if encoding is None:
        raise InputError("This file is not a table. Save it as CSV, TSV, XLSX, XLS or ODS.")
    text = data.decode(encoding, errors="replace")
    separator = max(",\t;|", key=lambda candidate: _fit(text, candidate, expected))
    return _table(_text_rows(text, separator), expected, max_rows, point_is_decimal=separator == ",")


def _text_rows(text: str, separator: str) -> Iterator[Row]:
    # Strict, because an unclosed quotation mark would otherwise swallow the rows after it.
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True, strict=True)
    line = 1
    try:
        for cells in reader:
            if any(cells := [unescape(cell.strip()) for cell in cells]):
                yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        raise InputError(f"Line {line} has a quotation mark that does not enclose a whole cell ({error}).") from error


def _fit(text: str, separator: str, expected: set[str]) -> tuple[int, int, int]:
    """How well a separator splits the top of the text: expected headers, then rows of one width, then that width."""
    top = io.StringIO(text[:100_000], newline="")
    rows = list(islice(filter(None, csv.reader(top, delimiter=separator, skipinitialspace=True)), _TOP))
    widths = Counter(len(cells) for cells in rows if len(cells) > 1)
    count, width = max(((count, width) for width, count in widths.items()), default=(0, 0))
    return max((_hits(cells, expected) for cells in rows), default=0), count, width


def _best_sheet(data: bytes, expected: set[str]) -> Iterator[Row]:
    try:
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(data))
        sheets = [
            workbook.get_sheet_by_name(sheet.name)
            for sheet in workbook.sheets_metadata
            if sheet.visible == SheetVisibleEnum.Visible
        ]
    except CalamineError as error:
        raise InputError(f"This workbook cannot be read ({error}). Save it again as XLSX or CSV.") from error

    def rows(sheet) -> Iterator[Row]:  # type: ignore[no-untyped-def]
        for line, values in enumerate(sheet.iter_rows(), 1):
            if any(cells := [_cell_text(value) for value in values]):
                yield line, cells

    def fit(sheet) -> int:  # type: ignore[no-untyped-def]
        return max((_hits(cells, expected) for _, cells in islice(rows(sheet), _TOP)), default=0)

    filled = [sheet for sheet in sheets if sheet.height]
    return rows(max(filled, key=fit)) if filled else iter(())


def _cell_text(value: object) -> str:
    if isinstance(value, float):
        return repr(value).removesuffix(".0")
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, datetime) and value.time() == time():
        return value.date().isoformat()
    return str(value).strip()


def _hits(cells: Iterable[str], expected: set[str]) -> int:
    return len(expected.intersection(map(fold, cells))) if expected else 0


def _header_index(top: Sequence[Row], expected: set[str]) -> int:
    """The row with the most expected names or, failing that, the first that is too full to be a title."""
    filled = [sum(map(bool, cells)) for _, cells in top]
    enough = max(min(2, max(filled)), 0.6 * median_high(filled))
    return max(range(len(top)), key=lambda index: (_hits(top[index][1], expected), filled[index] >= enough))


def _table(rows: Iterator[Row], expected: set[str], max_rows: int, *, point_is_decimal: bool = True) -> Table:
    top = list(islice(rows, _TOP))
    if not top:
        raise InputError("The table is empty.")
    index = _header_index(top, expected)
    header = top[index][1]
    body = top[index + 1 :] + list(islice(rows, max_rows + 1))
    if len(body) > max_rows:
        raise InputError(f"The table has more than {max_rows:,} rows, which is the limit.")
    body = [row for row in body if row[1] != header]
    for line, cells in body:
        if any(cells[len(header) :]):
            raise InputError(
                f"Line {line} has {len(cells)} cells, but the header has {len(header)}. "
                "Name every column, and put quotation marks around a cell that contains the separator."
            )
    columns: dict[str, Sequence[str]] = {}
    for number, (name, *cells) in enumerate(zip_longest(header, *(cells for _, cells in body), fillvalue=""), 1):
        if (name or any(cells)) and columns.setdefault(name or f"column {number}", cells) != cells:
            raise InputError(f"Two columns are called “{name}”. Rename or remove one.")
    return Table(columns, [line for line, _ in body], point_is_decimal=point_is_decimal)
