"""The pages of the formats that Pillow decodes."""

from functools import cache
from importlib.util import find_spec
from typing import BinaryIO

from PIL import ExifTags, Image, ImageOps, PngImagePlugin, TiffImagePlugin, UnidentifiedImageError

from limner.errors import InputError

# Phones' MPO files open as JPEG. Naming the formats keeps uploads away from Pillow's rarer decoders.
SIGNATURES = {"JPEG": b"\xff\xd8", "PNG": b"\x89PNG", "TIFF": (b"II*", b"MM\0*"), "BMP": b"BM", "GIF": b"GIF8"}
HEIC_BRANDS = (b"ftypheic", b"ftypheix", b"ftypmif1", b"ftypmsf1")
PREVIEW_OR_MASK = 0b101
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
            self._frames = [frame for frame in frames if not self._is_preview(frame)] or [0]
        self.count = len(self._frames)

    def geometry(self, page: int) -> tuple[int, int, float | None]:
        """Upright width and height in pixels, and dots per inch."""
        image = self._seek(page)
        width, height = image.size
        dpi = float(image.info.get("dpi", (0,))[0])
        # Pillow turns a TIFF by itself.
        if self.format != "TIFF" and image.getexif().get(ExifTags.Base.Orientation) in QUARTER_TURNS:
            width, height = height, width
        return width, height, dpi if dpi > 1 else None

    def decode(self, page: int, at_least: int | None = None) -> Image.Image:
        image = self._seek(page)
        if at_least:
            image.draft(
                None,
                (max(1, at_least * image.width // max(image.size)),) * 1
                + (max(1, at_least * image.height // max(image.size)),),
            )
        ImageOps.exif_transpose(image, in_place=True)
        return image

    def _seek(self, page: int) -> Image.Image:
        self._image.seek(self._frames[page])
        return self._image

    def _is_preview(self, frame: int) -> bool:
        self._image.seek(frame)
        return bool(self._image.getexif().get(ExifTags.Base.NewSubfileType, 0) & PREVIEW_OR_MASK)


def _open(file: BinaryIO) -> Image.Image:
    start = file.read(16)
    formats = [name for name, signature in SIGNATURES.items() if start.startswith(signature)]
    if start[4:12] in HEIC_BRANDS:
        formats = [_heic_format()]
    try:
        return Image.open(file, formats=formats or ["TIFF", "WEBP"])
    except UnidentifiedImageError as error:
        if formats:
            raise
        raise InputError("The file is not a JPEG, PNG, TIFF, WebP, BMP, GIF, HEIC or PDF image.") from error


@cache
def _heic_format() -> str:
    if not find_spec("pillow_heif"):
        raise InputError("Reading HEIC needs the pillow-heif package. Install it, or save the photo as JPEG.")
    import pillow_heif

    pillow_heif.register_heif_opener()
    return "HEIF"
