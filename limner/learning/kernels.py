"""The `best` model: a blend of linear and kernel ridge classifiers, tuned and calibrated on its training rows alone.

A ridge's predictions for a left-out group have a closed form, so one decomposition tries every penalty.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from limner.learning.inputs import quantiles_of, ranks
from limner.learning.network import Arrays

PENALTIES = 10 ** np.arange(-2.5, 2.1, 0.5)
MOST_LANDMARKS = 1500
SMALL_GROUP, LARGEST_LEFT_OUT = 10, 500
SHARPNESS, BLEND_PENALTY, FURTHEST = 0.3, 0.1, 4


def fit_kernels(
    views: Sequence[np.ndarray], labels: np.ndarray, groups: np.ndarray, classes: int, rng: np.random.Generator
) -> Arrays:
    """`views` are matrices with the same rows. Each gets a linear and a Gaussian member."""
    wanted = np.eye(classes)[labels]
    targets, batches = wanted - wanted.mean(axis=0), _batches(groups)
    chosen = np.sort(rng.permutation(len(labels))[:MOST_LANDMARKS])
    arrays: Arrays = {}
    left_out = {}
    for index, view in enumerate(views):
        arrays[f"quantiles{index}"] = quantiles = quantiles_of(view)
        points = _points(view, quantiles)
        arrays[f"landmarks{index}"] = landmarks = points[chosen].astype(np.float32)
        for name, (basis, strengths, back) in {"linear": _axes(points), "gaussian": _bumps(points, landmarks)}.items():
            coefficients, left_out[f"{name}{index}"] = _ridge(basis, strengths, targets, batches)
            arrays[f"{name}{index}"] = back @ coefficients
    arrays["prior"], left_out["prior"] = _priors(wanted, batches)
    # Free biases see the left-out group's own labels, which is harmless only while groups are small.
    small = max(rows.shape[1] for rows in batches) <= SMALL_GROUP
    shares, arrays["bias"] = _blend(np.array(list(left_out.values())), wanted, biased=small)
    return arrays | {name: share * arrays[name] for name, share in zip(left_out, shares, strict=True)}


def kernel_probabilities(arrays: Arrays, views: Sequence[np.ndarray]) -> np.ndarray:
    from scipy.special import softmax

    scores = arrays["prior"] + arrays["bias"]
    for index, view in enumerate(views):
        points = _points(view, arrays[f"quantiles{index}"])
        scores = scores + points @ arrays[f"linear{index}"]
        scores = scores + _gaussian(points, arrays[f"landmarks{index}"]) @ arrays[f"gaussian{index}"]
    return softmax(scores, axis=1)


def _points(view: np.ndarray, quantiles: np.ndarray) -> np.ndarray:
    """Half normal scores, which tame skew, and half z-scores, which keep gaps. Rows are about one unit long."""
    from scipy.special import ndtri

    spread = np.where(np.ptp(quantiles, axis=1) > 0, quantiles.std(axis=1), np.inf)
    standard = np.clip((view - quantiles.mean(axis=1)) / spread, -FURTHEST, FURTHEST)
    return (ndtri(ranks(view, quantiles)) + standard) / (2 * np.sqrt(view.shape[1]))


def _gaussian(points: np.ndarray, landmarks: np.ndarray) -> np.ndarray:
    landmarks = landmarks.astype(float)
    squares = np.square(points).sum(axis=1)[:, None] + np.square(landmarks).sum(axis=1) - 2 * points @ landmarks.T
    # Few columns can afford, and need, a more local kernel.
    return np.exp(-(SHARPNESS + 4 / points.shape[1]) * squares)


def _spectrum(symmetric: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    values, vectors = np.linalg.eigh(symmetric)
    kept = values > 1e-6
    return values[kept], vectors[:, kept]


def _axes(points: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """An orthonormal basis of the rows' space, its eigenvalues, and the matrix that takes points to the basis."""
    values, vectors = _spectrum(points.T @ points)
    back = vectors / np.sqrt(values)
    return points @ back, values, back


def _bumps(points: np.ndarray, landmarks: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The same for the Gaussian kernel: exact when every row is a landmark, and else by Nyström's method."""
    values, vectors = _spectrum(_gaussian(landmarks.astype(float), landmarks))
    if len(points) == len(landmarks):
        return vectors, values, vectors / values
    whiten = vectors / np.sqrt(values)
    basis, strengths, back = _axes(_gaussian(points, landmarks) @ whiten)
    return basis, strengths, whiten @ back


def _batches(groups: np.ndarray) -> list[np.ndarray]:
    """Matrices with a group's row numbers in each row, one for each size of group."""

    def pieces() -> Iterator[np.ndarray]:
        order = np.argsort(groups, kind="stable")
        for rows in np.split(order, np.flatnonzero(np.diff(groups[order])) + 1):
            yield from (rows[start : start + LARGEST_LEFT_OUT] for start in range(0, len(rows), LARGEST_LEFT_OUT))

    by_size: dict[int, list[np.ndarray]] = {}
    for rows in pieces():
        by_size.setdefault(len(rows), []).append(rows)
    return [np.array(batch) for batch in by_size.values()]


def _ridge(
    basis: np.ndarray, strengths: np.ndarray, targets: np.ndarray, batches: list[np.ndarray]
) -> tuple[np.ndarray, np.ndarray]:
    """The coefficients, and each row's scores with its group left out, at the penalty that makes those best."""
    projected, parts, tries = basis.T @ targets, [basis[rows] for rows in batches], []
    for penalty in PENALTIES:
        kept = strengths / (strengths + penalty)
        coefficients = kept[:, None] * projected
        misses = targets - basis @ coefficients
        for rows, part in zip(batches, parts, strict=True):
            misses[rows] = np.linalg.solve(np.eye(rows.shape[1]) - (part * kept) @ part.mT, misses[rows])
        tries.append((np.square(misses).sum(), coefficients, targets - misses))
    return min(tries, key=lambda attempt: attempt[0])[1:]


def _priors(wanted: np.ndarray, batches: list[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
    """The classes' log sizes, in all and without each row's group, so that they are judged like any other member."""
    sizes, without = wanted.sum(axis=0) + 1, np.empty_like(wanted)
    for rows in batches:
        without[rows] = sizes - wanted[rows].sum(axis=1, keepdims=True)
    return np.log(sizes), np.log(without)


def _blend(members: np.ndarray, wanted: np.ndarray, *, biased: bool) -> tuple[np.ndarray, np.ndarray]:
    """The members' shares and the classes' biases that make the left-out labels most likely."""
    from scipy.optimize import minimize
    from scipy.special import log_softmax

    count, classes = len(members), wanted.shape[1]

    def loss(parameters: np.ndarray) -> tuple[float, np.ndarray]:
        logs = log_softmax(np.tensordot(parameters[:count], members, 1) + parameters[count:], axis=1)
        errors = np.exp(logs) - wanted
        slopes = np.concatenate([np.tensordot(members, errors, 2), errors.sum(axis=0)])
        return -(logs * wanted).sum() + BLEND_PENALTY * parameters @ parameters, slopes + 2 * BLEND_PENALTY * parameters

    # No share is negative: leaving a group out biases its scores against its own labels, and that must not be learnt.
    bounds = [(0, None)] * count + [(None, None) if biased else (0, 0)] * classes
    found = minimize(loss, np.zeros(count + classes), jac=True, method="L-BFGS-B", bounds=bounds).x
    return found[:count], found[count:]
