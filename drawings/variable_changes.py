"""A lead's changes to the study's variables."""

from collections.abc import Mapping
from typing import Any

from drawings.models import Drawing, Variable
from drawings.retyping import retype, rewrite
from drawings.signals import drawings_changed, variable_deleted
from drawings.values import turn
from limner.errors import InputError
from studies.access import Access
from studies.deletion import purge_free_space


def edit_variable(access: Access, variable: Variable, changes: Mapping[str, Any]) -> Variable:
    """A new label leaves the key as it is, so that filters, scripts and later tables still find the variable."""
    if changes.get("type", variable.type) != variable.type:
        retype(variable, changes["type"])
    with turn(access.study):
        names = [name for name in ("label", "open_to_viewers") if name in changes]
        for name in names:
            setattr(variable, name, changes[name])
        variable.save(update_fields=names)
        drawings_changed.send(Drawing, study=access.study)
    return variable


def delete_variable(access: Access, variable: Variable) -> None:
    """It may have held children's names, so no copy of its values stays, in past runs or in the database's file."""
    study = access.study
    if variable.key in (study.nesting or ()):
        raise InputError(f"The study's drawings are nested in “{variable.label}”. Change the nesting first.")
    rewrite(variable, lambda _: None)
    variable_deleted.send(Variable, variable=variable)
    with turn(study):
        rewrite(variable, lambda _: None)  # Any that were given meanwhile.
        access.log("erasure", f"The variable {variable.key} was deleted")
        variable.delete()
        drawings_changed.send(Drawing, study=study)
    purge_free_space()
