"""Tidy tables as CSV, as XLSX, and de-identified in a ZIP."""

import tempfile
from collections.abc import Iterator

from exchange.formats.pictures import FRAME, image_entries, readme
from exchange.formats.streams import Entry, file_chunks, zip_chunks
from exchange.selection import Selection
from exchange.tables import TABLES, Tabulate, dictionary_of
from limner.tables import csv_chunks, write_xlsx


def write_csv(tabulate: Tabulate, selection: Selection) -> Iterator[bytes]:
    table = tabulate(selection)
    return csv_chunks(table.header, table.rows)


def write_workbook(tabulate: Tabulate, selection: Selection) -> Iterator[bytes]:
    table = tabulate(selection)
    with tempfile.TemporaryFile() as file:
        write_xlsx(file, {sheet.name: (sheet.header, sheet.rows) for sheet in (table, dictionary_of([table]))})
        yield from file_chunks(file)


def write_deidentified(selection: Selection) -> Iterator[bytes]:
    tables = [tabulate(selection).public() for tabulate in TABLES]

    def entries() -> Iterator[Entry]:
        for table in (*tables, dictionary_of(tables)):
            yield f"{table.name}.csv", csv_chunks(table.header, table.rows)
        yield from image_entries(selection, selection.pictures)
        yield readme(
            selection,
            "Drawings go by neutral ids. There are no file names, comments, free text, dates or excluded drawings. "
            "Raters, units such as child and school, and categories not opened to viewers are recoded at random. "
            "dictionary.csv explains every column.",
            f"x and y are pixels of the upright original. The images, centre_x and centre_y show {FRAME}.",
        )

    return zip_chunks(entries())
