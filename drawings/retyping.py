"""Keeping every stored value of a variable in that variable's type."""

import math
from collections.abc import Callable
from datetime import date
from typing import Any

from drawings.models import Drawing, Variable, WaitingRow
from drawings.names import as_text
from drawings.values import in_batches, save_all
from limner.errors import InputError
from limner.tables.numerals import readings

TEXTUAL = (Variable.Type.CATEGORY, Variable.Type.TEXT)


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
    """Change the variable's value in all drawings and waiting rows, under `lock`. None removes it."""
    for model in Drawing, WaitingRow:
        holders = model.objects.filter(study=variable.study_id, variables__has_key=variable.key)
        for ids in in_batches(list(holders.values_list("id", flat=True))):
            rows: list[Any] = list(model.objects.filter(pk__in=ids))
            for row in rows:
                row.variables[variable.key] = change(row.variables[variable.key])
                if row.variables[variable.key] is None:
                    del row.variables[variable.key]
            save_all(model, rows, ["variables"])


def retype(variable: Variable, kind: str) -> None:
    """Refuses, and names the value, if one does not fit the new type."""
    variable.type = kind
    rewrite(variable, lambda value: conform(variable, value))
    variable.save()
