"""Synthetic pages for the tests of images and pixels."""

from io import BytesIO

import numpy as np
from PIL import Image, ImageDraw

CRAYONS = ((220, 30, 30), (250, 140, 20), (250, 240, 40), (40, 170, 60), (30, 90, 220), (140, 40, 220), (70, 70, 70))


def doodle(seed, size=(600, 424)):
    """A few blobs and strokes on white, the same at any size."""
    random = np.random.default_rng(seed)
    image = Image.new("RGB", size, "white")
    draw = ImageDraw.Draw(image)
    for shape in range(7):
        corners = (random.uniform(0.1, 0.7, 2) + np.array([(0, 0), random.uniform(0.08, 0.25, 2)])) * size
        colour = CRAYONS[random.integers(len(CRAYONS))]
        if shape % 2:
            draw.ellipse(corners.ravel().tolist(), fill=colour)
        else:
            draw.line(corners.ravel().tolist(), fill=colour, width=size[0] // 100)
    return image


def photographed(image, light, noise=1.5, seed=0):
    """The image under `light`, which is one factor per channel or per pixel and channel, with a camera's noise."""
    grain = np.random.default_rng(seed).normal(0, noise, (image.height, image.width, 1))
    return Image.fromarray(np.rint(np.asarray(image) * light + grain).clip(0, 255).astype(np.uint8))


def saved(image, kind, **options):
    file = BytesIO()
    image.save(file, kind, **options)
    return file


def same(first, second):
    return np.array_equal(np.asarray(first), np.asarray(second))
