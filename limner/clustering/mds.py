"""Multidimensional scaling, and what its axes mean."""

import numpy as np

from limner.clustering.geometry import ROUNDING, varies


def mds(points: np.ndarray, masses: np.ndarray | None = None) -> tuple[np.ndarray, np.ndarray]:
    """The chapter's MDS of the squared distances between `points` (N, d), as weighted principal components.

    `masses` is f, uniform unless given. Returns the coordinates (N, A) and the A eigenvalues above zero, falling.
    Each axis points the way of the column that loads most on it, so that a rerun never mirrors the map.
    """
    centred = points - (points.mean(axis=0) if masses is None else masses @ points)
    scatter = centred.T @ centred / len(points) if masses is None else centred.T * masses @ centred
    eigenvalues, axes = np.linalg.eigh(scatter)
    kept = np.flatnonzero(eigenvalues > ROUNDING * eigenvalues[-1])[::-1]
    axes = axes[:, kept]
    # Rounded, so that two equal loadings are settled by column order and not by the last bit.
    leading = np.abs(axes).round(9).argmax(axis=0)
    return centred @ (axes * np.sign(axes[leading, np.arange(len(kept))])), eigenvalues[kept]


def axis_correlations(features: np.ndarray, coordinates: np.ndarray) -> np.ndarray:
    """Pearson's r of each feature (N, F) with each MDS axis (N, A), as (F, A). A constant feature has 0."""
    centred = features - features.mean(axis=0)
    lengths = np.outer(*(np.sqrt(np.einsum("ij,ij->j", matrix, matrix)) for matrix in (centred, coordinates)))
    defined = varies(features)[:, None] & (lengths > 0)
    return np.divide(centred.T @ coordinates, lengths, out=np.zeros_like(lengths), where=defined).clip(-1, 1)
