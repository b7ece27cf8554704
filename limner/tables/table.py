"""A table that has been read: named columns of text, and the line that each row came from."""

import re
import unicodedata
from collections.abc import Sequence
from contextlib import suppress
from itertools import chain

import numpy as np
import orjson

from limner.errors import InputError
from limner.tables.numerals import MISSING, proven_marks, readings, sign_in
from limner.tables.writing import unescape

_ACCENTS_AND_GAPS = re.compile(r"[\u0300-\u036f\s_.,:;'’\"`()\[\]/\\*?\-–\ufeff\u200b]")
# Cell ends become commas, decimal commas points, and whatever is no part of a number something that JSON refuses.
_SWAPS = {0: ord(","), ord(","): ord(".")}
_TO_JSON = bytes(byte if byte in b"0123456789+-.eE NA" else _SWAPS.get(byte, ord("?")) for byte in range(256))
_SAMPLE = 200  # So many cells of a column are consulted about the decimal mark.

END = "\0"
"""Follows each cell of a stored column. One string a column takes a quarter of the memory of one a cell."""


class CellError(InputError):
    """A cell that cannot be read. A page can offer to do without its column."""

    def __init__(self, message: str, column: str | None = None) -> None:
        super().__init__(message)
        self.column = column


def fold(text: str) -> str:
    """`text` without the case, accents, spaces and punctuation that people vary."""
    return _ACCENTS_AND_GAPS.sub("", unicodedata.normalize("NFKD", text).casefold()).replace("ı", "i")


class Table:
    """Rows count from 0 and leave out the header and empty rows. Cells have no space around them."""

    def __init__(self, columns: dict[str, str], lines: Sequence[int], separator: str | None) -> None:
        """Made by `read_table`. A workbook has no separator."""
        self.header = list(columns)
        self.guessed_encoding = ""
        self._columns = columns
        self._lines = lines
        self._separator = separator
        self._table_marks: dict[str, set[str]] = {".": {"."}} if separator in (",", None) else {}

    def __len__(self) -> int:
        return len(self._lines)

    def line(self, row: int) -> int:
        """The row's number in a text editor or a spreadsheet."""
        return self._lines[row]

    def find(self, *names: str) -> str | None:
        """The header that spells the first of `names` that the table has."""
        for name in names:
            if name in self._columns:
                return name
            wanted = fold(name)
            found = [header for header in self.header if fold(header) == wanted]
            if len(found) > 1:
                raise InputError(f"Both “{found[0]}” and “{found[1]}” could be the column “{name}”. Rename one.")
            if found:
                return found[0]
        return None

    def column(self, name: str) -> list[str]:
        text = self._text(name)
        cells = map(str.strip, text.split(END)[:-1])
        return list(map(unescape, cells) if self._separator and "'" in text else cells)

    def numbers(self, name: str) -> np.ndarray:
        """The column as floats, with NaN where a cell is empty or says `NA` or the like."""
        if (plain := self._plain_numbers(self._text(name))) is not None:
            return plain
        cells = self.column(name)
        distinct = [text for text in dict.fromkeys(cells) if text.lower() not in MISSING]
        marks: dict[str, set[str]] = {}
        values = {}
        for text in distinct:
            options = readings(text)
            if len(set(options.values())) > 1:
                if (sign := sign_in(text)) not in marks:
                    marks[sign] = proven_marks(distinct, sign) or self._marks_in_table(sign)
                options = {mark: options[mark] for mark in marks[sign] or options}
            if len(set(options.values())) != 1:
                problem = (
                    f"could be {min(options.values()):g} or {max(options.values()):g}. "
                    "Store it as a number in XLSX, or use commas between cells, decimal points and no thousands marks"
                    if options
                    else "is not a number. Correct it, or leave the cell empty"
                )
                raise self.error(cells.index(text), name, problem)
            values[text] = next(iter(options.values()))
        return np.array([values.get(text, np.nan) for text in cells], dtype=float)

    def error(self, row: int, name: str, problem: str) -> InputError:
        """An error that names a cell's line, column and value, and goes on with `problem`."""
        value = self.column(name)[row]
        shown = value if len(value) <= 60 else value[:60] + "…"
        column = self.find(name)
        return CellError(f"Line {self.line(row)}, column “{column}”: “{shown}” {problem}.", column)

    def _text(self, name: str) -> str:
        header = self.find(name)
        if header is None:
            raise InputError(f"The table has no column “{name}”. Its columns are: {', '.join(self.header[:30])}.")
        return self._columns[header]

    def _marks_in_table(self, sign: str) -> set[str]:
        if sign not in self._table_marks:
            self._table_marks[sign] = proven_marks(chain(*map(_sample, self._columns.values())), sign)
        return self._table_marks[sign]

    def _plain_numbers(self, text: str) -> np.ndarray | None:
        """The column, if its cells are empty or spelt as in JSON, whose parser is exact and faster than `float`."""
        signs = [sign for sign in ".," if sign in text]
        if len(signs) > 1 or any(self._marks_in_table(sign) != {sign} for sign in signs):
            return None
        cells = b"," + text.encode().translate(_TO_JSON)
        if b"N" in cells:
            cells = re.sub(rb",NA(?=,)", b",", cells)
        for _ in range(2):  # The second time is for when the first fails on empty cells, which are slow to look for.
            with suppress(orjson.JSONDecodeError):
                numbers = np.array(orjson.loads(b"[%b]" % cells[1:-1]), dtype=float)
                return numbers if len(numbers) == len(self) else None
            cells = re.sub(rb",(?=,)", b",null", cells)
        return None


def _sample(column: str) -> list[str]:
    return [cell.strip() for cell in column[: 30 * _SAMPLE].split(END, _SAMPLE)[:-1]]
