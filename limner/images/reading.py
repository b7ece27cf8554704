"""Reading an image file, or saying plainly why it cannot be read."""

import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

from PIL import Image

from limner.errors import InputError
from limner.images.raster import RasterPages
from limner.images.srgb import to_srgb

if TYPE_CHECKING:
    from limner.images.pdf import PdfPages

MAX_PIXELS = 200_000_000
Source = Path | str | BinaryIO


@dataclass(frozen=True)
class ImageInfo:
    """What a file's header says. The size is that of the first page, upright."""

    format: str
    width: int
    height: int
    dpi: float | None
    pages: int


def inspect_image(source: Source, *, max_pixels: int = MAX_PIXELS) -> ImageInfo:
    """Describe a file from its header. Damage further in may show only in `read_image`."""
    with _opened(source, max_pixels) as pages:
        _check(pages, 0, max_pixels)
        return ImageInfo(pages.format, *pages.geometry(0), pages.count)


def count_pages(source: Source) -> int:
    """How many drawings a file holds. Only a TIFF or a PDF can hold several."""
    with _opened(source, MAX_PIXELS) as pages:
        return pages.count


def read_image(
    source: Source, *, max_pixels: int = MAX_PIXELS, at_least: int | None = None, page: int = 0
) -> Image.Image:
    """One page of a file in mode RGB: upright, in sRGB, laid over white, and with no metadata.

    With `at_least`, a JPEG may come back reduced, though to no fewer pixels than that on its long side.
    """
    with _opened(source, max_pixels) as pages:
        _check(pages, page, max_pixels)
        decoded = to_srgb(pages.decode(page, at_least))
        # A plain image on the same pixels: a file's own class would carry its EXIF into whatever is saved from it.
        return Image.Image()._new(decoded.im)


def split_pages(source: Source, *, max_pixels: int = MAX_PIXELS, first: int = 0) -> Iterator[tuple[bytes, str]]:
    """Each page of a TIFF or PDF as a lossless file of its own, with its extension (".tif" or ".png").

    It starts at the index `first`, and holds one page in memory at a time. Any other file is its own single page.
    """
    with _opened(source, max_pixels) as pages:
        for page in range(first, pages.count):
            _check(pages, page, max_pixels)
            yield pages.as_file(page)


@contextmanager
def _opened(source: Source, max_pixels: int) -> Iterator[RasterPages | PdfPages]:
    # Pillow's own limit is lower than ours, and can only be set for the whole process.
    if Image.MAX_IMAGE_PIXELS is not None:
        Image.MAX_IMAGE_PIXELS = max(Image.MAX_IMAGE_PIXELS, max_pixels)
    with ExitStack() as stack:
        try:
            file = stack.enter_context(Path(source).open("rb")) if isinstance(source, str | os.PathLike) else source
        except OSError as error:
            raise InputError(f"The file cannot be opened: {str(error.strerror).lower()}.") from error
        file.seek(0)
        start = file.read(8)
        file.seek(0)
        if not start:
            raise InputError("The file is empty.")
        try:
            if start.startswith(b"%PDF"):
                from limner.images.pdf import PdfPages

                yield PdfPages(file)
            else:
                yield RasterPages(file)
        except InputError, MemoryError:
            raise
        except (Image.DecompressionBombError, Image.DecompressionBombWarning) as error:
            raise InputError(f"The image is larger than {_limit(max_pixels)}.") from error
        except Exception as error:  # Decoders report damage with errors of every type.
            raise InputError("The file is truncated or damaged, or a rare variant of its format.") from error


def _check(pages: RasterPages | PdfPages, page: int, max_pixels: int) -> None:
    if not 0 <= page < pages.count:
        raise InputError(f"The file has no page {page + 1}.")
    if pages.pixels(page) > max_pixels:
        raise InputError(
            f"{f'Page {page + 1}' if pages.count > 1 else 'The image'} is larger than {_limit(max_pixels)}."
        )


def _limit(max_pixels: int) -> str:
    return f"the limit of {max_pixels / 1e6:g} megapixels"
