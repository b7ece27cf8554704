"""A lead's changes to drawings."""

from collections.abc import Mapping
from typing import Any

from drawings import files
from drawings.metadata import country_code
from drawings.models import Drawing, DrawingQuerySet
from drawings.names import as_text
from drawings.retyping import conform
from drawings.signals import drawings_changed
from drawings.values import DESCRIPTION, assign, in_batches, save_all, turn
from limner.ages import parse_age
from limner.edits import Region
from limner.errors import InputError
from studies.access import Access
from studies.models import Study

SAVED = (*DESCRIPTION, "exclusion", "stored_edits", "edit_stamp")


def edit_drawings(access: Access, drawings: DrawingQuerySet, changes: Mapping[str, Any]) -> int:
    """Make the same changes to each drawing, a batch at a time. Returns how many were not like that already."""
    study, fields, count = access.study, _fields(changes), 0
    _variables(study, changes)
    for ids in in_batches(drawings.values_list("id", flat=True)):
        changed, stale = [], set()
        with turn(study):
            # Read again, as a variable may have changed its type since the last batch.
            variables = _variables(study, changes)
            for drawing in study.drawings.filter(pk__in=ids):
                if _edit_picture(drawing, changes):
                    stale.add(drawing.sha256)
                if assign(drawing, fields, variables) or drawing.sha256 in stale:
                    changed.append(drawing)
            if changed:
                save_all(Drawing, changed, SAVED)
                drawings_changed.send(Drawing, study=study)
        files.delete_renditions(study.pk, stale)
        count += len(changed)
    return count


def _fields(changes: Mapping[str, Any]) -> dict[str, Any]:
    fields: dict[str, Any] = {name: changes[name] or "" for name in ("sex", "context", "exclusion") if name in changes}
    fields = {name: as_text(text) for name, text in fields.items()}
    if "publishable" in changes:
        fields["publishable"] = changes["publishable"]
    if "country" in changes:
        fields["country"] = country_code(changes["country"]) if changes["country"] else ""
        if fields["country"] is None:
            raise InputError(f"“{changes['country']}” is not a country's name, or a code such as CH.", "country")
    if "age" in changes:
        try:
            age = parse_age(changes["age"]) if changes["age"] else None
        except InputError as error:
            raise InputError(f"“{changes['age']}” {error}.", "age") from None
        fields |= {"age_months": age.months if age else None, "age_span": age.span if age else 0}
    elif "age_months" in changes:
        fields |= {"age_months": changes["age_months"], "age_span": changes.get("age_span", 0)}
    elif "age_span" in changes:
        raise InputError("Give age_months with it.", "age_span")
    return fields


def _variables(study: Study, changes: Mapping[str, Any]) -> dict[str, Any]:
    values = changes.get("variables", {})
    known = {variable.key: variable for variable in study.variables.all()}
    if strays := values.keys() - known.keys():
        raise InputError(f"The study has no variable “{as_text(min(strays))}”.", "variables")
    return {key: conform(known[key], value) for key, value in values.items()}


def _edit_picture(drawing: Drawing, changes: Mapping[str, Any]) -> bool:
    """Returns whether the picture changed."""
    edits = drawing.stored_edits | {name: changes[name] for name in ("rotation", "crop", "masks") if name in changes}
    if "turn" in changes:
        edits["rotation"] = (edits.get("rotation", 0) + changes["turn"]) % 360
    for name, regions in ("crop", [edits["crop"]] if edits.get("crop") else []), ("masks", edits.get("masks", [])):
        if not all(Region(**region).lies_in(drawing.width, drawing.height) for region in regions):
            raise InputError(f"Keep within the drawing's {drawing.width} × {drawing.height} pixels.", name)
    if edits.get("crop") == {"x": 0, "y": 0, "width": drawing.width, "height": drawing.height}:
        del edits["crop"]
    if {name: value for name, value in edits.items() if value} == drawing.stored_edits:
        return False
    drawing.set_edits(edits)
    return True
