"""Keeping every stored value of a variable in that variable's type."""

import math
import re
from collections.abc import Callable, Iterable
from datetime import date
from functools import partial
from typing import Any

from django.db.models import Q, QuerySet, TextField
from django.db.models.fields.json import KeyTextTransform
from django.db.models.functions import Cast

from drawings.models import Drawing, Variable, WaitingRow
from drawings.names import as_text
from drawings.signals import drawings_changed
from drawings.values import in_batches, save_all, turn
from limner.errors import InputError
from limner.tables.numerals import readings

TEXTUAL = (Variable.Type.CATEGORY, Variable.Type.TEXT)
AS_STORED: dict[str, re.Pattern[str]] = {
    Variable.Type.NUMBER: re.compile(r"-?[0-9]+(\.[0-9]+)?(e[+-]?[0-9]+)?"),
    Variable.Type.DATE: re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}"),
}


def conform(variable: Variable, value: Any) -> Any:
    """The value as it is stored, or None for an empty one."""
    text = "" if value is None else as_text(str(value)).strip()
    if not text:
        return None
    if isinstance(value, dict | list | bool):
        raise InputError(f"{variable.label} must be text or a number.", "variables")
    if variable.type == Variable.Type.NUMBER:
        numbers = readings(text)
        meanings = {numbers["."]} if "." in numbers and "," not in text else set(numbers.values())
        if len(meanings) != 1 or not math.isfinite(number := meanings.pop()):
            raise InputError(f"“{text}” in {variable.label} is not a number such as 12 or 1.5.", "variables")
        return int(number) if number.is_integer() and abs(number) < 2**53 else number
    if variable.type == Variable.Type.DATE:
        try:
            return date.fromisoformat(text).isoformat()
        except ValueError:
            raise InputError(f"“{text}” in {variable.label} is not a date such as 2015-04-23.", "variables") from None
    return text


def rewrite(variable: Variable, change: Callable[[Any], Any]) -> None:
    """Change the variable's value in all drawings and waiting rows, a batch at a time. None removes it."""
    key = variable.key
    for holders in _holders(variable):
        for ids in in_batches(holders.values_list("id", flat=True)):
            with turn(variable.study):
                changed = []
                for row in holders.model.objects.filter(pk__in=ids):
                    if key in row.variables and (value := change(row.variables[key])) != row.variables[key]:
                        row.variables[key] = value
                        if value is None:
                            del row.variables[key]
                        changed.append(row)
                save_all(holders.model, changed, ["variables"])


def check_values(variable: Variable, kind: str, values: Iterable[Any]) -> None:
    """Refuses, and names the value, if one does not fit that type."""
    retyped = Variable(label=variable.label, type=kind)
    for value in values:
        conform(retyped, value)


def loosen(variable: Variable) -> None:
    """While its values are of two types, a variable needs one under which all of them can be read."""
    if variable.type not in TEXTUAL:
        variable.type = Variable.Type.CATEGORY
        variable.save(update_fields=["type"])


def retype(variable: Variable, kind: str) -> None:
    """If a value does not fit, nothing changes. An interruption leaves a category, which can be retyped again."""
    check_values(variable, kind, _distinct_values(variable))
    loosen(variable)
    convert = partial(conform, Variable(label=variable.label, type=kind))
    rewrite(variable, convert)
    with turn(variable.study):
        # Another lead may have typed anything into a batch that was already done.
        if kind in AS_STORED and not all(map(AS_STORED[kind].fullmatch, _distinct_values(variable))):
            rewrite(variable, convert)
        variable.type = kind
        variable.save(update_fields=["type"])
        drawings_changed.send(Drawing, study=variable.study)


def _holders(variable: Variable) -> list[QuerySet[Any]]:
    held = Q(study=variable.study_id, variables__has_key=variable.key)
    return [model.objects.filter(held).order_by() for model in (Drawing, WaitingRow)]


def _distinct_values(variable: Variable) -> list[str]:
    text = Cast(KeyTextTransform(variable.key, "variables"), TextField())
    return [value for holders in _holders(variable) for value in holders.values_list(text, flat=True).distinct()]
