"""A study's declaration of how its drawings are nested, and each drawing's place in it."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from drawings.models import Drawing, Variable
from drawings.variables import STANDARD, read_variables, variables_for
from limner.errors import InputError
from limner.statistics import Nesting
from limner.statistics.nesting import UNKNOWN, level_named
from studies.access import Access
from studies.models import Study

LEVELS = {"child": "children", "class": "classes", "school": "schools"}


def declared(study: Study) -> list[Variable] | None:
    """The levels, lowest first. None until a lead declares them, and again if one of the variables is deleted."""
    variables = {variable.key: variable for variable in study.variables.all()}
    if study.nesting is None or not variables.keys() >= set(study.nesting):
        return None
    return [variables[key] for key in study.nesting]


def suggested(study: Study) -> dict[str, Variable]:
    """For each of `LEVELS`, the first variable that is named like it."""
    return {level: variable for variable in study.variables.reverse() if (level := level_named(variable.key))}


def by_level(levels: Sequence[Variable]) -> dict[str, Variable]:
    """A declaration under the names of `LEVELS`: by the variables' own names where those fit, else from the top."""
    names = [level_named(variable.key) or "" for variable in levels]
    if names != [level for level in LEVELS if level in names]:
        names = list(LEVELS)[-len(levels) :]
    return dict(zip(names, levels, strict=True))


def declare(study: Study, keys: list[str] | None) -> None:
    """Call this in a child process."""
    _check(study, keys or [])
    study.nesting = keys
    study.save(update_fields=["nesting"])


def _check(study: Study, keys: list[str]) -> None:
    variables = {variable.key: variable for variable in study.variables.all()}
    for key in keys:
        if key not in variables:
            raise InputError(f"The study has no variable of its own called “{key}”.", "levels")
    if len(keys) > len(LEVELS):
        raise InputError(f"There can be at most {len(LEVELS)} levels.", "levels")
    if len(set(keys)) < len(keys):
        raise InputError("Each variable can be used for one level only.", "levels")
    values = read_variables(study, Drawing.objects.filter(study=study).in_analysis(), map(variables.__getitem__, keys))
    for index, lower in enumerate(keys):
        for higher in keys[index + 1 :]:
            if _lies_within(values[higher], values[lower]):
                raise InputError(
                    f"Each {variables[higher].label} belongs to one {variables[lower].label}, so "
                    f"{variables[lower].label} is the higher level. Swap the two.",
                    "levels",
                )


def _lies_within(inner: list[Any], outer: list[Any]) -> bool:
    pairs = {pair for pair in zip(inner, outer, strict=True) if None not in pair}
    return len(pairs) == len({pair[0] for pair in pairs}) > len({pair[1] for pair in pairs})


def visible_levels(access: Access, levels: Sequence[Variable]) -> list[Variable | None]:
    """None stands for a variable that this member may not know of."""
    visible = {variable.key for variable in variables_for(access)}
    return [level if level.key in visible else None for level in levels]


def read_nesting(access: Access, ids: Sequence[int]) -> Nesting:
    """Worked out on the whole study, so that no filter changes what a unit is."""
    study, levels = access.study, declared(access.study)
    if levels is None:
        raise InputError("A lead must first declare how the drawings are nested, such as in children and schools.")
    if not levels:
        return Nesting.independent(len(ids))
    values = read_variables(study, Drawing.objects.filter(study=study).in_analysis(), [*STANDARD[:2], *levels])
    highest = visible_levels(access, levels)[-1]
    noun = "sampling units"
    if highest:
        noun = LEVELS[level] if (level := level_named(highest.key)) else f"units of “{highest.label}”"
    nesting = Nesting.of([values[level.key] for level in levels], countries=values["country"], sexes=values["sex"])
    row_of = {pk: row for row, pk in enumerate(values["id"])}
    rows = np.array([row_of.get(pk, -1) for pk in ids], int)
    return Nesting(np.append(nesting.units, UNKNOWN)[rows], np.append(nesting.children, UNKNOWN)[rows], noun)
