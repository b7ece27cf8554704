"""The report: one HTML file that opens offline. It never sees the drawings' names, so it cannot leak them."""

import json
from base64 import b64encode
from collections import Counter
from dataclasses import dataclass, field
from html import escape
from importlib.resources import files
from string import Template

import numpy as np

from limner import figures
from limner.blocks import BLOCKS
from limner.clustering import Clustering
from limner.figures.map import MOST_SVG_POINTS
from limner.figures.style import as_synthetic, cluster_title
from limner.report.wording import CITATION, choice_text, cluster_traits, methods_paragraph, verdict_text


@dataclass(frozen=True)
class Portrait:
    """Pictures of one cluster, made only from drawings that may be published."""

    typical: dict[str, bytes]
    """JPEGs by neutral id."""
    mean_png: bytes
    averaged: int


@dataclass(frozen=True)
class StudyContext:
    """What a study knows beyond the feature table."""

    names: dict[int, str] = field(default_factory=dict)
    portraits: dict[int, Portrait] | None = None
    compositions: dict[str, figures.Figure] = field(default_factory=dict)
    methods: str = ""
    """For a result that is described by other features than those that it was computed from."""
    synthetic: bool = False


def report_html(result: Clustering, study: StudyContext | None = None) -> str:
    """The map, the verdict, the clusters, both curves, the axes and the methods of one run."""
    study, settings, drawings = study or StudyContext(), result.settings, len(result.rows)
    shown = np.random.default_rng(0).permutation(drawings) < MOST_SVG_POINTS
    plots = {
        "map": figures.map_figure(result, shown=shown, names=study.names),
        "silhouette": figures.silhouette_figure(result),
        "hartigan": figures.hartigan_figure(result),
        "profiles": figures.profile_figure(result),
        "correlations": figures.correlation_figure(result),
    }
    if "colour" in settings.blocks:
        plots["colours"] = figures.colour_figure(result, names=study.names)
    plots |= {f"composition-{index}": figure for index, figure in enumerate(study.compositions.values())}
    for trace in plots["map"]["data"]:
        # Rows follow the order of import, which can follow the children's names.
        order = np.lexsort((trace["y"], trace["x"]))
        for holder, key in ((trace, "x"), (trace, "y"), (trace, "text"), (trace["marker"], "size")):
            if isinstance(holder.get(key), list):
                holder[key] = [holder[key][index] for index in order]
        del trace["customdata"]
    if study.synthetic:
        plots = {name: as_synthetic(plot) for name, plot in plots.items()}
    blocks = ", ".join(BLOCKS[name].label.lower() for name in settings.blocks)
    text = {
        "eyebrow": "Limner report" + " · synthetic data: a program made these drawings" * study.synthetic,
        "title": settings.name or f"Drawings clustered by {blocks}",
        "subtitle": f"{blocks.capitalize()} · {settings.recipe} recipe · seed {settings.seed}",
        "drawings": f"{drawings:,}",
        "left_out_count": f"{len(result.left_out):,}",
        "clusters": str(result.clusters),
        "mapped": f"{result.inertia_shares[:2].sum():.0%}",
        "verdict": result.verdict if result.clusters > 1 else "one cluster",
        "verdict_text": verdict_text(result),
        "map_note": _map_note(result),
        "traits_note": _traits_note(result),
        "choice_text": choice_text(result),
        "methods": study.methods or methods_paragraph(result),
        "citation": CITATION,
    }
    markup = {
        "style": _asset("report.css"),
        "cluster_rows": _cluster_rows(result, study.names),
        "portraits": _portraits(result, study),
        "compositions": _compositions(study),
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


def _traits_note(result: Clustering) -> str:
    used = {name for block in result.settings.blocks for name in BLOCKS[block].columns_in(result.features)}
    note = "Some of the features that describe the clusters were not used to find them."
    return "" if used >= result.features.keys() else note


def _cluster_rows(result: Clustering, names: dict[int, str]) -> str:
    traits = [
        " ".join(f'<span class="trait">{escape(trait)}</span>' for trait in row) for row in cluster_traits(result)
    ]
    rows = []
    for index, (size, stability) in enumerate(zip(result.sizes(), result.stability[result.clusters], strict=True)):
        share, colour = size / max(len(result.rows), 1), figures.cluster_colour(index + 1)
        rows.append(
            f'<tr><th scope="row">{_heading(index + 1, names)}</th>'
            f'<td class="number">{size:,}</td>'
            f'<td class="share"><span>{share:.0%}</span>'
            f'<i style="width:{6 * share:.2f}rem;background:{colour}"></i></td>'
            f'<td class="number">{stability:.2f}</td>'
            f"<td>{traits[index] or 'Near the average'}</td></tr>"
        )
    return "\n".join(rows)


def _heading(label: int, names: dict[int, str]) -> str:
    dot = f'<span class="dot" style="background:{figures.cluster_colour(label)}"></span>'
    return dot + escape(cluster_title(label, names))


def _portraits(result: Clustering, study: StudyContext) -> str:
    if study.portraits is None:
        return ""
    parts = []
    for label, portrait in study.portraits.items():
        pictures = [
            _picture(portrait.mean_png, "png", f"Mean of {portrait.averaged:,}"),
            *(_picture(jpeg, "jpeg", code) for code, jpeg in portrait.typical.items()),
        ]
        parts.append(f'<h3>{_heading(label, study.names)}</h3><ul class="pictures">{"".join(pictures)}</ul>')
    note = "Each cluster’s mean image and most typical drawings, from among those that may be published."
    if len(parts) < result.clusters:
        note += f" {result.clusters - len(parts)} of the {result.clusters} clusters have no such drawing."
    return f'<section class="long"><h2>The drawings</h2><p class="note">{note}</p>{"".join(parts)}</section>'


def _picture(content: bytes, kind: str, caption: str) -> str:
    return f'<li><img alt="" src="data:image/{kind};base64,{b64encode(content).decode()}">{escape(caption)}</li>'


def _compositions(study: StudyContext) -> str:
    parts = "".join(
        f'<h3>{escape(label)}</h3><figure id="composition-{index}" aria-label="Clusters by {escape(label)}"></figure>'
        for index, label in enumerate(study.compositions)
    )
    note = "Shares are balanced, as if every group had drawn as many drawings. Unknown values are left aside."
    return (
        parts and f'<section class="long"><h2>Who is in each cluster?</h2><p class="note">{note}</p>{parts}</section>'
    )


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
