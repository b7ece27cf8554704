"""Single k-means fits, and the samples that they run on. scikit-learn does the iterations. Labels count from 0."""

import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

import numpy as np
from sklearn import config_context
from sklearn.cluster import KMeans, kmeans_plusplus
from sklearn.exceptions import ConvergenceWarning
from threadpoolctl import ThreadpoolController

UNTIL_CONVERGED = 1000
STRATIFYING_AXES = 12
_THREAD_POOLS = ThreadpoolController()


@dataclass(frozen=True)
class Sample:
    points: np.ndarray
    weights: np.ndarray

    @classmethod
    def whole(cls, points: np.ndarray) -> Sample:
        return cls(points, np.ones(len(points), points.dtype))

    @classmethod
    def drawn(cls, points: np.ndarray, size: int, rng: np.random.Generator) -> Sample:
        """About `size` of the centred `points`, weighted to stand for all of them.

        The draw steps evenly through the orthants, so that each group keeps its true share.
        """
        if len(points) <= size:
            return cls.whole(points)
        signs = points[:, :STRATIFYING_AXES] > 0
        order = np.argsort(signs @ (2 ** np.arange(signs.shape[1], dtype=np.int16))[::-1], kind="stable")
        chances = np.minimum(size * importance(points)[order], 1)
        drawn = np.diff(np.floor(rng.random() + chances.cumsum()), prepend=0) > 0
        return cls(points[order[drawn]], (1 / chances[drawn]).astype(points.dtype))


def importance(points: np.ndarray) -> np.ndarray:
    """Chances of being sampled, summing to 1. Far points get more, so that a few unusual drawings are not missed."""
    squares = np.einsum("ij,ij->i", points, points).astype(float)
    shares = 1 + squares / (squares.mean() or 1)
    return shares / shares.sum()


@contextmanager
def many_small_fits() -> Iterator[None]:
    """One thread, because sums then have one order on any number of cores, and these fits are too short to share."""
    with (
        _THREAD_POOLS.limit(limits=1),
        config_context(assume_finite=True, skip_parameter_validation=True),
        warnings.catch_warnings(action="ignore", category=ConvergenceWarning),  # A resample may have few distinct rows.
    ):
        yield


def seeds(sample: Sample, most: int, rng: np.random.Generator) -> np.ndarray:
    """Rows chosen by k-means++. It picks one after another, so the first c are a start for c clusters."""
    count, state = min(most, len(sample.points)), np.random.RandomState(rng.bit_generator)
    # In double precision, to which scikit-learn would otherwise convert the points at every step.
    return kmeans_plusplus(sample.points.astype(float), count, sample_weight=sample.weights, random_state=state)[1]


def lloyd(sample: Sample, start: np.ndarray, iterations: int = UNTIL_CONVERGED) -> KMeans:
    """One fit, from the centres `start`."""
    model = KMeans(len(start), init=start, n_init=1, tol=0, max_iter=iterations)
    return model.fit(sample.points, sample_weight=sample.weights)


def best_of(sample: Sample, seedings: Sequence[np.ndarray], clusters: int, iterations: int) -> KMeans:
    """The best fit from several `seeds`. One call, because a call costs as much as ten iterations."""
    starts = iter(seedings)
    model = KMeans(
        min(clusters, len(sample.points)),
        init=lambda points, count, random_state: points[next(starts)[:count]],
        n_init=len(seedings),
        tol=0,
        max_iter=iterations,
    )
    return model.fit(sample.points, sample_weight=sample.weights)


def nearest(points: np.ndarray, centres: np.ndarray) -> np.ndarray:
    return relative_distances(points, centres).argmin(axis=0)


def relative_distances(points: np.ndarray, centres: np.ndarray) -> np.ndarray:
    """Squared distances (centres × points), less each point's squared length, which is the same for every centre."""
    distances = -2 * centres @ points.T
    distances += (centres**2).sum(axis=1)[:, None]
    return distances
