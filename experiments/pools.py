"""Choosing a new experiment's images, and numbers that they allow."""

import random
from collections import defaultdict
from typing import Any

from django.conf import settings

from drawings.files import decoders
from drawings.models import Drawing, DrawingQuerySet, Variable
from drawings.variables import in_order, read_variables, value_label, variables_for
from experiments.models import LETTERS, Experiment, Stimulus
from experiments.pictures import thumbnail
from learning.models import PLACES
from limner.errors import InputError
from limner.learning.units import likely_levels
from limner.statistics import Nesting
from limner.trials import without_copies
from studies.access import Access

REFERENCES, TRIALS = 27, 30
"""As in Castro et al."""
MOST_REFERENCES, MOST_TRIALS = 100, 400
POOL_PER_CLASS, POOL_OF_ITEMS = 200, 1000
SMALL_CLASS = 8
_HOW_TO_PUBLISH = (
    "Only publishable drawings are used, one for each child and with no look-alikes. Mark more on the Drawings page."
)
lots = random.SystemRandom()


def class_variables(access: Access) -> list[Variable]:
    return [variable for variable in variables_for(access) if variable.type == Variable.Type.CATEGORY]


def attribution_pool(access: Access, experiment: Experiment, wanted: dict[str, Any]) -> list[Stimulus]:
    """Also sets the experiment's variable, classes, numbers and notes."""
    variable = _variable(access, wanted.get("variable") or "")
    drawings = access.study.drawings.in_analysis().filter(publishable=True)
    ids, repeats = _one_per_child(access, drawings, variable)
    if repeats:
        experiment.notes.append(f"Drawings left out, to keep one for each child: {repeats}")
    classes = _classes(variable, {value: len(pks) for value, pks in ids.items()}, wanted.get("classes") or [])
    # Counted and not named: a class can be a child's id, which must not outlast an erasure.
    if left_out := [len(pks) for value, pks in ids.items() if value not in classes]:
        experiment.notes.append(f"Classes left out: {len(left_out)}. Usable drawings in them: {sum(left_out)}")

    most = POOL_PER_CLASS + (wanted.get("references") or REFERENCES)
    drawn = {pk: value for value in classes for pk in lots.sample(ids[value], min(len(ids[value]), most))}
    found = list(drawings.in_bulk(drawn).values())
    lots.shuffle(found)
    kept = decoders.call(without_copies, list(map(thumbnail, found)), seconds=settings.LIMNER_IMAGE_SECONDS)
    if len(kept) < len(found):
        experiment.notes.append(f"Images left out because they look like a copy of another: {len(found) - len(kept)}")
    pools: list[list[Drawing]] = [[found[at] for at in kept if drawn[found[at].pk] == value] for value in classes]

    experiment.variable, experiment.classes = variable.key, classes
    smallest, scarce = min(zip(map(len, pools), classes, strict=True))
    _set_numbers(experiment, wanted, smallest, value_label(variable.key, scarce))
    return [
        Stimulus(first=drawing, key=key, reference=place < experiment.references)
        for key, pool in enumerate(pools)
        for place, drawing in enumerate(pool)
    ]


def _one_per_child(access: Access, drawings: DrawingQuerySet, variable: Variable) -> tuple[dict[str, list[int]], int]:
    """The ids in each class, and how many were dropped. A child's other drawing among the examples would be a clue."""
    columns = read_variables(access.study, drawings, variables_for(access))
    declared = access.study.nesting
    levels = likely_levels(columns) if declared is None else [key for key in declared if key in columns]
    children = columns["id"]
    if children and levels and levels[0] != variable.key:
        nested = [columns[key] for key in levels]
        children = Nesting.of(nested, countries=columns["country"], sexes=columns["sex"]).children.tolist()
    rows = [row for row in zip(children, columns["id"], columns[variable.key], strict=True) if row[2] is not None]
    lots.shuffle(rows)
    kept, ids = {child: (pk, value) for child, pk, value in rows}, defaultdict(list)
    for pk, value in kept.values():
        ids[value].append(pk)
    return ids, len(rows) - len(kept)


def _variable(access: Access, name: str) -> Variable:
    variables = class_variables(access)
    by_name = {variable.label.casefold(): variable for variable in variables} | {each.key: each for each in variables}
    if variable := by_name.get(name) or by_name.get(name.casefold()):
        return variable
    keys = ", ".join(variable.key for variable in variables)
    raise InputError(f"Name the variable that holds the classes. The study’s categories are {keys}.", "variable")


def _classes(variable: Variable, sizes: dict[str, int], chosen: list[str]) -> list[str]:
    """Unless the lead chose them: the largest, without the very small ones, which would shrink all the others."""
    if chosen:
        names = {value_label(variable.key, value).casefold(): value for value in sizes}
        chosen = [name if name in sizes else names.get(name.casefold(), name) for name in chosen]
        if unknown := [name for name in chosen if name not in sizes]:
            raise InputError(f"No publishable drawing has “{unknown[0]}” as its {variable.label}.", "classes")
        if not 2 <= len(set(chosen)) <= len(LETTERS):
            raise InputError(f"Choose 2 to {len(LETTERS)} classes.", "classes")
        return in_order(variable.key, chosen)
    largest = sorted((value for value in sizes if sizes[value] > 1), key=lambda value: (-sizes[value], value))
    if len(largest) < 2:
        problem = f"{variable.label} needs two classes, each with at least two publishable drawings."
        raise InputError(
            f"{problem} It has {len(largest)}. Choose another variable, or mark more drawings.", "variable"
        )
    enough = min(SMALL_CLASS, sizes[largest[1]] / 2)
    return in_order(variable.key, [value for value in largest[: len(LETTERS)] if sizes[value] >= enough])


def _set_numbers(experiment: Experiment, wanted: dict[str, Any], smallest: int, scarce: str) -> None:
    count = len(experiment.classes)
    each, uneven = divmod(wanted.get("trials") or 0, count)
    if uneven:
        raise InputError(f"Trials are shared equally among {count} classes, so give a multiple of {count}.", "trials")
    references = wanted.get("references") or max(min(REFERENCES, smallest // 2, smallest - each), 1)
    each = each or max(min(TRIALS // count, smallest - references), 1)
    if references + each > smallest:
        need = f"Each class needs {references + each} different images ({references} to study, {each} for trials)"
        raise InputError(f"{need}, and “{scarce}” has {smallest}. {_HOW_TO_PUBLISH}")
    experiment.references, experiment.trials = references, each * count


def design_pool(access: Access, experiment: Experiment, wanted: dict[str, Any]) -> list[Stimulus]:
    """Also sets the experiment's number of trials and its notes."""
    for name in ("variable", "classes", "references"):
        if wanted.get(name):
            raise InputError("This is only for attribution. Design judgement uses the study’s preference items.", name)
    items = access.study.preference_items.all()
    publishable = items.usable().exclude(first__publishable=False).exclude(second__publishable=False)
    usable = list(publishable.exclude(third__publishable=False))
    if left_out := items.count() - len(usable):
        experiment.notes.append(f"Items left out because a design is excluded or not publishable: {left_out}")
    if not usable:
        remedy = "Upload a table of items or generate some, on the Models page."
        raise InputError(f"The study has no preference items whose designs are all publishable. {remedy}")
    experiment.trials = wanted.get("trials") or min(TRIALS, len(usable))
    if experiment.trials > len(usable):
        raise InputError(f"There are only {len(usable)} items whose designs are all publishable.", "trials")
    usable = lots.sample(usable, min(len(usable), POOL_OF_ITEMS))
    experiment.synthetic |= any(item.synthetic for item in usable)
    places = [f"{place}_id" for place in PLACES]
    return [
        Stimulus(item=item, key=item.key, principle=item.principle, **dict(zip(places, item.drawing_ids, strict=False)))
        for item in usable
    ]
