"""A study's features as one table, from stored measurements and the annotations that count."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import orjson
from django.db.models import TextField
from django.db.models.functions import Cast

from analysis import marked, measuring
from drawings.models import DrawingQuerySet
from limner.blocks import BLOCKS
from limner.feature_table import FeatureTable
from limner.recipes import Recipe
from studies.models import Study

DESCRIPTIVE = (*measuring.EVERYDAY, *marked.MARK_BLOCKS)
"""The blocks that cost next to nothing to have at hand."""
NOT_MEASURED = "not measured yet"

Cells = list[float | None] | np.ndarray | str
"""A drawing's values in the order of a block's columns, or why it has none."""


@dataclass(frozen=True)
class StudyFeatures:
    ids: list[int]
    table: FeatureTable
    """A row for each id. Drawings are named by their neutral ids."""
    gaps: dict[str, dict[int, str]]
    """For each block, the rows that it has no values for, and why. A blank sheet shows as NaN only."""

    def excluded(self, blocks: Iterable[str]) -> dict[int, str]:
        """The rows that lack any of these blocks, each with its first reason."""
        return {
            row: f"{BLOCKS[block].label}: {reason}"
            for block in reversed(list(blocks))
            for row, reason in self.gaps[block].items()
        }


def read_features(
    study: Study, drawings: DrawingQuerySet, blocks: Iterable[str], recipe: Recipe, subject: str = ""
) -> StudyFeatures:
    """What is known now, in the drawings' order. Nothing is measured here: see `measuring`."""
    codes = dict(drawings.values_list("id", "code"))
    wanted = set(blocks)
    from_marks = marked.mark_features(study, drawings, subject) if wanted & set(marked.MARK_BLOCKS) else {}
    columns: dict[str, np.ndarray] = {}
    gaps = {}
    for block in (name for name in {**BLOCKS, **measuring.MEASURED} if name in wanted):
        if block in marked.MARK_BLOCKS:
            names = marked.mark_columns(block, marked.scheme_of(study, subject))
            found = {pk: _cells(of_drawing[block], names) for pk, of_drawing in from_marks.items()}
            outcomes = [found.get(pk, marked.NOT_ANNOTATED) for pk in codes]
        else:
            names, found = _stored(drawings, block, recipe)
            outcomes = [found.get(pk, NOT_MEASURED) for pk in codes]
        gaps[block] = {row: outcome for row, outcome in enumerate(outcomes) if isinstance(outcome, str)}
        empty = [None] * len(names)
        rows = [empty if isinstance(row, str) else row for row in outcomes]
        columns |= dict(zip(names, np.array(rows, float).reshape(len(codes), len(names)).T, strict=True))
    return StudyFeatures(list(codes), FeatureTable(list(codes.values()), columns, recipe), gaps)


def _stored(drawings: DrawingQuerySet, name: str, recipe: Recipe) -> tuple[list[str], dict[int, Cells]]:
    """A block's columns, and each measured drawing's cells."""
    block, rows = measuring.MEASURED[name], measuring.current(name, recipe).filter(drawing__in=drawings.values("pk"))
    columns, found = list(block.columns), {}
    # Django's own JSON decoding would take most of the time.
    for drawing, error, text in rows.values_list("drawing", "error", Cast("values", TextField())).iterator():
        values = orjson.loads(text)
        columns = columns or list(block.columns_in(sorted(values)))
        cells = _cells(error or values, [*columns, *block.extras])
        # Hundreds of Python floats for each drawing would take gigabytes in a large study.
        found[drawing] = np.array(cells, float) if block.on_request and not error else cells
    return [*columns, *block.extras], found


def _cells(outcome: marked.Outcome, columns: list[str]) -> Cells:
    return outcome if isinstance(outcome, str) else list(map(outcome.get, columns))
