"""The drawings of a view, in order and with what a tile shows of them."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from analysis.explorer.view import View, map_places
from drawings.files import image_url
from drawings.models import Drawing
from drawings.variables import STANDARD, value_label

ORDERS = {"typical": "Most typical first", "unusual": "Least typical first", "x": "Left to right", "y": "Bottom to top"}


def in_gallery_order(view: View) -> np.ndarray:
    """Indices into the result's arrays. Neighbours always come nearest first."""
    order, indices = view.choice("sort-by", ORDERS, "typical"), np.flatnonzero(view.selected)
    if view.distances is not None:
        ranks = view.distances
    elif order in ("x", "y"):
        ranks = map_places(view.result, view.axes)[order == "y"]
    else:
        ranks = _typicality(view) * (1 if order == "typical" else -1)
    return indices[np.argsort(ranks[indices], kind="stable")]


def _typicality(view: View) -> np.ndarray:
    ranks = np.empty(len(view.labels))
    for label in np.unique(view.labels):
        members = np.flatnonzero(view.labels == label)
        points = view.result.coordinates[members]
        order = np.argsort(((points - points.mean(axis=0)) ** 2).sum(axis=1), kind="stable")
        ranks[members[order]] = np.arange(len(members)) / len(members)
    return ranks


def tiles(view: View, indices: Sequence[int]) -> list[dict[str, Any]]:
    """A viewer gets no picture of a drawing that a lead has excluded since the run."""
    access, inputs = view.access, view.snapshot.inputs
    rows = view.result.rows[list(indices)].tolist()
    visible = Drawing.objects.visible_to(access).in_bulk(inputs.ids[rows].tolist())
    colouring = view.query.get("colour-by", "")
    keys = [key for key in view.variables if key == colouring or any(key == v.key for v in STANDARD)]
    made = []
    for index, row in zip(indices, rows, strict=True):
        pk, label = int(inputs.ids[row]), int(view.labels[index])
        drawing = visible.get(pk)
        made.append(
            {
                "id": pk,
                "name": drawing.name_for(access) if drawing else inputs.table.drawings[row],
                "thumbnail": drawing and image_url(access.study.slug, drawing, "thumbnail"),
                "cluster": label,
                "cluster_name": view.cluster_name(label),
                "facts": [
                    f"{view.variables[key]}: {value_label(key, inputs.variables[key][row])}"
                    for key in keys
                    if inputs.variables[key][row] is not None or key == colouring
                ],
            }
        )
    return made
