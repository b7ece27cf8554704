"""An outcome against one variable: rank tests, correlation and tables of counts.

Independent drawings get the textbook tests. Nested ones get the same question as a regression, on ranks or on
indicators, with jackknife errors.
"""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from scipy import stats

from limner.statistics.jackknife import Jackknife
from limner.statistics.overall import cramers_v, epsilon_squared
from limner.statistics.results import (
    ALPHA,
    RANK_BISERIAL,
    SHARE_DIFFERENCE,
    SPEARMAN,
    Effect,
    Finding,
    NoTestError,
    Significance,
)
from limner.statistics.sample import FEWEST_EXPECTED, TOO_RARE, Sample, terms_of

RESAMPLES = 19_999


def rank_test(sample: Sample) -> Finding:
    """A number between groups."""
    values, groups = sample.outcome.values, sample.by.present
    ranks = stats.rankdata(values)
    members = [sample.by.values == level for level in groups]
    if sample.nesting.nested:
        sample.require_variation()
        method, test = "regression on ranks", _fit(sample, terms_of(sample.by), ranks).test(range(len(groups) - 1))
    elif len(groups) == 2:
        found = stats.mannwhitneyu(values[members[1]], values[members[0]])
        method, test = "Mann–Whitney test", Significance("U", float(found.statistic), (), float(found.pvalue))
    else:
        found = stats.kruskal(*(values[rows] for rows in members))
        method = "Kruskal–Wallis test"
        test = Significance("H", float(found.statistic), (len(groups) - 1,), float(found.pvalue))
    if len(groups) > 2:
        between = sum(rows.sum() * (ranks[rows].mean() - ranks.mean()) ** 2 for rows in members)
        overall = epsilon_squared(float(between / (len(ranks) * ranks.var())), test)
        return Finding(method, test, _against_reference(sample, rank_test, RANK_BISERIAL), overall)
    # The difference in mean rank, times 2 / N, is exactly the rank-biserial correlation.
    fit = _fit(sample, terms_of(sample.by), 2 * ranks / len(ranks))
    try:
        sample.require_variation()
        interval = _bounded(fit.interval(0))
    except NoTestError:
        interval = float(fit.coefficients[0, 0]), None, None
    return Finding(method, test, [_effect(sample, RANK_BISERIAL, interval, test)])


def correlation(sample: Sample) -> Finding:
    """A number against a number."""
    if sample.nesting.nested:
        sample.require_variation()
        ranks = stats.rankdata(np.column_stack([sample.by.values, sample.outcome.values]), axis=0)
        scores = stats.zscore(sample.nesting.centred_on_child(ranks) if sample.paired else ranks)
        fit = _fit(sample, scores[:, :1], scores[:, 1])
        test, interval = fit.test([0]), _bounded(fit.interval(0))
    else:
        found = stats.spearmanr(sample.by.values, sample.outcome.values)
        rho, df = float(np.clip(found.statistic, -1 + 1e-12, 1 - 1e-12)), len(sample) - 2
        test = Significance("t", rho * (df / (1 - rho**2)) ** 0.5, (df,), float(found.pvalue))
        margin = stats.norm.isf(ALPHA / 2) * np.sqrt((1 + rho**2 / 2) / (len(sample) - 3))  # Bonett and Wright
        interval = rho, float(np.tanh(np.arctanh(rho) - margin)), float(np.tanh(np.arctanh(rho) + margin))
    return Finding("Spearman’s rank correlation", test, [Effect(sample.by.label, SPEARMAN, "", "", *interval, test)])


def table_test(sample: Sample) -> Finding:
    """Yes or no, or one of several categories, between groups."""
    counts = stats.contingency.crosstab(sample.by.values, sample.outcome.values).count
    fit, pearson = None, stats.chi2_contingency(counts, correction=False)
    chi_squared = Significance("χ²", float(pearson.statistic), (int(pearson.dof),), float(pearson.pvalue))
    if sample.nesting.nested:
        sample.require_variation()
        indicators = _common_categories(sample.outcome.values, counts)
        fit = _fit(sample, terms_of(sample.by), indicators)
        method = "Rao–Scott test of association" if sample.outcome.levels else "linear probability regression"
        if pooled := counts.shape[1] - indicators.shape[1] - 1:
            method += f" (with the {pooled + 1} rarest categories pooled)"
        test = fit.test(range(len(counts) - 1), np.cov(indicators.T))
    elif _is_sparse(counts):
        drawn = None if counts.size == 4 else stats.MonteCarloMethod(RESAMPLES, rng=np.random.default_rng(0))
        method = "Fisher’s exact test" + (f", by {RESAMPLES:,} random tables" if drawn else "")
        test = Significance("", None, (), float(stats.fisher_exact(counts, method=drawn).pvalue))
    else:
        method, test = "Pearson’s χ² test", chi_squared
    overall = cramers_v(float(stats.contingency.association(counts)), test if fit else chi_squared)
    if sample.outcome.levels:
        return Finding(method, test, [], overall)
    if len(counts) > 2:
        return Finding(method, test, _against_reference(sample, table_test, SHARE_DIFFERENCE), overall)
    interval = _bounded(fit.interval(0)) if fit else _newcombe(counts)
    return Finding(method, test, [_effect(sample, SHARE_DIFFERENCE, interval, test)], overall)


def _is_sparse(counts: np.ndarray) -> bool:
    """Cochran's rule."""
    expected = stats.contingency.expected_freq(counts)
    return bool(expected.min() < 1 or (expected < FEWEST_EXPECTED).mean() > 0.2)


def _common_categories(values: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """Indicators of all categories but one. There is no exact test for nested drawings, so rare ones are pooled."""
    order = np.argsort(counts.sum(axis=0), kind="stable") if counts.shape[1] > 2 else np.arange(2)
    for rare in range(1, len(order)):
        if not _is_sparse(np.column_stack([counts[:, order[:rare]].sum(axis=1), counts[:, order[rare:]]])):
            return (values[:, None] == np.unique(values)[order[rare:]]).astype(float)
    raise NoTestError(TOO_RARE)


def _newcombe(counts: np.ndarray) -> tuple[float, float, float]:
    from statsmodels.stats.proportion import confint_proportions_2indep

    yes, sizes = counts[:, 1], counts.sum(axis=1)
    low, high = confint_proportions_2indep(yes[1], sizes[1], yes[0], sizes[0], method="newcomb", alpha=ALPHA)
    return float(yes[1] / sizes[1] - yes[0] / sizes[0]), float(low), float(high)


def _fit(sample: Sample, terms: np.ndarray, outcomes: np.ndarray) -> Jackknife:
    outcomes = outcomes.reshape(len(sample), -1)
    if not sample.paired:
        return Jackknife.least_squares(np.column_stack([terms, np.ones(len(sample))]), outcomes, sample.nesting)
    terms = sample.nesting.centred_on_child(terms)
    if np.linalg.matrix_rank(terms) < terms.shape[1]:
        raise NoTestError(
            "No child links some of these groups with the others. Filter to the groups that children share."
        )
    return Jackknife.least_squares(terms, sample.nesting.centred_on_child(outcomes), sample.nesting)


def _against_reference(sample: Sample, test: Callable[[Sample], Finding], measure: str) -> list[Effect]:
    reference, *others = sample.by.present
    effects = []
    for level in others:
        both = sample.keeping(np.isin(sample.by.values, (reference, level)))
        try:
            effects += test(replace(both, paired=False).complete().testable()).effects
        except NoTestError as reason:
            effects.append(replace(_effect(both, measure, (None, None, None), None), withheld=str(reason)))
    return effects


def _effect(sample: Sample, measure: str, interval: tuple[float | None, ...], test: Significance | None) -> Effect:
    reference, group = (sample.by.levels[level] for level in sample.by.present)
    estimate, low, high = interval
    return Effect(sample.by.label, measure, group, reference, estimate, low, high, test)


def _bounded(interval: tuple[float, float, float]) -> tuple[float, float | None, float | None]:
    estimate, low, high = np.clip(interval, -1, 1).tolist()
    return estimate, low, high
