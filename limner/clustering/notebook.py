"""`limner.cluster` and `limner.write_results`: runs for scripts and notebooks."""

from __future__ import annotations  # or inspect.signature fails on what is imported only for types

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from limner.blocks import BLOCKS, DEFAULT_BLOCKS
from limner.clustering import Clustering, RunSettings, outside_filter, run
from limner.errors import InputError
from limner.feature_table import FeatureTable
from limner.recipes import Recipe

if TYPE_CHECKING:
    import pandas as pd


def cluster(
    features: FeatureTable | pd.DataFrame | Path | str,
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


def write_results(result: Clustering, features: FeatureTable | pd.DataFrame | Path | str, folder: Path | str) -> None:
    """Write the files of `limner cluster`. `features` is the table that was clustered, which names the drawings."""
    from limner import report

    table = FeatureTable.of(features)
    if len(table) != len(result.rows) + len(result.left_out) or not _has_same_features(table, result):
        raise InputError("This is not the table that was clustered. Give that one, with its rows in the same order.")
    report.write_results(result, table, Path(folder).expanduser())


def _has_same_features(table: FeatureTable, result: Clustering) -> bool:
    """A run knows its drawings by position only, so a table that was sorted since would misname every one."""
    for block in map(BLOCKS.__getitem__, result.settings.blocks):
        names = [name for name in block.columns_in(table.columns) if name in result.features and name in table.columns]
        if not names:
            return False
        given = np.array([table.columns[name][result.rows] for name in names])
        used = np.array([result.features[name] for name in names])
        if block.geometry == "chi-square":  # A run may hold these as shares.
            given, used = given * used.sum(axis=0), used * given.sum(axis=0)
        if not np.allclose(given, used):
            return False
    return True
