"""Where a drawing's files are kept, and the pictures that are made from them for display."""

from io import BytesIO
from typing import IO, BinaryIO, cast

from django.conf import settings
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.urls import reverse
from PIL import Image

from drawings.models import Drawing
from limner.images import read_image
from studies.jobs.children import Children

SIZES = {"thumbnail": 320, "display": 2048, "full": 65_500}  # the long side; the last is the most that JPEG holds

decoders = Children(settings.LIMNER_JOBS, preload=["drawings.intake"])
"""Decode what a person is waiting for. They are apart from the workers' children, which a long job can fill."""


def original_name(drawing: Drawing) -> str:
    return f"{_stem(drawing, 'originals')}.{drawing.format.lower()}"


def rendition_name(drawing: Drawing, size: str) -> str:
    if size == "full" and max(drawing.edits.size) <= SIZES["display"]:
        size = "display"
    return f"{_stem(drawing, 'renditions')}-{size}{drawing.edit_stamp}.jpg"


def _stem(drawing: Drawing, folder: str) -> str:
    return f"studies/{drawing.study_id}/{folder}/{drawing.sha256[:2]}/{drawing.sha256}"


def image_url(slug: str, drawing: Drawing, size: str = "display") -> str:
    """An address that browsers may cache, because it changes with the drawing's edits."""
    return f"{reverse('api:drawing-image', args=[slug, drawing.pk])}?size={size}&v={drawing.edit_stamp}"


def picture(drawing: Drawing) -> Image.Image:
    """The drawing at full size with its edits, as it is shown and measured. Call this only in a child process."""
    with default_storage.open(original_name(drawing)) as file:
        # The limit was checked on import, and lowering it later must not lock a drawing away.
        return drawing.edits.apply(read_image(cast(BinaryIO, file), max_pixels=drawing.width * drawing.height))


def open_rendition(drawing: Drawing, size: str) -> IO[bytes]:
    name = rendition_name(drawing, size)
    if not default_storage.exists(name):
        decoders.call(_render, drawing, size, seconds=settings.LIMNER_IMAGE_SECONDS)
    return default_storage.open(name)


def _render(drawing: Drawing, size: str) -> None:
    save_rendition(drawing, size, picture(drawing))


def save_rendition(drawing: Drawing, size: str, image: Image.Image) -> Image.Image:
    """Store the picture as a JPEG with no metadata. Returns it at that size, for making a smaller one."""
    scale = SIZES[size] / max(image.size)
    if scale < 1:
        reduced = max(round(image.width * scale), 1), max(round(image.height * scale), 1)
        image = image.resize(reduced, Image.Resampling.HAMMING, reducing_gap=1)
    buffer = BytesIO()
    image.save(buffer, "JPEG", quality=80 if size == "thumbnail" else 90)
    default_storage.save(rendition_name(drawing, size), ContentFile(buffer.getvalue()))
    return image
