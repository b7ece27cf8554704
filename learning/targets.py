"""What a study can predict, and which of its drawings belong together."""

from collections.abc import Sequence
from typing import Any

from django.utils.text import capfirst

from analysis.comparing import nesting
from analysis.comparing.outcomes import ANSWER, ASKED
from analysis.marked import counted_answers
from drawings.models import Drawing, DrawingQuerySet, Variable
from drawings.variables import AGE, STANDARD, in_order, read_variables, variables_for
from limner.learning.units import Units, likely_levels, units_of
from studies.access import Access
from studies.models import Study


def targets_for(access: Access) -> dict[str, str]:
    """Labels by key: the variables that can have classes, and the codebook's choices and ratings."""
    kinds = (Variable.Type.CATEGORY, Variable.Type.NUMBER)
    variables = {
        each.key: capfirst(each.label) for each in variables_for(access) if each.type in kinds and each is not AGE
    }
    asked = access.study.items.filter(kind__in=ASKED).values_list("code", "name")
    return variables | {ANSWER + code: f"Answer: {name}" for code, name in asked}


def read_labels(study: Study, drawings: DrawingQuerySet, target: str) -> tuple[dict[int, str], list[str]]:
    """Each drawing's class, where it is known, and the classes in a reader's order."""
    if target.startswith(ANSWER):
        code = target.removeprefix(ANSWER)
        values, order = counted_answers(drawings, code), study.items.get(code=code).options
    else:
        variables = [each for each in variables_for(Access(study, None)) if each.key == target]
        known = read_variables(study, drawings, variables)
        values = {pk: value for pk, value in zip(known["id"], known[target], strict=True) if value is not None}
        order = in_order(target, values.values())
    return {pk: str(value) for pk, value in values.items()}, list(map(str, order))


def read_units(study: Study, ids: Sequence[int], target: str) -> Units | None:
    """By the study's nesting. Until a lead declares that, by the variables named like a child, a class or a school."""
    declared = nesting.declared(study)
    variables = [STANDARD[0], *(study.variables.all() if declared is None else declared)]
    known = read_variables(study, Drawing.objects.filter(study=study), variables)
    row_of = {pk: row for row, pk in enumerate(known.pop("id"))}
    columns: dict[str, list[Any]] = {
        key: [values[row_of[pk]] if pk in row_of else None for pk in ids] for key, values in known.items()
    }
    return units_of(columns, likely_levels(columns) if declared is None else [each.key for each in declared], target)
