"""The pixel-wise mean of a set of drawings. Nothing is stored, so an erased drawing is gone from it at once."""

from collections.abc import Collection
from dataclasses import dataclass
from io import BytesIO
from statistics import median

import numpy as np
from django.conf import settings
from PIL import Image

from drawings.files import SIZES, decoders, open_rendition
from drawings.models import Drawing
from limner.errors import InputError
from studies.models import Study

MOST_DRAWINGS = 600
"""Of more, a fixed random sample is taken: the mean hardly moves after that."""


@dataclass(frozen=True)
class MeanImage:
    png: bytes
    count: int
    """How many drawings are in it."""


def mean_image(study: Study, ids: Collection[int], *, publishable_only: bool) -> MeanImage | None:
    """None when no drawing is left to average. Whatever may leave the team must be `publishable_only`."""
    return decoders.call(_mean_image, study, set(ids), publishable_only, seconds=settings.LIMNER_IMAGE_SECONDS)


def _mean_image(study: Study, ids: set[int], publishable_only: bool) -> MeanImage | None:
    allowed = study.drawings.filter(publishable=True) if publishable_only else study.drawings.all()
    # Neutral ids are random, so the first in their order are a random sample.
    sample = [pk for pk in allowed.order_by("code").values_list("id", flat=True) if pk in ids][:MOST_DRAWINGS]
    drawings = list(Drawing.objects.filter(pk__in=sample))
    if not drawings:
        return None
    size = _typical_page(drawings)
    total, count = np.zeros((size[1], size[0], 3), np.uint32), 0
    for drawing in drawings:
        try:
            with open_rendition(drawing, "thumbnail") as file, Image.open(file, formats=["JPEG"]) as thumbnail:
                # Stretched to one shape, as positions are shares of each drawing's own page.
                total += np.asarray(thumbnail.convert("RGB").resize(size, Image.Resampling.BILINEAR))
        except InputError, FileNotFoundError:
            continue
        count += 1
    if not count:
        return None
    png = BytesIO()
    Image.fromarray(np.rint(total / count).astype(np.uint8)).save(png, "PNG")
    return MeanImage(png.getvalue(), count)


def _typical_page(drawings: list[Drawing]) -> tuple[int, int]:
    shape = median(width / height for width, height in (drawing.edits.size for drawing in drawings))
    side = SIZES["thumbnail"]
    return (side, max(round(side / shape), 1)) if shape >= 1 else (max(round(side * shape), 1), side)
