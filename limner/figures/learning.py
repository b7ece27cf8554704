"""Which families of features a classifier relies on."""

from collections.abc import Mapping, Sequence
from typing import Any

from limner.figures.style import ACCENT, Figure, axis, figure, plain


def importance_figure(importance: Sequence[Mapping[str, Any]]) -> Figure:
    """From the `importance` of a classification's summary."""
    bars = {
        "type": "bar",
        "orientation": "h",
        "name": "Points lost",
        "y": [plain(row["family"]) for row in importance],
        "x": [round(100 * row["loss"], 1) for row in importance],
        "marker": {"color": ACCENT},
        "hovertemplate": "%{y}: %{x} points<extra></extra>",
    }
    return figure(
        [bars],
        height=110 + 32 * len(importance),
        xaxis=axis("Points of balanced accuracy lost"),
        yaxis=axis(autorange="reversed", ticksuffix=" "),
    )
