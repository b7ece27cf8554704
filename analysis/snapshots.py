"""What a finished run read and found. Only an erasure ever changes it."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from io import BytesIO
from typing import Any

import numpy as np
import orjson

from analysis.models import Run, StoredSnapshot
from limner.clustering import Clustering
from limner.feature_table import FeatureTable
from limner.recipes import Recipe


@dataclass(frozen=True)
class Inputs:
    """A row for each drawing that a run considered. An erased drawing leaves an empty row, whose id is 0."""

    ids: np.ndarray
    table: FeatureTable
    """The run's blocks, and the descriptive ones. Drawings are named by their neutral ids."""
    variables: dict[str, list[Any]]
    """All of them: show a member only those in `variables_for`."""

    def without(self, rows: Collection[int]) -> "Inputs":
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
    def from_bytes(cls, data: bytes) -> "Inputs":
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

    @classmethod
    def of(cls, run: Run) -> "Snapshot":
        stored = StoredSnapshot.objects.get(run=run)
        return cls(Inputs.from_bytes(bytes(stored.inputs)), Clustering.from_bytes(bytes(stored.result)))

    def without(self, drawing_ids: Collection[int]) -> "Snapshot":
        rows = np.flatnonzero(np.isin(self.inputs.ids, list(drawing_ids))).tolist()
        return Snapshot(self.inputs.without(rows), self.result.without(rows)) if rows else self

    def save(self, run: Run) -> None:
        StoredSnapshot(run=run, inputs=self.inputs.to_bytes(), result=self.result.to_bytes()).save()
        Run.objects.filter(pk=run.pk).update(summary=self.result.summary())
