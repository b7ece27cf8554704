"""One drawing's measurements, laid out for a researcher to check by eye."""

from io import BytesIO
from typing import Any

from django.conf import settings

from analysis import marked
from analysis.measuring import EVERYDAY, MEASURED
from drawings.files import decoders, picture
from drawings.models import Drawing
from limner.edits import Mark
from limner.pixels.sheet import Sheet
from limner.pixels.views import render_view
from limner.recipes import Recipe

VIEW_SIZE = 900


def inspect(drawing: Drawing, recipe: Recipe) -> dict[str, Any]:
    """Its pixel features, the marks that count, the colours inside each box, and the features from those marks."""
    alone = Drawing.objects.filter(pk=drawing.pk)
    marks = [mark for found in marked.marked_drawings(drawing.study, alone) for mark in found.marks]
    measured = decoders.call(_measure, drawing, recipe, marks, seconds=settings.LIMNER_IMAGE_SECONDS)
    outcomes = marked.mark_features(drawing.study, alone).get(drawing.pk)
    missing = {}
    for block, outcome in (outcomes or dict.fromkeys(marked.MARK_BLOCKS, marked.NOT_ANNOTATED)).items():
        if isinstance(outcome, str):
            missing[block] = outcome
        else:
            measured["features"].update(outcome)
    width, height = drawing.edits.size
    return {"recipe": recipe, "width": width, "height": height, **measured, "missing": missing}


def _measure(drawing: Drawing, recipe: Recipe, marks: list[Mark]) -> dict[str, Any]:
    sheet = Sheet(picture(drawing), recipe=recipe)
    features: dict[str, float | None] = {}
    for block in EVERYDAY:
        if measure := MEASURED[block].measure:
            features.update(measure(sheet))
    described = []
    for mark in marks:
        place = {key: mark[key] for key in ("x", "y", "width", "height") if key in mark}
        colours: dict[str, Any] = {"colours": sheet.colours_in(**place)} if "width" in place else {}
        described.append({"item": mark["item"]} | place | colours)
    return {"blank": sheet.blank, "evened": sheet.evened, "features": features, "marks": described}


def view_png(drawing: Drawing, recipe: Recipe, view: str) -> bytes:
    return decoders.call(_render, drawing, recipe, view, seconds=settings.LIMNER_IMAGE_SECONDS)


def _render(drawing: Drawing, recipe: Recipe, view: str) -> bytes:
    file = BytesIO()
    render_view(Sheet(picture(drawing), recipe=recipe), view, size=VIEW_SIZE).save(file, "PNG", compress_level=1)
    return file.getvalue()
