"""The map of a view, and its filters with their counts."""

from typing import Any

import numpy as np

from analysis.explorer.composition import telling_variables
from analysis.explorer.view import View
from drawings.variables import STANDARD
from limner.blocks import column_label
from limner.figures import Figure, map_figure

MOST_LEVELS = 1000


def map_of(view: View) -> dict[str, Any]:
    asked = view.query.get("more-filters", "").split(",")
    wanted = {*usual_filters(view), *view.conditions, *asked}
    return {
        "figure": _figure(view),
        "clusters": view.clusters,
        "drawings": len(view.labels),
        "shown": int(view.shown.sum()),
        "selected": int(view.selected.sum()),
        "filters": [_filter(view, key) for key in view.variables if key in wanted],
    }


def usual_filters(view: View) -> set[str]:
    """Those that split the drawings. A standard variable counts even if it only tells the known from the unknown."""
    standard = (each.key for each in STANDARD if np.count_nonzero(view.snapshot.levels(each.key).sizes) > 1)
    return {*standard, *telling_variables(view)}


def _figure(view: View) -> Figure:
    colouring = None
    if key := view.query.get("colour-by"):
        view.choice("colour-by", [*view.variables, *view.snapshot.features], "")
        colouring = view.snapshot.levels(key).colouring(view.variables.get(key) or column_label(key))
    return map_figure(
        view.result,
        view.clusters,
        axes=view.axes,
        shown=view.shown,
        selected=view.selected,
        names=view.names,
        colouring=colouring,
        ids=view.snapshot.ids,
    )


def _filter(view: View, key: str) -> dict[str, Any]:
    """Each count is what ticking that value alone would show, given the other filters."""
    levels = view.snapshot.levels(key)
    counts, chosen = levels.counts(view.shown_but_for(key)), view.conditions.get(key, [])
    listed = np.sort(np.argsort(-levels.sizes, kind="stable")[:MOST_LEVELS])
    values = [
        {"value": levels.tokens[code], "label": levels.labels[code], "count": counts[code]}
        for code in listed.tolist()
        if levels.sizes[code]
    ]
    # An address can name a value that is not listed, and it must be possible to untick it.
    for token in sorted(set(chosen) - {value["value"] for value in values}):
        count = int((view.passes(key, [token]) & view.shown_but_for(key)).sum())
        values.append({"value": token, "label": token, "count": count})
    return {"key": key, "label": view.variables[key], "values": values}
