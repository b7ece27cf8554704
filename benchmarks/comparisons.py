"""How often each test finds a difference that is not there, and how long a comparison takes.

Run as `python -m benchmarks.comparisons FEATURES.csv [SPLITS]`, where the table comes from
`limner features $LIMNER_SAMPLES/scans --blocks colour,gravity,entropy,form`. The scans' 20 schools are dealt at random
into made-up groups, so every rejection is false. The baseline is the same test with the nesting ignored.
"""

import os
import sys
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd

from limner.blocks import COLOURS
from limner.clustering import RunSettings, cluster
from limner.feature_table import FeatureTable
from limner.statistics import Column, Nesting
from limner.statistics.comparing import compare, compare_all

OTHER_NUMBERS = ("gravity_x", "gravity_y", "gravity_inertia", "entropy", "coverage", "colours_used")


def false_alarms(features: FeatureTable, metadata: pd.DataFrame, splits: int) -> None:
    rng = np.random.default_rng(0)
    nesting = Nesting.of([metadata["child"].tolist(), metadata["school"].tolist()])
    school, schools = nesting.units, nesting.count
    marks = np.array([features.columns[f"colour_{colour}"] for colour in COLOURS[:-1]])
    numbers = [Column("share", row, "share") for row in marks / np.where(marks.any(axis=0), marks.sum(axis=0), np.nan)]
    numbers += [Column(name, features.columns[name]) for name in OTHER_NUMBERS]
    presences = [Column(colour, features.columns[f"has_{colour}"], "yes-no") for colour in COLOURS[:-1]]
    run = cluster(features, RunSettings.parse({"blocks": {"colour": 1}, "clusters": 5}))
    label_of = dict(zip(run.rows.tolist(), run.labels.tolist(), strict=True))
    clusters = [Column.of_groups("Cluster", map(label_of.get, range(len(features))))]
    covariates = [Column.of_numbers("Grade", metadata["grade"]), Column.of_groups("Sex", metadata["sex"])]

    def dealt(groups: int) -> Callable[[], Column]:
        return lambda: Column.of_groups("Group", (rng.permutation(schools) % groups)[school])

    def by_coin() -> Column:
        return Column.of_groups("Group", rng.integers(2, size=schools)[school])

    def four_schools() -> Column:
        return Column.of_groups("Group", (rng.permutation(schools) < 4)[school])

    def school_number() -> Column:
        return Column("Number", rng.normal(size=schools)[school])

    def swapped_prompts() -> Column:
        """Each school's real effect of the prompt is kept, and given a random sign."""
        return Column.of_groups("Prompt", (metadata["prompt"] == "sad") ^ (rng.random(schools) < 0.5)[school])

    kinds = {
        "ranks, two groups": (numbers, dealt(2), []),
        "proportions, two groups": (presences, dealt(2), []),
        "clusters, two groups": (clusters, dealt(2), []),
        "linear, two groups": (numbers, dealt(2), covariates),
        "logistic, two groups": (presences, dealt(2), covariates),
        "ranks, a coin for each school": (numbers, by_coin, []),
        "ranks, 4 schools against 16": (numbers, four_schools, []),
        "linear, 4 schools against 16": (numbers, four_schools, covariates),
        "ranks, four groups": (numbers, dealt(4), []),
        "clusters, four groups": (clusters, dealt(4), []),
        "linear, four groups": (numbers, dealt(4), covariates),
        "correlation": (numbers, school_number, []),
        "logistic, on a number": (presences, school_number, []),
        "paired ranks": (numbers, swapped_prompts, []),
        "paired proportions": (presences, swapped_prompts, []),
        "paired linear": (numbers, swapped_prompts, covariates),
        "paired logistic": (presences, swapped_prompts, covariates),
    }
    print(f"{splits:,} splits for each test, which takes the outcomes in turn")
    print(f"{'Test':32}{'rejected':>9}{'± 95%':>7}{'no p':>7}{'df 19':>7}{'nesting ignored':>17}")
    for name, (outcomes, variable, allowed) in kinds.items():
        cases = [(outcomes[split % len(outcomes)], variable()) for split in range(splits)]
        tests = [found.test for case in cases if (found := compare(*case, nesting, allowed).finding)]
        naive = [compare(*case, Nesting.independent(len(school)), allowed).finding for case in cases[: splits // 10]]
        rate = np.mean([test.p < 0.05 for test in tests])
        print(
            f"{name:32}{rate:9.1%}{1.96 * np.sqrt(rate * (1 - rate) / len(tests)):7.1%}{1 - len(tests) / splits:7.1%}"
            f"{np.mean([test.design_df == schools - 1 for test in tests]):7.0%}"
            f"{np.mean([found.test.p < 0.05 for found in naive if found]):17.0%}",
            flush=True,
        )


def timings() -> None:
    from statsmodels.regression.linear_model import OLS

    rng = np.random.default_rng(0)
    for count in (7_000, 100_000):
        school = np.arange(count) // 50
        nesting = Nesting.of([(np.arange(count) // 2).tolist(), school.tolist()])
        outcomes = [Column("share", row, "share") for row in rng.dirichlet(np.ones(9), count).T]
        country, age = Column.of_groups("Country", school % 4), Column("Age", rng.uniform(72, 180, count))
        start = time.process_time()
        compare_all(outcomes, country, nesting, [age])
        middle = time.process_time()
        design = np.column_stack([country.values[:, None] == np.arange(4), age.values])
        for outcome in outcomes:
            OLS(outcome.values, design).fit(cov_type="cluster", cov_kwds={"groups": school})
        print(
            f"Nine colours by country and age, {count:,} drawings: {middle - start:.2f} s of CPU "
            f"(statsmodels' clustered fits alone: {time.process_time() - middle:.2f} s)"
        )


if __name__ == "__main__":
    table = FeatureTable.read(sys.argv[1])
    rows = pd.read_csv(Path(os.environ["LIMNER_SAMPLES"]) / "scans" / "metadata.csv")
    rows.index = rows["file"].str.removesuffix(".jpg")
    false_alarms(table, rows.loc[table.drawings], int(sys.argv[2]) if len(sys.argv) > 2 else 2000)
    timings()
