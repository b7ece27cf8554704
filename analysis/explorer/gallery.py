"""The drawings of a view, in order and with what a tile shows of them."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from analysis.explorer.view import View
from analysis.snapshots import Snapshot
from drawings.files import image_url
from drawings.models import Drawing
from drawings.variables import STANDARD, value_label
from limner.figures.map import map_places
from studies.access import Access

ORDERS = {"typical": "Most typical first", "unusual": "Least typical first", "x": "Left to right", "y": "Bottom to top"}


def in_gallery_order(view: View) -> np.ndarray:
    """Indices into the result's arrays. Neighbours always come nearest first."""
    order, indices = view.choice("sort-by", ORDERS, "typical"), np.flatnonzero(view.selected)
    if view.distances is not None:
        ranks = view.distances
    elif order in ("x", "y"):
        ranks = map_places(view.result, view.axes)[order == "y"]
    else:
        ranks = view.snapshot.typicality_ranks(view.clusters) * (1 if order == "typical" else -1)
    return indices[np.argsort(ranks[indices], kind="stable")]


def tiles(view: View, indices: Sequence[int]) -> list[dict[str, Any]]:
    rows, variables = view.result.rows[list(indices)].tolist(), view.snapshot.inputs.variables
    colouring = view.query.get("colour-by", "")
    keys = [key for key in view.variables if key == colouring or any(key == v.key for v in STANDARD)]
    made = _pictured(view.access, view.snapshot, rows)
    for tile, row, label in zip(made, rows, view.labels[list(indices)].tolist(), strict=True):
        told = [key for key in keys if variables[key][row] is not None or key == colouring]
        facts = [f"{view.variables[key]}: {value_label(key, variables[key][row])}" for key in told]
        tile |= {"cluster": label, "cluster_name": view.cluster_name(label), "facts": facts}
    return made


def left_out_tiles(access: Access, snapshot: Snapshot, rows: Sequence[int]) -> list[dict[str, Any]]:
    """`rows` are keys of the result's `left_out`."""
    found = _pictured(access, snapshot, rows)
    return [tile | {"reason": snapshot.result.left_out[row]} for row, tile in zip(rows, found, strict=True)]


def left_out_rows(snapshot: Snapshot, reason: str) -> list[int]:
    """All of them if no reason is given."""
    return [row for row, given in snapshot.result.left_out.items() if reason in ("", given)]


def _pictured(access: Access, snapshot: Snapshot, rows: Sequence[int]) -> list[dict[str, Any]]:
    """A viewer gets no picture of a drawing that a lead has excluded."""
    ids = snapshot.inputs.ids[list(rows)].tolist()
    visible = Drawing.objects.visible_to(access).in_bulk(ids)
    return [
        {
            "id": pk,
            "name": visible[pk].name_for(access) if pk in visible else snapshot.inputs.table.drawings[row],
            "thumbnail": image_url(access.study.slug, visible[pk], "thumbnail") if pk in visible else None,
        }
        for row, pk in zip(rows, ids, strict=True)
    ]
