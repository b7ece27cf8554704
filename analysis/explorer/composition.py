"""Who is in each cluster of a view."""

from collections.abc import Iterator

import numpy as np

from analysis.explorer.view import View
from drawings.variables import AGE
from limner import figures
from limner.clustering import Composition

FEW_GROUPS = 8


def telling_variables(view: View) -> Iterator[str]:
    """Those that split the run's drawings into a few groups, and the country however many there are."""
    for key in view.variables:
        groups = len(view.snapshot.levels(key).tokens) - 1
        if key != AGE.key and groups > 1 and (groups <= FEW_GROUPS or key == "country"):
            yield key


def composed_by(view: View) -> str:
    return view.choice("compose-by", view.variables, next(telling_variables(view), "sex"))


def composition(view: View, key: str) -> Composition:
    """Groups are balanced over all that the filters leave. Balancing within a lasso would hide what it caught."""
    levels, clusters = view.snapshot.levels(key), view.clusters
    rows = np.where(view.selected, view.labels - 1, clusters)[view.shown].astype(np.int64)
    cells = np.bincount(
        rows * len(levels.tokens) + levels.codes[view.shown], minlength=(clusters + 1) * len(levels.tokens)
    )
    whole = Composition.of_table(levels.labels[:-1], cells.reshape(clusters + 1, -1))
    # Rare groups are merged only now, so that each has been balanced for its own size.
    places, names = levels.merged
    merging = places[:, None] == np.arange(len(names))
    counts, shares = np.array(whole.counts[:-1], int) @ merging, np.array(whole.shares[:-1]) @ merging
    return Composition(names, counts.tolist(), shares.tolist(), whole.unknown[:-1])


def composition_figure(view: View, key: str, *, balanced: bool) -> figures.Figure:
    found = composition(view, key)
    figure = figures.composition_figure(
        found, balanced=balanced, names=view.names, colours=view.snapshot.levels(key).colours
    )
    rows = [
        [label, *cell]
        for label, (counts, shares, unknown) in enumerate(
            zip(found.counts, found.shares, found.unknown, strict=True), 1
        )
        for cell in (*zip(found.groups, counts, shares, strict=True), ("unknown", unknown, None))
    ]
    return figure | {"table": [["cluster", view.variables[key], "drawings", "balanced_share"], *rows]}
