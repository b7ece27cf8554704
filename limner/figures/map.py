"""The MDS map."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from limner.blocks import column_label
from limner.clustering import Clustering
from limner.figures.style import (
    FADED,
    INK,
    LEGEND,
    Figure,
    axis,
    cluster_colour,
    cluster_symbol,
    cluster_title,
    figure,
    plain,
)

MOST_SVG_POINTS = 10_000
NOTABLE_CORRELATION = 0.4
LONGEST_MEANING = 76  # characters, which fit beside the map on a tablet
DOT_PLOT_BINS = (20, 80)
LARGEST_DOT = 40


@dataclass(frozen=True)
class Colouring:
    """Groups to colour the map by. `codes` gives each drawing's place in the three lists."""

    title: str
    codes: np.ndarray
    names: list[str]
    colours: list[str]
    symbols: list[str]


def map_figure(
    result: Clustering,
    clusters: int | None = None,
    *,
    axes: tuple[int, int] = (0, 1),
    shown: np.ndarray | None = None,
    selected: np.ndarray | None = None,
    names: Mapping[int, str] | None = None,
    colouring: Colouring | None = None,
    ids: np.ndarray | None = None,
) -> Figure:
    """A trace per cluster, or per group of a `colouring`. Its `customdata` holds `ids`, by default `result.rows`.

    `axes` count from 0. `shown` masks `result.rows`, and hides drawings without moving the others or the frame. Those
    shown but not `selected` come first, in grey. A run with one axis is drawn as a dot plot, and drawings on one spot
    make a larger dot, with a ring for each colour.
    """
    clusters = clusters or result.clusters
    flat, labels = len(result.eigenvalues) == 1, result.partitions[clusters]
    x, y = map_places(result, axes)
    shown = np.ones(len(x), bool) if shown is None else shown
    selected = shown if selected is None else selected
    groups = colouring or _by_cluster(labels, clusters, names or {})
    layers = [
        (selected & (groups.codes == code), {"name": name} | ({} if colouring else {"cluster": code + 1}), style)
        for code, (name, *style) in enumerate(zip(groups.names, groups.colours, groups.symbols, strict=True))
    ]
    if (faded := shown & ~selected).any():
        layers.insert(0, (faded, {"name": "Not selected", "faded": True}, [FADED, "circle"]))
    size = float(np.interp(np.log10(max(len(x), 1)), [2, 3, 4, 5], [10, 7, 4, 2]))
    spots = np.unique(x + 1j * y, return_inverse=True)[1]
    sharing = np.bincount(spots[shown], minlength=len(x))
    uncovered, traces = sharing.copy(), []
    for members, meta, (colour, symbol) in layers:
        name, here = plain(meta["name"]), spots[members]
        outline = {"color": "#fff", "width": 0.5 if size > 5 else 0}
        marker = {"color": colour, "symbol": symbol, "size": size, "opacity": 0.85, "line": outline}
        trace = {
            "type": "scatter" if shown.sum() <= MOST_SVG_POINTS else "scattergl",
            "mode": "markers",
            "name": f"{name} ({members.sum():,})",
            "x": x[members].tolist(),
            "y": y[members].tolist(),
            "customdata": (result.rows if ids is None else ids)[members].tolist(),
            "marker": marker,
            "meta": meta,
            "hovertemplate": f"{name}<extra></extra>",
        }
        if (sharing[here] > 1).any():
            whole = np.minimum(size * np.cbrt(sharing[here]), LARGEST_DOT)
            marker["size"] = (whole * np.sqrt(uncovered[here] / sharing[here])).round(1).tolist()
            trace |= {"text": sharing[here].tolist(), "hovertemplate": name + "<br>%{text} on this spot<extra></extra>"}
        uncovered -= np.bincount(here, minlength=len(x))
        traces.append(trace)
    in_clusters = {label: selected & (labels == label) for label in range(1, clusters + 1) if not colouring}
    badges = [_badge(label, x[members], y[members], flat) for label, members in in_clusters.items() if members.any()]
    if flat:
        vertical = axis("Drawings, stacked", range=[0, 1.15 * float(y.max(initial=1)) + 1])
    else:
        vertical = axis(axis_title(result, axes[1]), range=_frame(y), scaleanchor="x")
    return figure(
        traces,
        height=420 if flat else 600,
        xaxis=axis(axis_title(result, 0 if flat else axes[0]), range=_frame(x)),
        yaxis=vertical,
        annotations=badges,
        showlegend=True,
        legend={**LEGEND, "itemsizing": "constant", "title": {"text": plain(groups.title)}},
        hovermode="closest",
    )


def map_places(result: Clustering, axes: tuple[int, int]) -> tuple[np.ndarray, np.ndarray]:
    """Where the map draws each drawing."""
    if len(result.eigenvalues) == 1:
        return result.coordinates[:, 0].round(5), _stack_heights(result.coordinates[:, 0])
    return result.coordinates[:, axes[0]].round(5), result.coordinates[:, axes[1]].round(5)


def axis_title(result: Clustering, index: int) -> str:
    """An axis's share of the inertia, and the two features that follow it most closely, if there is room for both."""
    correlations = {name: values[index] for name, values in result.axis_correlations.items()}
    closest = sorted(correlations, key=lambda name: -abs(correlations[name]))[:2]
    told = [
        f"{plain(column_label(name))} (r = {correlations[name]:+.2f})".replace("(r = -", "(r = −")
        for name in closest
        if abs(correlations[name]) >= NOTABLE_CORRELATION
    ]
    meaning = both if len(both := "; ".join(told)) <= LONGEST_MEANING else told[0]
    title = f"Axis {index + 1} ({result.inertia_shares[index]:.0%} of the inertia)"
    return f'{title}<br><span style="font-size:12px">{meaning}</span>' if meaning else title


def _by_cluster(labels: np.ndarray, clusters: int, names: Mapping[int, str]) -> Colouring:
    numbers = range(1, clusters + 1)
    titles = [cluster_title(label, names) for label in numbers]
    return Colouring("", labels - 1, titles, [*map(cluster_colour, numbers)], [*map(cluster_symbol, numbers)])


def _stack_heights(x: np.ndarray) -> np.ndarray:
    """Each value's place in its bin of a histogram."""
    count = int(np.clip(2 * np.sqrt(len(x)), *DOT_PLOT_BINS))
    bins = np.digitize(x, np.histogram_bin_edges(x, count)[1:-1])
    order = np.argsort(bins, kind="stable")
    heights = np.empty(len(x))
    heights[order] = np.arange(1, len(x) + 1) - np.searchsorted(bins[order], bins[order])
    return heights


def _frame(values: np.ndarray) -> list[float]:
    low, high = float(values.min(initial=0)), float(values.max(initial=0))
    margin = 0.07 * (high - low) or 1
    return [low - margin, high + margin]


def _badge(label: int, x: np.ndarray, y: np.ndarray, flat: bool) -> dict[str, Any]:
    """The cluster's number on the map, so that colour is never the only cue."""
    # Above a dot plot's stack or a single spot, where the number would hide the dots.
    above = flat or not (np.ptp(x) or np.ptp(y))
    return {
        "x": float(x.mean()),
        "y": float(y.max() if above else y.mean()),
        "yshift": 24 * above,
        "text": f"<b> {label} </b>",
        "showarrow": False,
        "font": {"color": INK},
        "bgcolor": "rgba(255,255,255,0.92)",
        "bordercolor": cluster_colour(label),
        "borderwidth": 2,
    }
