"""The clusters of a view: a card for each, and the charts that set them side by side."""

from dataclasses import replace
from typing import Any

import numpy as np

from analysis.explorer.view import View
from drawings.variables import STANDARD
from limner import figures
from limner.clustering import Composition, balanced_composition
from limner.report import choice_text, verdict_text


def clusters_of(view: View) -> dict[str, Any]:
    result, clusters = view.result, view.clusters
    key = view.choice("compose-by", view.variables, default_composition(view))
    balanced = view.choice("raw-counts", ["1"], "") == ""
    return {
        "verdict": result.verdicts[clusters],
        "verdict_text": verdict_text(result, clusters),
        "choice_text": choice_text(result),
        "composed_by": key,
        "cards": [],
        "figures": {
            "silhouette": figures.silhouette_figure(result),
            "hartigan": figures.hartigan_figure(result),
            "composition": figures.composition_figure(composition(view, key), balanced=balanced),
            "profiles": figures.profile_figure(result.without(result.rows[~view.selected].tolist()), clusters),
            "correlations": figures.correlation_figure(result),
        },
    }


def default_composition(view: View) -> str:
    """The first standard variable on which the drawings differ."""
    return next((v.key for v in STANDARD if len(view.snapshot.levels(v.key).tokens) > 2), "sex")


def composition(view: View, key: str) -> Composition:
    """Groups are balanced over all that the filters leave. Balancing within a lasso would hide what it caught."""
    levels = view.snapshot.levels(key)
    unknown = len(levels.tokens) - 1
    labels = np.where(view.selected, view.labels, view.clusters + 1)[view.shown]
    groups = [None if code == unknown else code for code in levels.codes[view.shown].tolist()]
    whole = balanced_composition(labels, groups, view.clusters + 1)
    names = [levels.labels[code] for code in whole.groups]
    return replace(whole, groups=names, counts=whole.counts[:-1], shares=whole.shares[:-1], unknown=whole.unknown[:-1])
