"""Numbers as people and spreadsheets spell them."""

import math
import re
from collections.abc import Iterable

# What R, pandas, SPSS, Stata, Excel and people put where a number is missing, in lower case.
MISSING = frozenset({"", "na", "n/a", "n.a.", "#n/a", "<na>", "nan", "null", ".", "-", "–", "—", "?"})

_PLAIN = str.maketrans("−’\u00a0\u202f\u2009", "-'   ")
_SPELLINGS = {
    mark: re.compile(
        rf"[+-]?(?:(?:\d+|[1-9]\d{{0,2}}(?:[{other} ']\d{{3}})+)(?:[{mark}]\d*)?|[{mark}]\d+)(?:[eE][+-]?\d+)?"
    )
    for mark, other in (".,", ",.")
}


def readings(text: str) -> dict[str, float]:
    """The value of `text` under each decimal mark that fits it: none for a word, two different ones for `1,234`."""
    text = text.translate(_PLAIN)
    values = {
        mark: float(re.sub(rf"[^\deE+\-{mark}]", "", text).replace(",", "."))
        for mark, spelling in _SPELLINGS.items()
        if spelling.fullmatch(text)
    }
    return {mark: value for mark, value in values.items() if math.isfinite(value)}


def decimal_marks(texts: Iterable[str]) -> set[str]:
    """The decimal marks that some of `texts` prove to be in use, as `0,5` does and `1,234` does not."""
    return {mark for values in map(readings, texts) if len(values) == 1 for mark in values}
