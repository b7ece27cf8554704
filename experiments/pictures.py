"""The pictures that participants get. Neither their size in pixels nor their length in bytes tells of a class."""

from io import BytesIO

from django.conf import settings
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.http import Http404
from PIL import Image

from drawings.files import decoders, open_rendition, picture, rendition_name
from drawings.models import Drawing

LONG_SIDE = 1280
PADDING = 2**18


def thumbnail(drawing: Drawing) -> bytes:
    with open_rendition(drawing, "thumbnail") as file:
        return file.read()


def trial_picture(drawing: Drawing) -> bytes:
    """With its masks, and at one size whatever the scanner gave."""
    name = rendition_name(drawing, "trial")
    if not default_storage.exists(name):
        decoders.call(_store, drawing, name, seconds=settings.LIMNER_IMAGE_SECONDS)
        if not Drawing.objects.filter(pk=drawing.pk, edit_stamp=drawing.edit_stamp).exists():
            default_storage.delete(name)
            raise Http404("It was masked or erased while this was being made.")
    with default_storage.open(name) as file:
        jpeg = file.read()
    # Orderly designs compress best. Decoders stop at the JPEG's end marker.
    return jpeg + bytes(-len(jpeg) % PADDING)


def _store(drawing: Drawing, name: str) -> None:
    image, file = picture(drawing), BytesIO()
    size = [max(round(side * LONG_SIDE / max(image.size)), 1) for side in image.size]
    image.resize((size[0], size[1]), Image.Resampling.LANCZOS, reducing_gap=2).save(file, "JPEG", quality=85)
    default_storage.save(name, ContentFile(file.getvalue()))
