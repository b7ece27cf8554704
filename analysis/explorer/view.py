"""Which of a run's drawings someone is looking at, and how. An address holds all of it."""

import re
from collections.abc import Collection
from functools import cached_property
from typing import Any
from urllib.parse import urlencode

import numpy as np
from django.http import QueryDict
from django.utils.text import capfirst

from analysis.models import Run
from analysis.snapshots import Snapshot
from drawings.variables import UNKNOWN, conditions_in, filter_drawings, in_order, variables_for
from limner.errors import InputError
from limner.figures.map import map_places
from limner.figures.style import cluster_title
from studies.access import Access

NEIGHBOURS = 12
MOST_CORNERS = 200
# No variable's key has a hyphen, and the other names are reserved.
PARAMETERS = {
    "clusters": "The number of clusters. The default is the run's own choice.",
    "x": "The horizontal axis, from 1.",
    "y": "The vertical axis, from 1.",
    "cluster": "Select this cluster.",
    "in-lasso": "Select the drawings inside a polygon on those axes: x,y,x,y,…",
    "near-to": f"Select the drawing with this id and its {NEIGHBOURS} nearest neighbours.",
    "also-in": "Select the drawings that are in a cluster of another run: its id, number of clusters and cluster.",
    "colour-by": "A variable or a feature to colour the map by, instead of the clusters.",
    "more-filters": "Variables to count drawings by, besides the usual ones. Separate them with commas.",
    "sort-by": "The gallery's order: typical (the default), unusual, x or y.",
    "compose-by": "The variable of the clusters' composition.",
    "raw-counts": "1 gives the composition as counts, instead of balanced shares.",
}


class View:
    """Filters hide drawings, and a selection picks some of the rest. Masks follow the result's arrays."""

    def __init__(self, access: Access, run: Run, query: QueryDict) -> None:
        self.access, self.run, self.query = access, run, query
        self.snapshot = Snapshot.of(run)
        self.result = self.snapshot.described
        self.variables = {
            variable.key: capfirst(variable.label)
            for variable in variables_for(access)
            if variable.key in self.snapshot.inputs.variables
        }
        self.conditions = conditions_in(query, ignore=(*PARAMETERS, "page", "page_size", "format"))
        self.passing = {key: self.passes(key, tokens) for key, tokens in self.conditions.items()}
        self.clusters = self._number("clusters", self.result.offered, self.result.clusters)
        self.labels = self.result.partitions[self.clusters]
        self.names = run.names_of_clusters(self.clusters)
        axes = range(1, max(len(self.result.eigenvalues), 2) + 1)
        self.axes = self._number("x", axes, 1) - 1, self._number("y", axes, 2) - 1

    @classmethod
    def whole(cls, access: Access, run: Run, clusters: str = "") -> View:
        """All the run's drawings, in this number of clusters or in the run's own."""
        return cls(access, run, QueryDict(urlencode({"clusters": clusters})))

    def choice(self, parameter: str, choices: Collection[str], default: str) -> str:
        value = self.query.get(parameter) or default
        if value not in choices and value != default:
            raise InputError(f"“{value}” is not on offer for “{parameter}” in this run.", parameter)
        return value

    def _number(self, parameter: str, choices: Collection[int], default: int) -> int:
        return int(self.choice(parameter, [str(choice) for choice in choices], str(default)))

    def passes(self, key: str, tokens: list[str]) -> np.ndarray:
        if key not in self.variables:
            raise InputError(f"This run has no variable called “{key}”. Choose from {', '.join(self.variables)}.")
        levels = self.snapshot.levels(key)
        wanted = {token.upper() if key == "country" and len(token) == 2 else token for token in tokens}
        if absent := wanted - set(levels.tokens):
            # A value that no drawing has is no mistake, but one that none could have is refused.
            filter_drawings(self.access, self.access.study.drawings.none(), {key: sorted(absent)})
        passing = np.array([token in wanted for token in levels.tokens])[levels.codes]
        if levels.numbers is not None:
            passing |= np.isin(levels.numbers, [float(token) for token in absent])
        return passing

    def shown_but_for(self, key: str) -> np.ndarray:
        """What the filters on all other variables leave."""
        masks = [mask for other, mask in self.passing.items() if other != key]
        return np.logical_and.reduce([np.ones(len(self.labels), bool), *masks])

    @cached_property
    def shown(self) -> np.ndarray:
        return self.shown_but_for("")

    @cached_property
    def selected(self) -> np.ndarray:
        """The drawings that the gallery, the charts and the downloads are about."""
        selected = self.shown.copy()
        if label := self._number("cluster", range(1, self.clusters + 1), 0):
            selected &= self.labels == label
        if lasso := self.query.get("in-lasso"):
            selected &= _inside(_corners(lasso), *map_places(self.result, self.axes))
        if elsewhere := self.query.get("also-in"):
            selected &= np.isin(self.snapshot.ids, self._members_of(elsewhere))
        if self.distances is not None:
            candidates = np.flatnonzero(selected)
            selected[candidates[np.argsort(self.distances[candidates], kind="stable")[NEIGHBOURS + 1 :]]] = False
        return selected

    @cached_property
    def distances(self) -> np.ndarray | None:
        """Squared, on every axis, from the drawing whose neighbours are wanted. Its own is −1, to put it first."""
        if not (wanted := self.query.get("near-to")):
            return None
        found = np.flatnonzero(self.snapshot.ids == (int(wanted) if re.fullmatch("[0-9]{1,15}", wanted) else 0))
        if not len(found):
            raise InputError("That drawing is not in this run.", "near-to")
        distances = ((self.result.coordinates - self.result.coordinates[found[0]]) ** 2).sum(axis=1)
        distances[found[0]] = -1
        return distances

    def _members_of(self, elsewhere: str) -> np.ndarray:
        if found := re.fullmatch(r"([0-9]{1,15}),([0-9]{1,3}),([0-9]{1,3})", elsewhere):
            pk, clusters, label = map(int, found.groups())
            other = Run.objects.visible_to(self.access).finished().filter(pk=pk).first()
            if other and clusters in (snapshot := Snapshot.of(other)).result.partitions:
                return snapshot.ids[snapshot.result.partitions[clusters] == label]
        raise InputError("The other run has been deleted, or has no such cluster.", "also-in")

    def cluster_name(self, label: int) -> str:
        return cluster_title(label, self.names)

    def filter(self) -> dict[str, list[Any]]:
        """The view's filters as a run's settings give them: the values that pass, among those in this run."""
        wanted = {}
        for key, passing in self.passing.items():
            values = self.snapshot.inputs.variables[key]
            present = in_order(key, (values[row] for row in self.result.rows[passing].tolist()))
            wanted[key] = [UNKNOWN if value is None else value for value in present]
        return wanted


def _corners(text: str) -> np.ndarray:
    try:
        corners = np.array(text.split(","), float).reshape(-1, 2)
    except ValueError:
        corners = np.empty((0, 2))
    if not 3 <= len(corners) <= MOST_CORNERS or not (np.abs(corners) < 1e9).all():
        raise InputError(f"A lasso needs 3 to {MOST_CORNERS} corners, written as x,y,x,y,…", "in-lasso")
    return corners


def _inside(corners: np.ndarray, x: np.ndarray, y: np.ndarray) -> np.ndarray:
    from skimage.measure import points_in_poly

    return points_in_poly(np.column_stack([x, y]), corners)
