"""A whole run, from a feature table to a `Clustering`."""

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
    """Map and cluster the drawings that have every chosen block.

    `excluded` gives rows to leave out, with reasons. `settings.filter` is not applied here: see `outside_filter`.
    `progress` is given the share done and the current step, and may raise to cancel.
    """
    report = progress or (lambda done, step: None)
    report(0, "Placing the drawings on the map")
    selection = select(table, settings, excluded or {})
    features = {name: values for columns in selection.blocks.values() for name, values in columns.items()}
    order = _order_by_value(features)
    blocks = {name: np.array([v[order] for v in columns.values()]).T for name, columns in selection.blocks.items()}

    from limner.clustering import kmeans, search, separation, stability

    # A stream each, so that a partition does not depend on how the diagnostics draw.
    for_fits, for_silhouettes, for_verdicts, for_stability = np.random.default_rng(settings.seed).spawn(4)
    with kmeans.many_small_fits():
        points, eigenvalues = mds(mixture_coordinates(blocks, settings))
        correlations = np.vstack([axis_correlations(values, points) for values in blocks.values()])
        wanted = min(settings.max_clusters + 1, len(points))
        fits = search.best_partitions(
            points, wanted, settings.recipe, for_fits, lambda done: report(0.1 + 0.4 * done, "Finding clusters")
        )
        most = min(settings.max_clusters, len(fits), len(points) - 1)
        offered = {c: fits[c].labels for c in range(2, most + 1)}
        report(0.55, "Looking for gaps between clusters")
        silhouette = mean_silhouettes(points, offered, for_silhouettes)
        distinct = [c for c in offered if separation.are_distinct(points, fits[c].centroids, for_verdicts)]
        overlaps = stability.cluster_stability(
            points, offered, for_stability, lambda done: report(0.65 + 0.35 * done, "Checking stability")
        )

    within = {c: fit.within for c, fit in fits.items()}
    hartigan = hartigan_index(within, len(points), most)
    by_hartigan, fallback = hartigan_choice(hartigan, within)
    by_silhouette = max(silhouette, key=silhouette.__getitem__)
    table_order = np.argsort(order)
    report(1, "Done")
    return Clustering(
        settings=settings,
        rows=selection.rows,
        left_out=selection.left_out,
        features=features,
        partitions={c: (fit.labels[table_order] + 1).astype(np.int16) for c, fit in fits.items()},
        within=within,
        hartigan=hartigan,
        hartigan_choice=by_hartigan,
        hartigan_fallback=fallback,
        silhouette=silhouette,
        silhouette_choice=by_silhouette,
        clusters=min(most, settings.clusters or (by_silhouette if settings.recipe == "corrected" else by_hartigan)),
        coordinates=points[table_order],
        eigenvalues=eigenvalues,
        axis_correlations=dict(zip(features, correlations.tolist(), strict=True)),
        stability={1: [1.0], **overlaps},
        verdicts={c: DISTINCT if c in distinct else CONTINUUM for c in (1, *offered)},
    )


def _order_by_value(features: Mapping[str, np.ndarray]) -> np.ndarray:
    """An order that depends on the values alone, so that sorting a table never changes its clusters.

    It sorts by one sum, with weights that no two different rows will balance.
    """
    return np.argsort(np.sum([features[name] * np.sin(rank) for rank, name in enumerate(sorted(features), 1)], axis=0))
