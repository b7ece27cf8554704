"""A whole run, diagnostics included, beside its baselines: `python -m benchmarks.clustering`.

All data is synthetic, with the chapter's 29 columns. Each Limner time is the median of three. Takes a few minutes,
nearly all of it in the baselines. Memory is the command's peak, which needs Linux or macOS.
Name any of `study`, `planted`, `continuum` and `matrix` to run those parts alone.
"""

import os
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from time import perf_counter

import numpy as np
from sklearn.cluster import KMeans

import limner
from limner.clustering.effort import restarts_for
from tests.library import chapter
from tests.library.feature_tables import CHAPTER_BLOCKS, drawing_like

# A child's peak memory starts from its parent's, so a small process in between starts the command and reports.
MEASURE_MEMORY = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / (1e6 if sys.platform == "darwin" else 1e6 / 1024))
"""


def seconds(work: Callable[[], object], repeats: int = 3) -> float:
    times = []
    for _ in range(repeats):
        start = perf_counter()
        work()
        times.append(perf_counter() - start)
    return median(times)


def compare(name: str, ours: float, baseline: float, target: int) -> None:
    print(f"  {name:<34}{ours:7.2f} s  {baseline / ours:6.1f}× faster (target {target}×)")


def study_size() -> None:
    table = drawing_like(1211)
    limner.cluster(table)  # A worker is warm.
    print("1,211 drawings")
    for name, blocks in {"colour, gravity, entropy": CHAPTER_BLOCKS[:3], "all five blocks": CHAPTER_BLOCKS}.items():
        print(f"  {name:<34}{seconds(lambda blocks=blocks: limner.cluster(table, blocks=blocks)):7.2f} s")


def against_the_matrix(rows: int = 5000) -> None:
    table, rng = drawing_like(rows), np.random.default_rng(0)

    def matrix_run() -> None:
        d = chapter.mixture(table.columns, dict.fromkeys(CHAPTER_BLOCKS, 1))
        for c in range(2, 12):
            min(chapter.within(d, chapter.k_means(d, c, rng)) for _ in range(restarts_for(rows)))
        chapter.mds(d)

    ours = seconds(lambda: limner.cluster(table, blocks=CHAPTER_BLOCKS, recipe="published"))
    baseline = seconds(matrix_run, repeats=1)
    print(f"{rows:,} drawings\n  {'the matrix algorithm':<34}{baseline:7.2f} s")
    compare("limner.cluster, published", ours, baseline, 20)


def against_scikit_learn(groups: int, rows: int = 100_000) -> None:
    table = drawing_like(rows, groups=groups)
    result = limner.cluster(table, blocks=CHAPTER_BLOCKS)
    ours = seconds(lambda: limner.cluster(table, blocks=CHAPTER_BLOCKS))
    with TemporaryDirectory() as folder:
        table.write_csv(features := Path(folder, "features.csv"))
        command = [Path(sys.executable).with_name("limner"), "cluster", features, "-o", folder]
        command += ["--blocks", ",".join(CHAPTER_BLOCKS)]
        whole = seconds(lambda: subprocess.run(command, check=True, capture_output=True))
        megabytes = float(subprocess.check_output([sys.executable, "-c", MEASURE_MEMORY, *command]))
    within: dict[int, float] = {}
    fits = ((c, KMeans(c, n_init=10, tol=0, random_state=0).fit(result.coordinates).inertia_) for c in range(1, 12))
    baseline = seconds(lambda: within.update(fits), repeats=1)
    excess = [result.within[c] / w - 1 for c, w in within.items()]
    print(f"{rows:,} drawings, {f'{groups} planted groups' if groups else 'one continuum'}")
    print(f"  {'KMeans(n_init=10, tol=0), c = 1…11':<34}{baseline:7.2f} s")
    compare("limner.cluster", ours, baseline, 10)
    compare("limner cluster, file to report", whole, baseline, 4)
    print(f"  w is {min(excess):+.2%} to {max(excess):+.2%} of scikit-learn's (target: at most +0.5%)")
    print(f"  peak memory of the command {megabytes:.0f} MB (target: under 1,000)")


if __name__ == "__main__":
    print(f"{os.cpu_count()} cores")
    parts = {
        "study": study_size,
        "planted": lambda: against_scikit_learn(groups=6),
        "continuum": lambda: against_scikit_learn(groups=0),
        "matrix": against_the_matrix,
    }
    for name in sys.argv[1:] or parts:
        parts[name]()
