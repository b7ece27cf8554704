"""The pages of a scanned PDF, drawn at the resolution of their scans."""

import math
import threading
from io import BytesIO
from typing import BinaryIO

import pypdfium2 as pdfium
from PIL import Image

from limner.errors import InputError

POINTS_PER_INCH = 72
UNSCANNED_DPI = 300
INSET = 0.25
_pdfium_lock = threading.RLock()  # PDFium is not thread-safe, even across documents.


class PdfPages:
    """A page is drawn, not pulled out, so that its rotation, its crop and any box laid over a name are kept."""

    format = "PDF"

    def __init__(self, file: BinaryIO) -> None:
        self._file = file
        with _pdfium_lock, self._open() as document:
            self.count = len(document)

    def pixels(self, page: int) -> int:
        return math.prod(self.geometry(page)[:2])

    def geometry(self, page: int) -> tuple[int, int, float | None]:
        """Width and height in pixels, and dots per inch."""
        with _pdfium_lock, self._open() as document:
            return _geometry(document[page])

    def decode(self, page: int, at_least: int | None = None) -> Image.Image:
        with _pdfium_lock, self._open() as document:
            sheet = document[page]
            width, height, dpi = _geometry(sheet)
            bitmap = pdfium.PdfBitmap.new_native(width, height, pdfium.raw.FPDFBitmap_BGR)
            bitmap.fill_rect((255, 255, 255, 255), 0, 0, width, height)
            # PDFium rounds a scan's edges outwards, and one pixel too many would resample all of it. So aim inside.
            across, down = (width - 2 * INSET) / sheet.get_width(), (height - 2 * INSET) / sheet.get_height()
            matrix, whole = (
                pdfium.raw.FS_MATRIX(across, 0, 0, down, INSET, INSET),
                pdfium.raw.FS_RECTF(0, 0, width, height),
            )
            pdfium.raw.FPDF_RenderPageBitmapWithMatrix(bitmap, sheet, matrix, whole, pdfium.raw.FPDF_ANNOT)
            image: Image.Image = bitmap.to_pil()
            bitmap.close()
        image.info["dpi"] = (dpi, dpi)
        return image

    def as_file(self, page: int) -> tuple[bytes, str]:
        image, file = self.decode(page), BytesIO()
        image.save(file, "PNG", compress_level=1, dpi=image.info["dpi"])
        return file.getvalue(), ".png"

    def _open(self) -> pdfium.PdfDocument:
        """Opened afresh for each page, because a document holds on to every image that it has drawn."""
        try:
            return pdfium.PdfDocument(self._file)
        except pdfium.PdfiumError as error:
            if error.err_code == pdfium.raw.FPDF_ERR_PASSWORD:
                raise InputError("The PDF is locked with a password. Save a copy without one.") from error
            raise


def _geometry(page: pdfium.PdfPage) -> tuple[int, int, float]:
    width, height = page.get_size()
    scales = []
    for scan in page.get_objects(filter=[pdfium.raw.FPDF_PAGEOBJ_IMAGE]):
        matrix, container = scan.get_matrix(), scan.container
        while container is not None:
            matrix, container = matrix.multiply(container.get_matrix()), container.container
        across, down = math.hypot(matrix.a, matrix.b), math.hypot(matrix.c, matrix.d)
        # A scanning app's logo is too small to set the resolution; a scan stored in bands is not.
        if min(across, down) > 0 and max(across, down) >= min(width, height) / 2:
            columns, rows = scan.get_px_size()
            scales.append(columns / across if columns >= rows else rows / down)
    scale = max(scales, default=UNSCANNED_DPI / POINTS_PER_INCH)
    return max(1, round(width * scale)), max(1, round(height * scale)), round(scale * POINTS_PER_INCH, 1)
