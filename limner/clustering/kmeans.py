"""k-means with restarts. scikit-learn does the iterations. Labels here count from 0."""

from dataclasses import dataclass

import numpy as np
from sklearn.cluster import KMeans

from limner.recipes import Recipe

RESTART_SAMPLE = 3000


@dataclass(frozen=True)
class Fit:
    labels: np.ndarray
    centres: np.ndarray
    within: float


def restarts_for(drawings: int) -> int:
    return 10


def best_partition(points: np.ndarray, clusters: int, recipe: Recipe, rng: np.random.Generator) -> Fit:
    sample = points[rng.choice(len(points), min(len(points), RESTART_SAMPLE), replace=False)]
    init = "k-means++" if recipe == "corrected" else _random_partition
    model = KMeans(clusters, init=init, n_init=10, tol=0, random_state=int(rng.integers(2**32))).fit(sample)
    return lloyd(points, model.cluster_centers_)


def lloyd(points: np.ndarray, centres: np.ndarray) -> Fit:
    model = KMeans(len(centres), init=centres, n_init=1, tol=0).fit(points)
    return Fit(model.labels_, model.cluster_centers_, model.inertia_)


def _random_partition(points: np.ndarray, clusters: int, random_state: np.random.RandomState) -> np.ndarray:
    labels = random_state.randint(clusters, size=len(points))
    labels[random_state.permutation(len(points))[:clusters]] = np.arange(clusters)
    return centroids(points, labels, clusters)


def centroids(points: np.ndarray, labels: np.ndarray, clusters: int) -> np.ndarray:
    members = labels == np.arange(clusters)[:, None]
    return members @ points / members.sum(axis=1, keepdims=True)
