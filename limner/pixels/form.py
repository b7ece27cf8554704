"""The form block: the extent, symmetry and texture of a drawing, at one size whatever its resolution."""

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from limner.pixels.specks import without_specks

FORM_SIDE = 512
SYMMETRY_BLUR = FORM_SIDE / 64
SYMMETRY_REDUCTION = 4
EDGE_SLOPE = 8
"""Grey levels per pixel."""
DIRECTIONS = 12
SOBEL_GAIN = 8
FAINTEST = 26
"""A tenth of a pixel, out of 255."""


def form(picture: Image.Image, density: NDArray[np.uint8]) -> dict[str, float]:
    """`picture` is the reduced drawing, and `density` how much of each of its pixels is marked, from 0 to 255."""
    marked = without_specks(density >= FAINTEST)
    if not marked.any():  # A drawing of dots alone.
        marked = density > 0
    rows, columns = (np.flatnonzero(marked.any(axis=axis)) for axis in (1, 0))
    box = (density * marked)[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1]
    down, across = _slopes(np.asarray(picture.convert("L")))
    edges = np.flatnonzero(_squared(down, across) >= (SOBEL_GAIN * EDGE_SLOPE) ** 2)
    outline = np.sqrt(_squared(*_slopes(np.pad(box, 2)))).sum(dtype=float) / SOBEL_GAIN
    return {
        "form_box": box.size / marked.size,
        "form_hull": _hull_area(marked, rows) / marked.size,
        "form_symmetry": _symmetry(box),
        "form_edge_density": edges.size / marked.size,
        "form_orientation_entropy": _orientation_entropy(down.take(edges), across.take(edges)),
        "form_colourfulness": _colourfulness(picture, np.flatnonzero(marked)),
        # A stroke has two sides, so its width is twice its area over the length of its outline.
        "form_stroke_width": float(2 * box.sum() / outline) / FORM_SIDE,
    }


def entropy_of(counts: NDArray[np.int64]) -> float:
    """Shannon entropy, in bits."""
    shares = counts[counts > 0] / counts.sum()
    return float(shares @ np.log2(1 / shares))


def _symmetry(box: NDArray[np.uint8]) -> float:
    from scipy import ndimage

    # So wide a blur leaves no detail that a reduced copy would lose, and the copy is far quicker to blur.
    height, width = (-(-side // SYMMETRY_REDUCTION) for side in box.shape)
    reduced = np.asarray(Image.fromarray(box.astype(np.float32)).resize((width, height), Image.Resampling.BILINEAR))
    blurred = ndimage.gaussian_filter(reduced.astype(float), SYMMETRY_BLUR / SYMMETRY_REDUCTION, mode="constant")
    return float(np.minimum(blurred, blurred[:, ::-1]).sum() / blurred.sum())


def _slopes(levels: NDArray[np.uint8]) -> tuple[np.ndarray, np.ndarray]:
    """Sobel's filter, down and across. Slices of whole numbers take a fraction of the time of SciPy's filter."""
    padded = np.pad(levels, 1, mode="edge").astype(np.int16)
    down, across = padded[2:] - padded[:-2], padded[:, 2:] - padded[:, :-2]
    return down[:, :-2] + down[:, 2:] + 2 * down[:, 1:-1], across[:-2] + across[2:] + 2 * across[1:-1]


def _squared(down: np.ndarray, across: np.ndarray) -> np.ndarray:
    squares = np.square(down, dtype=np.float32)
    squares += np.square(across, dtype=np.float32)
    return squares


def _hull_area(marked: NDArray[np.bool_], rows: NDArray[np.intp]) -> float:
    from scipy.spatial import ConvexHull

    left, right = marked[rows].argmax(axis=1), marked.shape[1] - marked[rows, ::-1].argmax(axis=1)
    corners = [np.column_stack((x, y)) for x in (left, right) for y in (rows, rows + 1)]
    return float(ConvexHull(np.concatenate(corners)).volume)


def _orientation_entropy(down: NDArray[np.int16], across: NDArray[np.int16]) -> float:
    # Bins are centred on the level, the upright and the diagonals, where most strokes lie.
    steps = np.rint(np.arctan2(down, across) * DIRECTIONS / np.pi).astype(int) + DIRECTIONS
    return entropy_of(np.bincount(steps, minlength=3 * DIRECTIONS).reshape(3, -1).sum(axis=0))


def _colourfulness(picture: Image.Image, places: NDArray[np.intp]) -> float:
    """Hasler and Süsstrunk's measure, over the pixels at these flat places."""
    red, green, blue = (np.asarray(band).take(places).astype(np.int16) for band in picture.split())
    redness, yellowness = red - green, (red + green) / 2 - blue
    return float(np.hypot(redness.std(), yellowness.std()) + 0.3 * np.hypot(redness.mean(), yellowness.mean()))
