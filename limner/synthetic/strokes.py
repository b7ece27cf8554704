"""A child's hand: wobbly lines and scribbled fills, in coordinates local to the thing being drawn."""

from dataclasses import dataclass, field, replace
from random import Random

import numpy as np
from numpy.typing import ArrayLike
from PIL import ImageColor

from limner.synthetic.shapes import oval, rotation
from limner.synthetic.sheet import Sheet, Stroke

GRAPHITE = "#48484a"
FIRM = 230  # the pressure of an outline, out of 255
STEP = 7  # pixels between the points of a line


@dataclass(frozen=True)
class Hand:
    sheet: Sheet
    clumsiness: float  # pixels by which a line strays
    pencil: bool
    origin: np.ndarray = field(default_factory=lambda: np.zeros(2))
    axes: np.ndarray = field(default_factory=lambda: np.eye(2))

    @property
    def rng(self) -> Random:
        return self.sheet.rng

    def at(self, x: float, y: float, scale: float, *, tilt: float = 0.012) -> Hand:
        """The same hand with its origin at (x, y) and its unit scaled, a little askew."""
        askew = rotation(self.rng.uniform(-tilt, tilt))
        return replace(self, origin=self._pixels((x, y)), axes=scale * askew @ self.axes)

    def point(self, item: str, where: ArrayLike) -> None:
        x, y = self._pixels(where).clip(0, np.subtract(self.sheet.size, 1))
        self.sheet.marks.append({"item": item, "x": round(x), "y": round(y)})

    def line(self, colour: str, *paths: ArrayLike, width: int = 6, pressure: int = FIRM) -> None:
        self._trace(colour, [self._wobble(self._pixels(path)) for path in paths], width, pressure)

    def dot(self, colour: str, x: float, y: float, radius: float) -> None:
        spiral = np.concatenate([oval(x, y, radius * k, radius * k) for k in (1, 0.6, 0.25)])
        self._trace(colour, [self._pixels(spiral)], 4)

    def shape(self, outline: ArrayLike, edge: str | None, fill: str | None, *, pressure: int = 195) -> None:
        """A closed shape that hides what is behind it."""
        corners = self._pixels(outline)
        path = self._wobble(np.concatenate([corners, corners[:1]]))
        self.sheet.spare(path)
        if fill:
            self._scribble(path, fill, pressure, self.rng.uniform(-0.22, -0.08), 8)
        if edge or self.pencil:
            self._trace(edge or GRAPHITE, [path], 5)

    def spare(self, outline: ArrayLike) -> None:
        """Leave a ragged patch of bare paper in the background."""
        path = self._wobble(self._pixels(outline))
        self.sheet.spare(path + [(self.rng.gauss(0, 5), self.rng.gauss(0, 3)) for _ in path])

    def shade(self, outline: ArrayLike, colour: str, pressure: int, *, slant: float = -0.03) -> None:
        """Broad strokes with the side of the crayon, over what is there."""
        self._scribble(self._pixels(outline), colour, pressure, slant + self.rng.uniform(-0.015, 0.015), 13)

    def _pixels(self, points: ArrayLike) -> np.ndarray:
        return self.origin + np.asarray(points) @ self.axes

    def _wobble(self, path: np.ndarray) -> np.ndarray:
        travelled = np.concatenate([[0], np.hypot(*np.diff(path, axis=0).T).cumsum()])
        along = np.linspace(0, travelled[-1], max(int(travelled[-1] / STEP), min(len(path), 16)) + 1)
        even = np.stack([np.interp(along, travelled, axis) for axis in path.T], axis=1)
        phases = np.array([self.rng.uniform(0, 7) for _ in range(4)])
        waves = np.sin(along[:, None] / (47, 59, 13, 17) + phases)
        return even + self.clumsiness * min(1, travelled[-1] / 220) * (waves[:, :2] + 0.3 * waves[:, 2:])

    def _trace(self, colour: str, paths: list[np.ndarray], width: int, pressure: int = FIRM) -> None:
        strokes: list[Stroke] = []
        if self.pencil:
            colour, width = GRAPHITE, 3
            strokes = [(self._wobble(path), 2, 165) for path in paths]  # a sketcher goes over each line twice
        strokes += [(path, width, pressure + self.rng.randint(-22, 22)) for path in paths]
        self.sheet.rub(strokes, colour, soft=True)

    def _scribble(self, outline: np.ndarray, colour: str, pressure: int, slant: float, width: int) -> None:
        """Go to and fro across the outline, turning a little early or late."""
        rng, turn = self.rng, rotation(slant)
        spacing = width * 0.46
        if self.pencil:
            darkness = 1 - ImageColor.getcolor(colour, "L") / 255  # type: ignore[operator]
            if darkness < 0.27:
                return
            colour, width, spacing, pressure = GRAPHITE, 3, 3.5, round(95 + 85 * darkness)
        x, y = (outline @ turn.T).T
        levels = np.arange(y.min() + 0.5, y.max(), spacing)[:, None]
        next_x, next_y = np.roll(x, -1), np.roll(y, -1)
        crossed = (y <= levels) != (next_y <= levels)
        crossings = x + (levels - y) * (next_x - x) / np.where(crossed, next_y - y, 1)
        ends = np.where(crossed, crossings, np.inf).min(axis=1), np.where(crossed, crossings, -np.inf).max(axis=1)
        overshoot = self.clumsiness * min(1, np.ptp(x) / 160) * width / 5
        turns = [
            (ends[i % 2][i] + rng.gauss(0, overshoot), level + rng.gauss(0, spacing * 0.35))
            for i, level in enumerate(levels[:, 0])
        ]
        if len(turns) < 2:
            return
        start, end = np.array(turns[:-1]), np.array(turns[1:])
        bow = np.abs(end - start)[:, :1] * (0, -0.03)  # the arm swings in an arc
        paths = np.stack([start, (2 * start + end) / 3 + bow, (start + 2 * end) / 3 + bow, end], axis=1) @ turn
        strokes = [(path, width, pressure + rng.randint(-38, 30)) for path in paths]
        self.sheet.rub(sorted(strokes, key=lambda stroke: stroke[2]), colour, soft=False)
