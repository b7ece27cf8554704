"""Dissimilarities as coordinates.

Every block's dissimilarity is the squared Euclidean distance between explicit points, so no N×N matrix is needed:
the chapter's k-means is ordinary k-means on these points, and its MDS is their principal components.
"""

from collections.abc import Mapping

import numpy as np

from limner.blocks import BLOCKS
from limner.clustering.settings import RunSettings
from limner.errors import InputError

ROUNDING = 1e-12


def chi_square_coordinates(counts: np.ndarray, theta: float) -> np.ndarray:
    """Points whose squared distances are the generalised χ², Σ_l v_l (ρ_il^θ − ρ_jl^θ)², with 0⁰ = 0.

    `counts` is (N, L), with no row of zeros. Columns of zeros are dropped.
    """
    counts = counts[:, counts.any(axis=0)]
    masses = counts.sum(axis=0) / counts.sum()
    quotients = counts / counts.sum(axis=1, keepdims=True) / masses
    return np.sqrt(masses) * (quotients**theta if theta else quotients > 0)


def mixture_coordinates(blocks: Mapping[str, np.ndarray], settings: RunSettings) -> np.ndarray:
    """Centred points whose squared distances are Σ_k α_k D^(k) / Δ_k. Their inertia is 1."""
    parts = {name: _centred_points(name, values, settings) for name, values in blocks.items()}
    if constant := [f"“{name}”" for name, points in parts.items() if not points.size]:
        if len(constant) == len(parts):
            raise InputError(
                f"The drawings are all identical in {' and '.join(constant)}, so there is nothing to cluster.", "blocks"
            )
        raise InputError(
            f"The block {constant[0]} is constant: it is the same for every drawing in this run. Leave it out.",
            "blocks",
        )
    for name, points in parts.items():
        points /= np.abs(points).max()
        points *= np.sqrt(settings.shares[name] * len(points) / np.einsum("ij,ij->", points, points))
    return np.hstack(list(parts.values()))


def varies(values: np.ndarray) -> np.ndarray:
    """Which columns differ between rows by more than rounding."""
    low, high = values.min(axis=0), values.max(axis=0)
    return high - low > ROUNDING * np.maximum(np.abs(low), np.abs(high))


def _centred_points(name: str, values: np.ndarray, settings: RunSettings) -> np.ndarray:
    geometry = BLOCKS[name].geometry
    if geometry == "chi-square":
        with np.errstate(over="ignore"):
            values = chi_square_coordinates(values, settings.theta[name])
        if not values.max() < 1e300:
            raise InputError(f"θ (theta) for “{name}” is too large to compute with. Try a value below 2.", "theta")
    points = values[:, varies(values)]
    points -= points.mean(axis=0)
    return points / points.std(axis=0) if geometry == "standardised" else points
