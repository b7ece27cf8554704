"""The part of intake that runs in child processes: prove that a file decodes, and store it."""

import hashlib
from io import BytesIO
from pathlib import Path
from typing import BinaryIO

from django.core.files import File
from django.core.files.storage import default_storage

from drawings import files
from drawings.models import Drawing
from limner.errors import InputError
from limner.images import ImageInfo, count_pages, inspect_image, read_image, split_pages


def store_file(study_id: int, path: Path, sha256: str, max_pixels: int) -> Drawing | int:
    """The unsaved drawing, or the number of pages of a file that must be split."""
    with path.open("rb") as file:
        try:
            info = inspect_image(file, max_pixels=max_pixels)
        except InputError:
            # One page past the limit does not condemn the others.
            if (pages := count_pages(file)) > 1:
                return pages
            raise
        if info.pages > 1 or info.format == "PDF":
            return info.pages
        return _store(Drawing(study_id=study_id, sha256=sha256), file, info, max_pixels)


def store_page(study_id: int, path: Path, index: int, max_pixels: int) -> Drawing:
    data, _ = next(split_pages(path, max_pixels=max_pixels, first=index))
    file = BytesIO(data)
    drawing = Drawing(study_id=study_id, sha256=hashlib.sha256(data).hexdigest())
    return _store(drawing, file, inspect_image(file, max_pixels=max_pixels), max_pixels)


def _store(drawing: Drawing, file: BinaryIO, info: ImageInfo, max_pixels: int) -> Drawing:
    drawing.format, drawing.width, drawing.height, drawing.dpi = info.format, info.width, info.height, info.dpi
    # A small JPEG is checked at an eighth of its size, and rendered in a few milliseconds when it is first shown.
    lazy = info.format == "JPEG" and max(info.width, info.height) <= files.SIZES["display"]
    image = read_image(file, max_pixels=max_pixels, at_least=1 if lazy else files.SIZES["display"])
    default_storage.save(files.original_name(drawing), File(file))
    if not lazy:
        files.save_rendition(drawing, "thumbnail", files.save_rendition(drawing, "display", image))
    return drawing
