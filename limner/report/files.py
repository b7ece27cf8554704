"""The files that `limner cluster` writes."""

import json
from collections.abc import Sequence
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING

from limner.clustering import Clustering
from limner.feature_table import FeatureTable
from limner.report.page import report_html
from limner.tables import write_csv

if TYPE_CHECKING:
    import pandas as pd

BATCH = 500  # Rows turned into Python numbers at once; all together take longer and much more memory.


def points_table(
    result: Clustering, drawings: Sequence[str], clusters: int | None = None, part: slice = slice(None)
) -> dict[str, list]:
    """The columns of `points.csv`, for all its rows or a `part`. `drawings` names every row of the feature table.

    There is always a `dim2`, which is 0 for a run with one axis, so that a script can plot any run.
    """
    columns: dict[str, list] = {
        "drawing": [drawings[row] for row in result.rows[part].tolist()],
        "cluster": result.partitions[clusters or result.clusters][part].tolist(),
    }
    columns |= {f"dim{axis}": values for axis, values in enumerate(result.coordinates[part].T.tolist(), 1)}
    columns.setdefault("dim2", [0] * len(columns["cluster"]))
    return columns


def write_results(result: Clustering, features: FeatureTable | pd.DataFrame | Path | str, folder: Path | str) -> None:
    """Write `points.csv`, `left_out.csv`, `summary.json` and `report.html` into `folder`.

    `features` is the table that was clustered, which names the drawings.
    """
    drawings, folder = FeatureTable.of(features).drawings, Path(folder)
    folder.mkdir(parents=True, exist_ok=True)
    parts = (points_table(result, drawings, part=slice(top, top + BATCH)) for top in range(0, len(result.rows), BATCH))
    rows = chain.from_iterable(zip(*columns.values(), strict=True) for columns in parts)
    write_csv(folder / "points.csv", list(points_table(result, drawings, part=slice(0))), rows)
    reasons = ((drawings[row], reason) for row, reason in result.left_out.items())
    write_csv(folder / "left_out.csv", ["drawing", "reason"], reasons)
    (folder / "summary.json").write_text(json.dumps(result.summary(), indent=2) + "\n", encoding="utf-8")
    (folder / "report.html").write_text(report_html(result), encoding="utf-8")
