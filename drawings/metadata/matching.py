"""Finding the drawing that each row names."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping
from dataclasses import dataclass

from drawings.metadata.rows import Row, merge

Parts = tuple[str, ...]

EXTENSION = re.compile(r"\.(?:jpe?g|jfif|mpo|png|tiff?|webp|bmp|gif|pdf|hei[cf])(?=(?:,? page \d+)?$)", re.IGNORECASE)
LEADING_ZEROS = re.compile(r"(?<![^/\\])0+(?=\d+(?:,? page \d+)?$)")
"""Those that a spreadsheet drops from a name with no extension, by taking it for a number."""


@dataclass(frozen=True)
class Matches[Id: Hashable]:
    """Each ambiguous row comes with the drawings that it could mean, or the first ten of them."""

    matched: dict[Id, Row]
    unmatched: list[Row]
    ambiguous: list[tuple[Row, list[Id]]]


def match_rows[Id: Hashable](rows: Iterable[Row], names: Mapping[Id, str]) -> Matches[Id]:
    """Match rows to stored file names. Either may lack the other's folders or extension, but not contradict them.

    A page of a file is named like `pile.pdf, page 2`. Rows that name one drawing are merged, and must agree.
    """
    indexes = [_Index(names, spell) for spell in (_composed, _caseless)]
    bare = _Index({drawing: name for drawing, name in names.items() if not EXTENSION.search(name)}, _caseless)

    def named_by(row: Row) -> list[Id]:
        tries = [(index, row.file) for index in indexes] + [(bare, EXTENSION.sub("", row.file))]
        return next(filter(None, (index.find(name) for index, name in tries)), [])

    named = [(row, named_by(row)) for row in rows]
    padded = _Index(_without_zeros(names, {found[0] for _, found in named if len(found) == 1}), _caseless)
    claims = defaultdict(list)
    matches: Matches[Id] = Matches({}, [], [])
    for row, exactly in named:
        found = exactly or padded.find(row.file)
        if len(found) == 1:
            claims[found[0]].append(row)
        elif found:
            matches.ambiguous.append((row, found[:10]))
        else:
            matches.unmatched.append(row)
    for drawing, claimants in claims.items():
        folders = [_parts(_caseless(row.file))[:-1] for row in claimants]
        longest = max(folders, key=len)
        if all(folder == longest[len(longest) - len(folder) :] for folder in folders):
            matches.matched[drawing] = merge(claimants)
        else:
            # Such as a/1.jpg and b/1.jpg, when 1.jpg was stored without its folder.
            matches.ambiguous.extend((row, [drawing]) for row in claimants)
    return matches


def _without_zeros[Id: Hashable](names: Mapping[Id, str], taken: set[Id]) -> dict[Id, str]:
    """`002.jpg` as `2`, unless a row spells it out: that table has kept its zeros, and its `2` is another drawing."""
    stems = {drawing: EXTENSION.sub("", name) for drawing, name in names.items() if drawing not in taken}
    return {drawing: LEADING_ZEROS.sub("", stem) for drawing, stem in stems.items() if LEADING_ZEROS.search(stem)}


class _Index[Id: Hashable]:
    """Drawings by their whole path and by each tail of it, with and without the extension."""

    def __init__(self, names: Mapping[Id, str], spell: Callable[[str], str]) -> None:
        self.spell = spell
        self.whole: dict[Parts, list[Id]] = defaultdict(list)
        self.tails: dict[Parts, list[Id]] = defaultdict(list)
        for drawing, name in names.items():
            for parts in {_parts(spell(name)), _parts(EXTENSION.sub("", spell(name)))}:
                self.whole[parts].append(drawing)
                for start in range(1, len(parts)):
                    self.tails[parts[start:]].append(drawing)

    def find(self, name: str) -> list[Id]:
        parts = _parts(self.spell(name))
        shorter = (self.whole.get(parts[start:]) for start in range(1, len(parts)))
        return self.whole.get(parts) or self.tails.get(parts) or next(filter(None, shorter), [])


def _parts(name: str) -> Parts:
    return tuple(part for part in map(str.strip, re.split(r"[/\\]", name)) if part not in ("", "."))


def _composed(name: str) -> str:
    return unicodedata.normalize("NFC", name).replace(", page ", " page ")


def _caseless(name: str) -> str:
    return _composed(_composed(name).casefold())
