"""Drawings' names as tables give them: with or without folder and extension, and with a page."""

import re
import unicodedata
from collections.abc import Iterable, Mapping
from dataclasses import replace

from drawings.metadata import Matches, Row, match_rows
from drawings.metadata.matching import EXTENSION, LEADING_ZEROS

_PAGE = re.compile(r"(\.(?:pdf|tiff?))(?:[,\s]*(?:page|p\.?)\s*|#(?:page=)?)0*(\d+)$", re.IGNORECASE)
_FIRST_PAGE = re.compile(r",? page 1$", re.IGNORECASE)
_KEY_LENGTH = 255


def as_text(name: str) -> str:
    """macOS stores accents decomposed, and Linux allows names that are not text at all."""
    return unicodedata.normalize("NFC", name.encode(errors="replace").decode().replace("\0", ""))


def import_order(name: str) -> tuple[str, str]:
    """`a.jpg` comes before `a - Copy.jpg`, so that a drawing keeps the name that its table knows."""
    return EXTENSION.sub("", name), name


def paged(name: str, page: int | None = None) -> str:
    """A page's name, such as `pile.pdf, page 2`. Tables may also spell it `pile.pdf p. 2` or `pile.pdf#2`."""
    return f"{name}, page {page}" if page else _PAGE.sub(r"\1, page \2", name)


def name_key(name: str, page: int | None = None) -> str:
    """The same for all names that could match each other."""
    stem = LEADING_ZEROS.sub("", EXTENSION.sub("", re.split(r"[/\\]", paged(name, page))[-1].strip()))
    return _FIRST_PAGE.sub("", as_text(as_text(stem).casefold())).replace(", page ", " page ")[:_KEY_LENGTH]


def match(rows: Iterable[Row], names: Mapping[int, str], codes: Mapping[str, int]) -> Matches[int]:
    """`names` are `paged`. A row may give a neutral id instead, which tells apart two files of one name."""
    by_code, by_name = {}, []
    for row in rows:
        if drawing := codes.get(row.code or row.file):
            by_code[drawing] = row
        else:
            by_name.append(replace(row, file=paged(row.file)))
    matches = match_rows(by_name, names)
    found = {}
    # The only page of a file has no number.
    if firsts := {row.line: row for row in matches.unmatched if _FIRST_PAGE.search(row.file)}:
        bare = (replace(row, file=_FIRST_PAGE.sub("", row.file)) for row in firsts.values())
        found = {drawing: firsts[row.line] for drawing, row in match_rows(bare, names).matched.items()}
    used = {row.line for row in found.values()}
    unmatched = [row for row in matches.unmatched if row.line not in used]
    return Matches(found | matches.matched | by_code, unmatched, matches.ambiguous)
