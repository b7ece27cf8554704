"""The part of intake that runs in child processes: prove that a file decodes, and store it."""

import hashlib
import signal
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from io import BytesIO
from pathlib import Path
from typing import BinaryIO

from django.conf import settings
from django.core.files import File
from django.core.files.storage import default_storage

from drawings import files
from drawings.models import Drawing
from limner.errors import InputError
from limner.images import ImageInfo, count_pages, inspect_image, read_image, split_pages

GRACE_SECONDS = 1  # A parent that keeps the time itself gets there first, and can give the exact reason.
_deadlines: list[float] = []
_changing_deadlines = threading.Lock()


@contextmanager
def _in_time() -> Iterator[None]:
    """A job decodes in threads of its own process, and only the process's end stops one that hangs."""
    deadline = time.monotonic() + settings.LIMNER_IMAGE_SECONDS + GRACE_SECONDS
    with _changing_deadlines:
        _deadlines.append(deadline)
        _set_alarm()
    try:
        yield
    finally:
        with _changing_deadlines:
            _deadlines.remove(deadline)
            _set_alarm()


def _set_alarm() -> None:
    """With no handler, the kernel ends the process whatever it is doing."""
    signal.setitimer(signal.ITIMER_REAL, max(min(_deadlines) - time.monotonic(), 0.001) if _deadlines else 0)


@_in_time()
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


@_in_time()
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
