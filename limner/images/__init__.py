"""Finding image files, and reading them as upright 8-bit sRGB on white."""

from limner.images.files import image_files, is_image_name
from limner.images.reading import MAX_PIXELS, ImageInfo, count_pages, inspect_image, read_image, split_pages

__all__ = [
    "MAX_PIXELS",
    "ImageInfo",
    "count_pages",
    "image_files",
    "inspect_image",
    "is_image_name",
    "read_image",
    "split_pages",
]
