"""A finished run."""

import json
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, fields, replace
from io import BytesIO
from math import isfinite
from typing import Any, Literal

import numpy as np

from limner.clustering.geometry import varies
from limner.clustering.settings import RunSettings

DISTINCT = "distinct groups"
CONTINUUM = "slices of a continuum"
SUMMARY_AXES = 10


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Clustering:
    """Clusters and a map of n drawings. Per-drawing arrays follow `rows`; c is a number of clusters."""

    settings: RunSettings
    rows: np.ndarray
    """The rows of the feature table that are in the run, rising."""
    left_out: dict[int, str]
    """Every other row, with the reason."""
    features: dict[str, np.ndarray]
    """The columns that the run used. Colours are shares."""
    partitions: dict[int, np.ndarray]
    """For c from 1 to one past the last on offer: labels from 1, by falling size."""
    within: dict[int, float]
    """w_c for the same c. The mixture's inertia is 1, so w_1 = n."""
    hartigan: dict[int, float]
    hartigan_choice: int
    hartigan_fallback: bool
    silhouette: dict[int, float]
    silhouette_choice: int
    clusters: int
    """The number chosen. Hartigan's rule can choose 1."""
    coordinates: np.ndarray
    """(n, axes), with every axis, so that distances between rows are exact. There may be only one."""
    eigenvalues: np.ndarray
    axis_correlations: dict[str, list[float]]
    """Each feature's Pearson correlation with each axis."""
    stability: dict[int, list[float]]
    """For c from 1 to the last on offer: each cluster's mean Jaccard overlap over resamples."""
    verdicts: dict[int, str]
    """For the same c: "distinct groups" or "slices of a continuum"."""

    def __repr__(self) -> str:
        return f"<Clustering: {len(self.rows)} drawings, {self.clusters} clusters, {self.verdict}>"

    @property
    def offered(self) -> list[int]:
        """The numbers of clusters to choose from: 2 to `max_clusters`, or fewer if the drawings allow no more."""
        return list(self.silhouette)

    @property
    def analysed(self) -> int:
        """How many drawings the run was computed on. `rows` has fewer once some are erased."""
        return round(self.within[1])

    @property
    def labels(self) -> np.ndarray:
        return self.partitions[self.clusters]

    @property
    def verdict(self) -> str:
        return self.verdicts[self.clusters]

    @property
    def chosen_by(self) -> Literal["user", "silhouette", "hartigan"]:
        if self.settings.clusters:
            return "user"
        return "silhouette" if self.settings.recipe == "corrected" else "hartigan"

    @property
    def inertia_shares(self) -> np.ndarray:
        return self.eigenvalues / self.eigenvalues.sum()

    def sizes(self, clusters: int | None = None) -> list[int]:
        c = clusters or self.clusters
        return np.bincount(self.partitions[c], minlength=c + 1)[1:].tolist()

    def profiles(self, clusters: int | None = None) -> dict[str, list[float]]:
        """Each feature's mean in each cluster; NaN for a cluster whose drawings have all been erased."""
        c = clusters or self.clusters
        sizes = [size or np.nan for size in self.sizes(c)]
        return {
            name: (np.bincount(self.partitions[c], values, c + 1)[1:] / sizes).tolist()
            for name, values in self.features.items()
        }

    def deviations(self, clusters: int | None = None, among: Clustering | None = None) -> dict[str, list[float]]:
        """The profiles in standard deviations from the mean of all drawings, or `among`; 0 for a constant feature."""
        deviations = {}
        for name, means in self.profiles(clusters).items():
            values = (among or self).features[name]
            centre, spread = (values.mean(), values.std()) if len(values) and varies(values) else (0, np.inf)
            deviations[name] = ((np.array(means) - centre) / spread).tolist()
        return deviations

    def typicality_ranks(self, clusters: int | None = None) -> np.ndarray:
        """Each drawing's rank in its cluster, as a share of the cluster: 0 is the nearest to the centroid."""
        labels, ranks = self.partitions[clusters or self.clusters], np.empty(len(self.rows))
        for label in np.unique(labels):
            members = np.flatnonzero(labels == label)
            offsets = self.coordinates[members] - self.coordinates[members].mean(axis=0)
            ranks[members[np.argsort((offsets**2).sum(axis=1), kind="stable")]] = np.arange(len(members)) / len(members)
        return ranks

    def with_clusters(self, clusters: int) -> Clustering:
        """The same run, as if this number of clusters had been asked for."""
        if clusters == self.clusters:
            return self
        return replace(self, clusters=clusters, settings=replace(self.settings, clusters=clusters))

    def summary(self) -> dict[str, Any]:
        """All that is not per drawing, safe for JSON. An infinite Hartigan index is None."""
        return {
            "clusters": self.clusters,
            "chosen_by": self.chosen_by,
            "verdict": self.verdict,
            "drawings": len(self.rows),
            "left_out": dict(Counter(self.left_out.values()).most_common()),
            "settings": self.settings.as_dict(),
            "offered": self.offered,
            "within": {str(c): w for c, w in self.within.items()},
            "hartigan": {str(c): index if isfinite(index) else None for c, index in self.hartigan.items()},
            "hartigan_choice": self.hartigan_choice,
            "hartigan_fallback": self.hartigan_fallback,
            "silhouette": {str(c): value for c, value in self.silhouette.items()},
            "silhouette_choice": self.silhouette_choice,
            "sizes": {str(c): self.sizes(c) for c in self.stability},
            "stability": {str(c): list(values) for c, values in self.stability.items()},
            "verdicts": {str(c): verdict for c, verdict in self.verdicts.items()},
            "eigenvalues": self.eigenvalues.tolist(),
            "inertia_shares": self.inertia_shares.tolist(),
            "axis_correlations": {name: values[:SUMMARY_AXES] for name, values in self.axis_correlations.items()},
        }

    def without(self, rows: Iterable[int]) -> Clustering:
        """Forget these rows of the table. The others keep their row numbers, clusters and places on the map."""
        erased = set(rows)
        left_out = {row: reason for row, reason in self.left_out.items() if row not in erased}
        return replace(self.only(~np.isin(self.rows, list(erased))), left_out=left_out)

    def only(self, kept: np.ndarray) -> Clustering:
        """The drawings that a mask or an index of `rows` picks, in the same clusters and places."""
        return replace(
            self,
            rows=self.rows[kept],
            features={name: values[kept] for name, values in self.features.items()},
            partitions={c: labels[kept] for c, labels in self.partitions.items()},
            coordinates=self.coordinates[kept],
        )

    def to_bytes(self) -> bytes:
        """A NumPy archive of plain arrays, one of which is JSON. Nothing is pickled."""
        facts = {field.name: getattr(self, field.name) for field in fields(self)}
        arrays = {name: facts.pop(name) for name in _ARRAYS}
        for name in _STACKS:
            arrays[name], facts[name] = np.stack(list(facts[name].values())), list(facts[name])
        facts |= {name: list(facts[name].items()) for name in _NUMBERED} | {"settings": self.settings.as_dict()}
        archive = BytesIO()
        np.savez(archive, facts=np.frombuffer(json.dumps(facts).encode(), np.uint8), **arrays)
        return archive.getvalue()

    @classmethod
    def from_bytes(cls, data: bytes) -> Clustering:
        with np.load(BytesIO(data), allow_pickle=False) as archive:
            facts = json.loads(archive["facts"].tobytes())
            facts |= {name: archive[name] for name in _ARRAYS}
            facts |= {name: dict(zip(facts[name], archive[name], strict=True)) for name in _STACKS}
        facts |= {name: dict(facts[name]) for name in _NUMBERED}
        # Not parsed again: an old run must still open after the blocks or the limits have changed.
        return cls(**facts | {"settings": RunSettings(**facts["settings"])})


_ARRAYS = ("rows", "coordinates", "eigenvalues")
_STACKS = ("features", "partitions")
_NUMBERED = ("left_out", "within", "hartigan", "silhouette", "stability", "verdicts")  # JSON has no integer keys.
