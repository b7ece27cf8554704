"""The table with a row for each character box, and the counts of its parts."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

from analysis.marked import offered_items, scheme_of
from exchange.selection import Selection, Submission
from exchange.tables.annotations import standing, whose
from exchange.tables.columns import CENTRE, ITEM, ITEM_NAME, MARK, PLACE, STANDING, WHOSE, Column, Tidy, well_named
from limner.edits import Mark
from limner.marks import NoMainFigureError, Scheme, character_box_of, count_parts, main_figure, marks_of, position

COLUMNS = (
    *(*WHOSE, ITEM, *PLACE, ITEM_NAME, MARK, *CENTRE),
    Column("area", "number", "The box’s share of the page, after any crop."),
    Column("main_figure", "boolean", "Whether this is the main figure. Empty when no single one is marked."),
    *STANDING,
)


def figures_table(selection: Selection) -> Tidy:
    scheme = scheme_of(selection.study, selection.main_figure)
    if not scheme.characters or selection.main_figure:
        scheme = replace(scheme, characters=scheme.subjects)
    labels = list(dict.fromkeys(scheme.labels.values()))
    meaning = "marks whose centre is in this box and in no smaller figure’s. Empty if no task asked for them."
    counts = [Column(f"n_{label}", "number", f"{label.replace('_', ' ').capitalize()}: {meaning}") for label in labels]
    return Tidy("figures", [*COLUMNS, *well_named(counts, ())], _rows(selection, scheme, labels))


def _rows(selection: Selection, scheme: Scheme, labels: list[str]) -> Iterator[tuple[Any, ...]]:
    by_id = offered_items(selection.study)
    tasks = {task.slug: task for task in selection.study.tasks.all()}

    def offered(done: Submission) -> set[str]:
        return by_id[task.pk] - task.unasked(done.submitted) if (task := tasks.get(done.task)) else set()

    for group in selection.by_drawing(task=""):
        for done in group:
            boxed = any(mark["item"] in scheme.characters for mark in done.marks)
            if boxed and selection.from_task in ("", done.task):
                marks, looked_for = _joined(done, group, offered)
                asked = {label for code, label in scheme.labels.items() if code in looked_for}
                for number, place, is_main, counts in _figures(selection, done, marks, scheme):
                    box = done.marks[number - 1]
                    yield (
                        *whose(done),
                        *map(box.get, ("item", "x", "y", "width", "height")),
                        *(selection.items[box["item"]].name, number, *place, is_main, *standing(done)),
                        *(counts[label] if label in asked else None for label in labels),
                    )


def _joined(
    done: Submission, group: list[Submission], offered: Callable[[Submission], set[str]]
) -> tuple[list[Mark], set[str]]:
    """An annotation's marks, followed by those that count in other tasks for the items that its own lacks."""
    marks, looked_for = [], set[str]()
    for source in (done, *(other for other in group if other.counted and other.task != done.task)):
        marks += [mark for mark in source.marks if mark["item"] not in looked_for]
        looked_for |= offered(source) | {mark["item"] for mark in source.marks}
    return marks, looked_for


def _figures(
    selection: Selection, done: Submission, marks: list[Mark], scheme: Scheme
) -> Iterator[tuple[int, Any, bool | None, dict[str, int]]]:
    edits = done.picture.edits
    placed = list(map(edits.place, marks))
    shown = [mark for mark in placed if mark]
    try:
        main = character_box_of(
            main_figure(shown, scheme), [mark for mark in shown if _is_figure(mark, scheme)], shown, scheme
        )
        known = True
    except NoMainFigureError:
        main, known = None, False
    for number, (mark, box) in enumerate(zip(done.marks, placed, strict=False), 1):
        if _is_figure(mark, scheme) and box:
            counts = count_parts(marks_of(box, shown, scheme), scheme)
            yield number, position(box, *edits.size).values(), box is main if known else None, counts
        elif _is_figure(mark, scheme):
            selection.left_out["Figures outside a crop"] += 1


def _is_figure(mark: Mark, scheme: Scheme) -> bool:
    return mark["item"] in scheme.characters and "width" in mark
