from itertools import permutations

import numpy as np
import pytest
from scipy import stats
from scipy.special import expit, logit
from statsmodels.stats import inter_rater

from limner.agreement import cohen_kappa, fleiss_kappa, icc, krippendorff_alpha
from limner.agreement.comparison import Comparison, Rated, Rating
from limner.agreement.intervals import ratio
from limner.agreement.matching import match_marks, merge_marks
from limner.tables import read_table
from tests.samples import samples

_ = np.nan
# Krippendorff's worked example: four observers, twelve units, some values missing.
KRIPPENDORFF = np.transpose(
    [
        [1, 2, 3, 3, 2, 1, 4, 1, 2, _, _, _],
        [1, 2, 3, 3, 2, 2, 4, 1, 2, 5, _, 3],
        [_, 3, 3, 3, 2, 3, 4, 2, 2, 5, 1, _],
        [1, 2, 3, 3, 2, 4, 4, 1, 2, 5, 1, _],
    ]
)
SHROUT_FLEISS = [[9, 2, 5, 8], [6, 1, 3, 2], [8, 4, 6, 8], [7, 1, 2, 6], [10, 5, 6, 9], [6, 2, 4, 7]]
ALL = [
    cohen_kappa,
    fleiss_kappa,
    icc,
    lambda ratings, **options: icc(ratings, two_way=False, **options),
    krippendorff_alpha,
    lambda ratings, **options: krippendorff_alpha(ratings, level="ordinal", **options),
    lambda ratings, **options: krippendorff_alpha(ratings, level="interval", **options),
]
SIZE = (400, 300)


def noisy(random, drawings, raters=2, slip=0.3):
    """Four even categories. Each rater answers at random with chance `slip`, so κ is (1 − slip)²."""
    truth, shape = random.integers(4, size=(drawings, 1)), (drawings, raters)
    return np.where(random.random(shape) < slip, random.integers(4, size=shape), truth).astype(float)


def box(x, y, width=10, height=10, item="head"):
    return {"item": item, "x": x, "y": y, "width": width, "height": height}


def point(x, y, item="eye"):
    return {"item": item, "x": x, "y": y}


def test_fourteen_real_raters():
    table = read_table(samples("raters") / "ratings.csv")
    drawing, rater, answer = (np.unique(table.column(name), return_inverse=True)[1] for name in table.header)
    ratings = np.full((286, 14), np.nan)
    ratings[drawing, rater] = answer
    assert krippendorff_alpha(ratings).value == pytest.approx(0.576425, abs=5e-7)
    assert fleiss_kappa(ratings).value == pytest.approx(0.576319, abs=5e-7)
    assert cohen_kappa(ratings[:, :2]).value == pytest.approx(0.566493, abs=5e-7)


@pytest.mark.parametrize(("level", "expected"), [("nominal", 0.743), ("ordinal", 0.815), ("interval", 0.849)])
def test_krippendorffs_example(level, expected):
    estimate = krippendorff_alpha(KRIPPENDORFF, level=level)
    assert (round(estimate.value, 3), estimate.n) == (expected, 11)


def test_shrout_and_fleisss_example():
    assert round(icc(SHROUT_FLEISS).value, 2) == 0.29
    assert round(icc(SHROUT_FLEISS, two_way=False).value, 2) == 0.17


def test_one_way_icc_with_unequal_numbers_of_raters_follows_the_anova():
    groups = [row[~np.isnan(row)] for row in KRIPPENDORFF[:11]]
    f, sizes = stats.f_oneway(*groups).statistic, np.array([len(group) for group in groups])
    typical = (sizes.sum() - (sizes**2).sum() / sizes.sum()) / 10
    assert icc(KRIPPENDORFF, two_way=False).value == pytest.approx((f - 1) / (f + typical - 1))


def test_kappas_and_cohens_interval_agree_with_statsmodels():
    ratings = noisy(np.random.default_rng(0), 600, raters=5)
    tally = inter_rater.aggregate_raters(ratings)[0]
    assert fleiss_kappa(ratings).value == pytest.approx(inter_rater.fleiss_kappa(tally))
    theirs, ours = inter_rater.cohens_kappa(inter_rater.to_table(ratings[:, :2])[0]), cohen_kappa(ratings[:, :2])
    assert ours.value == pytest.approx(theirs.kappa)
    assert (ours.low, ours.high) == pytest.approx((theirs.kappa_low, theirs.kappa_upp), abs=0.004)


def test_cohens_chance_is_from_each_raters_own_shares():
    counts = np.array([[25, 35], [5, 35]])
    ratings = np.repeat(list(np.ndindex(2, 2)), counts.ravel(), axis=0)
    assert cohen_kappa(ratings).value == pytest.approx(inter_rater.cohens_kappa(counts).kappa)


def test_fleiss_weighs_drawings_equally_however_many_rated_them():
    # Pairs agree in 1, 0 and 1/2 of cases, and the first category's shares are 1, 1/2 and 1/4.
    chance = (7 / 12) ** 2 + (5 / 12) ** 2
    found = fleiss_kappa([[0, 0, _, _], [0, 1, _, _], [0, 1, 1, 1]])
    assert found.value == pytest.approx((0.5 - chance) / (1 - chance))


@pytest.mark.parametrize("count", [12, 5000])
def test_a_shares_interval_is_students_on_the_logit_scale(count):
    shares = np.random.default_rng(0).beta(4, 1, count)
    mean, found = shares.mean(), ratio(shares, np.ones(count), most=1)
    margin = stats.t.ppf(0.975, count - 1) * stats.sem(shares) / (mean * (1 - mean))
    expected = expit(logit(mean) + np.array([-margin, margin])) - mean
    assert (found.low - mean, found.high - mean) == pytest.approx(expected, rel=1e-9 if count < 2000 else 0.05)


@pytest.mark.parametrize("coefficient", ALL)
def test_the_interval_is_that_of_leaving_each_unit_out(coefficient):
    ratings, units = noisy(np.random.default_rng(1), 60), np.arange(60) % 7
    without = np.array([coefficient(ratings[units != unit]).value for unit in range(7)])
    estimate = coefficient(ratings, units=units)
    margin = stats.t.ppf(0.975, 6) * np.sqrt(6 * without.var()) / (1 - estimate.value**2)
    assert (estimate.low, estimate.high) == pytest.approx(
        np.tanh(np.arctanh(estimate.value) + margin * np.array([-1, 1]))
    )


def test_intervals_cover_the_truth_when_schools_differ():
    random, schools = np.random.default_rng(2), np.repeat(np.arange(20), 30)
    truth, covered = (0.9**2 + 0.4**2) / 2, np.zeros(2)
    for _ in range(300):
        ratings = noisy(random, 600, slip=random.choice([0.1, 0.6], 20)[schools, None])
        covered += [
            each.low < truth < each.high for each in (cohen_kappa(ratings, units=schools), cohen_kappa(ratings))
        ]
    assert 0.92 < covered[0] / 300 < 0.98
    assert covered[1] / 300 < 0.6


@pytest.mark.parametrize("coefficient", ALL)
@pytest.mark.parametrize(
    ("ratings", "value", "reason"),
    [
        (np.empty((0, 2)), None, "No drawing has two"),
        ([[1, _], [_, 2]], None, "No drawing has two"),
        ([[1, 2]], None, "Only one drawing"),
        ([[3, 3]] * 9, None, "Every rating is the same"),
        ([[1, 1], [2, 2]], 1, "needs 5 drawings"),
        ([[1, 1]] * 9 + [[2, 2]], 1, "rests on a single drawing"),
        ([[1, 1], [2, 2]] * 5, 1, "the same whichever"),
    ],
)
def test_what_is_undefined_says_why(coefficient, ratings, value, reason):
    estimate = coefficient(ratings)
    assert (estimate.value, estimate.low, estimate.high) == (pytest.approx(value), None, None)
    assert reason in estimate.reason


def test_too_few_schools_give_no_interval():
    estimate = cohen_kappa(noisy(np.random.default_rng(3), 300), units=["a", "b", "c"] * 100)
    assert (estimate.n, estimate.low, estimate.reason) == (300, None, "An interval needs 5 groups, and this has 3.")


def test_matching_is_one_to_one_within_an_item():
    first = [box(0, 0), point(100, 100), point(112, 100), point(300, 200), point(50, 50, "nose")]
    second = [point(115, 100), point(50, 50), point(100, 105), box(5, 0), box(0, 0, item="arm")]
    assert sorted(match_marks(first, second, SIZE)) == [
        (0, 3, pytest.approx(50 / 150)),
        (1, 2, pytest.approx(1 - 5 / 25)),
        (2, 0, pytest.approx(1 - 3 / 25)),
    ]


def test_boxes_match_from_an_overlap_of_a_tenth():
    assert [len(match_marks([box(0, 0)], [box(0, 0, width)], SIZE)) for width in (100, 101)] == [1, 0]


def test_matching_finds_the_best_of_all_pairings():
    random = np.random.default_rng(4)
    for _ in range(30):
        first, second = random.uniform(0, 40, (2, 4, 2))
        best = max((1 - np.hypot(*(first - order).T) / 25).clip(0).sum() for order in permutations(second))
        matches = match_marks([point(*xy) for xy in first], [point(*xy) for xy in second], SIZE)
        assert sum(match.closeness for match in matches) == pytest.approx(best)


def test_a_merge_averages_matches_and_keeps_what_half_the_raters_marked():
    ratings = [[box(0, 0), point(200, 200)], [box(2, 4, 12, 10)]]
    assert merge_marks(ratings, SIZE) == [box(1, 2, 11, 10), point(200, 200)]
    assert merge_marks([*ratings, [box(1, 2, 11, 10)]], SIZE) == [box(1, 2, 11, 10)]
    assert merge_marks([], SIZE) == []


def test_a_comparison_gives_each_items_figures():
    items = [
        Rated("head", "box"),
        Rated("eye", "point"),
        Rated("ear", "point"),
        Rated("joy", "rating", [1, 2, 3, 4, 5]),
    ]
    comparison = Comparison(items)
    first = Rating([box(0, 0), point(10, 10), point(200, 10)], {"joy": 1})
    second = Rating([box(5, 0), point(13, 14)], {"joy": 2})
    score, disputed = comparison.add({1: first, 2: second}, SIZE)
    assert (score, disputed) == (pytest.approx(1 - 2 * (1 / 3 + 0.8 + 0.75) / 7, abs=1e-6), ["eye", "joy"])
    assert comparison.add({1: Rating([box(0, 0)]), 3: Rating([box(0, 0)], {"joy": 5})}, SIZE) == (0, [])
    assert comparison.add({1: Rating([point(1, 1)]), 3: Rating([], unasked=frozenset({"eye"}))}, SIZE) == (0, [])

    assert comparison.pairs() == {(1, 2): 1, (1, 3): 2}
    figures = {figure[:3]: figure.estimate for figure in comparison.figures()}
    assert figures["head", "place", "box_overlap"].value == pytest.approx(2 / 3)
    assert figures["eye", "place", "point_distance"].value == pytest.approx(5 / 500)
    assert figures["eye", "place", "matched"].value == pytest.approx(2 / 3)
    assert figures["eye", "presence", "same"].n == 2
    assert figures["head", "count", "icc_1_1"].value == 1
    assert figures["joy", "answer", "alpha_ordinal"].n == 1
    assert figures["ear", "place", "point_distance"].reason == "Nobody marked this item."
    pair = {figure[:3]: figure.estimate for figure in comparison.figures((1, 3))}
    assert (pair["head", "place", "box_overlap"].value, pair["head", "presence", "cohen_kappa"].value) == (1, 1)


def test_a_comparison_gives_each_coefficient_its_own_table_and_the_nesting():
    table, units = noisy(np.random.default_rng(5), 40, raters=3), np.arange(40) // 5
    comparison = Comparison([Rated("eye", "point"), Rated("joy", "rating", [0, 1, 2, 3])])
    for row in table.astype(int).tolist():
        comparison.add({rater: Rating([point(9, 9)] * value, {"joy": value}) for rater, value in enumerate(row)}, SIZE)
    figures = {figure[:3]: figure.estimate for figure in comparison.figures(units=units)}
    assert figures["eye", "presence", "fleiss_kappa"] == fleiss_kappa(table > 0, units=units)
    assert figures["eye", "count", "icc_2_1"] == figures["joy", "answer", "icc_2_1"] == icc(table, units=units)
    assert figures["joy", "answer", "alpha_ordinal"] == krippendorff_alpha(table, level="ordinal", units=units)
    assert figures["joy", "answer", "same"].value == pytest.approx(np.mean(table == np.roll(table, 1, axis=1)))
