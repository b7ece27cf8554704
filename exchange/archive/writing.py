"""Writing a study's archive: its rows as they were at one moment, then its originals."""

import tempfile
from base64 import b64encode
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.metadata import version
from pathlib import Path
from typing import Any

import orjson
from django.core.files.storage import default_storage
from django.db import connection

from drawings.files import original_name
from drawings.models import Drawing
from exchange.archive import contents
from exchange.formats.streams import Entry, file_chunks, zip_chunks
from exchange.selection import Selection
from studies.models import Study

PART_BYTES = 50 * 10**6


def write_archive(selection: Selection) -> Iterator[bytes]:
    return zip_chunks(_entries(selection), huge=True)


def _entries(selection: Selection) -> Iterator[Entry]:
    study = selection.study
    with tempfile.TemporaryDirectory(prefix="limner-") as folder:
        with _one_moment():
            counts = _write_rows(study, Path(folder))
            originals = list(study.drawings.values_list("sha256", "format"))
            selection.left_out["Runs that have no result"] += study.runs.exclude(job__status="done").count()
        for path in sorted(Path(folder).iterdir()):
            yield f"tables/{path.name}", file_chunks(path.open("rb"))
    missing = []
    for sha256, kind in originals:
        try:
            file = default_storage.open(original_name(Drawing(study=study, sha256=sha256, format=kind)))
        except FileNotFoundError:
            missing.append(sha256)
        else:
            yield f"originals/{sha256}.{kind.lower()}", file_chunks(file)
    selection.left_out["Originals that are missing from the server"] += len(missing)
    manifest = {
        "format": contents.FORMAT,
        "version": contents.VERSION,
        "software": version("limner"),
        "study": {column.name: getattr(study, column.name) for column in contents.study_fields()},
        "rows": counts,
        "missing_originals": missing,
    }
    yield contents.MANIFEST, [orjson.dumps(manifest, option=orjson.OPT_INDENT_2)]


@contextmanager
def _one_moment() -> Iterator[None]:
    """A transaction that only reads. `atomic` would take SQLite's write lock, and hold up every save."""
    if connection.in_atomic_block:
        yield
        return
    with connection.cursor() as cursor:
        cursor.execute("BEGIN" if connection.vendor == "sqlite" else "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY")
        try:
            yield
        finally:
            cursor.execute("ROLLBACK")


def _write_rows(study: Study, folder: Path) -> dict[str, int]:
    """JSON lines, in parts that stay below the size limit for one entry of an upload."""
    counts = {}
    for model, archived in contents.archived_models().items():
        label, columns = model._meta.label, contents.archived_fields(model)
        large = any(column.get_internal_type() == "BinaryField" for column in columns)
        rows = contents.rows_of(model, archived, study).values(*(column.attname for column in columns))
        lines = (orjson.dumps(row, _binary, orjson.OPT_APPEND_NEWLINE) for row in rows.iterator(1 if large else 500))
        counts[label] = 0
        for part, first in enumerate(lines, 1):
            with (folder / f"{label}.{part:05}.jsonl").open("wb") as file:
                line: bytes | None = first
                while line:
                    file.write(line)
                    counts[label] += 1
                    line = next(lines, None) if file.tell() < PART_BYTES else None
    return counts


def _binary(value: Any) -> str:
    return b64encode(value).decode()
