"""The tables with a row for each mark, answer or annotation."""

from collections.abc import Iterator
from typing import Any

from annotation.models import Item
from exchange.selection import Selection, Submission
from exchange.tables.columns import CENTRE, ITEM, ITEM_NAME, MARK, PLACE, STANDING, WHOSE, Column, Tidy, centre


def whose(done: Submission) -> tuple[Any, ...]:
    return done.picture.name, done.task, done.annotator


def standing(done: Submission) -> tuple[Any, ...]:
    return done.counted, done.adjudication, done.picture.excluded, done.picture.code


def marks_table(selection: Selection) -> Tidy:
    columns = [
        *(*WHOSE, ITEM, *PLACE, ITEM_NAME),
        Column("shape", "text", "box or point."),
        *(MARK, *CENTRE),
        Column("comment", "text", "What the annotator wrote about the mark.", private=True),
        Column("image_width", "number", "The upright original’s width in pixels."),
        Column("image_height", "number", "The upright original’s height in pixels."),
        *STANDING,
    ]
    return Tidy("marks", columns, _mark_rows(selection))


def _mark_rows(selection: Selection) -> Iterator[tuple[Any, ...]]:
    items = selection.items
    for done in selection.submissions():
        picture, edits = done.picture, done.picture.edits
        first, last, page = whose(done), (picture.width, picture.height, *standing(done)), edits.size
        for number, mark in enumerate(done.marks, 1):
            code, width = mark["item"], mark.get("width")
            yield (
                *first,
                *(code, mark["x"], mark["y"], width, mark.get("height")),
                *(items[code].name, "point" if width is None else "box", number),
                *centre(edits.place(mark) if picture.stored_edits else mark, *page),
                mark.get("comment"),
                *last,
            )


def answers_table(selection: Selection) -> Tidy:
    columns = [
        *(*WHOSE, ITEM),
        Column("answer", "text", "The choice, the rating or the text."),
        ITEM_NAME,
        Column("question_type", "text", "choice, rating or text."),
        *STANDING,
    ]
    return Tidy("answers", columns, _answer_rows(selection))


def _answer_rows(selection: Selection) -> Iterator[tuple[Any, ...]]:
    for done in selection.submissions():
        for code, answer in done.answers.items():
            item = selection.items[code]
            if selection.deidentified and item.kind not in (Item.Kind.CHOICE, Item.Kind.RATING):
                selection.left_out["Answers in free text"] += 1
            else:
                yield *whose(done), code, answer, item.name, item.kind, *standing(done)


def annotations_table(selection: Selection) -> Tidy:
    columns = [
        *WHOSE,
        Column("marks", "number", "How many marks it has. With 0, the annotator looked and found nothing."),
        Column("seconds", "number", "Working time."),
        Column("flagged", "boolean", "Whether the annotator flagged the drawing for a lead."),
        Column("comment", "text", "What the annotator wrote about the drawing.", private=True),
        Column("submitted", "time", "When it was last submitted.", private=True),
        *STANDING,
    ]
    return Tidy("annotations", columns, map(_annotation_row, selection.submissions()))


def _annotation_row(done: Submission) -> tuple[Any, ...]:
    submitted = f"{done.submitted:%Y-%m-%dT%H:%M:%SZ}"
    return *whose(done), len(done.marks), done.seconds, done.flagged, done.comment, submitted, *standing(done)
