"""Intervals for effect sizes over several groups, by inverting their test (Steiger, 2004).

ε² and the square of Cramér's V are proportional to the test's statistic, so their limits are the same multiple of the
noncentrality's. A clustered test thereby gives an interval that respects the nesting.
"""

from dataclasses import replace
from math import isnan

from scipy import optimize, stats

from limner.statistics.results import ALPHA, OverallEffect, Significance


def epsilon_squared(estimate: float, test: Significance) -> OverallEffect:
    return OverallEffect("ε²", estimate, *_limits(estimate, test))


def cramers_v(estimate: float, test: Significance) -> OverallEffect:
    if test.symbol == "t":
        test = replace(test, symbol="F", statistic=(test.statistic or 0) ** 2, df=(1, *test.df))
    low, high = (limit and limit**0.5 for limit in _limits(estimate**2, test))
    return OverallEffect("Cramér’s V", estimate, low, high)


def _limits(estimate: float, test: Significance) -> tuple[float, float] | tuple[None, None]:
    """A statistic of 0 does not tell the scale."""
    statistic = test.statistic or 0
    if statistic < 1e-12:
        return None, None
    distribution, observed = (stats.ncf, statistic * test.df[0]) if test.symbol == "F" else (stats.ncx2, statistic)

    def excess(noncentrality: float, chance: float) -> float:
        below = float(distribution.cdf(statistic, *test.df, noncentrality))
        # SciPy gives NaN far out in the tails.
        return (float(noncentrality < observed) if isnan(below) else below) - chance

    def limit(chance: float) -> float:
        if excess(0, chance) <= 0:
            return 0
        return optimize.brentq(excess, 0, 20 * observed + 100, (chance,)) * estimate / observed

    # The estimates lean upwards, so a very small one can lie above its own upper limit.
    return min(limit(1 - ALPHA / 2), estimate), min(max(limit(ALPHA / 2), estimate), 1)
