"""The `best` model: a blend of linear and kernel ridge classifiers, tuned and calibrated on its training rows alone.

A ridge's predictions for a left-out group have a closed form, so one decomposition tries every penalty.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from limner.learning.inputs import quantiles_of, ranks
from limner.learning.network import Arrays

PENALTIES = 10 ** np.arange(-2.5, 2.1, 0.5)
MOST_LANDMARKS = 1500
SMALL_GROUP, LARGEST_LEFT_OUT = 10, 500
SHARPNESS, BLEND_PENALTY, FURTHEST = 0.3, 0.1, 4


class Space(NamedTuple):
    """A member's features on the training rows, centred and decomposed."""

    basis: np.ndarray
    """Orthonormal columns, each of which sums to 0."""
    strengths: np.ndarray
    centre: np.ndarray
    back: np.ndarray
    """Takes a row's features, less `centre`, to the basis."""


def fit_kernels(
    views: Sequence[np.ndarray], labels: np.ndarray, groups: np.ndarray, classes: int, rng: np.random.Generator
) -> Arrays:
    """`views` are matrices with the same rows. Each gets a linear and a Gaussian member."""
    wanted = np.eye(classes)[labels]
    # With a single group, such as one of two schools, leaving it out would leave nothing to learn from.
    batches = _batches(groups if np.ptp(groups) else np.arange(len(groups)))
    chosen = np.sort(rng.permutation(len(labels))[:MOST_LANDMARKS])
    arrays: Arrays = {}
    left_out, offsets = {}, []
    for index, view in enumerate(views):
        arrays[f"quantiles{index}"] = quantiles = quantiles_of(view)
        points = _points(view, quantiles)
        arrays[f"landmarks{index}"] = landmarks = points[chosen].astype(np.float32)
        for name, space in {f"linear{index}": _axes(points), f"gaussian{index}": _bumps(points, landmarks)}.items():
            arrays[name], left_out[name] = _ridge(space, wanted, batches)
            offsets.append(space.centre @ arrays[name])
    arrays["prior"], left_out["prior"] = _priors(wanted, batches)
    # Free biases see the left-out group's own labels, which is harmless only while groups are small.
    small = max(rows.shape[1] for rows in batches) <= SMALL_GROUP
    shares, bias = _blend(np.array(list(left_out.values())), wanted, biased=small)
    arrays["bias"] = bias - shares[:-1] @ offsets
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
    # In place, as this is the largest matrix of a fit.
    squares = points @ (-2 * landmarks.T)
    squares += np.square(points).sum(axis=1)[:, None]
    squares += np.square(landmarks).sum(axis=1)
    squares *= -(SHARPNESS + 4 / points.shape[1])  # Few columns can afford, and need, a more local kernel.
    return np.exp(squares, out=squares)


def _spectrum(symmetric: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    values, vectors = np.linalg.eigh(symmetric)
    kept = values > 1e-6
    return values[kept], vectors[:, kept]


def _axes(points: np.ndarray) -> Space:
    centre = points.mean(axis=0)
    centred = points - centre
    values, vectors = _spectrum(centred.T @ centred)
    back = vectors / np.sqrt(values)
    return Space(centred @ back, values, centre, back)


def _bumps(points: np.ndarray, landmarks: np.ndarray) -> Space:
    """The Gaussian kernel's space: exact when every row is a landmark, and else by Nyström's method."""
    kernel = _gaussian(landmarks.astype(float), landmarks)
    if len(points) == len(landmarks):
        centre = kernel.mean(axis=0)
        values, vectors = _spectrum(kernel - centre - centre[:, None] + centre.mean())
        return Space(vectors, values, centre, vectors / values)
    values, vectors = _spectrum(kernel)
    whiten, features = vectors / np.sqrt(values), _gaussian(points, landmarks)
    basis, strengths, _, back = _axes(features @ whiten)
    return Space(basis, strengths, features.mean(axis=0), whiten @ back)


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


def _ridge(space: Space, wanted: np.ndarray, batches: list[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
    """The coefficients, and each row's scores with its group left out, at the penalty that makes those best.

    A score is the prediction less the training rows' class shares. The intercept is fitted afresh without each group:
    centred rows sum to 0, so with as many columns as rows the others would otherwise give away a left-out label.
    """
    basis, strengths, count, targets = space.basis, space.strengths, len(wanted), wanted - wanted.mean(axis=0)
    projected, parts, tries = basis.T @ targets, [basis[rows] for rows in batches], []
    for penalty in PENALTIES:
        kept = strengths / (strengths + penalty)
        coefficients = kept[:, None] * projected
        misses = targets - basis @ coefficients
        for rows, part in zip(batches, parts, strict=True):
            misses[rows] = np.linalg.solve(np.eye(rows.shape[1]) - 1 / count - (part * kept) @ part.mT, misses[rows])
        tries.append((np.square(misses).sum(), coefficients, targets - misses))
    _, coefficients, scores = min(tries, key=lambda attempt: attempt[0])
    for rows in batches:
        scores[rows] += targets[rows].sum(axis=1, keepdims=True) / (count - rows.shape[1])
    return space.back @ coefficients, scores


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
