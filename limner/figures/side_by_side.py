"""Groups of drawings side by side: what they are made of, and where on the page they sit."""

from collections.abc import Sequence
from math import ceil
from typing import Any

import numpy as np

from limner.figures.style import INK, LEGEND, MUTED, Figure, axis, figure, plain, wrapped
from limner.statistics import Column

Groups = Sequence[tuple[str, np.ndarray]]
"""Each group's name, and which drawings are in it."""

CELLS = 30
BLUR = 0.035  # of the page
MOST_ACROSS = 4
HEAT = [[0, "#fff"], [0.12, "#e4ecf7"], [0.4, "#93b1de"], [0.7, "#3f6bba"], [1, "#16275c"]]


def shares_figure(groups: Groups, parts: Sequence[Column], colours: Sequence[str], title: str) -> Figure | None:
    """Each group's mean of some parts that add up to 1."""
    known = np.all([part.known for part in parts], axis=0)
    groups = [(label, rows & known) for label, rows in groups if (rows & known).any()]
    if not groups:
        return None
    means = np.array([[part.values[rows].mean() for part in parts] for _, rows in groups])
    bars = [
        {
            "type": "bar",
            "orientation": "h",
            "name": plain(part.label),
            "x": shares.tolist(),
            "y": list(range(len(groups))),
            "text": [f"{share:.0%}" if share >= 0.05 else "" for share in shares],
            "textposition": "inside",
            "insidetextanchor": "middle",
            "textangle": 0,
            "marker": {"color": colour, "line": {"color": MUTED if colour == "#fff" else "#fff", "width": 0.5}},
            "hovertemplate": f"{plain(part.label)}: %{{x:.1%}}<extra></extra>",
        }
        for part, colour, shares in zip(parts, colours, means.T, strict=True)
    ]
    drawn = figure(
        bars,
        height=150 + 48 * len(groups),
        barmode="stack",
        margin={"l": 10, "r": 24, "t": 28, "b": 10},
        xaxis=axis(title, tickformat=".0%", range=[0, 1], fixedrange=True),
        yaxis=axis(
            tickvals=list(range(len(groups))),
            ticktext=[f"{wrapped(label, 24)}<br>n = {rows.sum():,}" for label, rows in groups],
            tickfont={"color": INK},
            ticklabelstandoff=8,
            autorange="reversed",
            showgrid=False,
            zeroline=False,
            fixedrange=True,
        ),
        showlegend=True,
        legend={**LEGEND, "y": 1.1 if len(groups) < 4 else 1.05},
    )
    rows = [[label, int(rows.sum()), *row] for (label, rows), row in zip(groups, means.tolist(), strict=True)]
    return {**drawn, "table": [["group", "n", *(part.label for part in parts)], *rows]}


def positions_figure(groups: Groups, x: np.ndarray, y: np.ndarray, page_shape: float) -> Figure | None:
    """A page for each group, shaded on one scale by where its positions fall. `page_shape` is width / height."""
    known = np.isfinite(x) & np.isfinite(y)
    groups = [(label, rows & known) for label, rows in groups if (rows & known).any()]
    if not groups:
        return None
    down = ceil(len(groups) / MOST_ACROSS)
    across = ceil(len(groups) / down)
    centres = ((np.arange(CELLS) + 0.5) / CELLS).round(4).tolist()
    traces, notes = [], []
    table: list[list[Any]] = [["group", "x", "y", "density"]]
    layout: dict[str, Any] = {}
    for index, (label, rows) in enumerate(groups):
        density, suffix = position_density(x[rows], y[rows]).round(3).tolist(), str(index + 1) if index else ""
        axes = {"xaxis": f"x{suffix}", "yaxis": f"y{suffix}"}
        heat = {
            "type": "heatmap",
            "x": centres,
            "y": centres,
            "z": density,
            "coloraxis": "coloraxis",
            "zsmooth": "best",
        }
        mean = {"type": "scatter", "x": [float(x[rows].mean())], "y": [float(y[rows].mean())], "mode": "markers"}
        cross = {"symbol": "cross", "size": 11, "color": "#e76300", "line": {"color": "#fff", "width": 1}}
        traces += [
            {**heat, **axes, "hoverinfo": "skip"},
            {**mean, **axes, "marker": cross, "hovertemplate": "Mean: %{x:.3f}, %{y:.3f}<extra></extra>"},
        ]
        row, column = divmod(index, across)
        frame = {"showline": True, "mirror": True, "linecolor": MUTED, "showgrid": False, "zeroline": False}
        frame |= {"showticklabels": False, "ticks": "", "fixedrange": True, "constrain": "domain"}
        layout[f"xaxis{suffix}"] = {**frame, "range": [0, 1], "anchor": axes["yaxis"]}
        layout[f"xaxis{suffix}"]["domain"] = [(column + 0.03) / across, (column + 0.97) / across]
        layout[f"yaxis{suffix}"] = {**frame, "range": [1, 0], "anchor": axes["xaxis"], "scaleanchor": axes["xaxis"]}
        layout[f"yaxis{suffix}"] |= {"scaleratio": 1 / page_shape, "domain": [1 - (row + 0.84) / down, 1 - row / down]}
        below = {"x": 0.5, "y": 1, "xref": axes["xaxis"], "yref": axes["yaxis"], "yanchor": "top", "showarrow": False}
        notes.append({**below, "text": f"{wrapped(label, 24)}<br>n = {rows.sum():,}"})
        table += [
            [label, cx, cy, z]
            for cy, line in zip(centres, density, strict=True)
            for cx, z in zip(centres, line, strict=True)
        ]
    scale = {
        "title": {"text": "Density<br>(even = 1)"},
        "thickness": 10,
        "outlinewidth": 0,
        "len": 160,
        "lenmode": "pixels",
    }
    drawn = figure(
        traces,
        height=50 + down * (300 if across < 3 else 210),
        coloraxis={"colorscale": HEAT, "cmin": 0, "cmax": max(row[3] for row in table[1:]), "colorbar": scale},
        annotations=notes,
        **layout,
    )
    return {**drawn, "table": table}


def position_density(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """(rows, columns) of a smoothed histogram whose mean is 1. A drawing at the page's edge counts in full."""
    centres = (np.arange(CELLS) + 0.5) / CELLS
    across, down = (np.exp(-0.5 * ((centres - values[:, None]) / BLUR) ** 2) for values in (x, y))
    across, down = (weights / weights.sum(axis=1, keepdims=True) for weights in (across, down))
    return down.T @ across * CELLS**2 / len(x)
