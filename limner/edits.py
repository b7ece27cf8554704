"""A lead's rotation, crop and masks, applied to an image and to the marks on it. The original is never altered."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from PIL import Image

Mark = dict[str, Any]
"""`item`, `x` and `y`, and for a box `width` and `height`, with x, y at its top left."""

TURNS = {90: Image.Transpose.ROTATE_270, 180: Image.Transpose.ROTATE_180, 270: Image.Transpose.ROTATE_90}


@dataclass(frozen=True)
class Region:
    """Whole pixels of the upright original."""

    x: int
    y: int
    width: int
    height: int

    @property
    def corners(self) -> tuple[int, int, int, int]:
        return self.x, self.y, self.x + self.width, self.y + self.height

    def lies_in(self, width: int, height: int) -> bool:
        left, top, right, bottom = self.corners
        return 0 <= left < right <= width and 0 <= top < bottom <= height


@dataclass(frozen=True)
class Edits:
    """The masks are laid first, then the crop is cut, then it is turned clockwise."""

    crop: Region
    rotation: int = 0
    masks: tuple[Region, ...] = ()

    @classmethod
    def from_stored(cls, stored: dict[str, Any], width: int, height: int) -> Edits:
        crop = Region(**stored["crop"]) if stored.get("crop") else Region(0, 0, width, height)
        return cls(crop, stored.get("rotation", 0), tuple(Region(**mask) for mask in stored.get("masks", ())))

    @property
    def size(self) -> tuple[int, int]:
        return (self.crop.height, self.crop.width) if self.rotation % 180 else (self.crop.width, self.crop.height)

    def apply(self, image: Image.Image) -> Image.Image:
        """The edited picture, from the full-size upright original."""
        if self.masks:
            image = image.copy()
        for mask in self.masks:
            image.paste(_surrounding_colour(image, mask), mask.corners)
        if self.crop.corners != (0, 0, *image.size):
            image = image.crop(self.crop.corners)
        return image.transpose(TURNS[self.rotation]) if self.rotation else image

    def place(self, mark: Mark) -> Mark | None:
        """The mark on the edited picture, cut to its edges. None when the mark's centre is outside the crop."""
        width, height = self.crop.width, self.crop.height
        left, top = mark["x"] - self.crop.x, mark["y"] - self.crop.y
        right, bottom = left + mark.get("width", 0), top + mark.get("height", 0)
        if not (0 <= left + right <= 2 * width and 0 <= top + bottom <= 2 * height):
            return None
        inside = left >= 0 and top >= 0 and right <= width and bottom <= height
        if inside and not (self.rotation or self.crop.x or self.crop.y):
            return mark
        left, top, right, bottom = max(left, 0), max(top, 0), min(right, width), min(bottom, height)
        for _ in range(self.rotation // 90):
            left, top, right, bottom, width, height = height - bottom, left, height - top, right, height, width
        extent = {"width": right - left, "height": bottom - top} if "width" in mark else {}
        return {**mark, "x": left, "y": top, **extent}


def _surrounding_colour(image: Image.Image, mask: Region) -> tuple[int, ...]:
    """A mask takes the colour around it, which is usually the paper's, so that it is not measured as a mark."""
    pixels = np.asarray(image.crop(mask.corners))
    rim = np.concatenate([pixels[0], pixels[-1], pixels[:, 0], pixels[:, -1]])
    return tuple(int(channel) for channel in np.median(rim, axis=0))
