"""The paper: it takes wax where the pressure beats its grain, and keeps the true marks of what is drawn on it."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from random import Random
from typing import Any

import numpy as np
from PIL import Image, ImageChops, ImageDraw, ImageFilter

Mark = dict[str, Any]
Stroke = tuple[np.ndarray, int, int]  # path in pixels, width, pressure from 0 to 255

LONG_SIDE, SHORT_SIDE = 1100, 780
GRAIN_SIDE = 1300
OPACITY = [min(245, round(1.9 * excess)) for excess in range(256)]


@cache
def _grain() -> Image.Image:
    """The pressure that each spot needs before it takes colour: fine tooth, and broad swells for an uneven hand."""
    rng = np.random.default_rng(0)
    grain = np.full((GRAIN_SIDE, GRAIN_SIDE), 90, np.float32)
    for cell, strength in ((2, 33), (4, 13), (45, 12)):
        noise = rng.standard_normal((GRAIN_SIDE // cell, GRAIN_SIDE // cell), np.float32)
        grain += strength * np.asarray(Image.fromarray(noise).resize(grain.shape, Image.Resampling.BICUBIC))
    return Image.fromarray(grain.clip(0, 255).astype(np.uint8))


class Sheet:
    def __init__(self, rng: Random, *, portrait: bool) -> None:
        self.rng = rng
        self.size = self.width, self.height = (SHORT_SIDE, LONG_SIDE) if portrait else (LONG_SIDE, SHORT_SIDE)
        self.image = Image.new("RGB", self.size, "white")
        self.marks: list[Mark] = []
        self._extents: list[tuple[int, int, int, int]] = []

    def rub(self, strokes: list[Stroke], colour: str, *, soft: bool) -> None:
        """Lay down strokes of one colour. Only their bounding box is touched, which keeps a drawing quick."""
        points = np.concatenate([path for path, _, _ in strokes])
        reach = max(width for _, width, _ in strokes) / 2 + 2
        corners = np.array([points.min(axis=0) - reach, points.max(axis=0) + reach]).clip(0, self.size).astype(int)
        left, top, right, bottom = corners.ravel().tolist()
        pressure = Image.new("L", (right - left, bottom - top))
        draw = ImageDraw.Draw(pressure)
        for path, width, force in strokes:
            xy = (path - corners[0]).ravel().tolist()
            draw.line(xy, force, width)
            if width > 6:  # Pillow cuts a line off square, and a crayon's tip is round
                draw.circle(xy[:2], width / 2 - 1, force)
                draw.circle(xy[-2:], width / 2 - 1, force)
        if soft:
            pressure = pressure.filter(ImageFilter.BoxBlur(0.7))
        x, y = self.rng.randrange(GRAIN_SIDE - LONG_SIDE), self.rng.randrange(GRAIN_SIDE - LONG_SIDE)
        grain = _grain().crop((left + x, top + y, right + x, bottom + y))
        self.image.paste(colour, (left, top, right, bottom), ImageChops.subtract(pressure, grain).point(OPACITY))
        self._extents.append((left, top, right, bottom))

    def spare(self, outline: np.ndarray) -> None:
        """Bare the paper inside an outline, as if the child had coloured around it."""
        ImageDraw.Draw(self.image).polygon(outline.ravel().tolist(), "white")

    @contextmanager
    def box(self, item: str) -> Iterator[Mark]:
        """Mark the box around everything drawn inside the block."""
        mark: Mark = {"item": item}
        first = len(self._extents)
        yield mark
        lefts, tops, rights, bottoms = zip(*self._extents[first:], strict=True)
        mark.update(x=min(lefts), y=min(tops), width=max(rights) - min(lefts), height=max(bottoms) - min(tops))
        self.marks.append(mark)

    def photograph(self) -> None:
        """Tint the paper and light it unevenly."""
        tint = self.rng.choice([(255, 249, 232), (252, 246, 238), (243, 247, 255)])
        light = np.array([self.rng.uniform(0.89, 1) for _ in range(4)]).reshape(2, 2, 1) * tint
        lighting = Image.fromarray(light.astype(np.uint8)).resize(self.size, Image.Resampling.BILINEAR)
        self.image = ImageChops.multiply(self.image, lighting)
