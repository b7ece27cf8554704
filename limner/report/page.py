"""The report: one HTML file that opens offline. It never sees the drawings' names, so it cannot leak them."""

import json
from collections import Counter
from html import escape
from importlib.resources import files
from string import Template

import numpy as np

from limner import figures
from limner.blocks import BLOCKS, column_label
from limner.clustering import Clustering
from limner.figures.map import MOST_SVG_POINTS
from limner.report.wording import CITATION, choice_text, methods_paragraph, verdict_text

NOTABLE_DEVIATION = 0.5


def report_html(result: Clustering) -> str:
    """The map, the verdict, the clusters, both curves, the axes and the methods of one run."""
    settings, drawings = result.settings, len(result.rows)
    shown = np.random.default_rng(0).permutation(drawings) < MOST_SVG_POINTS
    plots = {
        "map": figures.map_figure(result, shown=shown),
        "silhouette": figures.silhouette_figure(result),
        "hartigan": figures.hartigan_figure(result),
        "profiles": figures.profile_figure(result),
        "correlations": figures.correlation_figure(result),
    }
    if "colour" in settings.blocks:
        plots["colours"] = figures.colour_figure(result)
    blocks = ", ".join(BLOCKS[name].label.lower() for name in settings.blocks)
    text = {
        "title": settings.name or f"Drawings clustered by {blocks}",
        "subtitle": f"{blocks.capitalize()} · {settings.recipe} recipe · seed {settings.seed}",
        "drawings": f"{drawings:,}",
        "left_out_count": f"{len(result.left_out):,}",
        "clusters": str(result.clusters),
        "mapped": f"{result.inertia_shares[:2].sum():.0%}",
        "verdict": result.verdict if result.clusters > 1 else "one cluster",
        "verdict_text": verdict_text(result),
        "map_note": _map_note(result),
        "choice_text": choice_text(result),
        "methods": methods_paragraph(result),
        "citation": CITATION,
    }
    markup = {
        "style": _asset("report.css"),
        "cluster_rows": _cluster_rows(result),
        "choice_rows": _choice_rows(result),
        "left_out": _left_out(result),
        "plotly": files("plotly").joinpath("package_data/plotly.min.js").read_text(encoding="utf-8"),
        # With "<" escaped, no text in a figure can close the script element.
        "figures": json.dumps({"plots": plots, "config": figures.CONFIG}, allow_nan=False).replace("<", "\\u003c"),
    }
    return Template(_asset("report.html")).substitute({key: escape(value) for key, value in text.items()} | markup)


def _asset(name: str) -> str:
    return files("limner.report").joinpath(name).read_text(encoding="utf-8")


def _map_note(result: Clustering) -> str:
    if len(result.eigenvalues) == 1:
        note = "These features vary along one axis only, so drawings with similar values are stacked."
    else:
        note = "Drawings that lie close together are alike on these two axes. A larger dot is several on one spot."
    if len(result.rows) > MOST_SVG_POINTS:
        note += f" The map and its legend show a random {MOST_SVG_POINTS:,}; every other number uses all the drawings."
    return note


def _cluster_rows(result: Clustering) -> str:
    deviations = result.deviations()
    rows = []
    for index, (size, stability) in enumerate(zip(result.sizes(), result.stability[result.clusters], strict=True)):
        share, colour = size / max(len(result.rows), 1), figures.cluster_colour(index + 1)
        rows.append(
            f'<tr><th scope="row"><span class="dot" style="background:{colour}"></span>{index + 1}</th>'
            f'<td class="number">{size:,}</td>'
            f'<td class="share"><span>{share:.0%}</span>'
            f'<i style="width:{6 * share:.2f}rem;background:{colour}"></i></td>'
            f'<td class="number">{stability:.2f}</td>'
            f"<td>{_traits({column_label(name): row[index] for name, row in deviations.items()})}</td></tr>"
        )
    return "\n".join(rows)


def _traits(scores: dict[str, float]) -> str:
    notable = sorted((name for name in scores if abs(scores[name]) >= NOTABLE_DEVIATION), key=lambda n: -abs(scores[n]))
    traits = [f'<span class="trait">{escape(name)}: {"high" if scores[name] > 0 else "low"}</span>' for name in notable]
    return " ".join(traits[:3]) or "Near the average"


def _choice_rows(result: Clustering) -> str:
    return "\n".join(
        f'<tr{" class=chosen" * (c == result.clusters)}><th scope="row">{c}</th>'
        f'<td class="number">{result.silhouette[c]:.3f}</td>'
        f'<td class="number">{format(result.hartigan[c], ",.1f").replace("inf", "∞")}</td>'
        f'<td class="number">{min(result.stability[c]):.2f}</td><td>{result.verdicts[c].capitalize()}</td></tr>'
        for c in result.offered
    )


def _left_out(result: Clustering) -> str:
    counts = Counter(result.left_out.values()).most_common()
    items = "".join(f"<li><b>{count:,}</b> · {escape(reason)}</li>" for reason, count in counts)
    return f"<ul>{items}</ul>" if items else "<p>No drawing was left out.</p>"
