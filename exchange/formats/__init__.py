"""Every export format, declared once. The page, the API and the command all read this table."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from exchange.formats import annotations, tables
from exchange.selection import Selection
from limner.errors import InputError


@dataclass(frozen=True, kw_only=True)
class Format:
    name: str
    label: str
    description: str
    write: Callable[[Selection], Iterator[bytes]]

    @property
    def media_type(self) -> str:
        return {"csv": "text/csv; charset=utf-8", "json": "application/json"}[self.name.rpartition(".")[2]]


FORMATS = {
    declared.name: declared
    for declared in (
        Format(name="marks.csv", label="Marks", description="A row for each box and point.", write=tables.write_marks),
        Format(
            name="annotations.json",
            label="Limner JSON",
            description="The codebook, and each annotation with its marks and answers.",
            write=annotations.write_json,
        ),
    )
}


def format_named(name: str) -> Format:
    if name not in FORMATS:
        raise InputError(f"There is no format called “{name}”. Choose from {', '.join(FORMATS)}.", "format")
    return FORMATS[name]
