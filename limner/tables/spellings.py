"""Which typed values are one category."""

import re
import unicodedata
from collections import Counter

_WORD = re.compile(r"[^\W\d_]{3}")


def usual_spellings(counts: Counter[str]) -> dict[str, str]:
    """Each value's commonest spelling in any letter case.

    Codes such as `a` and `A`, or `Aa` and `AA`, stay apart. Among words, two letters are a word too, as `no` is.
    """
    among_words = any(map(_WORD.search, counts))
    usual: dict[str, str] = {}
    spellings = {}
    for value, _ in counts.most_common():
        key = unicodedata.normalize("NFC", value)
        if _WORD.search(key) or (among_words and sum(map(str.isalpha, key)) > 1):
            key = key.lower()
        spellings[value] = usual.setdefault(key, value)
    return spellings
