"""Groups, or slices of a continuum? k-means always cuts, so look for a dip in density where it cut."""

from itertools import combinations

import numpy as np
from scipy.special import bdtr

from limner.clustering.kmeans import Fit, best_partition

SAMPLE = 10_000
WINDOW = 0.2  # Half the width of a window, as a share of the way from one centroid to the next.
SIGNIFICANCE = 0.02


def are_distinct(points: np.ndarray, fit: Fit, rng: np.random.Generator) -> bool:
    """Whether density dips between every two neighbouring centroids, for held-out drawings too."""
    sample = points[rng.choice(len(points), min(len(points), SAMPLE), replace=False)]
    if not _all_dip(_window_counts(sample, fit.centres), fit.centres):
        return False
    counts = 0
    for held_out in (np.arange(len(sample)) % 2 == half for half in (0, 1)):
        centres = best_partition(sample[~held_out], len(fit.centres), "corrected", rng).centres
        counts += _window_counts(sample[held_out], centres[_nearest(fit.centres, centres)])
    return _all_dip(counts, fit.centres)


def _nearest(points: np.ndarray, centres: np.ndarray) -> np.ndarray:
    return ((centres**2).sum(axis=1) - 2 * points @ centres.T).argmin(axis=1)


def _window_counts(points: np.ndarray, centres: np.ndarray) -> np.ndarray:
    labels = _nearest(points, centres)
    counts = np.zeros((len(centres), len(centres), 3), int)
    for a, b in combinations(range(len(centres)), 2):
        step = centres[b] - centres[a]
        if step.any():
            along = (points[(labels == a) | (labels == b)] - centres[a]) @ step / (step @ step)
            counts[a, b] = [np.count_nonzero(np.abs(along - place) < WINDOW) for place in (0, 0.5, 1)]
    return counts


def _all_dip(counts: np.ndarray, centres: np.ndarray) -> bool:
    for a, b in combinations(range(len(centres)), 2):
        if _nearest((centres[[a]] + centres[[b]]) / 2, centres)[0] in (a, b):
            middle, thinner = counts[a, b, 1], min(counts[a, b, 0], counts[a, b, 2])
            if 2 * middle >= thinner or bdtr(middle, middle + thinner, 0.5) > SIGNIFICANCE:
                return False
    return True
