"""Groups, or slices of a continuum? k-means always cuts, so look for a dip in density where it cut."""

from itertools import combinations

import numpy as np
from scipy.special import bdtr

from limner.clustering.effort import SEPARATION_SAMPLE
from limner.clustering.kmeans import Sample, best_of, nearest, seeds

WINDOW = 0.2  # Half a window's width, as a share of the way from one centroid to the next.
SIGNIFICANCE = 0.02
FITTED_SAMPLE, RESTARTS, ITERATIONS = 600, 5, 30


def are_distinct(points: np.ndarray, centroids: np.ndarray, rng: np.random.Generator) -> bool:
    """Whether density dips between every two neighbouring centroids, for held-out drawings too.

    A cut looks clean to the drawings that placed it, above all in many dimensions. So each half of the drawings is
    counted against centroids that were fitted afresh to the other half.
    """
    clusters = len(centroids)
    pairs = _neighbours(centroids)
    sample = points[rng.choice(len(points), min(len(points), SEPARATION_SAMPLE), replace=False)]
    labels = nearest(sample, centroids)
    if not all(_dips(_window_counts(sample, labels, centroids, pair)) for pair in pairs):
        return False
    # Alternate within each cluster, so that a small one is in both halves.
    order = np.argsort(labels, kind="stable")
    halves = sample[order[::2]], sample[order[1::2]]
    counts = np.zeros((len(pairs), 3), int)
    for fitted, held_out in (halves, halves[::-1]):
        half = Sample.drawn(fitted, FITTED_SAMPLE, rng)
        seedings = [seeds(half, clusters, rng) for _ in range(RESTARTS)]
        found = best_of(half, seedings, clusters, ITERATIONS).cluster_centers_
        matches = nearest(centroids, found)
        if len(set(matches)) < clusters:
            return False
        sides = nearest(held_out, found[matches])
        counts += [_window_counts(held_out, sides, found[matches], pair) for pair in pairs]
    return all(map(_dips, counts))


def _neighbours(centroids: np.ndarray) -> list[tuple[int, int]]:
    """Pairs whose midpoint is nearer to them than to any other centroid."""
    pairs = list(combinations(range(len(centroids)), 2))
    owners = nearest(centroids[pairs].mean(axis=1), centroids)
    return [pair for pair, owner in zip(pairs, owners, strict=True) if owner in pair]


def _window_counts(points: np.ndarray, labels: np.ndarray, centroids: np.ndarray, pair: tuple[int, int]) -> np.ndarray:
    """Along the line between two centroids: how many of their points lie near the first, the midpoint, the second."""
    first, second = pair
    step = centroids[second] - centroids[first]
    along = (points[(labels == first) | (labels == second)] - centroids[first]) @ step / (step @ step)
    return np.array([np.count_nonzero(np.abs(along - place) < WINDOW) for place in (0, 0.5, 1)])


def _dips(counts: np.ndarray) -> bool:
    """The midpoint has under half the thinner centroid's count, and fewer than chance would explain."""
    middle, thinner = counts[1], min(counts[0], counts[2])
    return bool(2 * middle < thinner and bdtr(middle, middle + thinner, 0.5) < SIGNIFICANCE)
