"""Numbers as people and spreadsheets spell them."""

import math
import re
from collections.abc import Iterable

# What R, pandas, SPSS, Stata, Excel and people put where a number is missing, in lower case.
MISSING = frozenset({"", "na", "n/a", "n.a.", "#n/a", "<na>", "nan", "null", ".", "-", "–", "—", "?"})

_PLAIN = str.maketrans("−－．，’\u00a0\u202f\u2009０１２３４５６７８９", "--.,'   0123456789")
_SPELLINGS = {
    mark: re.compile(
        rf"[+-]?(?:(?:\d+|[1-9]\d{{0,2}}(?:[{other} ']\d{{3}})+)(?:[{mark}]\d*)?|[{mark}]\d+)(?:[eE][+-]?\d+)?"
    )
    for mark, other in (".,", ",.")
}
_PUNCTUATION = {".": str.maketrans("", "", ", '"), ",": str.maketrans(",", ".", ". '")}


def readings(text: str) -> dict[str, float]:
    """The value of `text` under each decimal mark that fits it: none for a word, two different ones for `1,234`."""
    text = text.translate(_PLAIN)
    values = {mark: float(text.translate(_PUNCTUATION[mark])) for mark in ".," if _SPELLINGS[mark].fullmatch(text)}
    return {mark: value for mark, value in values.items() if math.isfinite(value)}


def sign_in(text: str) -> str:
    """The point or the comma of a number that has just one."""
    return "." if "." in text.translate(_PLAIN) else ","


def proven_marks(texts: Iterable[str], sign: str) -> set[str]:
    """The decimal marks shown by those of `texts` that have `sign` in them and can be read in only one way.

    `0,5` shows that commas are decimal and `1,234,567` that they are not. `0.5` says nothing about commas, because
    people who type a table by hand mix the two.
    """
    options = (readings(text) for text in texts if sign in text.translate(_PLAIN))
    return {mark for values in options if len(values) == 1 for mark in values}
