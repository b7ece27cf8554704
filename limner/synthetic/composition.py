"""One drawing: the child chooses a style and a god, then fills the room that is left."""

from collections.abc import Callable
from dataclasses import dataclass
from random import Random

import numpy as np
from PIL import Image

from limner.synthetic import figures, scenery
from limner.synthetic.children import GOLD, YELLOW, Child, Palette
from limner.synthetic.shapes import oval
from limner.synthetic.sheet import SHORT_SIDE, Mark, Sheet
from limner.synthetic.strokes import Hand

STYLES = ("meadow", "heaven", "glory", "night", "portrait", "pencil")
NON_HUMAN_GODS = (figures.light, figures.light, figures.sun_god, figures.cloud_god, figures.heart, figures.eye)
GRASS_HEIGHT = 85


@dataclass(frozen=True)
class SyntheticDrawing:
    """`marks` maps each task to its points `{item, x, y}` and boxes `{item, x, y, width, height}`, in pixels."""

    image: Image.Image
    variables: dict[str, str | int | None]
    marks: dict[str, list[Mark]]


def synthetic_drawing(index: int, *, seed: int = 0) -> SyntheticDrawing:
    """The drawing of one synthetic child, which depends on `seed` and `index` alone."""
    rng = Random(f"{seed}/{index}")
    child = Child.random(rng)
    variables = child.variables(rng)
    sheet = Sheet(rng, portrait=rng.random() < 0.18)
    gods = [] if rng.random() < 0.02 else _Scene(sheet, child).draw()
    if rng.random() < 0.06:
        sheet.photograph()
    if not sheet.marks:
        # A faint speck of dust, or blank sheets would be the same file and import as one.
        x, y = rng.randrange(sheet.width - 4), rng.randrange(sheet.height - 4)
        sheet.image.paste((246, 246, 246), (x, y, x + 4, y + 4))
    position = [{**god, "item": "GOD"} for god in gods]
    return SyntheticDrawing(sheet.image, variables, {"position": position, "anthropomorphism": sheet.marks})


class _Scene:
    def __init__(self, sheet: Sheet, child: Child) -> None:
        self.sheet, self.child, self.rng = sheet, child, sheet.rng
        school_style = STYLES[child.school // 2 % len(STYLES)]  # shared by two schools, one of each context
        self.style = self.rng.choice((*STYLES, "meadow", "meadow", school_style, *child.palette.styles * 3))
        self.hand = Hand(sheet, clumsiness=4.6 - 2.6 * child.maturity, pencil=self.style == "pencil")

    def draw(self) -> list[Mark]:
        """Draw everything, and return the gods' boxes."""
        rng, (width, height) = self.rng, self.sheet.size
        count = rng.choices((0, 1, 2), (2, 96, 2))[0]
        level = min(max(rng.gauss(0.64 - 0.32 * self.child.maturity, 0.07), 0.27), 0.7)
        size = SHORT_SIDE * rng.uniform(0.28, 0.36) * (1.25 if self.style == "portrait" else 1)
        size = min(size, min(level, 1 - level) * height - 28, width / (2.7 * max(count, 1)))
        spare = width / 2 - 1.2 * size - 20
        columns = (width * 0.26, width * 0.74) if count == 2 else (width / 2 + rng.triangular(-1, 1) * spare * 0.8,)
        y = level * height
        grounded = self._backdrop(np.array([columns[0], y]))
        gods = [self._god(x, y, size) for x in columns[:count]]
        self._surroundings(grounded)
        return gods

    def _backdrop(self, centre: np.ndarray) -> bool:
        """Colour the background, and say whether it has a ground to stand things on."""
        hand, palette, height = self.hand, self.child.palette, self.sheet.height
        if self.style == "meadow":
            if self.rng.random() < 0.6:
                scenery.wash(hand, palette.sky, 14, self.rng.uniform(50, 85), 170)
            scenery.grass(hand, palette.grass, height - GRASS_HEIGHT - self.rng.uniform(0, 50))
        elif self.style == "heaven":
            scenery.wash(hand, palette.sky, 14, height * self.rng.uniform(0.65, 0.98), 150)
        elif self.style == "night":
            scenery.wash(hand, palette.night, 14, height - 14, 185)
        elif self.style == "glory":
            colour = GOLD if palette.glow == YELLOW else palette.glow
            if self.rng.random() < 0.55:
                scenery.beams(hand, colour, centre)
            else:
                scenery.rings(hand, (YELLOW, GOLD, colour), centre)
        elif self.style == "pencil" and self.rng.random() < 0.5:
            hand.line("black", [(30, height - 55), (self.sheet.width - 30, height - 60)])
            return True
        return self.style == "meadow"

    def _god(self, x: float, y: float, size: float) -> Mark:
        human = self.rng.random() < 0.97 - 0.62 * self.child.maturity
        afloat = y + size < self.sheet.height - 2.4 * GRASS_HEIGHT
        if self.style == "glory" or (self.style == "night" and human):
            self.hand.spare(oval(x, y, size * (0.9 if human else 1.05), size * 1.08))
        if human and afloat and self.style != "portrait":
            scenery.cloud(self.hand.at(x, y + size * 1.06, size * 0.33), self.child.palette)
        hand = self.hand.at(x, y, size)
        with self.sheet.box(figures.HUMAN if human else figures.NON_HUMAN) as box:
            (figures.human if human else self.rng.choice(NON_HUMAN_GODS))(hand, self.child)
        hand.point("R1", (0, 0))
        return box

    def _surroundings(self, grounded: bool) -> None:
        rng, style = self.rng, self.style
        if grounded:
            self._add(scenery.house, rng.random() < 0.65, rng.uniform(95, 135), 0.9, standing=True)
            self._add(scenery.tree, rng.randint(0, 2), rng.uniform(105, 150), 0.65, standing=True)
        if (grounded or style == "heaven") and rng.random() < 0.4:
            self._add(figures.bystander, rng.randint(3, 6), rng.uniform(48, 62), 0.6, standing=True)
        if style == "meadow":
            self._add(scenery.flower, rng.randint(1, 4), rng.uniform(36, 50), 0.6, standing=True)
        if style == "night":
            self._add(scenery.moon, 1, rng.uniform(60, 80), 0.8)
            self._add(scenery.twinkle, rng.randint(6, 11), rng.uniform(28, 38), 1.1, lowest=0.95)
        elif style in ("meadow", "heaven", "pencil"):
            self._add(scenery.sun, rng.random() < 0.7, rng.uniform(75, 105), 1.05, lowest=0.3)
            self._add(scenery.rainbow, style != "pencil" and rng.random() < 0.3, rng.uniform(70, 90), 2)
            clouds, lowest = (rng.randint(3, 5), 0.75) if style == "heaven" else (rng.randint(0, 2), 0.4)
            self._add(scenery.cloud, clouds, rng.uniform(42, 56), 2, lowest=lowest)

    def _add(
        self,
        thing: Callable[[Hand, Palette], None],
        count: int,
        size: float,
        aspect: float,
        *,
        standing: bool = False,
        lowest: float = 0.5,
    ) -> None:
        """Draw up to `count` of a thing, `size` from centre to top, wherever it covers nothing else."""
        rng, (width, height) = self.rng, self.sheet.size
        for _ in range(count * 12):
            ry = size * rng.uniform(0.82, 1.1)
            rx = ry * aspect
            x = rng.uniform(rx + 12, width - rx - 12)
            y = height - ry - rng.uniform(40, 65) if standing else rng.uniform(ry + 15, height * lowest - ry * 0.3)
            if not any(_overlaps(mark, x, y, rx + 8, ry + 8) for mark in self.sheet.marks if "width" in mark):
                thing(self.hand.at(x, y, ry), self.child.palette)
                count -= 1
                if not count:
                    return


def _overlaps(box: Mark, x: float, y: float, rx: float, ry: float) -> bool:
    return -rx < x - box["x"] < box["width"] + rx and -ry < y - box["y"] < box["height"] + ry
