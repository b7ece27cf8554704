"""Every export format, declared once. The page, the API and the command all read this table."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from exchange import tables
from exchange.archive.writing import write_archive
from exchange.formats import annotations, coco, pictures, sheets, yolo
from exchange.selection import Selection
from limner.errors import InputError

MEDIA_TYPES = {
    "csv": "text/csv",
    "json": "application/json",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    "zip": "application/zip",
}
TABLES, TOOLS, SHARING = "Tables for R, pandas, SPSS and Excel", "Files for other tools", "Sharing and keeping"
ANNOTATED, FEATURES = ("raters", "from_task"), ("recipe", "blocks", "main_figure")


@dataclass(frozen=True, kw_only=True)
class Format:
    name: str
    label: str
    """Formats with one label hold the same data, and share a row on the page."""
    group: str
    description: str
    write: Callable[[Selection], Iterator[bytes]]
    options: tuple[str, ...] = ANNOTATED
    defaults: Mapping[str, Any] = field(default_factory=dict)
    """Fields of the selection that differ from the usual."""
    filtered: bool = True
    survey: Callable[[Selection], Iterator[Any]] | None = None
    """For a format that cannot hold every mark: a pass that counts what would be left out, and writes nothing."""

    @property
    def extension(self) -> str:
        return self.name.rpartition(".")[2]

    @property
    def media_type(self) -> str:
        return MEDIA_TYPES[self.extension]

    @property
    def has_features(self) -> bool:
        return "recipe" in self.options


def _table(
    name: str, tabulate: tables.Tabulate, description: str, options: tuple[str, ...] = ANNOTATED
) -> list[Format]:
    shared: dict[str, Any] = {
        "label": name.capitalize(),
        "group": TABLES,
        "description": description,
        "options": options,
    }
    return [
        Format(name=f"{name}.csv", write=partial(sheets.write_csv, tabulate), **shared),
        Format(name=f"{name}.xlsx", write=partial(sheets.write_workbook, tabulate), **shared),
    ]


_COCO: dict[str, Any] = {
    "label": "COCO",
    "group": TOOLS,
    "description": "Boxes and points, on the pictures as cropped and turned. The ZIP can hold the images.",
    "survey": pictures.placed_marks,
}
FORMATS = {
    declared.name: declared
    for declared in (
        *_table(
            "drawings", tables.drawings_table, "A row for each drawing, with its variables and features.", FEATURES
        ),
        *_table("marks", tables.marks_table, "A row for each box and point, in pixels of the upright original."),
        *_table(
            "figures",
            tables.figures_table,
            "A row for each character’s box, with counts of its parts.",
            (*ANNOTATED, "main_figure"),
        ),
        *_table("answers", tables.answers_table, "A row for each answer to a question about a whole drawing."),
        *_table("annotations", tables.annotations_table, "A row for each submitted annotation, even an empty one."),
        Format(
            name="dictionary.csv",
            label="Data dictionary",
            group=TABLES,
            description="What every column means. Each XLSX file has its own on a second sheet.",
            write=partial(sheets.write_csv, tables.dictionary_table),
            options=FEATURES,
        ),
        Format(
            name="annotations.json",
            label="Limner JSON",
            group=TOOLS,
            description="The codebook, and each annotation with its marks and answers, on the upright originals.",
            write=annotations.write_json,
        ),
        Format(name="coco.json", write=coco.write_json, defaults={"raters": "counted"}, **_COCO),
        Format(
            name="coco.zip",
            write=coco.write_zip,
            options=(*ANNOTATED, "images"),
            defaults={"raters": "counted"},
            **_COCO,
        ),
        Format(
            name="yolo.zip",
            label="YOLO",
            group=TOOLS,
            description="Boxes only, on the pictures as cropped and turned. The ZIP can hold the images.",
            write=yolo.write_zip,
            options=(*ANNOTATED, "images"),
            defaults={"raters": "counted"},
            survey=yolo.placed_boxes,
        ),
        Format(
            name="deidentified.zip",
            label="De-identified data",
            group=SHARING,
            description="All the tables under neutral ids, with no names, free text or dates. "
            "Images are those of publishable drawings only.",
            write=sheets.write_deidentified,
            options=(*ANNOTATED, *FEATURES, "images"),
            defaults={"deidentified": True},
        ),
        Format(
            name="archive.zip",
            label="Study archive",
            group=SHARING,
            description="The whole study, for another Limner to restore. It holds file names and unmasked originals.",
            write=write_archive,
            options=(),
            filtered=False,
        ),
    )
}


def format_named(name: str) -> Format:
    if name not in FORMATS:
        raise InputError(f"There is no format called “{name}”. Choose from {', '.join(FORMATS)}.", "format")
    return FORMATS[name]
