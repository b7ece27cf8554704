"""The clusters of a view: a card for each, and the charts that set them side by side."""

from itertools import islice
from typing import Any

import numpy as np

from analysis.explorer.composition import composed_by, composition, composition_figure, telling_variables
from analysis.explorer.gallery import tiles
from analysis.explorer.map import map_of
from analysis.explorer.view import View
from analysis.mean_images import MeanImage, mean_image
from drawings.models import Drawing
from limner import figures
from limner.blocks import BLOCKS, column_label
from limner.clustering import Clustering
from limner.figures.files import zipped_figures
from limner.figures.profiles import CRAYONS
from limner.report import choice_text, cluster_traits, verdict_text

TYPICAL = 5
MOST_VARIABLES = 5
MOST_PLACES = 250
MOST_AVERAGED = 120
PLACES = {"position": "Main figure", "gravity": "Gravity centre"}


def clusters_of(view: View) -> dict[str, Any]:
    result, clusters, in_view = view.result, view.clusters, view.result.only(view.selected)
    # Against itself, a selected cluster would be average in everything.
    shown = result.only(view.shown)
    balanced = view.choice("raw-counts", ["1"], "") == ""
    charts = {
        "silhouette": figures.silhouette_figure(result.with_clusters(clusters)),
        "hartigan": figures.hartigan_figure(result.with_clusters(clusters)),
        "composition": composition_figure(view, composed_by(view), balanced=balanced),
        "profiles": figures.profile_figure(in_view, clusters, shown),
        "correlations": figures.correlation_figure(result),
    }
    if "colour" in result.settings.blocks:
        charts["colours"] = figures.colour_figure(in_view, clusters, view.names)
    return {
        "verdict": result.verdicts[clusters] if clusters > 1 else "one cluster",
        "verdict_text": verdict_text(result, clusters),
        "choice_text": choice_text(result),
        "cards": _cards(view, in_view, shown),
        "figures": charts,
    }


def figure_files(view: View) -> bytes:
    figures, wanted = clusters_of(view)["figures"], view.query.get("format", "csv")
    if wanted != "csv":  # The map's numbers are the table of points.
        figures = {"map": map_of(view)["figure"], **figures}
    return zipped_figures(figures, wanted, view.access.study.synthetic)


def _cards(view: View, in_view: Clustering, shown: Clustering) -> list[dict[str, Any]]:
    clusters = view.clusters
    means, traits = in_view.profiles(clusters), cluster_traits(in_view, clusters, shown)
    keys = dict.fromkeys([*islice(telling_variables(view), MOST_VARIABLES), composed_by(view)])
    compositions = {key: composition(view, key) for key in keys}
    typical = [index for label in range(1, clusters + 1) for index in by_typicality(view, label)[:TYPICAL].tolist()]
    pictured = tiles(view, typical)
    return [
        {
            "cluster": index + 1,
            "name": view.names.get(index + 1, ""),
            "size": size,
            "selected": selected,
            "stability": view.result.stability[clusters][index],
            "traits": traits[index],
            "typical": [tile for tile in pictured if tile["cluster"] == index + 1],
            **_profile(in_view, clusters, index + 1, {name: row[index] for name, row in means.items() if selected}),
            "composition": [
                {
                    "variable": view.variables[key],
                    "groups": found.groups,
                    "colours": view.snapshot.levels(key).colours,
                    "counts": found.counts[index],
                    "shares": found.shares[index],
                    "unknown": found.unknown[index],
                }
                for key, found in compositions.items()
                if found.groups
            ],
        }
        for index, (size, selected) in enumerate(zip(view.result.sizes(clusters), in_view.sizes(clusters), strict=True))
    ]


def _profile(in_view: Clustering, clusters: int, label: int, means: dict[str, float]) -> dict[str, Any]:
    """Colour shares, mean counts of parts and places on the page, for whichever of those the run used."""
    members = _sample(np.flatnonzero(in_view.partitions[clusters] == label), MOST_PLACES)
    counted = next((block for block in ("figure", "anthropomorphism") if block in in_view.settings.blocks), "")
    return {
        "colours": [
            {"name": column_label(f"colour_{colour}"), "colour": crayon, "share": means[f"colour_{colour}"]}
            for colour, crayon in CRAYONS.items()
            if f"colour_{colour}" in means
        ],
        "parts": [
            {"name": column_label(name).partition(": ")[2], "mean": means[name]}
            for name in (BLOCKS[counted].columns_in(means) if counted else ())
        ],
        "places": [
            {"name": name, **{axis: in_view.features[f"{block}_{axis}"][members].round(3).tolist() for axis in "xy"}}
            for block, name in PLACES.items()
            if f"{block}_x" in means
        ],
    }


def by_typicality(view: View, label: int, among: np.ndarray | bool = True) -> np.ndarray:
    """The indices of a cluster's drawings in view, the most typical first."""
    members = np.flatnonzero(view.selected & (view.labels == label) & among)
    return members[np.argsort(view.snapshot.typicality_ranks(view.clusters)[members])]


def cluster_mean(view: View, members: np.ndarray, *, publishable_only: bool) -> MeanImage | None:
    sample = view.snapshot.ids[_sample(np.sort(members), MOST_AVERAGED)].tolist()
    visible = Drawing.objects.visible_to(view.access).filter(pk__in=sample).values_list("id", flat=True)
    return mean_image(view.access.study, list(visible), publishable_only=publishable_only)


def _sample(members: np.ndarray, most: int) -> np.ndarray:
    return np.random.default_rng(0).choice(members, min(len(members), most), replace=False)
