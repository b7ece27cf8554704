"""The four standard variables and a study's own, read and filtered in one way for pages, API, exports and runs."""

from collections.abc import Collection, Iterable, Mapping
from typing import Any

from django.db.models import Case, F, FloatField, Q, TextField, Value, When
from django.db.models.expressions import Combinable
from django.db.models.fields.json import KeyTextTransform
from django.db.models.functions import Cast, NullIf
from django.http import QueryDict
from django_countries import countries

from drawings.models import DrawingQuerySet, Sex, Variable
from drawings.names import as_text
from limner.ages import AGE_GROUPS
from limner.errors import InputError
from studies.access import Access
from studies.models import Study

UNKNOWN = "unknown"
"""Stands for a missing value in a filter."""

STANDARD = (
    Variable(key="country", label="Country", type=Variable.Type.CATEGORY),
    Variable(key="sex", label="Sex", type=Variable.Type.CATEGORY),
    Variable(key="age_group", label="Age group", type=Variable.Type.CATEGORY),
    Variable(key="context", label="Context", type=Variable.Type.CATEGORY),
)
AGE = Variable(key="age_months", label="Age in months", type=Variable.Type.NUMBER)
FIXED_VALUES: dict[str, Collection[str]] = {"sex": Sex.values, "age_group": AGE_GROUPS}


def variables_for(access: Access) -> list[Variable]:
    """What this member may know about drawings. Annotators are kept blind."""
    return [*STANDARD, AGE, *Variable.objects.visible_to(access)] if access.can_read_results else []


def expression(study: Study, variable: Variable) -> Combinable:
    """The variable's value in a query on drawings; NULL where it is unknown."""
    if variable.pk:
        field = FloatField() if variable.type == Variable.Type.NUMBER else TextField()
        return Cast(KeyTextTransform(variable.key, "variables"), field)
    if variable.key == "age_months":
        return F("age_months")
    if variable.key == "age_group":
        middle, old = study.age_boundaries
        return Case(
            When(age_months__lt=middle - F("age_span"), then=Value("young")),
            When(age_months__gte=middle, age_months__lt=old - F("age_span"), then=Value("middle")),
            When(age_months__gte=old, then=Value("old")),
        )
    return NullIf(variable.key, Value(""), output_field=TextField())


def read_variables(study: Study, drawings: DrawingQuerySet, variables: Iterable[Variable]) -> dict[str, list[Any]]:
    """`id` and each variable as a column, in the drawings' order, with None where unknown."""
    expressions = {variable.key: expression(study, variable) for variable in variables}
    rows = list(drawings.values_list("id", *expressions.values()))
    return {key: [tidy(row[index]) for row in rows] for index, key in enumerate(["id", *expressions])}


def tidy(value: Any) -> Any:
    return int(value) if isinstance(value, float) and value.is_integer() else value


def value_label(key: str, value: Any) -> str:
    if value is None:
        return UNKNOWN
    return str(countries.name(value) or value) if key == "country" else str(tidy(value))


def in_order(key: str, values: Iterable[Any]) -> list[Any]:
    """Distinct values as a reader expects them: young before old, and unknown last."""
    fixed = list(FIXED_VALUES.get(key, ()))
    return sorted(set(values), key=lambda value: (value is None, fixed.index(value) if value in fixed else 0, value))


def conditions_in(query: QueryDict, *, ignore: Collection[str] = ()) -> dict[str, list[str]]:
    """A filter from a query string such as `?sex=female&country=CH&country=JP`."""
    chosen = {key: [value for value in values if value] for key, values in query.lists() if key not in ignore}
    return {key: values for key, values in chosen.items() if values}


def filter_drawings(access: Access, drawings: DrawingQuerySet, conditions: Mapping[str, Any]) -> DrawingQuerySet:
    """Keep the drawings that have one of the wanted values of every variable named.

    A name or a value that cannot be right is refused, since ignoring a typing slip would give the wrong drawings.
    """
    known = {variable.key: variable for variable in variables_for(access)} if conditions else {}
    for index, (key, wanted) in enumerate(conditions.items()):
        if key not in known:
            choices = f" Choose from {', '.join(known)}." if known else ""
            raise InputError(f"There is no variable called “{as_text(key)}” to filter by.{choices}", "filter")
        values = wanted if isinstance(wanted, list) else [wanted]
        alias = f"filter_{index}"
        condition = Q((f"{alias}__in", [_typed(known[key], value) for value in values if value is not None]))
        if None in values or UNKNOWN in values:
            condition |= Q((f"{alias}__isnull", True))
        value: Any = expression(access.study, known[key])
        drawings = drawings.alias(**{alias: value}).filter(condition)
    return drawings


def _typed(variable: Variable, value: Any) -> Any:
    text = as_text(str(value))
    if variable.type == Variable.Type.NUMBER:
        try:
            return None if text == UNKNOWN else float(text)
        except ValueError:
            raise InputError(f"{variable.label} is a number, and “{text}” is not.", variable.key) from None
    if text == UNKNOWN:
        return text
    if variable.key == "country":
        if text.upper() not in countries.countries:
            raise InputError(f"“{text}” is not a two-letter country code, such as CH.", variable.key)
        return text.upper()
    if variable.key in FIXED_VALUES and text not in FIXED_VALUES[variable.key]:
        raise InputError(f"“{text}” is not one of {', '.join(FIXED_VALUES[variable.key])}.", variable.key)
    return text
