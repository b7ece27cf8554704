"""From an image to its 246 metrics."""

import io
import math
from collections.abc import Iterator
from itertools import product

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from threadpoolctl import ThreadpoolController

from limner.complexity import fractal, statistics
from limner.complexity.columns import CHANNELS, FRACTAL_LEVELS, JPEG_QUALITIES, METRICS
from limner.complexity.statistics import Plane

SIDE = 128
# Regions of one size are coded as one stack. Each is given by its top and left edges.
_CORNERS = {
    128: {"whole": (0, 0)},
    64: {
        "top_left": (0, 0),
        "top_right": (0, 64),
        "bottom_left": (64, 0),
        "bottom_right": (64, 64),
        "centre": (32, 32),
    },
}
_THREADS = ThreadpoolController()


def complexity(image: Image.Image) -> dict[str, float]:
    """The columns of the `complexity` block, for an RGB image of any size. None is ever NaN."""
    channels = np.asarray(image.resize((SIDE, SIDE), Image.Resampling.BOX).convert("HSV")).transpose(2, 0, 1)
    found: dict[tuple[str, str], dict[str, float]] = {}
    # The products are small, so more threads only contend with the other processes.
    with _THREADS.limit(limits=1, user_api="blas"):
        for side, corners in _CORNERS.items():
            planes = np.concatenate(
                [channels[:, top : top + side, left : left + side] for top, left in corners.values()]
            )
            coded = fractal_complexities(planes)
            for (region, channel), plane, row in zip(product(corners, CHANNELS), planes, coded, strict=True):
                found[region, channel] = dict(_statistics(plane, channel))
                found[region, channel].update(zip((f"fractal_{level}" for level in FRACTAL_LEVELS), row, strict=True))
    return {column: float(found[metric.region, metric.channel][metric.statistic]) for column, metric in METRICS.items()}


def jpeg_complexity(plane: Plane, quality: int) -> float:
    """The RMS error after JPEG compression, times the file's share of the raw size."""
    if plane.min() == plane.max():
        return 0.0
    file = io.BytesIO()
    Image.fromarray(plane).save(file, "JPEG", quality=quality)
    size = file.tell()
    return _complexity(plane, np.asarray(Image.open(file, formats=["JPEG"])), size)


def fractal_complexities(planes: NDArray[np.uint8]) -> NDArray[np.float64]:
    """The same measure under fractal compression: a row for each plane, and a column for each level."""
    codes = fractal.encode(planes, list(FRACTAL_LEVELS.values()))
    return np.transpose(
        [list(map(_complexity, planes, fractal.decode(code), (code.bits() + 7) // 8, strict=True)) for code in codes]
    )


def _complexity(plane: Plane, decoded: Plane, compressed_bytes: int) -> float:
    errors = np.subtract(plane, decoded, dtype=float).ravel()
    return math.sqrt(errors @ errors / plane.size) * compressed_bytes / plane.size


def _statistics(plane: Plane, channel: str) -> Iterator[tuple[str, float]]:
    for quality in JPEG_QUALITIES:
        yield f"jpeg_{quality}", jpeg_complexity(plane, quality)
    yield from zip(("zipf_rank_slope", "zipf_rank_fit"), statistics.zipf_rank(plane), strict=True)
    sizes = statistics.zipf_size(plane, circular=channel == "hue")
    yield from zip(("zipf_size_slope", "zipf_size_fit"), sizes, strict=True)
    if channel == "hue":
        yield from zip(("mean", "mean_length", "deviation"), statistics.circular_moments(plane), strict=True)
    else:
        yield from {"mean": plane.mean(), "deviation": plane.std()}.items()
    if channel == "value":
        names = ("dimension", "dimension_horizontal", "dimension_vertical", "dimension_edges")
        yield from zip(names, statistics.dimensions(plane), strict=True)
