"""From a feature table to the matrix that a model reads."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

import numpy as np

from limner.blocks import BLOCKS
from limner.complexity import FAMILIES, METRICS, SUBSETS, family_of
from limner.complexity.statistics import HUE_TURN
from limner.errors import InputError
from limner.feature_table import FeatureTable
from limner.learning.settings import Settings

COLOURS = BLOCKS["colour"].columns
QUANTILES = 200


def blocks_in(table: FeatureTable) -> list[str]:
    """The blocks that the table has, whole or in part."""
    return [name for name, block in BLOCKS.items() if table.columns.keys() & set(block.columns_in(table.columns))]


def chosen_columns(table: FeatureTable, settings: Settings) -> dict[str, list[str]]:
    """Each block's columns."""
    if table.recipe not in (None, settings.recipe):
        raise InputError(f"The features were measured by the {table.recipe} recipe, not {settings.recipe}.", "recipe")
    chosen = {}
    for name in settings.blocks:
        columns = SUBSETS[settings.metrics] if name == "complexity" else BLOCKS[name].columns_in(table.columns)
        missing = [column for column in columns if column not in table.columns]
        if not columns or missing:
            lacks = f"lacks “{missing[0]}” of the block" if len(missing) < len(columns) else "has no block"
            raise InputError(f"The table {lacks} “{name}”. It has: {', '.join(blocks_in(table)) or 'none'}.", "blocks")
        chosen[name] = list(columns)
    return chosen


def matrix_of(table: FeatureTable, columns: Sequence[str]) -> np.ndarray:
    """N × P, not finite where missing. Colours become shares of the sheet, since counts would tell the resolution."""
    values = {column: table.columns[column] for column in columns}
    if values.keys() >= set(COLOURS):
        pixels = np.sum([values[column] for column in COLOURS], axis=0)
        with np.errstate(invalid="ignore", divide="ignore"):
            values |= {column: values[column] / pixels for column in COLOURS}
    return np.column_stack(list(values.values()))


def incomplete(table: FeatureTable, blocks: Mapping[str, Sequence[str]]) -> dict[int, str]:
    """The rows that lack a block, each with its first reason."""
    return {
        row: f"{BLOCKS[name].label}: {BLOCKS[name].missing}"
        for name in reversed(list(blocks))
        for row in np.flatnonzero(~np.isfinite(matrix_of(table, blocks[name])).all(axis=1)).tolist()
    }


def families_of(blocks: Mapping[str, Sequence[str]]) -> dict[str, list[int]]:
    """Places in the matrix by family of metrics. Any other block is one family."""
    families = defaultdict(list)
    for place, (name, column) in enumerate((block, each) for block in blocks for each in blocks[block]):
        families[FAMILIES[family_of(column)] if column in METRICS else BLOCKS[name].label].append(place)
    return dict(families)


def views_of(matrix: np.ndarray, columns: Sequence[str]) -> list[np.ndarray]:
    """The complexity metrics, the embedding and the rest, apart, so that hundreds of columns cannot drown a few."""
    views: dict[str, list[np.ndarray]] = defaultdict(list)
    for column, values in zip(columns, matrix.T, strict=True):
        prefix = column.partition("_")[0]
        view = views[prefix if prefix in ("complexity", "embedding") else ""]
        if column in METRICS and column.endswith("_mean_hue"):
            view += [part(2 * np.pi * values / HUE_TURN) for part in (np.cos, np.sin)]
        else:
            view.append(values)
    return [np.column_stack(view) for view in views.values()]


def quantiles_of(matrix: np.ndarray) -> np.ndarray:
    """P × Q, for `ranks`."""
    places = ((np.arange(QUANTILES) + 0.5) * len(matrix) / QUANTILES).astype(int)
    return np.ascontiguousarray(np.sort(matrix, axis=0)[places].T)


def ranks(matrix: np.ndarray, quantiles: np.ndarray) -> np.ndarray:
    """Each value's place among its column's quantiles, strictly between 0 and 1. Ties take the middle place."""
    places = [
        edges.searchsorted(values, "left") + edges.searchsorted(values, "right")
        for edges, values in zip(quantiles, matrix.T, strict=True)
    ]
    return (np.column_stack(places) + 1) / (2 * quantiles.shape[1] + 2)
