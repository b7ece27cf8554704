"""Figures' numbers as files."""

import zipfile
from collections.abc import Mapping
from io import BytesIO

from limner.figures.style import Figure
from limner.tables import write_csv


def zipped_tables(figures: Mapping[str, Figure]) -> bytes:
    """A CSV for each figure, named after it."""
    content = BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, figure in figures.items():
            header, *rows = figure["table"]
            with archive.open(f"{name}.csv", "w") as file:
                write_csv(file, header, rows)
    return content.getvalue()
