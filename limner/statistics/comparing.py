"""Choosing and running the right test, for one outcome or for several at once."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy import stats

from limner.errors import InputError
from limner.statistics.columns import Column
from limner.statistics.describing import describe
from limner.statistics.nesting import Nesting
from limner.statistics.regression import absorbed, regression
from limner.statistics.results import Comparison, Finding, NoTestError, Significance
from limner.statistics.sample import Sample
from limner.statistics.unadjusted import correlation, rank_test, table_test


def compare(outcome: Column, by: Column, nesting: Nesting, covariates: Sequence[Column] = ()) -> Comparison:
    """Describe the outcome by the variable, and test it if the drawings allow.

    An outcome of several categories can only be compared between groups, with no covariates. Otherwise pass each
    category's `indicator` to `compare_all`.
    """
    if outcome.levels and (covariates or not by.levels):
        raise InputError(f"{outcome.label} has several categories. Compare each of them as a yes-no outcome.")
    described = sample = Sample.of(outcome, by, covariates, nesting).complete()
    finding, withheld = None, ""
    try:
        tested = described.testable()
        finding, sample = _corrected(_test(tested)), tested
    except NoTestError as reason:
        withheld = str(reason)
    groups = [] if outcome.levels else describe(sample.outcome, sample.by, sample.nesting)
    if by.levels and not outcome.levels:
        untested = described.keeping(~np.isin(described.by.values, sample.by.present))
        groups = sorted(groups + describe(untested.outcome, untested.by, untested.nesting), key=lambda group: group.at)
    return Comparison(
        outcome=outcome.label,
        scale=outcome.scale,
        along=outcome.along,
        variable=by.label,
        by_groups=bool(by.levels),
        allowing_for=[covariate.label for covariate in covariates],
        n=len(sample),
        units=sample.nesting.count if nesting.nested else None,
        unit_noun=nesting.noun,
        children=len(np.unique(sample.nesting.children)) if sample.paired else None,
        absorbed=[covariate.label for covariate in absorbed(sample)],
        groups=groups,
        left_out=sample.left_out,
        finding=finding,
        withheld=withheld,
    )


def compare_all(
    outcomes: Sequence[Column], by: Column, nesting: Nesting, covariates: Sequence[Column] = ()
) -> list[Comparison]:
    """Each outcome in turn, with Benjamini and Hochberg's correction across those that could be tested."""
    comparisons = [compare(outcome, by, nesting, covariates) for outcome in outcomes]
    corrected = false_discovery_rates([each.finding.test if each.finding else None for each in comparisons])
    return [replace(comparison, q=q) for comparison, q in zip(comparisons, corrected, strict=True)]


def false_discovery_rates(tests: Sequence[Significance | None]) -> list[float | None]:
    """Each test's q. A test that stands alone needs none."""
    p_values = [test.p for test in tests if test]
    if len(p_values) < 2:
        return [None] * len(tests)
    corrected = iter(stats.false_discovery_control(p_values).tolist())
    return [next(corrected) if test else None for test in tests]


def _test(sample: Sample) -> Finding:
    counted = sample.outcome.scale in ("yes-no", "groups")
    if sample.covariates or (counted and not sample.by.levels):
        return regression(sample)
    if counted:
        return table_test(sample)
    return rank_test(sample) if sample.by.levels else correlation(sample)


def _corrected(finding: Finding) -> Finding:
    corrected = false_discovery_rates([effect.test for effect in finding.effects])
    return replace(
        finding, effects=[replace(effect, q=q) for effect, q in zip(finding.effects, corrected, strict=True)]
    )
