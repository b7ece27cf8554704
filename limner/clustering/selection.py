"""Which drawings enter a run, and with which values."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from limner.blocks import BLOCKS, Block
from limner.clustering.settings import FilterValue, RunSettings
from limner.errors import InputError
from limner.feature_table import FeatureTable

FEWEST_DRAWINGS = 3
LARGEST_VALUE = 1e100  # Its square, summed over any table, is still a float.


@dataclass(frozen=True)
class Selection:
    rows: np.ndarray
    """Rows of the table that have every block, rising."""
    left_out: dict[int, str]
    blocks: dict[str, dict[str, np.ndarray]]
    """Each block's columns on those rows. Colours are shares."""


def select(table: FeatureTable, settings: RunSettings, excluded: Mapping[int, str]) -> Selection:
    """Keep the rows that are not excluded and have every chosen block. Each other row gets its first reason."""
    if table.recipe not in (None, settings.recipe):
        raise InputError(
            f"These features were measured by the {table.recipe} recipe, so they cannot be clustered by the "
            f"{settings.recipe} one. Use the {table.recipe} recipe, or measure the drawings again.",
            "recipe",
        )
    left_out = {int(row): reason for row, reason in excluded.items()}
    blocks = {name: _columns(table, BLOCKS[name], settings) for name in settings.blocks}
    for name, columns in blocks.items():
        for row, reason in _gaps(BLOCKS[name], columns).items():
            left_out.setdefault(row, f"{BLOCKS[name].label}: {reason}")
    rows = np.delete(np.arange(len(table)), list(left_out))
    if len(rows) < FEWEST_DRAWINGS:
        reasons = "".join(f" Left out: {count} ({reason})." for reason, count in Counter(left_out.values()).items())
        raise InputError(
            f"Too few drawings: a run needs at least {FEWEST_DRAWINGS}, and this one has {len(rows)}.{reasons}"
        )
    kept = {name: {column: values[rows] for column, values in columns.items()} for name, columns in blocks.items()}
    if "colour" in kept:
        # Shares, so that drawings scanned at different sizes weigh equally.
        total = np.sum(list(kept["colour"].values()), axis=0)
        kept["colour"] = {column: counts / total for column, counts in kept["colour"].items()}
    return Selection(rows, dict(sorted(left_out.items())), kept)


def lacking(table: FeatureTable, block: Block, settings: RunSettings) -> dict[int, str]:
    """The rows that this block would keep out of a run, with reasons."""
    return _gaps(block, _columns(table, block, settings))


def _gaps(block: Block, columns: dict[str, np.ndarray]) -> dict[int, str]:
    total = np.sum(list(columns.values()), axis=0)
    gaps = dict.fromkeys(np.flatnonzero(np.isnan(total)).tolist(), block.missing)
    if block.geometry == "chi-square":
        reason = block.missing if block.name == "colour" else "every count is zero"
        gaps |= dict.fromkeys(np.flatnonzero(total == 0).tolist(), reason)
    return gaps


def _columns(table: FeatureTable, block: Block, settings: RunSettings) -> dict[str, np.ndarray]:
    names = block.columns_in(table.columns)
    if settings.recipe == "corrected":
        names = tuple(name for name in names if name != "colour_white")
    if not names:
        raise InputError(f"The {block.name} block needs columns that start with “{block.name}_”.", "blocks")
    if absent := [f"“{name}”" for name in names if name not in table.columns]:
        raise InputError(f"The table has no column {', '.join(absent)}, which the {block.name} block needs.", "blocks")
    for name in names:
        values = table.columns[name]
        faults = {"which is too large": np.abs(values) > LARGEST_VALUE}
        if block.geometry == "chi-square":
            faults["and a count cannot be negative"] = values < 0
        for fault, found in faults.items():
            if found.any():
                row = found.argmax()
                raise InputError(f"“{name}” is {values[row]:g} for the drawing “{table.drawings[row]}”, {fault}.")
    return {name: table.columns[name] for name in names}


def outside_filter(table: FeatureTable, conditions: Mapping[str, FilterValue | list[FilterValue]]) -> dict[int, str]:
    """The rows that a filter on the table's own columns leaves out, with reasons. None matches an empty cell."""
    variables: dict[str, list[str] | np.ndarray] = {"drawing": table.drawings, **table.text, **table.columns}
    excluded: dict[int, str] = {}
    for variable, wanted in conditions.items():
        if variable not in variables:
            raise InputError(f"The filter uses “{variable}”, and the table has no such column.", "filter")
        accepted = {_comparable(value) for value in (wanted if isinstance(wanted, list) else [wanted])}
        for row, cell in enumerate(variables[variable]):
            if _comparable(cell) not in accepted:
                excluded.setdefault(row, f"Outside the filter on {variable}")
    return excluded


def _comparable(value: FilterValue) -> str:
    """One spelling for 3, 3.0 and "3", and for "Female" and "female"."""
    if value is None or value != value:
        return ""
    return str(value).strip().casefold().removesuffix(".0")
