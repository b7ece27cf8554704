"""`limner.classify`: a classification from keyword arguments, for scripts, notebooks and the command."""

from __future__ import annotations  # or inspect.signature fails on what is imported only for types

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from limner.blocks import BLOCKS
from limner.errors import InputError
from limner.feature_table import SCANNER, FeatureTable
from limner.learning import classification
from limner.learning.classification import Classification, Progress
from limner.learning.inputs import blocks_in
from limner.learning.settings import Settings
from limner.learning.units import likely_levels, units_of

if TYPE_CHECKING:
    import pandas as pd


def classify(
    features: FeatureTable | pd.DataFrame | Path | str,
    *,
    target: str,
    blocks: Sequence[str] | None = None,
    model: str = "best",
    metrics: int | None = None,
    groups: Sequence[str] | None = None,
    classes: Sequence[str] | None = None,
    seed: int | None = None,
    progress: Progress = lambda done, step: None,
) -> Classification:
    """Predict the column `target` of a feature table, and score that on held-out drawings.

    `groups` names the columns that drawings are nested in, lowest first. By default these are the columns that are
    named like a child, a class or a school. `blocks` defaults to all the table's pixel blocks.
    """
    table = FeatureTable.of(features)
    known = {name: [cell.strip() or None for cell in cells] for name, cells in table.text.items()}
    levels = likely_levels(known) if groups is None else [groups] if isinstance(groups, str) else list(groups)
    for name in (target, *levels):
        if name not in known:
            choices = ", ".join(other for other in known if other not in SCANNER)
            advice = f"Choose from: {choices}." if choices else "Add a table of labels."
            raise InputError(f"There is no column “{name}” among the variables. {advice}", "target")
    body = {"target": target, "model": model, "metrics": metrics, "classes": classes, "seed": seed}
    chosen = (
        [blocks] if isinstance(blocks, str) else _default_blocks(table, model, metrics) if blocks is None else blocks
    )
    settings = Settings.parse(body | {"blocks": chosen}, default_recipe=table.recipe)
    scanner = [np.array([_number(cell) for cell in known[name]]) for name in SCANNER if name in known]
    return classification.classify(
        table, known[target], settings, units=units_of(known, levels, target), scanner=scanner, progress=progress
    )


def _default_blocks(table: FeatureTable, model: str, metrics: int | None) -> list[str]:
    present = blocks_in(table)
    if not present:
        raise InputError("The table has no features. Measure the drawings with `limner features`.", "blocks")
    if metrics or (model == "paper" and "complexity" in present):
        return ["complexity"]
    # Blocks from marks would leave out every drawing that is not annotated.
    return [name for name in present if BLOCKS[name].measure] or present


def _number(cell: str | None) -> float:
    try:
        return float((cell or "nan").replace(",", "."))
    except ValueError:
        return np.nan
