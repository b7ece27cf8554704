"""How well each cluster survives resampling (Hennig 2007)."""

import numpy as np

from limner.clustering.kmeans import Fit, lloyd

RESAMPLES = 20
RESAMPLE_SIZE = 2000


def cluster_stability(points: np.ndarray, fit: Fit, rng: np.random.Generator) -> list[float]:
    """Each cluster's mean Jaccard overlap with its best match, over bootstrap resamples that hold any of it."""
    clusters = len(fit.centres)
    overlaps, appearances = np.zeros(clusters), np.zeros(clusters)
    for _ in range(RESAMPLES):
        rows = rng.integers(len(points), size=max(clusters, min(len(points), RESAMPLE_SIZE)))
        again = lloyd(points[rows], fit.centres)
        shared = np.bincount(fit.labels[rows] * clusters + again.labels, minlength=clusters**2).reshape(clusters, -1)
        either = shared.sum(axis=1, keepdims=True) + shared.sum(axis=0) - shared
        overlaps += (shared / np.maximum(either, 1)).max(axis=1)
        appearances += shared.any(axis=1)
    return (overlaps / np.maximum(appearances, 1)).tolist()
