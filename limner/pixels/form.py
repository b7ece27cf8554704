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


def form(picture: Image.Image, density: NDArray[np.float64]) -> dict[str, float]:
    """`picture` is the reduced drawing, and `density` the share of each of its pixels that is marked."""
    marked = without_specks(density >= 0.1)
    if not marked.any():  # A drawing of dots alone.
        marked = density > 0
    rows, columns = (np.flatnonzero(marked.any(axis=axis)) for axis in (1, 0))
    marks = density * marked
    box = marks[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1]
    down, across = _slopes(np.asarray(picture.convert("L")))
    edges = down**2 + across**2 >= EDGE_SLOPE**2
    outline = np.sqrt(sum(slope**2 for slope in _slopes(np.pad(box, 2)))).sum(dtype=float)
    return {
        "form_box": box.size / marks.size,
        "form_hull": _hull_area(marked, rows) / marks.size,
        "form_symmetry": _symmetry(box),
        "form_edge_density": float(edges.mean()),
        "form_orientation_entropy": _orientation_entropy(down[edges], across[edges]),
        "form_colourfulness": _colourfulness(np.asarray(picture).reshape(-1, 3).compress(marked.ravel(), axis=0)),
        # A stroke has two sides, so its width is twice its area over the length of its outline.
        "form_stroke_width": float(2 * box.sum() / outline) / FORM_SIDE,
    }


def entropy_of(counts: NDArray[np.int64]) -> float:
    """Shannon entropy, in bits."""
    shares = counts[counts > 0] / counts.sum()
    return float(shares @ np.log2(1 / shares))


def _symmetry(box: NDArray[np.float64]) -> float:
    from scipy import ndimage

    # So wide a blur leaves no detail that a reduced copy would lose, and the copy is far quicker to blur.
    height, width = (-(-side // SYMMETRY_REDUCTION) for side in box.shape)
    reduced = np.asarray(Image.fromarray(box.astype(np.float32)).resize((width, height), Image.Resampling.BILINEAR))
    blurred = ndimage.gaussian_filter(reduced.astype(float), SYMMETRY_BLUR / SYMMETRY_REDUCTION, mode="constant")
    return float(np.minimum(blurred, blurred[:, ::-1]).sum() / blurred.sum())


def _slopes(levels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Sobel's filter, down and across. Slices take a fraction of the time of SciPy's general filter."""
    padded = np.pad(levels.astype(np.float32), 1, mode="edge")
    down, across = padded[2:] - padded[:-2], padded[:, 2:] - padded[:, :-2]
    return (down[:, :-2] + down[:, 2:] + 2 * down[:, 1:-1]) / 8, (across[:-2] + across[2:] + 2 * across[1:-1]) / 8


def _hull_area(marked: NDArray[np.bool_], rows: NDArray[np.intp]) -> float:
    from scipy.spatial import ConvexHull

    left, right = marked[rows].argmax(axis=1), marked.shape[1] - marked[rows, ::-1].argmax(axis=1)
    corners = [np.column_stack((x, y)) for x in (left, right) for y in (rows, rows + 1)]
    return float(ConvexHull(np.concatenate(corners)).volume)


def _orientation_entropy(down: NDArray[np.float64], across: NDArray[np.float64]) -> float:
    # Bins are centred on the level, the upright and the diagonals, where most strokes lie.
    directions = np.rint(np.arctan2(down, across) * DIRECTIONS / np.pi).astype(int) % DIRECTIONS
    return entropy_of(np.bincount(directions))


def _colourfulness(pixels: NDArray[np.uint8]) -> float:
    """Hasler and Süsstrunk's measure."""
    red, green, blue = pixels.T.astype(float, order="C")
    opponents = np.array([red - green, (red + green) / 2 - blue])
    return float(np.hypot(*opponents.std(axis=1)) + 0.3 * np.hypot(*opponents.mean(axis=1)))
