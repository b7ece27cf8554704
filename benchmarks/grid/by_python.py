"""A study through the library, as cells of a notebook in a new process."""

from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager, nullcontext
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
    with _notebook(folder, lab, timed) as cell:
        cell("import limner\ntable = limner.extract_features(images)\nlimner.cluster(table)", "Measure and cluster")
        cell("result = limner.cluster(table)", "Cluster stored features")
        cell("limner.write_results(result, table, results)", "Write the report")
        cell(JOIN)
        cell(COMPARE, "Compare one feature")
        cell("limner.classify(frame, target='prompt', blocks=['colour', 'gravity'])", "Classify on colour and gravity")


def slow_journey(folder: Path, lab: Lab, timed: Stopwatch, blocks: list[str]) -> None:
    with _notebook(folder, lab, timed) as cell:
        for block in blocks:
            measure = f"import limner\ntable = limner.extract_features(images, blocks=[{block!r}])"
            cell(f"{measure}\nlimner.cluster(table, blocks=[{block!r}])", f"Measure {block} and cluster")
            cell(JOIN)
            cell("limner.classify(frame, target='prompt')", f"Classify on {block}")
            if block == "complexity":
                cell("limner.classify(frame, target='prompt', model='paper')", "Classify with the paper's network")


@contextmanager
def _notebook(folder: Path, lab: Lab, timed: Stopwatch) -> Iterator[Callable[..., None]]:
    """Gives a function that runs a cell, and times it if it is named as a step."""
    with ProcessPoolExecutor(1, get_context("spawn")) as kernel:

        def cell(code: str, step: str = "") -> None:
            with timed(step) if step else nullcontext():
                kernel.submit(_run_cell, code).result()

        cell(f"images, table_path, results = {str(lab.images)!r}, {str(lab.table)!r}, {str(folder)!r}")
        yield cell
        cell("from joblib.externals.loky import get_reusable_executor\nget_reusable_executor().shutdown()")
