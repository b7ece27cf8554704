"""A study through the library, as cells of a notebook in a new process."""

from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from typing import Any

from benchmarks.grid.lab import Lab
from benchmarks.grid.stopwatch import Stopwatch

_NOTEBOOK: dict[str, Any] = {}
JOIN = """
import pandas as pd
children = pd.read_csv(table_path)
frame = table.to_dataframe().merge(children.assign(drawing=children.file.str.removesuffix(".jpg")), on="drawing")
"""
COMPARE = """
from limner.statistics import Column, Nesting
from limner.statistics.comparing import compare
nesting = Nesting.of([frame["child"].tolist(), frame["school"].tolist()])
compare(Column.of_numbers("Entropy", frame["entropy"]), Column.of_groups("Prompt", frame["prompt"]), nesting)
"""


def _run_cell(code: str) -> None:
    exec(code, _NOTEBOOK)


def journey(folder: Path, lab: Lab, timed: Stopwatch) -> None:
    with ProcessPoolExecutor(1, get_context("spawn")) as kernel:

        def run(code: str) -> None:
            kernel.submit(_run_cell, code).result()

        def cell(step: str, code: str) -> None:
            with timed(step):
                run(code)

        run(f"images, table_path, results = {str(lab.images)!r}, {str(lab.table)!r}, {str(folder)!r}")
        cell("Measure and cluster", "import limner\ntable = limner.extract_features(images)\nlimner.cluster(table)")
        cell("Cluster stored features", "result = limner.cluster(table)")
        cell("Write the report", "limner.write_results(result, table, results)")
        run(JOIN)
        cell("Compare one feature", COMPARE)
        cell("Classify on colour and gravity", "limner.classify(frame, target='prompt', blocks=['colour', 'gravity'])")
        for block in timed.slow_blocks:
            measure = f"table = limner.extract_features(images, blocks=[{block!r}])"
            cell(f"Measure {block} and cluster", f"{measure}\nlimner.cluster(table, blocks=[{block!r}])")
            run(JOIN)
            cell(f"Classify on {block}", "limner.classify(frame, target='prompt')")
            if block == "complexity":
                cell("Classify with the paper's network", "limner.classify(frame, target='prompt', model='paper')")
        run("from joblib.externals.loky import get_reusable_executor\nget_reusable_executor().shutdown()")
