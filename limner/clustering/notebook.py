"""`limner.cluster`: a run from keyword arguments, for scripts and notebooks."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from limner.blocks import DEFAULT_BLOCKS
from limner.clustering import Clustering, RunSettings, outside_filter, run
from limner.feature_table import FeatureTable
from limner.recipes import Recipe

if TYPE_CHECKING:
    import pandas as pd


def cluster(
    features: "FeatureTable | pd.DataFrame | Path | str",
    *,
    blocks: Sequence[str] | Mapping[str, float] = DEFAULT_BLOCKS,
    theta: float | Mapping[str, float] | None = None,
    recipe: Recipe | None = None,
    clusters: int | None = None,
    max_clusters: int | None = None,
    seed: int | None = None,
    filter: Mapping[str, Any] | None = None,
) -> Clustering:
    """Map and cluster the drawings of a feature table, a DataFrame with the same columns, or a table's file.

    `blocks` lists names, or maps them to weights. `theta` is θ for the χ² blocks (0.5). `recipe` defaults to the
    table's own. `clusters` overrides the recipe's rule, and `max_clusters` (10) is the most that are tried. `filter`
    maps columns to the value or values to keep. Raises `InputError`, naming the cause, for what cannot be clustered.
    """
    table = FeatureTable.of(features)
    body = {
        "blocks": [blocks] if isinstance(blocks, str) else blocks,
        "theta": theta,
        "recipe": recipe,
        "clusters": clusters,
        "max_clusters": max_clusters,
        "seed": seed,
        "filter": filter,
    }
    settings = RunSettings.parse(body, default_recipe=table.recipe)
    return run.cluster(table, settings, excluded=outside_filter(table, settings.filter))
