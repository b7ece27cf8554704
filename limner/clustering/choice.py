"""Two rules for the number of clusters: Hartigan's, and the highest mean silhouette."""

from collections.abc import Mapping
from math import inf

import numpy as np

from limner.clustering.effort import SILHOUETTE_SAMPLE

HARTIGAN_THRESHOLD = 10
STRIP = 128  # Rows of distances held at once.


def hartigan_index(within: Mapping[int, float], drawings: int, most: int) -> dict[int, float]:
    """HK(c) = (w_c / w_{c+1} − 1)(N − c − 1) for c from 1 to `most`.

    It is infinite when one more cluster would fit exactly, and 0 when there is nothing left to split.
    """
    index = {}
    for c in range(1, most + 1):
        if not within[c] or c + 1 not in within or c + 1 == drawings:
            index[c] = 0.0
        else:
            index[c] = (within[c] / within[c + 1] - 1) * (drawings - c - 1) if within[c + 1] else inf
    return index


def hartigan_choice(index: Mapping[int, float], within: Mapping[int, float]) -> tuple[int, bool]:
    """The smallest c with HK ≤ 10, else the c from 2 with the least |w_c − w_{c+1}|; and whether it came to that."""
    for c, value in index.items():
        if value <= HARTIGAN_THRESHOLD:
            return c, False
    return min((c for c in index if c > 1), key=lambda c: abs(within[c] - within[c + 1])), True


def mean_silhouettes(
    points: np.ndarray, partitions: Mapping[int, np.ndarray], rng: np.random.Generator
) -> dict[int, float]:
    """Rousseeuw's mean silhouette of each partition (labels from 0), by Euclidean distance, on a sample if large.

    The partitions share one pass over the distances, which scikit-learn would compute again for each.
    """
    sample = rng.choice(len(points), min(len(points), SILHOUETTE_SAMPLE), replace=False)
    members = {c: labels[sample, None] == np.arange(c) for c, labels in partitions.items()}
    sums = _distance_sums(points[sample], np.hstack(list(members.values())).astype(float))
    sums_by_partition = np.split(sums, np.cumsum(list(members))[:-1], axis=1)
    return {c: _mean_silhouette(part, members[c]) for c, part in zip(members, sums_by_partition, strict=True)}


def _distance_sums(points: np.ndarray, members: np.ndarray) -> np.ndarray:
    from sklearn.metrics import euclidean_distances

    lengths = (points**2).sum(axis=1)
    strips = (points[top : top + STRIP] for top in range(0, len(points), STRIP))
    return np.vstack([euclidean_distances(strip, points, Y_norm_squared=lengths) @ members for strip in strips])


def _mean_silhouette(sums: np.ndarray, members: np.ndarray) -> float:
    sizes = members.sum(axis=0)
    if np.count_nonzero(sizes) < 2:
        return 0.0
    companions = members @ sizes - 1
    own = sums[members] / np.maximum(companions, 1)
    nearest = np.where(members | (sizes == 0), inf, sums / np.maximum(sizes, 1)).min(axis=1)
    return float(np.mean((companions > 0) * (nearest - own) / np.maximum(np.maximum(own, nearest), 1e-300)))
