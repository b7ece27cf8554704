"""The rows of XLSX, XLS and ODS workbooks, as text."""

import io
import zipfile
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime, time
from typing import Any

from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    CellError,
    MergedCellsNotSupported,
    SheetVisibleEnum,
)

from limner.errors import InputError

SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_MAX_UNPACKED = 10**9


def visible_sheets(data: bytes) -> list[CalamineSheet]:
    """Those that are neither hidden nor empty."""
    try:
        if data.startswith(b"PK"):
            unpacked = sum(entry.file_size for entry in zipfile.ZipFile(io.BytesIO(data)).infolist())
            if unpacked > _MAX_UNPACKED:
                raise InputError("This workbook unpacks to more than 1 GB, which is the limit. Save it as CSV.")
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(data))
        names = [sheet.name for sheet in workbook.sheets_metadata if sheet.visible == SheetVisibleEnum.Visible]
        return [sheet for sheet in (_sheet(workbook, name) for name in names) if sheet.height]
    except (CalamineError, zipfile.BadZipFile) as error:
        raise InputError(f"This file cannot be read as a workbook ({error}). Save it again as XLSX or CSV.") from error


def sheet_rows(sheet: CalamineSheet) -> Iterator[tuple[int, list[str]]]:
    """Each row with its number. A cell that is merged down a column counts for all of its rows."""
    left = sheet.start[1] if sheet.start else 0
    merged = defaultdict(list)
    with suppress(CalamineError):
        for (top, column), (bottom, _) in sheet.merged_cell_ranges:
            merged[top].append((column - left, bottom))
    carried: list[tuple[int, int, str]] = []
    rows: Iterator[Any] = sheet.iter_rows(preserve_errors=True)
    for index, values in enumerate(rows):
        cells = list(map(_text, values))
        carried = [entry for entry in carried if entry[1] >= index]
        if any(cells):
            for column, _, text in carried:
                cells[column] = text
        carried += [(column, end, cells[column]) for column, end in merged.get(index, ()) if 0 <= column < len(cells)]
        yield index + 1, cells


def _sheet(workbook: CalamineWorkbook, name: str) -> CalamineSheet:
    try:
        return workbook.get_sheet_by_name(name, load_merged_cells=True)
    except MergedCellsNotSupported:
        return workbook.get_sheet_by_name(name, load_merged_cells=False)


def _text(value: object) -> str:
    if isinstance(value, str):
        return value.replace("\0", "")
    if isinstance(value, float):
        return repr(value).removesuffix(".0")
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, datetime) and value.time() == time():
        return value.date().isoformat()
    return value.value if isinstance(value, CellError) else str(value)
