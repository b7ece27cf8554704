"""Where a drawing's files are kept, and the pictures that are made from them for display."""

from contextlib import suppress
from io import BytesIO
from typing import IO, BinaryIO, cast

from django.conf import settings
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.http import Http404
from django.urls import reverse
from PIL import Image

from drawings.models import Drawing
from limner.images import read_image
from studies.jobs.children import Children

SIZES = {"thumbnail": 320, "display": 2048, "full": 65_500}  # the long side; the last is the most that JPEG holds

decoders = Children(settings.LIMNER_JOBS, preload=["drawings.decoding"])
"""Decode what a person is waiting for. They are apart from the workers' children, which a long job can fill."""


def original_name(drawing: Drawing) -> str:
    return f"{_stem(drawing, 'originals')}.{drawing.format.lower()}"


def rendition_name(drawing: Drawing, size: str) -> str:
    if size == "full" and max(drawing.edits.size) <= SIZES["display"]:
        size = "display"
    return f"{_stem(drawing, 'renditions')}-{size}{drawing.edit_stamp}.jpg"


def _stem(drawing: Drawing, kind: str) -> str:
    return f"{_folder(drawing.study_id, kind, drawing.sha256)}/{drawing.sha256}"


def _folder(study_id: int, kind: str, sha256: str) -> str:
    return f"studies/{study_id}/{kind}/{sha256[:2]}"


def image_url(slug: str, drawing: Drawing, size: str = "display") -> str:
    """An address that browsers may cache, because it changes with the drawing's edits."""
    return f"{reverse('api:drawing-image', args=[slug, drawing.pk])}?size={size}&v={drawing.edit_stamp}"


def picture(drawing: Drawing) -> Image.Image:
    """The drawing at full size with its edits, as it is shown and measured. Call this only in a child process."""
    return drawing.edits.apply(_original(drawing))


def _original(drawing: Drawing, at_least: int | None = None) -> Image.Image:
    with default_storage.open(original_name(drawing)) as file:
        # The limit was checked on import, and lowering it later must not lock a drawing away.
        return read_image(cast(BinaryIO, file), max_pixels=drawing.width * drawing.height, at_least=at_least)


def open_rendition(drawing: Drawing, size: str) -> IO[bytes]:
    name = rendition_name(drawing, size)
    if not default_storage.exists(name):
        decoders.call(_render, drawing, size, seconds=settings.LIMNER_IMAGE_SECONDS)
        # A mask or an erasure that came meanwhile must not leave this picture behind.
        if not Drawing.objects.filter(pk=drawing.pk, edit_stamp=drawing.edit_stamp).exists():
            default_storage.delete(name)
            raise Http404("The drawing has just changed.")
    return default_storage.open(name)


def _render(drawing: Drawing, size: str) -> None:
    save_rendition(drawing, size, picture(drawing) if drawing.stored_edits else _original(drawing, SIZES[size]))


def unedited_jpeg(drawing: Drawing) -> bytes:
    """For a lead who is setting the edits. It shows what masks hide, so it is never stored."""
    return decoders.call(_render_unedited, drawing, seconds=settings.LIMNER_IMAGE_SECONDS)


def _render_unedited(drawing: Drawing) -> bytes:
    return _jpeg(_reduced(_original(drawing, SIZES["display"]), "display"), "display")


def save_rendition(drawing: Drawing, size: str, image: Image.Image) -> Image.Image:
    """Store the picture as a JPEG with no metadata. Returns it at that size, for making a smaller one."""
    image = _reduced(image, size)
    default_storage.save(rendition_name(drawing, size), ContentFile(_jpeg(image, size)))
    return image


def _reduced(image: Image.Image, size: str) -> Image.Image:
    scale = SIZES[size] / max(image.size)
    if scale >= 1:
        return image
    reduced = max(round(image.width * scale), 1), max(round(image.height * scale), 1)
    return image.resize(reduced, Image.Resampling.HAMMING, reducing_gap=1)


def _jpeg(image: Image.Image, size: str) -> bytes:
    buffer = BytesIO()
    image.save(buffer, "JPEG", quality=80 if size == "thumbnail" else 90)
    return buffer.getvalue()


def delete_renditions(study_id: int, hashes: set[str]) -> None:
    """All that were ever made of these drawings, under whatever edits."""
    for folder in {_folder(study_id, "renditions", sha256) for sha256 in hashes}:
        with suppress(FileNotFoundError):
            for name in default_storage.listdir(folder)[1]:
                if name.partition("-")[0] in hashes:
                    default_storage.delete(f"{folder}/{name}")


def delete_files(drawing: Drawing) -> None:
    default_storage.delete(original_name(drawing))
    delete_renditions(drawing.study_id, {drawing.sha256})
