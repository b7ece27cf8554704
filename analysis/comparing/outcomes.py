"""What can be compared: features, counts of items, answers and clusters, singly or a block at a time."""

from collections import Counter
from dataclasses import dataclass

import numpy as np
from django.db.models import QuerySet

from analysis import marked, measuring
from analysis.comparing.frame import Frame
from analysis.comparing.question import Question
from analysis.models import Run
from analysis.snapshots import Snapshot
from annotation.models import Item
from limner.blocks import BLOCKS, COLOUR_LABELS, FORM_LABELS, column_label
from limner.complexity import SUBSETS
from limner.errors import InputError
from limner.figures import cluster_colour
from limner.figures.comparisons import CONTRASTS
from limner.figures.profiles import CRAYONS
from limner.recipes import Recipe
from limner.statistics import Column
from limner.statistics.columns import Along, Scale
from studies.access import Access
from studies.models import Job

PRESENCE, ITEMS, CLUSTER = "has", "items", "cluster"
ITEM, ANSWER = "item.", "answer."
SHARES = ("coverage", "position_area", "form_box", "form_hull")
ANGLE = "_mean_hue"
"""Red is both 0 and 255, so its ranks and means would be meaningless."""
ALONG: dict[str, Along] = {"gravity_x": "x", "gravity_y": "y", "position_x": "x", "position_y": "y"}
MARKED = (Item.Kind.BOX, Item.Kind.POINT)
ASKED = (Item.Kind.CHOICE, Item.Kind.RATING)


@dataclass(frozen=True)
class Outcomes:
    columns: dict[str, Column]
    """By the key that asks for that outcome alone. For categories, that is their number, from 1."""
    plural: str = "measures"
    categories: Column | None = None
    """When the columns are the categories of one outcome."""
    colours: tuple[str, ...] = ()
    """When the columns are parts that add up to 1."""


def offered(access: Access, recipe: Recipe) -> dict[str, dict[str, str]]:
    """The outcomes' keys and labels, under headings."""
    scheme, items = marked.scheme_of(access.study), list(access.study.items.filter(tasks__isnull=False).distinct())
    choices = {}
    for block in BLOCKS.values():
        names = [*(FORM_LABELS if block.name == "form" else block.columns), *block.extras]
        if block.name in marked.MARK_BLOCKS:
            names = marked.mark_columns(block.name, scheme)
        if block.name == "complexity":
            # The whole image's; the regions' are reached through “All of”.
            names = [name for name in SUBSETS[41] if not name.endswith(ANGLE)]
        if block.name == "colour":
            shares, presences = _colour_columns(recipe), [name for name in names if name.startswith("has_")]
            choices[block.label] = {"colour": "All colours (shares)", **_labelled(shares)}
            choices["Colours used"] = {PRESENCE: "All colours (used or not)", **_labelled([*presences, "colours_used"])}
        else:
            whole = {} if len(names) == 1 else {block.name: f"All of “{block.label}”"}
            choices[block.label] = whole | _labelled(names)
    if counted := {ITEM + item.code: _count_label(item) for item in items if item.kind in MARKED}:
        choices["Counts of items"] = {ITEMS: "All items", **counted}
    if asked := {ANSWER + item.code: item.name for item in items if item.kind in ASKED}:
        choices["Answers"] = asked
    if finished_runs(access).exists():
        choices["Runs"] = {CLUSTER: "Clusters of a run"}
    return choices


def finished_runs(access: Access) -> QuerySet[Run]:
    return Run.objects.visible_to(access).finished()


def block_of(outcome: str) -> str | None:
    if outcome in (PRESENCE, "colours_used") or outcome.startswith("has_"):
        return "colour"
    return prefix if (prefix := outcome.partition("_")[0]) in BLOCKS else None


def measuring_job(access: Access, question: Question) -> Job | None:
    """The job to wait for before the question can be answered, if any."""
    blocks = ["paper", "colour", "gravity", block_of(question.outcome) or ""]
    return measuring.request_measuring(access.study, blocks, question.recipe)


def measuring_jobs(access: Access) -> QuerySet[Job]:
    return access.study.jobs.filter(task__startswith=measuring.__name__, parent=None)


def read_outcomes(frame: Frame, key: str) -> Outcomes:
    found = None
    if key == CLUSTER:
        found = _clusters(frame)
    elif key.startswith(ANSWER):
        found = _answers(frame, key)
    elif key == ITEMS or key.startswith(ITEM):
        found = _counts(frame, key)
    elif block := block_of(key):
        found = _features(frame, block, key)
    if found and not found.columns and key in (*BLOCKS, ITEMS):
        raise InputError("None of these drawings has a value for this outcome.", "outcome")
    if not found or not found.columns:
        problem = f"There is no outcome called “{key}”." if key else "Name an outcome to compare."
        raise InputError(f"{problem} Choose a block such as colour, or a feature such as gravity_y.", "outcome")
    return found


def _labelled(names: list[str]) -> dict[str, str]:
    return {name: _label(name) for name in names}


def _label(name: str) -> str:
    if name.startswith("colour_"):
        return f"Share of {COLOUR_LABELS.get(name.removeprefix('colour_'))}"
    return column_label(name)


def _count_label(item: Item) -> str:
    return f"Number of “{item.name}” marks"


def _colour_columns(recipe: Recipe) -> list[str]:
    return [name for name in BLOCKS["colour"].columns if recipe == "published" or name != "colour_white"]


def _features(frame: Frame, block: str, key: str) -> Outcomes:
    if key.endswith(ANGLE):
        raise InputError("The mean hue is an angle, so it cannot be compared. Compare the colours instead.", "outcome")
    values, colours = frame.features(block), _colour_columns(frame.question.recipe)
    if block == "colour":
        total = np.sum([values[name] for name in colours], axis=0)
        values |= {name: values[name] / np.where(total > 0, total, np.nan) for name in colours}
        values = {name: column for name, column in values.items() if name in colours or name in BLOCKS[block].extras}

    def column(name: str) -> Column:
        scale: Scale = "share" if name in colours or name in SHARES else "number"
        yes_no = name.startswith("has_") or (block in marked.MARK_BLOCKS and name == f"{block}_none")
        return Column(_label(name), values[name], "yes-no" if yes_no else scale, along=ALONG.get(name, ""))

    if key == "colour":
        crayons = tuple(CRAYONS[name.removeprefix("colour_")] for name in colours)
        return Outcomes({name: column(name) for name in colours}, "colours", colours=crayons)
    if key == PRESENCE:
        return Outcomes({name: column(name) for name in values if name.startswith("has_")}, "colours")
    return Outcomes({name: column(name) for name in values if key in (block, name) and not name.endswith(ANGLE)})


def _counts(frame: Frame, key: str) -> Outcomes:
    """A drawing has a count, which may be 0, only if it was annotated in a task that offers the item."""
    study = frame.access.study
    items = [item for item in study.items.filter(kind__in=MARKED) if key in (ITEMS, ITEM + item.code)]
    counts: dict[str, dict[int, int]] = {item.code: {} for item in items}
    for drawing in marked.marked_drawings(study, frame.drawings):
        found = Counter(mark["item"] for mark in drawing.marks)
        for code in drawing.looked_for & counts.keys():
            counts[code][drawing.id] = found[code]
    items = [item for item in items if counts[item.code]] or items
    columns = {
        ITEM + item.code: Column.of_numbers(_count_label(item), frame.lined_up(counts[item.code])) for item in items
    }
    return Outcomes(columns, "items")


def _answers(frame: Frame, key: str) -> Outcomes | None:
    asked = frame.access.study.items.filter(kind__in=ASKED)
    if (item := next((item for item in asked if key == ANSWER + item.code), None)) is None:
        return None
    given = frame.lined_up(marked.counted_answers(frame.drawings, item.code))
    order = list(dict.fromkeys([*item.options, *(answer for answer in given if answer is not None)]))
    column = Column.of_groups(item.name, given, order)
    if item.kind == Item.Kind.CHOICE:
        colours = [CONTRASTS[index % len(CONTRASTS)] for index in range(len(order))]
        return _categories(frame, column, [f"{item.name}: {option}" for option in order], "answers", colours)
    if not any(isinstance(step, str) for step in order):
        return Outcomes({key: Column.of_numbers(item.name, given)})
    # A step that has been taken off the scale has no place on it.
    steps = Column.of_groups(item.name, given, item.options).values + 1
    return Outcomes({key: Column(f"{item.name} (1 = {item.options[0]})", steps)})


def _clusters(frame: Frame) -> Outcomes:
    run = finished_runs(frame.access).filter(pk=frame.question.run or 0).first()
    if run is None:
        raise InputError("Choose one of this study’s finished runs.", "run")
    snapshot = Snapshot.of(run)
    result = snapshot.result
    count = frame.question.clusters or result.clusters
    if count not in (*result.offered, result.clusters):
        raise InputError(f"This run has from 2 to {max(result.offered, default=2)} clusters.", "clusters")
    cluster_of = dict(zip(snapshot.inputs.ids[result.rows].tolist(), result.partitions[count].tolist(), strict=True))
    column = Column.of_groups("Cluster membership", frame.lined_up(cluster_of), range(1, count + 1))
    names = run.names_of_clusters(count)
    labels = [f"Cluster {number}" + (f": {names[number]}" if number in names else "") for number in range(1, count + 1)]
    return _categories(frame, column, labels, "clusters", [cluster_colour(number) for number in range(1, count + 1)])


def _categories(frame: Frame, column: Column, labels: list[str], plural: str, colours: list[str]) -> Outcomes:
    """Each category as yes or no. Of two, the one says all."""
    columns = {str(level + 1): column.indicator(level, labels[level]) for level in column.present or [0]}
    if frame.question.category in columns or len(columns) <= 2:
        key = frame.question.category if frame.question.category in columns else next(iter(columns))
        return Outcomes({key: columns[key]})
    return Outcomes(columns, plural, column, tuple(colours[level] for level in column.present))
