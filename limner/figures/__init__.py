"""Each figure, defined once for pages and reports: a JSON-safe `{"data": …, "layout": …}` for plotly.js.

Plotly itself is not imported, because building and validating its objects is slow.
"""

from limner.figures.curves import hartigan_figure, silhouette_figure
from limner.figures.map import map_figure
from limner.figures.profiles import colour_figure, composition_figure, correlation_figure, profile_figure
from limner.figures.style import CONFIG, Figure, cluster_colour, plain

__all__ = [
    "CONFIG",
    "Figure",
    "cluster_colour",
    "colour_figure",
    "composition_figure",
    "correlation_figure",
    "hartigan_figure",
    "map_figure",
    "plain",
    "profile_figure",
    "silhouette_figure",
]
