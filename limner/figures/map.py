"""The MDS map."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from limner.blocks import column_label
from limner.clustering import Clustering
from limner.figures.style import INK, Figure, axis, cluster_colour, cluster_symbol, figure, plain

MOST_SVG_POINTS = 10_000
NOTABLE_CORRELATION = 0.4
DOT_PLOT_BINS = 80


def map_figure(
    result: Clustering,
    clusters: int | None = None,
    *,
    axes: tuple[int, int] = (0, 1),
    shown: np.ndarray | None = None,
    names: Mapping[int, str] | None = None,
) -> Figure:
    """A trace per cluster, whose `customdata` is each drawing's row in the feature table.

    `axes` count from 0. `shown` masks `result.rows`, and hides drawings without moving the others or the frame.
    A run with one axis is drawn as a dot plot, and drawings on one spot make a larger dot.
    """
    clusters = clusters or result.clusters
    flat = len(result.eigenvalues) == 1
    x, y = map_places(result, axes)
    shown = np.ones(len(x), bool) if shown is None else shown
    size = float(np.interp(np.log10(max(len(x), 1)), [2, 3, 4, 5], [10, 7, 4, 2]))
    traces, badges = [], []
    for label in range(1, clusters + 1):
        members = shown & (result.partitions[clusters] == label)
        name = plain((names or {}).get(label) or f"Cluster {label}")
        trace = _dots(x[members], y[members], label, size)
        traces.append(
            trace
            | {
                "type": "scatter" if shown.sum() <= MOST_SVG_POINTS else "scattergl",
                "name": f"{name} ({members.sum():,})",
                "customdata": result.rows[members].tolist(),
                "hovertemplate": name + ("<br>%{text} on this spot" if "text" in trace else "") + "<extra></extra>",
            }
        )
        if members.any():
            # Above a dot plot's stack or a single spot, where the number would hide the dots.
            above = flat or not (np.ptp(x[members]) or np.ptp(y[members]))
            height = y[members].max() if above else y[members].mean()
            badges.append(_badge(label, float(x[members].mean()), float(height), 24 * above))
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
        legend={"orientation": "h", "yanchor": "bottom", "y": 1.02, "itemsizing": "constant", "maxheight": 120},
        hovermode="closest",
    )


def map_places(result: Clustering, axes: tuple[int, int] = (0, 1)) -> tuple[np.ndarray, np.ndarray]:
    """Each drawing's x and y on the map. With one axis, y is its place in its stack."""
    if len(result.eigenvalues) == 1:
        return result.coordinates[:, 0], _stack_heights(result.coordinates[:, 0])
    return result.coordinates[:, axes[0]], result.coordinates[:, axes[1]]


def axis_title(result: Clustering, index: int) -> str:
    """An axis's share of the inertia, and the two features that follow it most closely."""
    correlations = {name: values[index] for name, values in result.axis_correlations.items()}
    closest = sorted(correlations, key=lambda name: -abs(correlations[name]))[:2]
    meaning = "; ".join(
        f"{plain(column_label(name))} (r = {correlations[name]:+.2f})".replace("(r = -", "(r = −")
        for name in closest
        if abs(correlations[name]) >= NOTABLE_CORRELATION
    )
    title = f"Axis {index + 1} ({result.inertia_shares[index]:.0%} of the inertia)"
    return f'{title}<br><span style="font-size:12px">{meaning}</span>' if meaning else title


def _dots(x: np.ndarray, y: np.ndarray, label: int, size: float) -> dict[str, Any]:
    x, y = x.round(5), y.round(5)
    marker = {
        "color": cluster_colour(label),
        "symbol": cluster_symbol(label),
        "size": size,
        "opacity": 0.85,
        "line": {"color": "#fff", "width": 0.5 if size > 5 else 0},
    }
    trace = {"mode": "markers", "x": x.tolist(), "y": y.tolist(), "marker": marker}
    _, spots, counts = np.unique(x + 1j * y, return_inverse=True, return_counts=True)
    if len(counts) < len(x):
        marker["size"] = np.minimum(size * np.cbrt(counts[spots]), 40).round(1).tolist()
        trace["text"] = counts[spots].tolist()
    return trace


def _stack_heights(x: np.ndarray) -> np.ndarray:
    """Each value's place in its bin of a histogram."""
    bins = np.digitize(x, np.histogram_bin_edges(x, DOT_PLOT_BINS)[1:-1])
    order = np.argsort(bins, kind="stable")
    heights = np.empty(len(x))
    heights[order] = np.arange(1, len(x) + 1) - np.searchsorted(bins[order], bins[order])
    return heights


def _frame(values: np.ndarray) -> list[float]:
    low, high = float(values.min(initial=0)), float(values.max(initial=0))
    margin = 0.07 * (high - low) or 1
    return [low - margin, high + margin]


def _badge(label: int, x: float, y: float, lift: int) -> dict[str, Any]:
    """The cluster's number on the map, so that colour is never the only cue."""
    return {
        "x": x,
        "y": y,
        "yshift": lift,
        "text": f"<b> {label} </b>",
        "showarrow": False,
        "font": {"color": INK},
        "bgcolor": "rgba(255,255,255,0.92)",
        "bordercolor": cluster_colour(label),
        "borderwidth": 2,
    }
