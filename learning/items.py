"""Filling a study's preference items, from a table with a key or from the generator of designs."""

import tempfile
from collections.abc import Iterable
from pathlib import Path

from django.core.files.uploadedfile import UploadedFile
from django.db import transaction

from drawings.api.uploads import on_disk
from drawings.files import decoders
from drawings.intake import ERASED, import_file
from drawings.metadata import Row
from drawings.metadata.cells import present
from drawings.models import Drawing
from drawings.names import match, paged
from drawings.values import lock
from learning.models import DESIGN, PreferenceItem
from limner.errors import InputError
from limner.tables import Table, read_table
from studies.access import Access
from studies.jobs import queue
from studies.jobs.children import CrashedError, TooSlowError
from studies.models import Job, Study

MOST_ITEMS, MOST_DESIGNS, DESIGNS_PER_PART = 10_000, 1_000, 10
LONGEST_PRINCIPLE, TABLE_SECONDS = 100, 120
_PLACES = [
    (word, letter, *(f"{noun} {mark}" for noun in ("image", "drawing", "file", "design") for mark in (number, letter)))
    for number, (word, letter) in enumerate((("first", "a"), ("second", "b"), ("third", "c")), 1)
]
_KEYS = ("key", "preferred", "correct", "answer")
_PLACE_OF = {mark: place for place in range(3) for mark in (str(place + 1), *_PLACES[place][:2])}
_GENERATE = "learning.items.generate"


def upload_items(study: Study, upload: UploadedFile) -> dict[str, int]:
    """Add all of a table's items, or none. One with the same drawings as an earlier item is updated."""
    drawings = list(Drawing.objects.filter(study=study).fronts().values_list("id", "file_name", "page", "code"))
    names, codes = {pk: paged(name, page) for pk, name, page, _ in drawings}, {code: pk for pk, *_, code in drawings}
    with on_disk(upload) as path:
        try:
            items = decoders.call(_read_items, path, names, codes, seconds=TABLE_SECONDS)
        except CrashedError, TooSlowError:
            raise InputError("The table is too large or too slow to read. Save it as CSV.") from None
    return _store(study, items)


def _read_items(table_file: Path, stored: dict[int, str], codes: dict[str, int]) -> list[PreferenceItem]:
    table = read_table(table_file, expect=[*_KEYS, *(name for names in _PLACES for name in names)], max_rows=MOST_ITEMS)
    first, second, third = (table.find(*names) for names in _PLACES)
    key_column = table.find(*_KEYS)
    if not (first and second and key_column):
        raise InputError("The table needs the columns first, second and key. It may also have third and principle.")
    if not len(table):
        raise InputError("The table has a header but no rows.")
    columns = {header: table.column(header) for header in (first, second, third) if header}
    keys = table.column(key_column)
    found = _drawings_named({*keys, *(cell for cells in columns.values() for cell in cells)}, stored, codes)
    principles = table.column(header) if (header := table.find("principle")) else [""] * len(table)
    items: dict[frozenset[int], PreferenceItem] = {}
    for row, principle in enumerate(principles):
        ids = [
            _one_drawing(table, row, header, found.get(cells[row], []))
            for header, cells in columns.items()
            if header != third or present(cells[row])
        ]
        if len(set(ids)) < len(ids):
            raise InputError(f"Line {table.line(row)} has the same drawing twice.")
        if len(principle) > LONGEST_PRINCIPLE:
            raise table.error(row, "principle", f"is longer than {LONGEST_PRINCIPLE} characters")
        places = {ids.index(pk) for pk in found.get(keys[row], []) if pk in ids}
        places |= {_PLACE_OF.get(keys[row].lower(), len(ids))} & set(range(len(ids)))
        if len(places) != 1:
            problem = "could be a place or a file. Add the file’s extension" if places else None
            wanted = f"is not one of the line’s drawings. Give its file name, or its place from 1 to {len(ids)}"
            raise table.error(row, key_column, problem or wanted)
        item = _item(ids, places.pop(), principle)
        if items.setdefault(frozenset(ids), item).preferred_id != item.preferred_id:
            raise InputError(f"Line {table.line(row)} repeats an earlier item, with another key. Remove one.")
    return list(items.values())


def _drawings_named(names: set[str], stored: dict[int, str], codes: dict[str, int]) -> dict[str, list[int]]:
    """Every drawing that each name could mean."""
    rows = [Row(line, name, {"variables": {}}) for line, name in enumerate(names) if name]
    found: dict[str, list[int]] = {}
    # Matching merges the spellings of one drawing, so the others are asked for again.
    while rows:
        matches = match(rows, stored, codes)
        spelt = {row.line: row.file for row in rows}
        found |= {spelt[row.line]: [pk] for pk, row in matches.matched.items()}
        found |= {spelt[row.line]: ids for row, ids in matches.ambiguous if len(ids) > 1}
        rows = [row for row in rows if row.file not in found] if matches.matched else []
    return found


def _one_drawing(table: Table, row: int, header: str, candidates: list[int]) -> int:
    if not candidates:
        raise table.error(row, header, "is not a drawing of this study. Import the images first")
    if len(candidates) > 1:
        raise table.error(row, header, "could mean several drawings. Add its folder, or give its neutral id")
    return candidates[0]


def _item(ids: list[int], key: int, principle: str, *, synthetic: bool = False) -> PreferenceItem:
    places = dict(zip(("first_id", "second_id", "third_id"), ids, strict=False))
    return PreferenceItem(key=key, principle=principle, synthetic=synthetic, **places)


@transaction.atomic
def _store(study: Study, items: Iterable[PreferenceItem]) -> dict[str, int]:
    lock(study)
    known = {frozenset(item.drawing_ids): item for item in study.preference_items.all()}
    new, changed = [], []
    for item in items:
        if old := known.get(frozenset(item.drawing_ids)):
            old.key, old.principle = old.drawing_ids.index(item.preferred_id), item.principle or old.principle
            changed.append(old)
        else:
            item.study = study
            new.append(item)
    PreferenceItem.objects.bulk_create(new)
    PreferenceItem.objects.bulk_update(changed, ["key", "principle"], batch_size=200)
    return {"added": len(new), "updated": len(changed)}


def request_designs(access: Access, count: int, seed: int) -> Job:
    """Queue the first `count` synthetic items of the series that `seed` gives. Those already there are kept."""
    if not 1 <= count <= MOST_DESIGNS:
        raise InputError(f"Ask for 1 to {MOST_DESIGNS:,} items.", "count")
    return queue.enqueue(access.study, "Generating synthetic design items", _GENERATE, count=count, seed=seed)


def generating(study: Study) -> Job | None:
    return study.jobs.filter(task=_GENERATE, status__in=Job.UNFINISHED).first()


def generate(job: Job, count: int, seed: int) -> None:
    if set(job.parts.values_list("status", flat=True)) != {Job.Status.DONE}:
        starts = range(0, count, DESIGNS_PER_PART)
        parts = ({"start": start, "stop": min(start + DESIGNS_PER_PART, count), "seed": seed} for start in starts)
        queue.split(job, f"Drawing {count:,} items", "learning.items.generate_part", parts)


def generate_part(job: Job, start: int, stop: int, seed: int) -> None:
    add_designs(job.study, range(start, stop), seed)


def add_designs(study: Study, indexes: Iterable[int], seed: int) -> None:
    """Import generated plates as publishable drawings that stay out of the analysis. Call this in a child process."""
    from limner.designs import design_item

    with tempfile.TemporaryDirectory() as folder:
        for index in indexes:
            design, ids = design_item(index, seed=seed), []
            for letter, image in zip("abc", design.images, strict=False):
                image.save(path := Path(folder, f"synthetic-design-{seed}-{index + 1}{letter}.png"), compress_level=3)
                (outcome,) = import_file(study, path, path.name)
                if outcome.drawing is None and outcome.reason != ERASED:
                    raise InputError(f"{outcome.name}: {outcome.reason}")
                if outcome.drawing:
                    study.drawings.filter(pk=outcome.drawing.pk, exclusion="").update(
                        exclusion=DESIGN, publishable=True
                    )
                    ids.append(outcome.drawing.pk)
            if len(set(ids)) == len(design.images):
                _store(study, [_item(ids, design.key, design.principle, synthetic=True)])
