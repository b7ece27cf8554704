"""Reading CSV, TSV, XLSX, XLS and ODS as people save them."""

import csv
import io
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from itertools import batched, chain, islice
from pathlib import Path
from statistics import median_high

from limner.errors import InputError
from limner.tables.numerals import MISSING, readings
from limner.tables.table import END, Table, fold
from limner.tables.workbooks import SIGNATURES, sheet_rows, visible_sheets
from limner.tables.writing import unescape

MAX_ROWS = 500_000
_MAX_COLUMNS = 16_384
_TOP = 50  # The header is among this many rows.
_BATCH = 200  # Small enough for a batch's cells to stay in the processor's cache.
_BLANK = " \t\r\n\u00a0\u3000-"
_SUMMARIES = frozenset({"total", "totals", "total:", "grand total", "sum", "mean", "average", "median", "sd"})
# ASCII can pass for the first two, and the few accents of a Western European table for any of the others.
_LOOK_ALIKES = ("utf-7", "hz", "cp1250", "cp1257", "cp1258")

Row = tuple[int, list[str]]  # The line number and the cells.


def read_table(source: Path | bytes, *, expect: Collection[str] = (), max_rows: int = MAX_ROWS) -> Table:
    """Read a table of any supported format. `expect` names likely headers, to find the header row and the sheet."""
    try:
        data = source if isinstance(source, bytes) else source.read_bytes()
    except OSError as error:
        raise InputError(f"Cannot read {source!s}: {error.strerror}.") from error
    expected = set(map(fold, expect))
    if data.startswith(SIGNATURES):
        return _table(_best_sheet(data, expected), expected, max_rows, None)
    import chardet  # Commands that only write tables start sooner without it.

    encoding = chardet.detect(
        data,
        encoding_era=chardet.EncodingEra.MODERN_WEB,
        max_bytes=len(data) + 1,
        prefer_superset=True,
        exclude_encodings=_LOOK_ALIKES,
    )["encoding"]
    if encoding is None:
        raise InputError("This file is not a table. Save it as CSV, TSV, XLSX, XLS or ODS.")

    def lines() -> Iterator[str]:
        return io.TextIOWrapper(io.BytesIO(data), encoding, errors="replace", newline="")

    top = [line[:100_000] for line in islice(filter(str.strip, lines()), _TOP)]
    separator = max(",\t;|", key=lambda candidate: _fit(top, candidate, expected))
    open_ended = not data[-200:].rstrip(b"\0 \t").endswith((b"\n", b"\r"))
    table = _table(_text_rows(lines(), separator), expected, max_rows, separator, open_ended)
    if not (data.isascii() or encoding.lower().startswith("utf")):
        table.guessed_encoding = encoding
    return table


def _text_rows(lines: Iterator[str], separator: str) -> Iterator[Row]:
    lines = (line.replace(END, "") for line in lines)
    number = 1
    for line in lines:
        if '"' not in line:  # Splitting is several times faster than the csv module.
            yield number, line.rstrip("\r\n").split(separator)
            number += 1
            continue
        # Strict, because an unclosed quotation mark would otherwise swallow the rows after it.
        reader = csv.reader(chain([line], lines), delimiter=separator, skipinitialspace=True, strict=True)
        try:
            yield number, next(reader)
        except csv.Error as error:
            raise InputError(f"Line {number} has a quotation mark that does not enclose a whole cell.") from error
        number += reader.line_num


def _fit(top: list[str], separator: str, expected: set[str]) -> tuple[int, int, int]:
    """How well a separator splits the first lines: expected headers, then rows of one width, then that width."""
    rows: list[list[str]] = []
    with suppress(csv.Error):
        rows.extend(csv.reader(top, delimiter=separator, skipinitialspace=True))
    widths = Counter(len(cells) for cells in rows if len(cells) > 1)
    count, width = max(((count, width) for width, count in widths.items()), default=(0, 0))
    return max((_hits(cells, expected) for cells in rows), default=0), count, width


def _best_sheet(data: bytes, expected: set[str]) -> Iterator[Row]:
    """The rows of the first sheet with the most expected headers."""
    sheets = {sheet.name: sheet for sheet in visible_sheets(data)}
    tops = {name: top for name, sheet in sheets.items() if (top := _from_header(sheet_rows(sheet), expected))}
    headers = {name: set(map(fold, top[0][1])) - {""} for name, top in tops.items()}
    if not headers:
        return iter(())
    best = max(headers, key=lambda name: (len(headers[name] & expected), len(headers[name]) > 1))
    for name, header in headers.items():
        if name != best and header == headers[best] and len(tops[name]) > 1:
            raise InputError(f"The sheets “{best}” and “{name}” have the same columns. Put all the rows on one sheet.")
    return sheet_rows(sheets[best])


def _hits(cells: Iterable[str], expected: set[str]) -> int:
    return len(expected.intersection(map(fold, cells))) if expected else 0


def _filled(rows: Iterator[Row]) -> Iterator[Row]:
    return (row for row in rows if row[1][0].strip(_BLANK) or "".join(row[1]).strip(_BLANK))


def _from_header(rows: Iterator[Row], expected: set[str]) -> list[Row]:
    """The header and the next few rows. It is the first with the most expected names, titles apart."""
    top = list(islice(_filled(rows), _TOP))
    if not top:
        return []
    counts = [sum(bool(cell.strip()) for cell in cells) for _, cells in top]
    enough = max(min(2, max(counts)), 0.6 * median_high(counts))
    hits = [_hits(cells, expected) for _, cells in top]
    ranks = [
        (hit if count >= enough or hit > 1 else 0, count >= enough) for hit, count in zip(hits, counts, strict=True)
    ]
    return top[ranks.index(max(ranks)) :]


def _is_summary(cells: list[str]) -> bool:
    """A row of totals or means: a label in the first column, and nothing but numbers after it."""
    if cells[0].strip().lower() not in _SUMMARIES:
        return False
    others = [cell for cell in map(str.strip, cells[1:]) if cell.lower() not in MISSING]
    return bool(others) and all(map(readings, others))


def _table(
    rows: Iterator[Row], expected: set[str], max_rows: int, separator: str | None, open_ended: bool = False
) -> Table:
    top = _from_header(rows, expected)
    if not top:
        raise InputError("The table is empty.")
    header = top[0][1]
    if len(header) > _MAX_COLUMNS:
        raise InputError(f"The table has more than {_MAX_COLUMNS:,} columns, which is the limit.")
    body = (row for row in chain(top[1:], _filled(rows)) if row[1] != header and not _is_summary(row[1]))
    lines: list[int] = []
    short: list[int] = []
    parts: list[list[str]] = [[] for _ in header]
    for batch in batched(body, _BATCH):
        lines += [line for line, _ in batch]
        if len(lines) > max_rows:
            raise InputError(f"The table has more than {max_rows:,} rows, which is the limit.")
        short += [line for line, cells in batch if len(cells) < len(header)]
        even = [cells if len(cells) == len(header) else _evened(line, cells, len(header)) for line, cells in batch]
        for part, cells in zip(parts, zip(*even, strict=True), strict=True):
            part += END.join(cells), END
    # People who type a table leave out empty cells at the end of any row, and not just of the last.
    if open_ended and short and short == lines[-1:]:
        raise InputError(
            f"The file seems cut off: it ends in the middle of line {short[0]}, which has fewer cells than the header. "
            "Copy it again or, if that line is complete, end it with a line break."
        )
    columns: dict[str, str] = {}
    for number, (name, part) in enumerate(zip(map(str.strip, header), parts, strict=True), 1):
        name, text = unescape(name) if separator else name, "".join(part)
        part.clear()
        if (name or text.strip(_BLANK + END)) and columns.setdefault(name or f"column {number}", text) != text:
            raise InputError(f"Two columns are called “{name}”. Rename or remove one.")
    return Table(columns, lines, separator)


def _evened(line: int, cells: list[str], width: int) -> list[str]:
    if "".join(cells[width:]).strip():
        raise InputError(
            f"Line {line} has {len(cells)} cells, but the header has {width}. "
            "Name every column, and put quotation marks around a cell that contains the separator."
        )
    return cells[:width] + [""] * (width - len(cells))
