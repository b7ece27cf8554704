"""The best partition for every number of clusters. Labels count from 0."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from operator import attrgetter

import numpy as np
from sklearn.cluster import KMeans

from limner.clustering import effort
from limner.clustering.geometry import ROUNDING
from limner.clustering.kmeans import UNTIL_CONVERGED, Sample, lloyd, relative_distances, seeds
from limner.recipes import Recipe

INERTIA = attrgetter("inertia_")


@dataclass(frozen=True)
class Partition:
    labels: np.ndarray
    """By falling size, with none unused."""
    centroids: np.ndarray
    within: float

    @classmethod
    def of(cls, points: np.ndarray, labels: np.ndarray) -> Partition:
        sizes = np.bincount(labels)
        order = np.argsort(-sizes, kind="stable")
        filled = order[sizes[order] > 0]
        centroids = (labels == filled[:, None]) @ points / sizes[filled, None]
        total = float(np.vdot(points, points))
        within = total - float(sizes[filled] @ (centroids**2).sum(axis=1))
        return cls(np.argsort(order)[labels], centroids, within if within > ROUNDING * total else 0.0)


def best_partitions(
    points: np.ndarray, most: int, recipe: Recipe, rng: np.random.Generator, progress: Callable[[float], None]
) -> dict[int, Partition]:
    """Partitions of centred `points` into 1 to `most` clusters, or until they fit exactly. w falls at every step."""
    most = min(most, _distinct(points))
    large = len(points) > effort.FINAL_SAMPLE
    # Single precision is twice as fast, and it only proposes labels: w and the centroids come from `points`.
    everything = Sample.whole(points.astype(np.float32) if large else points)
    fits = _sample_fits(everything.points, most, recipe, rng, progress)
    found = {1: Partition.of(points, np.zeros(len(points), int))}
    for c in range(2, most + 1):
        previous = found[c - 1]
        if not previous.within:
            break
        fit = lloyd(everything, fits[c].cluster_centers_, effort.POLISH_ITERATIONS) if large else fits[c]
        partition = Partition.of(points, fit.labels_)
        if len(partition.centroids) < c or partition.within >= previous.within:
            # One more cluster always fits better, so every start was poor. Give the worst-placed point its own.
            worst = ((points - previous.centroids[previous.labels]) ** 2).sum(axis=1).argmax()
            start = np.vstack([previous.centroids, points[worst]])
            partition = Partition.of(points, lloyd(Sample.whole(points), start).labels_)
        if len(partition.centroids) < c:
            break
        found[c] = partition
    return found


def _distinct(points: np.ndarray) -> int:
    """How many points can be told apart, counted along one oblique line."""
    along = np.sort(points @ np.sin(np.arange(1, points.shape[1] + 1)))
    return 1 + int(np.count_nonzero(np.diff(along) > ROUNDING**0.5))


def _sample_fits(
    points: np.ndarray, most: int, recipe: Recipe, rng: np.random.Generator, progress: Callable[[float], None]
) -> dict[int, KMeans]:
    """Restart on a small sample, and let the best few finish on a larger one. Either may be all the points."""
    small, final = (Sample.drawn(points, size, rng) for size in (effort.RESTART_SAMPLE, effort.FINAL_SAMPLE))
    iterations = effort.FINAL_ITERATIONS if len(points) > effort.FINAL_SAMPLE else UNTIL_CONVERGED
    restarts = range(effort.restarts_for(len(points)))
    seedings = [seeds(small, most, rng) for _ in restarts] if recipe == "corrected" else []
    fits: dict[int, KMeans] = {}
    for c in range(2, most + 1):
        progress((c - 2) / most)
        if recipe == "corrected":
            starts = [small.points[rows[:c]] for rows in seedings]
            starts += _splits(small, fits[c - 1].cluster_centers_) if c > 2 else []
        else:
            starts = [_random_partition(small.points, c, rng) for _ in restarts]
        if len(points) > effort.RESTART_SAMPLE:
            rough = [lloyd(small, start, effort.ROUGH_ITERATIONS).cluster_centers_ for start in starts]
            by_cost = {_cost(final, centres): centres for centres in rough}
            starts = [by_cost[cost] for cost in sorted(by_cost)[: effort.FINALISTS]]
        fits[c] = min((lloyd(final, start, iterations) for start in starts), key=INERTIA)
    if recipe == "corrected":
        for c in range(most - 1, 1, -1):
            start = min(_merges(final, fits[c + 1]), key=lambda centres: _cost(final, centres))
            fits[c] = min(fits[c], lloyd(final, start, iterations), key=INERTIA)
    return fits


def _cost(sample: Sample, centres: np.ndarray) -> float:
    return float(relative_distances(sample.points, centres).min(axis=0) @ sample.weights)


def _random_partition(points: np.ndarray, clusters: int, rng: np.random.Generator) -> np.ndarray:
    labels = rng.integers(clusters, size=len(points))
    labels[rng.choice(len(points), clusters, replace=False)] = np.arange(clusters)
    return Partition.of(points, labels).centroids


def _splits(sample: Sample, centres: np.ndarray) -> Iterator[np.ndarray]:
    """Starts with one more centre: a cluster is cut across its longest axis, where that gains most."""
    labels = relative_distances(sample.points, centres).argmin(axis=0)
    cuts = []
    for label, centre in enumerate(centres):
        weights = sample.weights[labels == label]
        offsets = sample.points[labels == label] - centre
        spreads, axes = np.linalg.eigh(offsets.T * weights @ offsets)
        step = axes[:, -1] * np.sqrt(max(spreads[-1], 0) / max(weights.sum(), 1))
        cuts.append((spreads[-1], np.vstack([np.delete(centres, label, axis=0), centre - step, centre + step])))
    return (start for _, start in sorted(cuts, key=lambda cut: -cut[0])[: effort.NEIGHBOUR_STARTS])


def _merges(sample: Sample, fit: KMeans) -> Iterator[np.ndarray]:
    """Starts with one centre fewer: two clusters are joined, where that costs least (Ward's criterion)."""
    centres = fit.cluster_centers_
    masses = np.bincount(fit.labels_, sample.weights, len(centres)) + ROUNDING
    first, second = np.triu_indices(len(centres), 1)
    costs = ((centres[first] - centres[second]) ** 2).sum(axis=1) / (1 / masses[first] + 1 / masses[second])
    for cheap in np.argsort(costs)[: effort.NEIGHBOUR_STARTS]:
        pair = [first[cheap], second[cheap]]
        joined = np.average(centres[pair], axis=0, weights=masses[pair])
        yield np.vstack([np.delete(centres, pair, axis=0), joined]).astype(centres.dtype)
