"""Intervals for ε² and Cramér's V."""

import numpy as np
import pytest
from scipy import stats

from limner.statistics import Column, Nesting, Significance
from limner.statistics.comparing import compare
from limner.statistics.overall import cramers_v
from limner.statistics.wording import result_text

STUDIES = 100


def simulated(rng, schools, kind, nested):
    """Three countries of whole schools. Nested schools differ among themselves too."""
    school = np.repeat(np.arange(schools), 20)
    values = 0.5 * (school % 3) + 0.5 * nested * rng.normal(size=schools)[school] + rng.normal(size=len(school))
    outcome = Column.of_numbers("Size", values)
    if kind == "categories":
        outcome = Column.of_groups("Size", np.digitize(values, [0, 1]).tolist())
    nesting = Nesting.of([school.tolist()]) if nested else Nesting.independent(len(school))
    return compare(outcome, Column.of_groups("Country", (school % 3).tolist()), nesting)


@pytest.mark.parametrize("nested", [False, True])
@pytest.mark.parametrize("kind", ["number", "categories"])
def test_intervals_hold_the_true_effect_and_are_not_much_too_wide(kind, nested):
    rng = np.random.default_rng(0)
    truth = simulated(rng, 6000, kind, nested).finding.overall.estimate
    found = [simulated(rng, 24, kind, nested).finding.overall for _ in range(STUDIES)]
    assert sum(effect.low <= truth <= effect.high for effect in found) >= 0.93 * STUDIES
    spread = np.std([effect.estimate for effect in found])
    assert np.mean([effect.high - effect.low for effect in found]) < (1.6 if nested else 1.4) * 2 * 1.96 * spread


def test_the_limits_of_v_put_the_observed_chi_squared_in_each_tail():
    """Agresti's table of party by sex, for which R prints χ² = 30.07."""
    counts = [762, 327, 468, 484, 239, 477]
    party, sex = (Column.of_groups("Column", np.repeat(list(cells), counts)) for cells in ("dirdir", "fffmmm"))
    found = compare(party, sex, Nesting.independent(2757))
    limits = np.array([found.finding.overall.low, found.finding.overall.high])
    assert stats.ncx2.cdf(30.07, 2, 2757 * limits**2) == pytest.approx([0.975, 0.025], abs=1e-4)
    assert "Cramér’s V = .10, 95% CI [.06, .14]" in result_text(found)[0]


@pytest.mark.parametrize("df", [(2,), (80,), (1, 3), (2.4, 55.5), (7.3, 168), (30, 3000)])
def test_limits_close_in_on_the_estimate_however_strong_the_evidence(df):
    statistics = np.geomspace(100, 1e6, 30).tolist()
    found = [cramers_v(0.3, Significance("F" if df[1:] else "χ²", statistic, df, 0)) for statistic in statistics]
    assert all(0 <= effect.low < 0.3 <= effect.high < 0.8 for effect in found)
    assert np.all(np.diff([effect.low for effect in found]) >= 0)


def test_the_interval_of_v_holds_for_a_table_too_sparse_for_the_chi_squared_test():
    chances = np.array([[10, 6, 3, 1, 0], [5, 8, 5, 1, 1], [2, 5, 9, 2, 2]])
    truth, held = stats.contingency.association(chances), []
    for counts in np.random.default_rng(0).multinomial(60, chances.ravel() / 60, STUDIES):
        group, category = np.divmod(np.repeat(np.arange(15), counts), 5)
        columns = (Column.of_groups("Column", values.tolist()) for values in (category, group))
        finding = compare(*columns, Nesting.independent(60)).finding
        if "Fisher" in finding.method:
            held.append(finding.overall.low <= truth <= finding.overall.high)
    assert len(held) > 0.9 * STUDIES
    assert np.mean(held) >= 0.93
