"""What all figures share: colours, type, axes and the toolbar."""

from html import escape
from typing import Any

Figure = dict[str, Any]

CONFIG = {
    "showSendToCloud": False,
    "displaylogo": False,
    "responsive": True,
    "typesetMath": False,
    "toImageButtonOptions": {"format": "svg", "filename": "limner-figure"},
}
INK, MUTED, GRID, ACCENT = "#1f2328", "#59636e", "#e9ebee", "#2f5fb3"
# Petroff's ten colours (arXiv:2107.02270), which stay apart under the common colour-vision deficiencies.
PALETTE = ("#3f90da", "#ffa90e", "#bd1f01", "#94a4a2", "#832db6", "#a96b59", "#e76300", "#b9ac70", "#717581", "#92dadd")
SYMBOLS = ("circle", "diamond", "square")
# Pale at both ends, so that dark text can be read on every cell.
DIVERGING = [[0, "#5ba3d4"], [0.5, "#fafafa"], [1, "#ee9142"]]


def cluster_colour(label: int) -> str:
    """The colour of cluster `label`, counted from 1, in every figure."""
    return PALETTE[(label - 1) % len(PALETTE)]


def cluster_symbol(label: int) -> str:
    """Tells apart the clusters that share a colour once there are more than ten."""
    return SYMBOLS[(label - 1) // len(PALETTE) % len(SYMBOLS)]


def plain(text: object) -> str:
    """Users' text, made safe from Plotly's reading of tags and `%{…}` templates."""
    return escape(str(text), quote=False).replace("%{", "&#37;{")


def axis(title: str = "", **options: Any) -> dict[str, Any]:
    return {
        "title": {"text": title, "standoff": 10, "font": {"size": 14}},
        "gridcolor": GRID,
        "zerolinecolor": "#cfd4da",
        "tickfont": {"color": MUTED},
        "automargin": True,
        **options,
    }


def figure(traces: list[dict[str, Any]], *, height: int, **layout: Any) -> Figure:
    return {
        "data": traces,
        "layout": {
            "height": height,
            "font": {"family": "system-ui, -apple-system, 'Segoe UI', sans-serif", "size": 13, "color": INK},
            "paper_bgcolor": "#fff",
            "plot_bgcolor": "#fff",
            "margin": {"l": 10, "r": 10, "t": 28, "b": 10},
            "hoverlabel": {"bgcolor": "#fff", "font": {"color": INK}},
            "showlegend": False,
            **layout,
        },
    }
