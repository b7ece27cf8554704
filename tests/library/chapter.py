"""The chapter's literal N×N formulas, sharing no code with Limner: the tests' oracle, and a benchmark's baseline."""

import numpy as np


def euclidean(values):
    return sum((column[:, None] - column[None, :]) ** 2 for column in values.T)


def chi_square(q, theta):
    dissimilarities = np.zeros((len(q), len(q)))
    for column in q.T:
        if column.any():
            quotients = column * q.sum() / (q.sum(axis=1) * column.sum())
            powers = np.array([quotient**theta if quotient else 0 for quotient in quotients])
            dissimilarities += column.sum() / q.sum() * (powers[:, None] - powers[None, :]) ** 2
    return dissimilarities


def mixture(columns, weights, theta=0.5, recipe="published"):
    total = 0
    for block, weight in weights.items():
        names = [name for name in columns if name.split("_")[0] == block]
        values = np.column_stack([columns[n] for n in names if n != "colour_white" or recipe == "published"])
        if block == "colour":
            d = chi_square(1000 * values / values.sum(axis=1, keepdims=True), theta)
        elif block in ("anthropomorphism", "figure"):
            d = chi_square(values, theta)
        else:
            d = euclidean(values / values.std(axis=0) if block == "form" else values)
        f = np.full(len(d), 1 / len(d))
        total = total + weight / sum(weights.values()) * d / (f @ d @ f / 2)
    return total


def to_centroids(d, labels):
    """D_i^k = Σ_j f_j^k D_ij − Δ_k, a column for each cluster that has members."""
    z = labels[:, None] == np.unique(labels)
    f = z / z.sum(axis=0)
    sums = d @ f
    return sums - (f * sums).sum(axis=0) / 2


def within(d, labels):
    return to_centroids(d, labels)[labels[:, None] == np.unique(labels)].sum()


def k_means(d, clusters, rng):
    """From a uniformly random partition, until it no longer changes."""
    labels = rng.integers(clusters, size=len(d))
    while not np.array_equal(nearest := to_centroids(d, labels).argmin(axis=1), labels):
        labels = nearest
    return labels


def mds(d):
    f = np.full(len(d), 1 / len(d))
    h = np.eye(len(d)) - np.outer(np.ones(len(d)), f)
    eigenvalues, u = np.linalg.eigh(np.sqrt(np.outer(f, f)) * (-h @ d @ h.T / 2))
    kept = np.flatnonzero(eigenvalues > 1e-11)[::-1]
    return np.sqrt(eigenvalues[kept] / f[:, None]) * u[:, kept], eigenvalues[kept]
