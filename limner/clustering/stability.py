"""How well each cluster survives resampling."""

from collections.abc import Callable, Mapping

import numpy as np

from limner.clustering.effort import RESAMPLE_ITERATIONS, RESAMPLE_RESTARTS, RESAMPLE_SIZE, RESAMPLES
from limner.clustering.kmeans import Sample, best_of, importance, seeds


def cluster_stability(
    points: np.ndarray,
    partitions: Mapping[int, np.ndarray],
    rng: np.random.Generator,
    progress: Callable[[float], None],
) -> dict[int, list[float]]:
    """Each cluster's mean Jaccard overlap with its best match, over the bootstrap resamples that hold any of it.

    Every resample is clustered afresh. Starting from the run's own centroids would be quicker, but k-means then stays
    where it was put, and clusters that would not be found again look stable.
    """
    size = min(len(points), RESAMPLE_SIZE)
    chances = importance(points) if size < len(points) else np.full(size, 1 / size)
    overlaps = {c: np.zeros(c) for c in partitions}
    appearances = {c: np.zeros(c) for c in partitions}
    for done, draws in enumerate(rng.choice(len(points), (RESAMPLES, size), p=chances)):
        progress(done / RESAMPLES)
        rows, counts = np.unique(draws, return_counts=True)
        # An overlap counts each drawing once, so it weighs by the chance of being drawn at all.
        weights = 1 / (1 - (1 - chances[rows]) ** size)
        resample = Sample(points[rows].astype(np.float32), (counts / chances[rows]).astype(np.float32))
        seedings = [seeds(resample, max(partitions), rng) for _ in range(RESAMPLE_RESTARTS)]
        for c, labels in partitions.items():
            again = best_of(resample, seedings, c, RESAMPLE_ITERATIONS).labels_
            shared = np.bincount(labels[rows] * c + again, weights, c * c).reshape(c, c)
            either = shared.sum(axis=1, keepdims=True) + shared.sum(axis=0) - shared
            overlaps[c] += (shared / np.maximum(either, 1)).max(axis=1)
            appearances[c] += shared.any(axis=1)
    return {c: (overlaps[c] / np.maximum(appearances[c], 1)).clip(0, 1).tolist() for c in partitions}
