"""The drawings of a view as one table: name, cluster, place on the map and variables."""

from typing import Any

from analysis.explorer.view import View
from limner.names import drawing_names
from limner.report.files import points_table
from limner.tables import csv_chunks


def points(view: View) -> dict[str, list[Any]]:
    inputs, result = view.snapshot.inputs, view.result.only(view.selected)
    rows, names = result.rows.tolist(), inputs.table.drawings
    if view.access.is_lead:
        files = list(view.access.study.drawings.fronts().values_list("id", "file_name", "page"))
        named = dict(zip((file[0] for file in files), drawing_names(file[1:] for file in files), strict=True))
        names = [named.get(pk, code) for pk, code in zip(inputs.ids.tolist(), names, strict=True)]
    table = points_table(result, names, view.clusters)
    return {
        **table,
        **({"cluster name": [view.names.get(label) for label in table["cluster"]]} if view.names else {}),
        "id": inputs.ids[rows].tolist(),
        "code": [inputs.table.drawings[row] for row in rows],
        **{key: [inputs.variables[key][row] for row in rows] for key in view.variables},
    }


def points_csv(view: View) -> bytes:
    table = points(view)
    return b"".join(csv_chunks(list(table), zip(*table.values(), strict=True)))
