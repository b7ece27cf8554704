"""The statistics against published examples, R's results, and literal refitting."""

import numpy as np
import pytest
import statsmodels.api as sm
from pytest import approx  # noqa: PT013
from scipy import stats
from scipy.spatial.distance import cosine
from statsmodels.stats.multitest import multipletests
from statsmodels.stats.proportion import proportion_confint

from limner.statistics import Column, Nesting, Significance
from limner.statistics.comparing import compare, false_discovery_rates
from limner.statistics.jackknife import Jackknife


def independent(outcome, by, covariates=()):
    return compare(outcome, by, Nesting.independent(len(by.values)), covariates)


def samples(*groups):
    by = np.repeat(range(len(groups)), [len(group) for group in groups])
    return Column("Outcome", np.concatenate(groups)), Column.of_groups("Group", by)


def table(counts):
    """A row for each group. With two columns, the second is "yes"."""
    groups, outcomes = np.repeat(list(np.ndindex(np.shape(counts))), np.ravel(counts), axis=0).T
    outcome = Column("Yes", outcomes * 1.0, "yes-no") if len(counts[0]) == 2 else Column.of_groups("Kind", outcomes)
    return outcome, Column.of_groups("Group", groups)


def test_mann_whitney_on_hollander_and_wolfes_membranes():
    term = [0.80, 0.83, 1.89, 1.04, 1.45, 1.38, 1.91, 1.64, 0.73, 1.46]
    finding = independent(*samples([1.15, 0.88, 0.90, 0.74, 1.21], term)).finding
    assert (finding.test.statistic, finding.test.p) == (35, approx(0.2544, abs=1e-4))
    assert finding.effects[0].estimate == approx(2 * 35 / 50 - 1)


def test_kruskal_wallis_on_dobsons_plant_weights():
    control = [4.17, 5.58, 5.18, 6.11, 4.50, 4.61, 5.17, 4.53, 5.33, 5.14]
    first = [4.81, 4.17, 4.41, 3.59, 5.87, 3.83, 6.03, 4.89, 4.32, 4.69]
    second = [6.31, 5.12, 5.54, 5.50, 5.37, 5.29, 4.92, 6.15, 5.80, 5.26]
    finding = independent(*samples(control, first, second)).finding
    assert (finding.test.statistic, finding.test.p) == approx((7.9882, 0.01842), abs=1e-4)
    assert (finding.overall.measure, finding.overall.estimate) == ("ε²", approx(7.9882 / 29, abs=1e-5))
    assert [effect.test.p for effect in finding.effects] == [
        approx(stats.mannwhitneyu(group, control).pvalue) for group in (first, second)
    ]
    corrected = multipletests([effect.test.p for effect in finding.effects], method="fdr_bh")[1]
    assert [effect.q for effect in finding.effects] == approx(corrected)


def test_spearman_with_no_ties_is_the_textbook_formula():
    x, y = np.arange(1.0, 11), np.array([1.0, 6, 8, 7, 10, 9, 3, 5, 2, 4])
    finding = independent(Column("y", y), Column("x", x)).finding
    assert finding.effects[0].estimate == approx(1 - 6 * 194 / (10 * 99))
    assert finding.test.p == approx(2 * stats.t.sf(abs(finding.test.statistic), 8))
    effect = finding.effects[0]
    bonett_and_wright = stats.norm(np.arctanh(effect.estimate), np.sqrt((1 + effect.estimate**2 / 2) / 7))
    assert (effect.low, effect.high) == approx(np.tanh(bonett_and_wright.interval(0.95)))


def test_a_groups_mean_has_students_interval():
    """The first drug of Student's sleep data, as R's `t.test` prints it."""
    sleep = [0.7, -1.6, -0.2, -1.2, -0.1, 3.4, 3.7, 0.8, 0.0, 2.0]
    group = independent(*samples(sleep, np.arange(10.0))).groups[0]
    assert (group.mean, group.sd, group.low, group.high) == approx((0.75, 1.789010, -0.5297804, 2.0297804))


def test_chi_squared_on_agrestis_parties():
    finding = independent(*table([[762, 327, 468], [484, 239, 477]])).finding
    assert finding.test == Significance("χ²", approx(30.07, abs=0.005), (2,), approx(2.954e-7, rel=1e-3))


def test_sparse_tables_get_fishers_test():
    satisfaction = independent(*table([[1, 3, 10, 6], [2, 3, 10, 7], [1, 6, 14, 12], [0, 1, 9, 11]])).finding
    assert satisfaction.test.p == approx(0.7827, abs=0.01)
    small = independent(*table([[8, 2], [1, 5]])).finding
    assert (small.method, small.test.p) == ("Fisher’s exact test", approx(5 / 143))


def test_chi_squared_has_no_continuity_correction():
    assert independent(*table([[30, 10], [20, 20]])).finding.test.statistic == approx(80 * 400**2 / (40 * 40 * 50 * 30))


@pytest.mark.parametrize(
    ("row", "exact"),
    [([9, 9, 9, 9, 4], False), ([9, 9, 9, 4], True), ([9, 9, 9, 9, 1], False), ([9, 9, 9, 9, 0.5], True)],
)
def test_cochrans_rule_allows_a_fifth_of_expected_counts_under_5_and_none_under_1(row, exact):
    counts = np.array([np.floor(row), np.ceil(row)], int)
    assert ("Fisher" in independent(*table(counts)).finding.method) == exact


def test_newcombes_intervals():
    effect = independent(*table([[32, 48], [14, 56]])).finding.effects[0]
    assert (effect.estimate, effect.low, effect.high) == approx((0.2, 0.0524, 0.3339), abs=1e-4)
    groups = independent(*table([[182, 81], [20, 0]])).groups
    assert [(group.low, group.high) for group in groups] == [
        approx((0.2553, 0.3662), abs=1e-4),
        approx((0, 0.1611), abs=1e-4),
    ]


def test_benjamini_and_hochbergs_example_rejects_four():
    p_values = [1, 4, 19, 95, 201, 278, 298, 344, 459, 3240, 4262, 5719, 6528, 7590, 10_000]
    *corrected, untested = false_discovery_rates([*(Significance("", None, (), p / 10_000) for p in p_values), None])
    assert [q < 0.05 for q in corrected] == [True] * 4 + [False] * 11
    assert (corrected[3], untested) == (approx(0.0095 * 15 / 4), None)


def test_linear_regression_on_brownlees_stack_loss():
    data = sm.datasets.stackloss.load_pandas()
    by, *covariates = (Column.of_numbers(name, data.exog[name]) for name in data.exog)
    finding = independent(Column.of_numbers("Loss", data.endog), by, covariates).finding
    effects = finding.effects + finding.covariates
    assert [effect.estimate for effect in effects] == approx([0.7156, 1.2953, -0.1521], abs=1e-4)
    fit = sm.OLS(data.endog, sm.add_constant(data.exog)).fit()
    errors = np.maximum(fit.HC3_se, fit.bse)
    assert [effect.test.statistic for effect in effects] == approx(list(fit.params / errors)[1:])
    betas = sm.OLS(stats.zscore(data.endog), stats.zscore(data.exog)).fit().params
    assert [effect.standardised[0] for effect in effects] == approx(list(betas))
    short = [column.take(np.arange(19)) for column in (Column.of_numbers("Loss", data.endog), by, *covariates)]
    assert "at least 20 drawings" in independent(*short[:2], short[2:]).withheld


def test_d_is_b_over_the_pooled_standard_deviation():
    first, second, age = np.random.default_rng(0).normal([[0], [1], [0]], [[1], [2], [1]], (3, 12))
    effect = independent(*samples(first, second), [Column("Age", np.tile(age, 2))]).finding.effects[0]
    assert effect.standardised[0] == approx(stats.ttest_ind(second, first).statistic * (2 / 12) ** 0.5)


def test_the_ordinary_error_is_a_floor_for_several_groups_and_within_children():
    rng = np.random.default_rng(0)
    # Small groups with little spread, which the jackknife alone would take to be very precise.
    outcome, by = samples(rng.normal(0, 5, 60), rng.normal(1, 0.1, 10), rng.normal(2, 0.1, 10))
    age, indicators = rng.normal(size=80), np.eye(3)[by.values.astype(int)]
    fit = sm.OLS(outcome.values, np.column_stack([indicators[:, 1:], age, np.ones(80)])).fit()
    test = independent(outcome, by, [Column("Age", age)]).finding.test
    assert test.statistic == approx(fit.f_test(np.eye(4)[:2]).fvalue)

    # Every school has the same gains, so that leaving one out changes next to nothing.
    child, second = np.divmod(np.arange(48), 2)
    size = rng.normal(size=24)[child] + second * (child % 4 + rng.normal(0, 0.01, 48))
    nesting = Nesting.of([child.tolist(), (child // 4).tolist()])
    comparison = compare(
        Column("Size", size), Column.of_groups("Prompt", second), nesting, [Column("Age", child * 1.0)]
    )
    assert comparison.finding.test.statistic == approx(stats.ttest_rel(size[1::2], size[::2]).statistic)


def test_logistic_regression_on_the_berkeley_admissions():
    rejected = [[313, 207, 205, 279, 138, 351], [19, 8, 391, 244, 299, 317]]
    admitted = [[512, 353, 120, 138, 53, 22], [89, 17, 202, 131, 94, 24]]
    outcome, sex, department = np.repeat(list(np.ndindex(2, 2, 6)), np.ravel([rejected, admitted]), axis=0).T
    columns = Column("Admitted", outcome * 1.0, "yes-no"), Column.of_groups("Sex", sex)
    finding = independent(*columns, [Column.of_groups("Department", department)]).finding
    assert np.log(finding.effects[0].estimate) == approx(0.09987, abs=1e-5)


def test_darwins_pairs_give_fishers_t_less_the_jackknifes_allowance():
    differences = np.array([49, -67, 8, 16, 6, 23, 28, 41, 14, 29, 56, 24, 75, 60, -48])
    pair = np.tile(range(15), 2)
    outcome, by = samples(100.0 + pair[:15] * 7, 100.0 + pair[:15] * 7 + differences)
    comparison = compare(outcome, by, Nesting.of([pair.tolist()]), [Column.of_groups("Pot", pair // 5)])
    assert (comparison.children, comparison.absorbed) == (15, ["Pot"])
    assert comparison.finding.effects[0].estimate == approx(20.933, abs=1e-3)
    assert comparison.finding.test.df == (14,)
    assert comparison.finding.test.statistic == approx(2.148 * (14 / 15) ** 0.5, abs=1e-3)


@pytest.fixture
def grasses():
    """Potvin, Lechowicz and Tardif's 12 plants (R's CO2), less 12 rows so that the plants are unequal."""
    text = """16 30.4 34.8 37.2 35.3 39.2 39.7 13.6 27.3 37.1 41.8 40.6 41.4 44.3 16.2 32.4 40.3 42.1 42.9 43.9 45.5
        14.2 24.1 30.3 34.6 32.5 35.4 38.7 9.3 27.3 35 38.8 38.6 37.5 42.4 15.1 21 38.1 34 38.9 39.6 41.4
        10.6 19.2 26.2 30 30.9 32.4 35.5 12 22 30.6 31.8 32.4 31.1 31.5 11.3 19.4 25.8 27.9 28.5 28.1 27.8
        10.5 14.9 18.1 18.9 19.5 22.2 21.9 7.7 11.4 12.3 13 12.5 13.7 14.4 10.6 18 17.9 17.9 17.9 18.9 19.9"""
    rows = np.delete(np.arange(84), [0, 1, 2, 3, 14, 15, 49, 50, 51, 52, 53, 79])
    plant = rows // 7
    return (
        np.array(text.split(), float)[rows],
        Column.of_groups("Chilled", plant // 3 % 2),
        Nesting(plant, rows, "plants"),
        [
            Column("CO2", np.array([95.0, 175, 250, 350, 500, 675, 1000])[rows % 7]),
            Column.of_groups("From", plant // 6),
        ],
    )


def test_clustered_linear_regression_equals_clubsandwich(grasses):
    """`coef_test(lm(…), vcov = "CR3", test = "naive-t")` in clubSandwich 0.5.8."""
    uptake, chilled, nesting, covariates = grasses
    finding = compare(Column("Uptake", uptake), chilled, nesting, covariates).finding
    assert finding.effects[0].estimate == approx(-7.334734667)
    assert finding.test == Significance("t", approx(-3.442899331), (11,), approx(0.00549647757))
    assert [effect.test.statistic for effect in finding.covariates] == approx([6.005147237, -7.064998085])
    expected = stats.t.interval(0.95, 11, -7.334734667, 7.334734667 / 3.442899331)
    assert (finding.effects[0].low, finding.effects[0].high) == approx(expected)


def test_a_nested_groups_interval_comes_from_leaving_each_unit_out(grasses):
    uptake, chilled, nesting, _ = grasses
    plant, high = nesting.units[chilled.values == 1], uptake > 25

    def error(values):
        return np.linalg.norm([values[plant != left].mean() - values.mean() for left in np.unique(plant)])

    group = compare(Column("Uptake", uptake), chilled, nesting).groups[1]
    assert (group.low, group.high) == approx(stats.t.interval(0.95, 5, group.mean, error(uptake[chilled.values == 1])))
    group = compare(Column("High", high * 1.0, "yes-no"), chilled, nesting).groups[1]
    size = group.mean * (1 - group.mean) / error(high[chilled.values == 1]) ** 2
    alpha = 2 * stats.norm.sf(stats.t.isf(0.025, 5))
    assert (group.low, group.high) == approx(proportion_confint(group.mean * size, size, alpha, "wilson"))


def test_paired_tests_compare_ranks_within_each_child():
    rng, (child, second) = np.random.default_rng(0), np.divmod(np.arange(40), 2)
    size, age = 3 * rng.normal(size=20)[child] + second + rng.normal(size=(2, 40))
    nesting, gains = Nesting.of([child.tolist()]), [np.diff(stats.rankdata(each))[::2] for each in (size, age)]
    test = compare(Column("Size", size), Column.of_groups("Prompt", second), nesting).finding.test
    assert test.statistic == approx(stats.ttest_1samp(gains[0], 0).statistic * (19 / 20) ** 0.5)
    rho = compare(Column("Size", size), Column("Age", age), nesting).finding.effects[0].estimate
    assert rho == approx(1 - cosine(*gains))


def test_clustered_logistic_regression_equals_clubsandwich(grasses):
    uptake, chilled, nesting, covariates = grasses
    finding = compare(Column("High", (uptake > 25) * 1.0, "yes-no"), chilled, nesting, covariates[:1]).finding
    assert np.log(finding.effects[0].estimate) == approx(-2.201024406)
    assert finding.test == Significance("t", approx(-2.255137032), (11,), approx(0.04547837666))


def test_the_clustered_rank_test_estimates_what_the_survey_package_does(grasses):
    uptake, chilled, nesting, _ = grasses
    effect = compare(Column("Uptake", uptake), chilled, nesting).finding.effects[0]
    assert effect.estimate == approx(2 * -0.2084972463)
    # From svyglm on the ranks, whose JK1 jackknife is scaled by (G − 1) / G.
    assert effect.test.statistic == approx(-1.496621816 * (11 / 12) ** 0.5)


def test_the_joint_test_is_pearsons_chi_squared_over_the_design_effects(grasses):
    """Worked out in R, from `chisq.test` and the survey package's jackknife of the groups' shares."""
    uptake, chilled, nesting, _ = grasses
    test = compare(Column.of_groups("Uptake", np.digitize(uptake, [18, 35], right=True)), chilled, nesting).finding.test
    assert test.statistic == approx(1.1228560943)
    assert (*test.df, test.p) == approx((1.7569121155, 11 * 1.7569121155, 0.3386742134))


def test_the_jackknife_equals_refitting_without_each_unit():
    rng = np.random.default_rng(0)
    unit = rng.integers(2500, size=6000)
    design, outcome = np.column_stack([rng.normal(size=(6000, 2)), np.ones(6000)]), rng.exponential(size=6000)
    fit = Jackknife.least_squares(design, outcome, Nesting(unit, np.arange(6000)))
    refits = np.array([np.linalg.lstsq(design[unit != left], outcome[unit != left])[0] for left in np.unique(unit)])
    expected = np.linalg.norm(refits - fit.coefficients.T, axis=0)
    assert [fit.standard_error(term) for term in range(3)] == approx(expected)
