"""What a lab brings: a folder of images, a table and marks. All are synthetic, and nothing was tuned to them."""

import csv
import random
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from PIL import Image, ImageChops, ImageOps

from benchmarks.inputs import real_images

SIZE = (800, 560)
BOXES = ("C1", "A1.2.1", "A1.4", "A1.6")
POINTS = ("A1.2.2", "A1.2.3", "A1.2.4", "A1.5", "A1.7")
MARKS_EACH, OVERLAP = 20, 5


@dataclass(frozen=True)
class Lab:
    folder: Path
    count: int

    @property
    def images(self) -> Path:
        return self.folder / "images"

    @property
    def table(self) -> Path:
        return self.folder / "children.csv"

    @property
    def marks(self) -> Path:
        return self.folder / "marks.csv"

    @property
    def names(self) -> list[str]:
        return [f"n{number:06}" for number in range(self.count)]


def make_lab(folder: Path, count: int) -> Lab:
    lab = Lab(folder, count)
    if not lab.marks.exists():
        lab.images.mkdir(parents=True, exist_ok=True)
        _write_images(lab)
        _write_table(lab)
        _write_marks(lab)
    return lab


def _write_images(lab: Lab) -> None:
    """Each lays parts of two real scans over each other, so that no two are alike."""
    scans = real_images("scans")

    def write(name: str) -> None:
        chance, layers = random.Random(name), []
        for scan in chance.sample(scans, 2):
            with Image.open(scan) as image:
                part = ImageOps.crop(image.convert("RGB"), tuple(chance.randrange(60) for _ in range(4)))
            layers.append(part.resize(SIZE, Image.Resampling.BILINEAR))
        ImageChops.darker(layers[0], ImageOps.mirror(layers[1])).save(lab.images / f"{name}.jpg", quality=85)

    with ThreadPoolExecutor() as pool:
        list(pool.map(write, lab.names))


def _write_table(lab: Lab) -> None:
    """Two drawings by each child, and up to 30 children in each school."""
    schools = max(5, lab.count // 60)
    with lab.table.open("w", newline="") as file:
        table = csv.writer(file)
        table.writerow(["file", "country", "sex", "age", "context", "prompt", "child", "school", "publishable"])
        for number, name in enumerate(lab.names):
            child, school = number // 2, number // 2 % schools
            chance = random.Random(child)
            standard = [("CH", "JP", "BR")[school % 3], "FM"[chance.random() < 0.5], f"{chance.randint(6, 14)};6"]
            other = [("public", "religious")[school % 2], ("happy", "sad")[number % 2], f"c{child}", f"s{school}"]
            table.writerow([f"{name}.jpg", *standard, *other, "yes"])


def _write_marks(lab: Lab) -> None:
    """Twenty marks and a main figure on each drawing. A second rater marks every fifth, a little differently."""
    jitter = random.Random(0)
    with lab.marks.open("w", newline="") as file:
        table = csv.writer(file)
        table.writerow(["drawing", "task", "annotator", "item", "x", "y", "width", "height"])
        for number, name in enumerate(lab.names):
            for rater in ("first", "second")[: 2 if number % OVERLAP == 0 else 1]:
                chance = random.Random(name)
                for item in ("GOD", *chance.choices(BOXES + POINTS, k=MARKS_EACH)):
                    place = [round(chance.uniform(0, side - 220) + jitter.uniform(0, 20), 2) for side in SIZE]
                    extent = ["", ""] if item in POINTS else [chance.randint(30, 200), chance.randint(30, 200)]
                    table.writerow(
                        [name, "position" if item == "GOD" else "anthropomorphism", rater, item, *place, *extent]
                    )
