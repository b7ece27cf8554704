"""Limner's own JSON, and tables of marks or answers, whether exported or typed."""

import math
import re
from collections.abc import Iterator
from typing import Any

from django.conf import settings

from drawings.models import new_code
from exchange.readers.records import Label, Reading, Record, Shape, number, plain, text
from limner.errors import InputError
from limner.tables import Table, read_table

HEADERS = {
    "drawing": ("drawing", "file", "file name", "image"),
    "item": ("item", "label"),
    "annotator": ("annotator", "rater"),
}
EXPECTED = ("drawing", "task", "annotator", "item", "x", "y", "width", "height", "answer")
QUESTIONS = ("choice", "rating", "text")
YES, NO = {"true", "1", "yes", "y", "t", "vrai", "wahr"}, {"false", "0", "no", "n", "f", "faux", "falsch", ""}
_STEP = re.compile(r"(-?\d{1,9})(?:[.,]0)?")  # pandas writes 3.0 in a column that has an empty cell.


def read_json(document: dict[str, Any], reading: Reading) -> None:
    if document["version"] != 1:
        raise InputError("It comes from a newer Limner. Upgrade this one first.")
    kinds = {item["code"]: item["kind"] for item in document["items"] if item["kind"] in QUESTIONS}
    for item in document["items"]:
        facts = {"name": text(item["name"]), "parent": text(item["parent"]), "options": list(item["options"])}
        reading.items[text(item["code"])] = facts
    for entry in document["annotations"]:
        answers = {Label(text(code), kinds[code]): _scalar(answer) for code, answer in entry["answers"].items()}
        record = Record([text(entry["drawing"])], (number(entry["image_width"]), number(entry["image_height"])))
        record.shapes, record.answers = [_shape(mark) for mark in entry["marks"]], answers
        record.annotator, record.task, record.code = (text(entry[name]) for name in ("annotator", "task", "code"))
        record.sha256 = text(entry["sha256"])
        record.counted, record.adjudication = entry["counted"] is True, entry["adjudication"] is True
        record.extras = {name: entry.get(name) for name in ("comment", "flagged", "seconds")}
        reading.records.append(record)


def _scalar(answer: Any) -> Any:
    return answer if type(answer) is int else text(answer)


def _shape(mark: dict[str, Any]) -> Shape:
    label = Label(text(mark["item"]), "box" if "width" in mark else "point")
    place = mark["x"], mark["y"], mark.get("width", 0), mark.get("height", 0)
    x, y, width, height = map(number, place)
    return Shape(label, x, y, width, height, text(mark.get("comment")))


def read_rows(data: bytes, reading: Reading) -> None:
    table = read_table(data, expect=EXPECTED, max_rows=settings.LIMNER_MAX_TABLE_ROWS)
    has_marks = bool(table.find("x") and table.find("y"))
    if not (table.find(*HEADERS["drawing"]) and table.find(*HEADERS["item"]) and (has_marks or table.find("answer"))):
        raise InputError(
            "A table of marks needs the columns drawing, item, x and y, and for boxes width and height. "
            "One of answers needs drawing, item and answer."
        )
    if table.find("main_figure"):
        raise InputError("This is a table of figures, which holds only some of the marks. Import the table of marks.")
    drawings, items = _texts(table, "drawing", required=True), _spelt_alike(_texts(table, "item", required=True))
    for code, name in zip(items, _texts(table, "item_name"), strict=True):
        reading.items.setdefault(code, {"name": name})
    tasks = _spelt_alike(_texts(table, "task"))
    keys = zip(drawings, tasks, _texts(table, "annotator"), _flags(table, "adjudication"), strict=True)
    codes, counted = _texts(table, "code"), _flags(table, "counted")
    _refuse_if_cut_off(table, codes)
    sizes = list(zip(_numbers(table, "image_width"), _numbers(table, "image_height"), strict=True))
    records: dict[tuple[str, str, str, bool], Record] = {}
    entries: Iterator[Any] = _marks(table, items) if has_marks else _answers(table, items)
    for row, (key, entry) in enumerate(zip(keys, entries, strict=True)):
        if not (record := records.get(key)):
            size = sizes[row] if min(sizes[row]) > 0 and all(map(math.isfinite, sizes[row])) else None
            record = records[key] = Record([key[0]], size, None, None, key[2], key[1], codes[row])
            record.counted, record.adjudication = counted[row], key[3]
        if isinstance(entry, Shape):
            record.shapes = record.shapes or []
            record.shapes.append(entry)
        elif entry[1] != "":
            record.answers = record.answers or {}
            if record.answers.setdefault(entry[0], entry[1]) != entry[1]:
                raise table.error(row, "answer", "differs from this annotator’s earlier answer to the same question")
    reading.records += [record for record in records.values() if record.shapes or record.answers]
    if not reading.records:
        raise InputError(f"The table has no {'marks' if has_marks else 'answers'} below its header.")


def _spelt_alike(cells: list[str]) -> list[str]:
    """Neither two items nor two tasks can differ only in letter case, so the first spelling stands for the others."""
    first: dict[str, str] = {}
    usual = {cell: first.setdefault(plain(cell), cell) for cell in dict.fromkeys(cells)}
    return [usual[cell] for cell in cells]


def _refuse_if_cut_off(table: Table, codes: list[str]) -> None:
    """An export's lines end with a neutral id, of fixed length. Any other last cell can pass for a whole one."""
    if table.header[-2:] == ["excluded", "code"] and codes and 0 < len(codes[-1]) < len(new_code()):
        raise table.error(len(table) - 1, "code", "is only part of an id, so the file seems cut off. Copy it again")


def _marks(table: Table, items: list[str]) -> Iterator[Shape]:
    if bool(table.find("width")) != bool(table.find("height")):
        raise InputError("The table needs both the columns width and height, or for points only, neither.")
    numbers = [_numbers(table, name) for name in ("x", "y", "width", "height")]
    rows = zip(items, _texts(table, "shape"), _texts(table, "comment"), *numbers, strict=True)
    for row, (item, stated, comment, *place) in enumerate(rows):
        is_box = stated.lower() == "box" or not all(map(math.isnan, place[2:]))
        for name, value in zip(("x", "y", "width", "height")[: 4 if is_box else 2], place, strict=False):
            if not math.isfinite(value):
                raise InputError(f"Line {table.line(row)} has no {name}.")
        x, y, width, height = place if is_box else (*place[:2], 0, 0)
        yield Shape(Label(item, "box" if is_box else "point"), x, y, width, height, comment)


def _answers(table: Table, items: list[str]) -> Iterator[tuple[Label, Any]]:
    for item, kind, answer in zip(items, _texts(table, "question_type"), _texts(table, "answer"), strict=True):
        kind = kind.lower() if kind.lower() in QUESTIONS else "choice"
        step = kind == "rating" and _STEP.fullmatch(answer)
        yield Label(item, kind), int(step[1]) if step else answer


def _texts(table: Table, name: str, *, required: bool = False) -> list[str]:
    header = table.find(*HEADERS.get(name, (name,)))
    cells = table.column(header) if header else [""] * len(table)
    if required and "" in cells:
        raise InputError(f"Line {table.line(cells.index(''))} has no {name}.")
    return cells


def _numbers(table: Table, name: str) -> list[float]:
    return table.numbers(name).tolist() if table.find(name) else [math.nan] * len(table)


def _flags(table: Table, name: str) -> list[bool]:
    cells = [cell.lower() for cell in _texts(table, name)]
    if unknown := set(cells) - YES - NO:
        raise table.error(cells.index(min(unknown)), name, "is neither TRUE nor FALSE")
    return [cell in YES for cell in cells]
