"""The two rules for the number of clusters, as curves."""

from collections.abc import Mapping
from math import inf, log10

from limner.clustering import Clustering
from limner.clustering.choice import HARTIGAN_THRESHOLD
from limner.figures.style import ACCENT, MUTED, Figure, axis, figure


def silhouette_figure(result: Clustering) -> Figure:
    return _curve(
        result.silhouette, result.silhouette_choice, result.clusters, "Mean silhouette", ".3f", rangemode="tozero"
    )


def hartigan_figure(result: Clustering) -> Figure:
    """On a log scale, since the index falls from thousands to the threshold of 10. Zero and infinity are gaps."""
    index = {c: value if 0 < value < inf else None for c, value in result.hartigan.items()}
    drawn = [HARTIGAN_THRESHOLD, *filter(None, index.values())]
    frame = [log10(min(drawn)) - 0.2, log10(max(drawn)) + 0.2]
    ticks = [
        digit * 10.0**power for power in range(-2, 9) for digit in ((1, 2, 5) if frame[1] - frame[0] < 3 else (1,))
    ]
    curve = _curve(
        index,
        result.hartigan_choice,
        result.clusters,
        "Hartigan’s index",
        ",.1f",
        type="log",
        range=frame,
        tickvals=ticks,
    )
    clear_of_the_curve = "start" if result.hartigan_fallback else "end"
    curve["layout"]["shapes"] += [
        {
            "type": "line",
            "xref": "paper",
            "x0": 0,
            "x1": 1,
            "y0": HARTIGAN_THRESHOLD,
            "y1": HARTIGAN_THRESHOLD,
            "line": {"color": MUTED, "width": 1, "dash": "dash"},
            "label": {"text": "threshold", "textposition": clear_of_the_curve, "font": {"color": MUTED, "size": 12}},
        }
    ]
    return curve


def _curve(
    values: Mapping[int, float | None], choice: int, current: int, title: str, digits: str, **scale: object
) -> Figure:
    """The rule's choice is a filled dot, and the number in use a shaded column."""
    column = {"x0": current - 0.5, "x1": current + 0.5, "yref": "paper", "y0": 0, "y1": 1}
    trace = {
        "type": "scatter",
        "mode": "lines+markers",
        "x": list(values),
        "y": list(values.values()),
        "line": {"color": ACCENT, "width": 2},
        "marker": {
            "size": [14 if c == choice else 7 for c in values],
            "color": [ACCENT if c == choice else "#fff" for c in values],
            "opacity": 1,
            "line": {"color": ACCENT, "width": 2},
        },
        "cliponaxis": False,
        "hovertemplate": f"%{{x}} clusters: %{{y:{digits}}}<extra></extra>",
    }
    drawn = figure(
        [trace],
        height=300,
        margin={"l": 10, "r": 10, "t": 28, "b": 72},
        shapes=[{"type": "rect", **column, "fillcolor": "#e9ecf9", "line": {"width": 0}, "layer": "below"}],
        xaxis=axis(
            "Number of clusters",
            range=[min(values) - 0.5, max(values) + 0.5],
            dtick=1 if len(values) <= 15 else 2,
            showgrid=False,
            fixedrange=True,
        ),
        yaxis=axis(title, fixedrange=True, **scale),
    )
    return drawn | {"table": [["clusters", title], *map(list, values.items())]}
