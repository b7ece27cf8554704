"""What the clusters and the axes are made of."""

from collections.abc import Mapping, Sequence
from textwrap import shorten
from typing import Any

import numpy as np

from limner.blocks import COLOURS, column_label
from limner.clustering import Clustering, Composition
from limner.figures.style import (
    DIVERGING,
    INK,
    LEGEND,
    MUTED,
    Figure,
    axis,
    cluster_colour,
    cluster_title,
    figure,
    group_colours,
    plain,
    wrapped,
)

MOST_FEATURES = 40
MOST_AXES = 4
ROOMY_COLUMNS = 6
LONGEST_LABEL = 46
CRAYONS = dict(
    zip(
        COLOURS,
        ("#e03c3c", "#f29a38", "#f5dc45", "#4caf50", "#4dd9e0", "#3578d8", "#8a4fd0", "#e957d4", "#6b6b6b", "#fff"),
        strict=True,
    )
)


def profile_figure(result: Clustering, clusters: int | None = None, among: Clustering | None = None) -> Figure:
    """Each feature's mean in each cluster, shaded by its distance from the overall mean in standard deviations."""
    texts = {}
    for name, means in result.profiles(clusters).items():
        digits = ".1%" if name.startswith("colour_") else ",.0f" if np.any(np.abs(means) >= 100) else "#.3g"
        texts[name] = ["" if np.isnan(mean) else format(mean, digits) for mean in means]
    columns = [
        f'<span style="color:{cluster_colour(label)}">●</span> {label}'
        for label in range(1, (clusters or result.clusters) + 1)
    ]
    deviations = result.deviations(clusters, among)
    table = [
        [column_label(name), index + 1, mean, deviations[name][index]]
        for name, means in result.profiles(clusters).items()
        for index, mean in enumerate(means)
        if not np.isnan(mean)
    ]
    heat_map = _heat_map(deviations, texts, columns, "Cluster", limit=2, scale="SD from<br>the mean")
    return heat_map | {"table": [["feature", "cluster", "mean", "sd_from_mean"], *table]}


def correlation_figure(result: Clustering) -> Figure:
    """How each feature correlates with the first axes."""
    values = {name: row[:MOST_AXES] for name, row in result.axis_correlations.items()}
    texts = {name: [f"{r:z.2f}" for r in row] for name, row in values.items()}
    columns = [f"{index} ({share:.0%})" for index, share in enumerate(result.inertia_shares[:MOST_AXES], 1)]
    table = [[column_label(name), index, r] for name, row in values.items() for index, r in enumerate(row, 1)]
    heat_map = _heat_map(values, texts, columns, "Axis (share of the inertia)", limit=1, scale="r")
    return heat_map | {"table": [["feature", "axis", "r"], *table]}


def colour_figure(result: Clustering, clusters: int | None = None, names: Mapping[int, str] | None = None) -> Figure:
    """Each cluster's mean colour shares, for a run that has the colour block."""
    profiles = result.profiles(clusters)
    bars = [
        _bar(column_label(f"colour_{colour}"), np.nan_to_num(profiles[f"colour_{colour}"]).tolist(), crayon, ".1%")
        for colour, crayon in CRAYONS.items()
        if f"colour_{colour}" in profiles
    ]
    table = [
        [index + 1, column_label(name), mean]
        for name, means in profiles.items()
        for index, mean in enumerate(means)
        if name.startswith("colour_") and not np.isnan(mean)
    ]
    drawn = _stacked(bars, clusters or result.clusters, names, "Mean share", tickformat=".0%")
    return drawn | {"table": [["cluster", "colour", "mean_share"], *table]}


def composition_figure(
    composition: Composition,
    *,
    balanced: bool = True,
    names: Mapping[int, str] | None = None,
    colours: Sequence[str] = (),
) -> Figure:
    """Each cluster's make-up by one variable: balanced shares, or raw counts with the unknown ones."""
    table = composition.shares if balanced else composition.counts
    digits = ".0%" if balanced else ",d"
    colours = colours or group_colours(len(composition.groups))
    bars = [
        _bar(str(group), [row[index] for row in table], colours[index], digits)
        for index, group in enumerate(composition.groups)
    ]
    if not balanced and any(composition.unknown):
        bars.append(_bar("Unknown", composition.unknown, "#fff", digits))
    title = "Share, balanced for group size" if balanced else "Drawings"
    drawn = _stacked(bars, len(table), names, title, tickformat=digits, visible=bool(bars))
    if not bars:
        note = {"text": "No drawing has a value for this variable.", "showarrow": False, "font": {"color": MUTED}}
        drawn["layout"]["annotations"] = [{**note, "xref": "paper", "yref": "paper"}]
    return drawn


def _bar(name: str, values: list[Any], colour: str, digits: str) -> dict[str, Any]:
    return {
        "type": "bar",
        "orientation": "h",
        "name": plain(name),
        "x": values,
        "y": list(range(1, len(values) + 1)),
        "marker": {"color": colour, "line": {"color": MUTED if colour == "#fff" else "#fff", "width": 0.5}},
        "hovertemplate": f"%{{y}}<br>{plain(name)}: %{{x:{digits}}}<extra></extra>",
    }


def _stacked(
    bars: list[dict[str, Any]], clusters: int, names: Mapping[int, str] | None, title: str, **scale: Any
) -> Figure:
    labels = list(range(1, clusters + 1))
    titles = [plain(shorten(cluster_title(label, names or {}), 32, placeholder="…")) for label in labels]
    return figure(
        bars,
        height=150 + 32 * clusters,
        barmode="stack",
        xaxis=axis(title, fixedrange=True, **scale),
        yaxis=axis(
            tickvals=labels,
            ticktext=titles,
            range=[clusters + 0.5, 0.5],
            showgrid=False,
            fixedrange=True,
            ticklabelstandoff=8,
        ),
        showlegend=True,
        legend=LEGEND,
    )


def _heat_map(
    values: dict[str, list[float]], texts: dict[str, list[str]], columns: list[str], title: str, limit: int, scale: str
) -> Figure:
    """A row per feature. Of very many features, the strongest are kept."""
    shades = {name: np.nan_to_num(row).round(3) for name, row in values.items()}
    strongest = sorted(shades, key=lambda name: -np.abs(shades[name]).max())[:MOST_FEATURES]
    names = [name for name in shades if name in strongest]
    trace = {
        "type": "heatmap",
        "x": columns,
        "z": [shades[name].tolist() for name in names],
        "text": [[text.replace("-", "−") for text in texts[name]] for name in names],
        "texttemplate": "%{text}" if len(columns) <= 15 else "",
        "textfont": {"color": INK, "size": 12 if len(columns) <= ROOMY_COLUMNS else 10},
        "showscale": len(columns) <= ROOMY_COLUMNS,
        "colorscale": DIVERGING,
        "zmin": -limit,
        "zmax": limit,
        "xgap": 2,
        "ygap": 2,
        "colorbar": {
            "title": {"text": scale, "font": {"size": 12}},
            "thickness": 10,
            "outlinewidth": 0,
            "lenmode": "pixels",
            "len": 130 if len(names) < 8 else 220,
        },
        "hovertemplate": "%{text}<extra></extra>",
    }
    fixed: dict[str, Any] = {
        "showgrid": False,
        "zeroline": False,
        "ticks": "",
        "fixedrange": True,
        "tickfont": {"color": INK},
    }
    if len(names) < len(shades):
        title = f'<span style="font-size:12px">The strongest {len(names)} features</span><br>{title}'
    labels = [wrapped(column_label(name), LONGEST_LABEL) for name in names]
    # Rows are numbered and then labelled, because two features can have the same label.
    rows: dict[str, Any] = {
        "tickvals": list(range(len(names))),
        "ticktext": labels,
    }
    return figure(
        [trace],
        height=max(170, 92 + (36 if "<br>" in "".join(labels) else 27) * len(names)),
        margin={"l": 10, "r": 10, "t": 28, "b": 22},
        xaxis=axis(title, type="category", side="top", **fixed),
        yaxis=axis(autorange="reversed", ticklabelstandoff=8, **rows, **fixed),
    )
