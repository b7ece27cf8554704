from typing import Any

from django import template
from django.urls import reverse

from analysis.marked import mark_columns, scheme_of
from drawings.files import image_url
from drawings.models import Drawing
from limner.blocks import BLOCKS, COLOUR_LABELS, COLUMN_LABELS, column_label
from limner.pixels.palette import swatches
from studies.models import Study

register = template.Library()


@register.simple_tag
def measured_setup(study: Study, drawing: Drawing) -> dict[str, Any]:
    """What `measured.js` needs to put the API's numbers into words."""
    columns = [*COLUMN_LABELS, *mark_columns("position", scheme_of(study))]
    return {
        "url": reverse("api:drawing-features", args=[study.slug, drawing.pk]),
        "image": image_url(study.slug, drawing),
        "colours": [{"key": key, "label": label, "swatches": swatches(key)} for key, label in COLOUR_LABELS.items()],
        "labels": {column: column_label(column) for column in columns},
        "blocks": {name: block.label for name, block in BLOCKS.items()},
        "items": {item.code: {"name": item.name, "colour": item.colour} for item in study.items.all()},
    }
