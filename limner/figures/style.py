"""What all figures share: colours, type, axes and the toolbar."""

from collections.abc import Mapping
from html import escape
from math import ceil
from textwrap import wrap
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
# Paul Tol's muted colours, so that a group is not taken for a cluster; and viridis, for groups that have an order.
GROUPS = ("#44aa99", "#882255", "#ddcc77", "#332288", "#cc6677", "#88ccee", "#117733", "#999933", "#aa4499")
ORDERED = ("#e3d021", "#7ad151", "#22a884", "#2a788e", "#414487", "#440154")
MOST_GROUPS = 3 * len(GROUPS)
LEGEND = {"orientation": "h", "yanchor": "bottom", "y": 1.02, "traceorder": "normal", "maxheight": 120}
FADED = "#dcdee2"
# Pale at both ends, so that dark text can be read on every cell.
DIVERGING = [[0, "#5ba3d4"], [0.5, "#fafafa"], [1, "#ee9142"]]
SYNTHETIC_TITLE = {
    **{"text": "Synthetic data", "font": {"size": 11, "color": "#7a5200"}},
    **{"x": 0, "y": 0, "xanchor": "left", "yanchor": "bottom", "pad": {"l": 6, "b": 6}},
}


def as_synthetic(drawn: Figure) -> Figure:
    """A synthetic study says so inside each figure, since a figure travels without its page."""
    return drawn | {"layout": drawn["layout"] | {"title": SYNTHETIC_TITLE}}


def cluster_colour(label: int) -> str:
    """The colour of cluster `label`, counted from 1, in every figure."""
    return PALETTE[(label - 1) % len(PALETTE)]


def cluster_symbol(label: int) -> str:
    """Tells apart the clusters that share a colour once there are more than ten."""
    return SYMBOLS[(label - 1) // len(PALETTE) % len(SYMBOLS)]


def cluster_title(label: int, names: Mapping[int, str]) -> str:
    """A named cluster keeps its number, which is what the map and the tables show."""
    return f"{label}. {names[label]}" if names.get(label) else f"Cluster {label}"


def group_colours(count: int, *, ordered: bool = False) -> list[str]:
    """Colours for the groups of a variable. After nine, the same colours return paler, and then darker."""
    if ordered:
        places = (index * (len(ORDERED) - 1) / max(count - 1, 1) for index in range(count))
        return [_mixed(ORDERED[int(place)], ORDERED[ceil(place)], place % 1) for place in places]
    shades = [*GROUPS, *(_mixed(colour, other, 0.45) for other in ("#ffffff", "#000000") for colour in GROUPS)]
    return [shades[index % len(shades)] for index in range(count)]


def _mixed(first: str, second: str, share: float) -> str:
    channels = zip(bytes.fromhex(first[1:]), bytes.fromhex(second[1:]), strict=True)
    return "#" + bytes(round(start + (end - start) * share) for start, end in channels).hex()


def plain(text: object) -> str:
    """Users' text, made safe from Plotly's reading of tags and `%{…}` templates."""
    return escape(str(text), quote=False).replace("%{", "&#37;{")


def wrapped(text: str, width: int) -> str:
    return "<br>".join(map(plain, wrap(text, width, max_lines=3, placeholder="…")))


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
