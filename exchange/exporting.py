"""Start an export, for the API and the command alike."""

from collections.abc import Iterator, Mapping, Sequence

from exchange.formats import Format
from exchange.selection import RATERS, Selection
from limner.errors import InputError
from studies.access import Access


def select(access: Access, query: Mapping[str, Sequence[str]]) -> Selection:
    """Whatever in the query is not an option is a filter on the drawings."""
    conditions = dict(query)
    raters = conditions.pop("raters", ["all"])[-1]
    if raters not in RATERS:
        raise InputError(f"Choose from {', '.join(RATERS)}.", "raters")
    return Selection(access, conditions, raters)


def export(chosen: Format, selection: Selection) -> Iterator[bytes]:
    selection.access.log("export", f"{chosen.name}, {selection.drawings().count():,} drawings")
    return chosen.write(selection)
