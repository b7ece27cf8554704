"""A whole run, from a feature table to a `Clustering`."""

import warnings
from collections.abc import Callable, Mapping

import numpy as np

from limner.clustering.choice import hartigan_choice, hartigan_index, mean_silhouettes
from limner.clustering.geometry import mixture_coordinates
from limner.clustering.mds import axis_correlations, mds
from limner.clustering.result import CONTINUUM, DISTINCT, Clustering
from limner.clustering.selection import select
from limner.clustering.settings import RunSettings
from limner.feature_table import FeatureTable

Progress = Callable[[float, str], None]


def cluster(
    table: FeatureTable,
    settings: RunSettings,
    *,
    excluded: Mapping[int, str] | None = None,
    progress: Progress | None = None,
) -> Clustering:
    """Map and cluster the drawings that have every chosen block."""
    from threadpoolctl import threadpool_limits

    from limner.clustering.kmeans import Fit, best_partition
    from limner.clustering.separation import are_distinct
    from limner.clustering.stability import cluster_stability

    report = progress or (lambda done, step: None)
    report(0, "Placing the drawings on the map")
    selection = select(table, settings, excluded or {})
    features = {name: values for columns in selection.blocks.values() for name, values in columns.items()}
    order = np.argsort(sum(features[name] * np.sin(index + 1) for index, name in enumerate(sorted(features))))
    blocks = {name: np.column_stack(list(columns.values()))[order] for name, columns in selection.blocks.items()}
    points, eigenvalues = mds(mixture_coordinates(blocks, settings))
    distinct = len(np.unique(points.round(6), axis=0))
    most = min(settings.max_clusters, distinct, len(points) - 1)
    rng = np.random.default_rng(settings.seed)
    fits, stability, verdicts = {}, {1: [1.0]}, {1: CONTINUUM}
    with threadpool_limits(1), warnings.catch_warnings(action="ignore"):
        for c in range(1, min(most + 1, distinct) + 1):
            report(c / (most + 2), f"Trying {c} clusters")
            fit = best_partition(points, c, settings.recipe, rng)
            by_size = np.argsort(-np.bincount(fit.labels), kind="stable")
            fits[c] = Fit(np.argsort(by_size)[fit.labels], fit.centres[by_size], fit.within * (c < distinct))
            if 1 < c <= most:
                stability[c] = cluster_stability(points, fits[c], rng)
                verdicts[c] = DISTINCT if are_distinct(points, fits[c], rng) else CONTINUUM
        silhouette = mean_silhouettes(points, {c: fits[c].labels for c in range(2, most + 1)}, rng)
    within = {c: float(fit.within) for c, fit in fits.items()}
    hartigan = hartigan_index(within, len(points), most)
    by_hartigan, fallback = hartigan_choice(hartigan, within)
    by_silhouette = max(silhouette, key=silhouette.__getitem__)
    correlations = axis_correlations(np.hstack(list(blocks.values())), points)
    back = np.argsort(order)
    report(1, "Done")
    return Clustering(
        settings=settings,
        rows=selection.rows,
        left_out=selection.left_out,
        features=features,
        partitions={c: (fit.labels[back] + 1).astype(np.int16) for c, fit in fits.items()},
        within=within,
        hartigan=hartigan,
        hartigan_choice=by_hartigan,
        hartigan_fallback=fallback,
        silhouette=silhouette,
        silhouette_choice=by_silhouette,
        clusters=min(most, settings.clusters or (by_silhouette if settings.recipe == "corrected" else by_hartigan)),
        coordinates=points[back],
        eigenvalues=eigenvalues,
        axis_correlations=dict(zip(features, correlations.tolist(), strict=True)),
        stability=stability,
        verdicts=verdicts,
    )
