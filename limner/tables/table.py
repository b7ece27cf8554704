"""A table that has been read: named columns of text, and the line that each row came from."""

import re
import unicodedata
from collections.abc import Sequence
from functools import cached_property

import numpy as np
import orjson

from limner.errors import InputError
from limner.tables.numerals import MISSING, decimal_marks, readings

_ACCENTS_AND_GAPS = re.compile(r"[\u0300-\u036f\s_.,:;'’\"`()\[\]/\\*?\-–\ufeff\u200b]")
_NUMBER_CHARACTERS = b"0123456789+-.eE,"


def fold(text: str) -> str:
    """`text` without the case, accents, spaces and punctuation that people vary."""
    return _ACCENTS_AND_GAPS.sub("", unicodedata.normalize("NFKD", text).casefold()).replace("ı", "i")


class Table:
    """Rows count from 0 and leave out the header and empty rows. Cells have no space around them."""

    def __init__(
        self, columns: dict[str, Sequence[str]], lines: Sequence[int], *, point_is_decimal: bool = True
    ) -> None:
        self.header = list(columns)
        self._columns = columns
        self._lines = lines
        self._point_is_decimal = point_is_decimal

    def __len__(self) -> int:
        return len(self._lines)

    def line(self, row: int) -> int:
        """The row's number in a text editor or a spreadsheet."""
        return int(self._lines[row])

    def find(self, *names: str) -> str | None:
        """The header that spells the first of `names` that the table has."""
        for name in names:
            if name in self._columns:
                return name
            found = [header for header in self.header if fold(header) == fold(name)]
            if len(found) > 1:
                raise InputError(f"Both “{found[0]}” and “{found[1]}” could be the column “{name}”. Rename one.")
            if found:
                return found[0]
        return None

    def column(self, name: str) -> list[str]:
        return list(self._cells(name))

    def numbers(self, name: str) -> np.ndarray:
        """The column as floats, with NaN where a cell is empty or says `NA` or the like."""
        cells = self._cells(name)
        if self._point_is_decimal and (plain := _plain_numbers(cells)) is not None:
            return plain
        spelt = {text: readings(text) for text in dict.fromkeys(cells) if text.lower() not in MISSING}
        marks = {mark for values in spelt.values() if len(values) == 1 for mark in values}
        values = {}
        for text, options in spelt.items():
            if len(set(options.values())) > 1:
                options = {mark: options[mark] for mark in marks or self._marks or options}
            if len(set(options.values())) != 1:
                problem = (
                    f"could be {min(options.values()):g} or {max(options.values()):g}. "
                    "Save the table as XLSX, or with decimal points, commas between cells and no thousands separators"
                    if options
                    else "is not a number. Correct it, or leave the cell empty"
                )
                raise self.error(list(cells).index(text), name, problem)
            values[text] = next(iter(options.values()))
        return np.array([values.get(text, np.nan) for text in cells], dtype=float)

    def error(self, row: int, name: str, problem: str) -> InputError:
        """An error that names a cell's line, column and value, and goes on with `problem`."""
        value = self._cells(name)[row]
        shown = value if len(value) <= 60 else value[:60] + "…"
        return InputError(f"Line {self.line(row)}, column “{self.find(name)}”: “{shown}” {problem}.")

    def _cells(self, name: str) -> Sequence[str]:
        header = self.find(name)
        if header is None:
            raise InputError(f"The table has no column “{name}”. Its columns are: {', '.join(self.header[:30])}.")
        return self._columns[header]

    @cached_property
    def _marks(self) -> set[str]:
        """The decimal marks in use, for a column whose own cells do not tell."""
        marks = decimal_marks({text for cells in self._columns.values() for text in cells[:200]})
        return marks or ({"."} if self._point_is_decimal else set())


def _plain_numbers(cells: Sequence[str]) -> np.ndarray | None:
    """The cells as floats if all are empty or spelt as in JSON, whose parser is exact and several times `float`'s speed."""
    text = ",".join(cells).encode()
    if text.translate(None, _NUMBER_CHARACTERS) or text.count(b",") != len(cells) - 1:
        return None
    filled = (b"," + text + b",").replace(b",,", b",null,").replace(b",,", b",null,")
    try:
        return np.array(orjson.loads(b"[" + filled[1:-1] + b"]"), dtype=float)
    except orjson.JSONDecodeError:
        return None
