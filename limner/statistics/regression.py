"""Linear and logistic regression, fitted by statsmodels, with jackknife errors."""

import warnings
from dataclasses import replace

import numpy as np
from scipy.linalg import orth

from limner.statistics.columns import Column
from limner.statistics.jackknife import Jackknife
from limner.statistics.results import COEFFICIENT, LINEAR, ODDS_RATIO, Effect, Finding, NoTestError
from limner.statistics.sample import Sample, terms_of

MOST_TERMS = 60
DRAWINGS_PER_TERM = 5
MOST_SHARED_VARIANCE = 0.99


def absorbed(sample: Sample) -> list[Column]:
    """The covariates that a linear regression within each child has allowed for already."""
    if not sample.paired or sample.outcome.scale == "yes-no" or not len(sample):
        return []
    return [column for column in sample.covariates if not sample.nesting.changes_within_child(column.values).any()]


def regression(sample: Sample) -> Finding:
    logistic = sample.outcome.scale == "yes-no"
    within_child = sample.paired and not logistic
    constant = absorbed(sample)
    variables = [sample.by, *(c for c in sample.covariates if c not in constant and np.ptp(c.values) > 0)]
    _require_enough(sample, sum(len(column.present) - 1 if column.levels else 1 for column in variables))
    sample.require_variation()
    centre = sample.nesting.centred_on_child if within_child else lambda matrix: matrix - matrix.mean(axis=0)
    blocks = [centre(terms_of(column)) for column in variables]
    _require_distinct(variables, blocks)
    # Terms of one size, so that the fit's tolerances mean the same for months as for megapixels.
    spreads = np.column_stack(blocks).std(axis=0)
    design = np.column_stack(blocks) / spreads
    if logistic:
        fit = _logistic(sample, variables, np.column_stack([design, np.ones(len(sample))]))
    elif within_child:
        fit = _linear(sample, design, centre(sample.outcome.values[:, None])[:, 0])
    else:
        fit = _linear(sample, np.column_stack([design, np.ones(len(sample))]), sample.outcome.values)
    tested = blocks[0].shape[1]
    test = fit.test(range(tested))
    terms = [(column, level) for column in variables for level in (column.present[1:] if column.levels else [None])]
    effects = [_effect(sample, fit, index, spreads[index], *term) for index, term in enumerate(terms)]
    return Finding("logistic regression" if logistic else LINEAR, test, effects[:tested], None, effects[tested:])


def _linear(sample: Sample, design: np.ndarray, outcome: np.ndarray) -> Jackknife:
    from statsmodels.regression.linear_model import OLS

    fitted = OLS(outcome, design).fit()
    means = len(np.unique(sample.nesting.children)) if sample.paired else 0
    # Colour shares are skewed. A small group that happens to lack the large values would seem too precise.
    ordinary_sd = (fitted.ssr / max(fitted.df_resid - means, 1)) ** 0.5
    return Jackknife(design, fitted.params, fitted.resid, sample.nesting, ordinary_sd=ordinary_sd)


def _logistic(sample: Sample, variables: list[Column], design: np.ndarray) -> Jackknife:
    from statsmodels.discrete.discrete_model import Logit

    outcome = sample.outcome.values
    for column in variables:
        for level in column.present if column.levels else ():
            if np.ptp(members := outcome[column.values == level]) == 0:
                raise NoTestError(
                    f"This is true of {'every' if members[0] else 'no'} drawing whose {column.label} is "
                    f"“{column.levels[level]}”, so the odds cannot be estimated (separation). "
                    "Filter that group out, or do without the variable."
                )
    separated = NoTestError(
        "The variables predict the outcome perfectly for some drawings, so the odds cannot be estimated (separation)."
    )
    with warnings.catch_warnings(action="ignore"):
        try:
            fitted = Logit(outcome, design).fit(disp=False)
        except np.linalg.LinAlgError:
            raise separated from None
    if not fitted.mle_retvals["converged"]:
        raise separated
    chance = fitted.predict()
    return Jackknife(
        design, fitted.params, outcome - chance, sample.nesting, weights=np.maximum(chance * (1 - chance), 1e-12)
    )


def _require_enough(sample: Sample, terms: int) -> None:
    if terms > MOST_TERMS:
        raise NoTestError(f"These variables make {terms} terms, and the limit is {MOST_TERMS}. Allow for fewer.")
    count, what = len(sample), "drawings"
    if sample.outcome.scale == "yes-no":
        count, what = int(np.bincount(sample.outcome.values.astype(int)).min()), "drawings with the rarer outcome"
    if count < (needed := DRAWINGS_PER_TERM * (terms + 1)):
        raise NoTestError(f"A regression on these variables needs at least {needed} {what}, and there are {count}.")


def _require_distinct(variables: list[Column], blocks: list[np.ndarray]) -> None:
    bases = [orth(block, rcond=1e-9) for block in blocks]
    for index, (column, block) in enumerate(zip(variables, blocks, strict=True)):
        if bases[index].shape[1] < block.shape[1]:
            raise NoTestError(f"{column.label} changes within too few children to tell its groups apart.")
        if index and _shared(bases[index], orth(np.column_stack(bases[:index]))) > MOST_SHARED_VARIANCE:
            closest = max(range(index), key=lambda other: _shared(bases[index], bases[other]))
            alone = _shared(bases[index], bases[closest]) > MOST_SHARED_VARIANCE
            others = variables[closest].label if alone else "the other variables together"
            raise NoTestError(
                f"{column.label} and {others} say nearly the same thing about these drawings, so their effects "
                "cannot be told apart (collinearity). Do without one of them."
            )


def _shared(first: np.ndarray, second: np.ndarray) -> float:
    """The largest squared canonical correlation between two orthonormal bases."""
    return float(np.linalg.norm(first.T @ second, 2) ** 2)


def _effect(sample: Sample, fit: Jackknife, term: int, spread: float, column: Column, level: int | None) -> Effect:
    logistic = sample.outcome.scale == "yes-no"
    effect = Effect(column.label, ODDS_RATIO if logistic else COEFFICIENT)
    if level is not None:
        effect = replace(effect, group=column.levels[level], reference=column.levels[column.present[0]])
    try:
        interval, test = np.array(fit.interval(term)) / spread, fit.test([term])
    except NoTestError as reason:
        return replace(effect, withheld=str(reason))
    estimate, low, high = (np.exp(np.clip(interval, -700, 700)) if logistic else interval).tolist()
    effect = replace(effect, estimate=estimate, low=low, high=high, test=test)
    if logistic:
        return effect
    outcome = sample.outcome.values
    if level is None:
        scale = column.values.std() / outcome.std()
    else:
        squares = sum(outcome[rows].var() * rows.sum() for rows in (column.values == at for at in column.present))
        scale = (squares / (len(outcome) - len(column.present))) ** -0.5
    return replace(effect, standardised=tuple((interval * scale).tolist()))
