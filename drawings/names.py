"""Drawings' names as tables give them: with or without folder and extension, and with a page."""

import re
import unicodedata
from collections.abc import Iterable, Mapping
from dataclasses import replace

from drawings.metadata import Matches, Row, match_rows
from drawings.metadata.matching import EXTENSION

_PAGE = re.compile(r"(\.(?:pdf|tiff?))(?:[,\s]*(?:page|p\.?)\s*|#(?:page=)?)0*(\d+)$", re.IGNORECASE)
_FIRST_PAGE = re.compile(r" page 1(?=\.\w+$|$)")
_KEY_LENGTH = 255


def as_text(name: str) -> str:
    """macOS stores accents decomposed, and Linux allows names that are not text at all."""
    return unicodedata.normalize("NFC", name.encode(errors="replace").decode().replace("\0", ""))


def paged(name: str, page: int | None = None) -> str:
    """`pile.pdf, page 2`, `pile.pdf p. 2` and `pile.pdf#2` as `pile page 2.pdf`, which matches like any file's name."""
    if page:
        return f"{EXTENSION.sub('', name)} page {page}{''.join(EXTENSION.findall(name))}"
    return _PAGE.sub(r" page \2\1", name)


def name_key(name: str, page: int | None = None) -> str:
    """The same for all names that could match each other."""
    stem = EXTENSION.sub("", re.split(r"[/\\]", paged(name, page))[-1].strip())
    return as_text(as_text(stem).casefold()).removesuffix(" page 1")[:_KEY_LENGTH]


def match(rows: Iterable[Row], names: Mapping[int, str], codes: Mapping[str, int]) -> Matches[int]:
    """`names` are `paged`. A row may give a neutral id instead, which tells apart two files of one name."""
    matches = match_rows((replace(row, file=paged(row.file)) for row in rows), names)
    found = {codes[row.file]: row for row in matches.unmatched if row.file in codes}
    # The only page of a file has no number.
    firsts = {row.line: row for row in matches.unmatched if _FIRST_PAGE.search(row.file)}
    if firsts:
        bare = (replace(row, file=_FIRST_PAGE.sub("", row.file)) for row in firsts.values())
        found |= {drawing: firsts[row.line] for drawing, row in match_rows(bare, names).matched.items()}
    used = {row.line for row in found.values()}
    unmatched = [row for row in matches.unmatched if row.line not in used]
    return Matches(found | matches.matched, unmatched, matches.ambiguous)
