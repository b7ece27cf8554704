"""A run's drawings as one table: name, cluster, place on the map and variables."""

from typing import Any

from analysis.snapshots import Snapshot
from drawings.variables import variables_for
from limner.names import drawing_names
from limner.report.files import points_table
from studies.access import Access


def points(access: Access, snapshot: Snapshot, clusters: int | None = None) -> dict[str, list[Any]]:
    inputs, rows = snapshot.inputs, snapshot.result.rows.tolist()
    names = inputs.table.drawings
    if access.is_lead:
        files = list(access.study.drawings.fronts().values_list("id", "file_name", "page"))
        named = dict(zip((file[0] for file in files), drawing_names(file[1:] for file in files), strict=True))
        names = [named.get(pk, "") for pk in inputs.ids.tolist()]
    visible = [variable.key for variable in variables_for(access) if variable.key in inputs.variables]
    return {
        **points_table(snapshot.result, names, clusters),
        "id": inputs.ids[rows].tolist(),
        "code": [inputs.table.drawings[row] for row in rows],
        **{key: [inputs.variables[key][row] for row in rows] for key in visible},
    }
