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
    columns, gaps = {}, {}
    for block in (name for name in {**BLOCKS, **measuring.MEASURED} if name in wanted):
        if block in marked.MARK_BLOCKS:
            outcomes = [from_marks[pk][block] if pk in from_marks else marked.NOT_ANNOTATED for pk in codes]
            names = marked.mark_columns(block, marked.scheme_of(study, subject))
        else:
            stored = _stored(drawings, block, recipe)
            outcomes = [stored.get(pk, NOT_MEASURED) for pk in codes]
            names = _measured_columns(block, outcomes)
        gaps[block] = {row: outcome for row, outcome in enumerate(outcomes) if isinstance(outcome, str)}
        rows = [[None] * len(names) if isinstance(row, str) else list(map(row.get, names)) for row in outcomes]
        columns |= dict(zip(names, np.array(rows, float).reshape(len(codes), len(names)).T, strict=True))
    return StudyFeatures(list(codes), FeatureTable(list(codes.values()), columns, recipe), gaps)


def _stored(drawings: DrawingQuerySet, block: str, recipe: Recipe) -> dict[int, marked.Outcome]:
    rows = measuring.current(block, recipe).filter(drawing__in=drawings.values("pk"))
    # Django's own JSON decoding would take most of the time.
    texts = rows.values_list("drawing", "error", Cast("values", TextField()))
    return {drawing: error or orjson.loads(values) for drawing, error, values in texts}


def _measured_columns(name: str, outcomes: list[marked.Outcome]) -> list[str]:
    block = measuring.MEASURED[name]
    first = next((outcome for outcome in outcomes if not isinstance(outcome, str)), {})
    return [*block.columns_in(sorted(first)), *block.extras]
