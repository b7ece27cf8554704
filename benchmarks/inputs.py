"""Inputs at the real size, A4 at 300 dpi, made by enlarging small scans and adding a scanner's noise."""

import os
import sys
from pathlib import Path

import numpy as np
from PIL import Image

from limner.images import image_files, read_image

A4 = (3508, 2480)
NOISE = 2


def real_images(folder: str) -> list[Path]:
    """The images in a folder of `LIMNER_SAMPLES`. Ends the benchmark when that is unset."""
    if not os.environ.get("LIMNER_SAMPLES"):
        print("Skipped: LIMNER_SAMPLES does not point to the folder of real drawings.")
        sys.exit()
    return image_files([Path(os.environ["LIMNER_SAMPLES"]) / folder])


def scans(count: int) -> list[Path]:
    files = real_images("scans")
    return files[:: max(1, len(files) // count)][:count]


def dimmed(image: Image.Image, random: np.random.Generator) -> Image.Image:
    """As if photographed: dimmed to 60–85%, each channel tinted by up to 4%, and lit unevenly by up to 20%."""
    y, x = np.linspace(0, 1, image.height)[:, None], np.linspace(0, 1, image.width)
    lamp_x, lamp_y = random.uniform(-1, 2, 2)
    distance = (x - lamp_x) ** 2 + (y - lamp_y) ** 2
    light = random.uniform(0.6, 0.85) * (1 - random.uniform(0, 0.2) * (distance - distance.min()) / np.ptp(distance))
    return Image.fromarray(np.rint(np.asarray(image) * light[..., None] * random.uniform(0.96, 1.04, 3)).astype("u1"))


def write_a4(folder: Path, count: int, *, extension: str = ".jpg", dim: bool = False) -> list[Path]:
    """Write `count` A4 pages as ".jpg" or ".tif", on white paper or dimmed."""
    random = np.random.default_rng(0)
    paths = []
    for scan in scans(count):
        page = read_image(scan).resize(A4, Image.Resampling.BICUBIC)
        levels = np.asarray(dimmed(page, random) if dim else page, np.float32)
        levels += NOISE * random.standard_normal(levels.shape, np.float32)
        paths.append(folder / f"{scan.stem}{'-dim' * dim}{extension}")
        options: dict = {"quality": 90} if extension == ".jpg" else {}
        Image.fromarray(np.rint(levels).clip(0, 255).astype(np.uint8)).save(paths[-1], dpi=(300, 300), **options)
    return paths
