"""The pages of the formats that Pillow decodes."""

import math
import re
from functools import cache
from importlib.util import find_spec
from typing import BinaryIO

from PIL import ExifTags, Image, PngImagePlugin, TiffImagePlugin

from limner.errors import InputError
from limner.images.tiff import page_as_file

# Phones' MPO files open as JPEG. Naming the formats keeps uploads away from Pillow's rarer decoders.
SIGNATURES = {
    "JPEG": rb"\xff\xd8",
    "PNG": rb"\x89PNG",
    "TIFF": rb"II[*+]\0|MM\0[*+]",
    "WEBP": rb"RIFF....WEBP",
    "BMP": rb"BM",
    "GIF": rb"GIF8",
    "HEIF": rb"....ftyp(hei[cx]|m[is]f1)",
}
PREVIEW_OR_MASK = 0b101
UPRIGHTING = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}
QUARTER_TURNS = (5, 6, 7, 8)
# Real colour profiles pass the megabyte at which Pillow refuses a PNG.
PngImagePlugin.MAX_TEXT_CHUNK = max(PngImagePlugin.MAX_TEXT_CHUNK, 16 * 2**20)


class RasterPages:
    """Only a TIFF has several pages: the other frames of a GIF or a phone's photo are not drawings."""

    def __init__(self, file: BinaryIO) -> None:
        self._file = file
        self._image = _open(file)
        self.format = str(self._image.format)
        self._frames = [0]
        if isinstance(self._image, TiffImagePlugin.TiffImageFile):
            frames = range(self._image.n_frames)
            self._frames = [frame for frame in frames if not _is_preview(self._image, frame)] or [0]
        self.count = len(self._frames)

    def pixels(self, page: int) -> int:
        return math.prod(self._seek(page).size)

    def geometry(self, page: int) -> tuple[int, int, float | None]:
        """Upright width and height in pixels, and dots per inch. A PNG is decoded, as its EXIF may come last."""
        image = self._seek(page)
        width, height = image.size
        # Pillow turns a TIFF by itself.
        if self.format != "TIFF" and _orientation(image) in QUARTER_TURNS:
            width, height = height, width
        dpi = float(image.info.get("dpi", (0,))[0])
        return width, height, round(dpi, 1) if dpi > 1 else None

    def decode(self, page: int, at_least: int | None = None) -> Image.Image:
        image = self._seek(page)
        if at_least:
            width, height = (max(1, side * at_least // max(image.size)) for side in image.size)
            image.draft(None, (width, height))
        image.load()
        turn = UPRIGHTING.get(_orientation(image))
        return image if turn is None else image.transpose(turn)

    def as_file(self, page: int) -> tuple[bytes, str]:
        image = self._seek(page)
        if isinstance(image, TiffImagePlugin.TiffImageFile):
            return page_as_file(image, self._file), ".tif"
        self._file.seek(0)
        return self._file.read(), f".{self.format.lower()}"

    def _seek(self, page: int) -> Image.Image:
        if isinstance(self._image, TiffImagePlugin.TiffImageFile):
            self._image.seek(self._frames[page])
            # Pillow carries these over from a page that has them to one that has not.
            for key, tag in (("icc_profile", ExifTags.Base.InterColorProfile), ("dpi", ExifTags.Base.XResolution)):
                if tag not in self._image.tag_v2:
                    self._image.info.pop(key, None)
        return self._image


def _is_preview(tiff: TiffImagePlugin.TiffImageFile, frame: int) -> bool:
    tiff.seek(frame)
    return bool(tiff.tag_v2.get(ExifTags.Base.NewSubfileType, 0) & PREVIEW_OR_MASK)


def _orientation(image: Image.Image) -> int:
    """Not through `exif_transpose`, which also rewrites the EXIF and fails on the odd tags that some cameras write."""
    if image.format == "PNG":
        image.load()
    try:
        return int(image.getexif().get(ExifTags.Base.Orientation, 1))
    except SyntaxError, ValueError, TypeError:  # Unreadable EXIF beside sound pixels.
        return 1


def _open(file: BinaryIO) -> Image.Image:
    start = file.read(16)
    formats = [name for name, signature in SIGNATURES.items() if re.match(signature, start, re.DOTALL)]
    if not formats:
        raise InputError("The file is not a JPEG, PNG, TIFF, WebP, BMP, GIF, HEIC or PDF image.")
    if "HEIF" in formats:
        _register_heic()
    return Image.open(file, formats=formats)


@cache
def _register_heic() -> None:
    if not find_spec("pillow_heif"):
        raise InputError("Reading HEIC needs the pillow-heif package. Install it, or save the photo as JPEG.")
    import pillow_heif

    pillow_heif.register_heif_opener()
