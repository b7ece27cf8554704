"""Small synthetic scans."""

from io import BytesIO

import numpy as np
from PIL import Image, ImageDraw

CRAYONS = ["#d62728", "#1f5fd0", "#2ca02c"]


def scan(number, size=(400, 300), format="PNG", **options):
    """The bytes of a sheet with one blot. Each number gives another, in one of three colours and places."""
    rng = np.random.default_rng(number)
    image = Image.new("RGB", size, "white")
    x, y = (np.array([0.2 + 0.3 * (number % 3), 0.5]) + rng.uniform(-0.05, 0.05, 2)) * size
    radius = rng.uniform(0.1, 0.15) * min(size)
    ImageDraw.Draw(image).ellipse((x - radius, y - radius, x + radius, y + radius), fill=CRAYONS[number % 3])
    file = BytesIO()
    image.save(file, format, **options)
    return file.getvalue()
