"""What a finished run read and found. Only erasing a drawing or deleting a variable ever changes it."""

from collections.abc import Collection
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from io import BytesIO
from typing import Any
from uuid import UUID, uuid4

import numpy as np
import orjson

from analysis.levels import Levels, levels_of
from analysis.measuring import EVERYDAY
from analysis.models import Run, StoredSnapshot
from limner.blocks import BLOCKS
from limner.clustering import Clustering
from limner.clustering.mds import axis_correlations
from limner.complexity import SUBSETS
from limner.feature_table import FeatureTable, is_feature
from limner.recipes import Recipe


@dataclass(frozen=True)
class Inputs:
    """A row for each drawing that a run considered. An erased drawing leaves an empty row, whose id is 0."""

    ids: np.ndarray
    table: FeatureTable
    """The run's blocks, and the descriptive ones. Drawings are named by their neutral ids."""
    variables: dict[str, list[Any]]
    """All of them: show a member only those in `variables_for`."""

    def without(self, rows: Collection[int]) -> Inputs:
        gone = np.isin(np.arange(len(self.ids)), list(rows))

        def blanked(values: list[Any], blank: Any) -> list[Any]:
            return [blank if erased else value for value, erased in zip(values, gone.tolist(), strict=True)]

        columns = {name: np.where(gone, np.nan, values) for name, values in self.table.columns.items()}
        table = replace(self.table, drawings=blanked(self.table.drawings, ""), columns=columns)
        variables = {key: blanked(values, None) for key, values in self.variables.items()}
        return Inputs(np.where(gone, 0, self.ids), table, variables)

    def to_bytes(self) -> bytes:
        names = {"drawings": self.table.drawings, "recipe": self.table.recipe, "columns": list(self.table.columns)}
        facts = np.frombuffer(orjson.dumps({**names, "variables": self.variables}), np.uint8)
        archive = BytesIO()
        np.savez(archive, ids=self.ids, facts=facts, features=np.array(list(self.table.columns.values())))
        return archive.getvalue()

    @classmethod
    def from_bytes(cls, data: bytes) -> Inputs:
        with np.load(BytesIO(data), allow_pickle=False) as archive:
            facts = orjson.loads(archive["facts"].tobytes())
            recipe: Recipe = facts["recipe"]
            columns = dict(zip(facts["columns"], archive["features"], strict=True))
            return cls(archive["ids"], FeatureTable(facts["drawings"], columns, recipe), facts["variables"])


@dataclass(frozen=True)
class Snapshot:
    inputs: Inputs
    result: Clustering
    """Its `rows` and `left_out` are rows of the inputs."""
    _levels: dict[str, Levels] = field(default_factory=dict)
    _typicality: dict[int, np.ndarray] = field(default_factory=dict)

    @staticmethod
    def of(run: Run) -> Snapshot:
        """Requests share what this returns, so never change it."""
        return _load(run.pk, run.snapshot_stamp)

    @cached_property
    def ids(self) -> np.ndarray:
        """The drawings in the run, in the order of the result's arrays."""
        return self.inputs.ids[self.result.rows]

    def levels(self, key: str) -> Levels:
        """Of a variable or a feature. No variable is named like a feature."""
        if key not in self._levels:
            if key in self.inputs.variables:
                values = self.inputs.variables[key]
                self._levels[key] = levels_of(key, [values[row] for row in self.result.rows.tolist()])
            else:
                numbers = [None if value != value else value for value in self._feature(key).tolist()]
                self._levels[key] = levels_of(
                    key, numbers, ("{:.1%}" if key.startswith("colour_") else "{:.3g}").format
                )
        return self._levels[key]

    @cached_property
    def features(self) -> list[str]:
        """Those that some drawing in the run has."""
        columns, rows = self.inputs.table.columns, self.result.rows
        unused = "colour_white" if self.result.settings.recipe == "corrected" else ""
        return [name for name in columns if name != unused and not np.isnan(columns[name][rows]).all()]

    @cached_property
    def described(self) -> Clustering:
        """The result, with features that a reader can picture in place of the slow blocks' hundreds of columns.

        Those are the everyday features that every drawing has, and the complexity of the whole image.
        """
        result = self.result
        slow = tuple(f"{name}_" for name in result.settings.blocks if BLOCKS[name].on_request)
        if not slow or not len(result.rows):
            return result
        everyday = [name for name in self.features if name.partition("_")[0] in EVERYDAY and is_feature(name)]
        features = {name: values for name in everyday if not np.isnan(values := self._feature(name)).any()}
        features |= {
            name: values for name, values in result.features.items() if name in SUBSETS[41] or not name.startswith(slow)
        }
        if not features:
            return result
        # Erasures move the mean of those that are left.
        centred = result.coordinates - result.coordinates.mean(axis=0)
        correlations = axis_correlations(np.column_stack(list(features.values())), centred).tolist()
        return replace(result, features=features, axis_correlations=dict(zip(features, correlations, strict=True)))

    def _feature(self, name: str) -> np.ndarray:
        """Colours are shares, as in a run."""
        columns, rows = self.inputs.table.columns, self.result.rows
        if not name.startswith("colour_"):
            return columns[name][rows]
        total = np.sum([columns[other][rows] for other in self.features if other.startswith("colour_")], axis=0)
        return columns[name][rows] / np.where(total > 0, total, np.nan)

    def typicality_ranks(self, clusters: int) -> np.ndarray:
        if clusters not in self._typicality:
            self._typicality[clusters] = self.result.typicality_ranks(clusters)
        return self._typicality[clusters]

    def without(self, drawing_ids: Collection[int]) -> Snapshot:
        rows = np.flatnonzero(np.isin(self.inputs.ids, list(drawing_ids))).tolist()
        return Snapshot(self.inputs.without(rows), self.result.without(rows)) if rows else self

    def without_variables(self, keys: Collection[str]) -> Snapshot:
        kept = {key: values for key, values in self.inputs.variables.items() if key not in keys}
        return Snapshot(replace(self.inputs, variables=kept), self.result)

    def save(self, run: Run) -> None:
        # An erasure may have taken a child's id out of the run's filter or name.
        run.refresh_from_db(fields=["settings"])
        typed = {key: run.settings[key] for key in ("name", "filter")}
        result = replace(self.result, settings=replace(self.result.settings, **typed))
        StoredSnapshot(run=run, inputs=self.inputs.to_bytes(), result=result.to_bytes()).save()
        run.summary, run.snapshot_stamp = result.summary(), uuid4()
        run.save(update_fields=["summary", "snapshot_stamp"])
        forget_loaded()


def forget_loaded() -> None:
    _load.cache_clear()


@lru_cache(maxsize=3)
def _load(run: int, stamp: UUID | None) -> Snapshot:
    """The explorer asks at every click, and a large snapshot is slow to read."""
    stored = StoredSnapshot.objects.get(run=run)
    return Snapshot(Inputs.from_bytes(bytes(stored.inputs)), Clustering.from_bytes(bytes(stored.result)))
