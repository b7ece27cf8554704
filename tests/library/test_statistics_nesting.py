"""Nesting, the cases that get words instead of a number, and the words."""

import json
from dataclasses import replace

import numpy as np
import pytest

from limner.figures.comparisons import effects_figure, outcome_figure
from limner.figures.side_by_side import position_density
from limner.statistics import Column, Nesting
from limner.statistics.comparing import compare, compare_all
from limner.statistics.nesting import UNKNOWN
from limner.statistics.notation import p_text
from limner.statistics.wording import family_text, method_text, result_text

CHILDREN = [54, 12, 21, 60, 72, 9, 33, 16, 60, 68, 47, 43, 12, 37, 34, 21, 2, 3, 1, 1]
SCHOOL = np.repeat(range(20), 2 * np.array(CHILDREN))
N = len(SCHOOL)
CHILD, SECOND = np.divmod(np.arange(N), 2)
NESTING = Nesting.of([CHILD.tolist(), SCHOOL.tolist()])
PROMPT = Column.of_groups("Prompt", np.where(SECOND, "sad", "happy"))
HALF = Column.of_groups("Half", SCHOOL % 2)


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def nested_noise(rng):
    return 0.4 * rng.normal(size=20)[SCHOOL] + 0.6 * rng.normal(size=N)[CHILD] + 0.7 * rng.normal(size=N)


@pytest.mark.parametrize("regression", [False, True])
@pytest.mark.parametrize("scale", ["number", "yes-no"])
def test_unequal_schools_split_at_random_rarely_differ(rng, scale, regression):
    covariates, nested, naive = [Column("Age", rng.normal(size=N)[CHILD])] * regression, [], []
    for split in range(400):
        noise = nested_noise(rng)
        outcome = Column("Outcome", np.exp(noise) if scale == "number" else (noise > 0.5) * 1.0, scale)
        by = Column("Half", (rng.permutation(20) % 2 * 1.0)[SCHOOL], "groups", ("a", "b"))
        nested.append(compare(outcome, by, NESTING, covariates).clear)
        if split < 40:
            naive.append(compare(outcome, by, Nesting.independent(N), covariates).clear)
    assert 0.01 < np.mean(nested) <= 0.07
    assert np.mean(naive) > 0.25


def test_a_small_group_with_a_skewed_outcome_rarely_differs(rng):
    by, age = Column.of_groups("Hand", np.arange(320) < 20), Column("Age", rng.normal(size=320))
    outcomes = [Column("Share", rng.lognormal(size=320)) for _ in range(400)]
    assert np.mean([compare(outcome, by, Nesting.independent(320), [age]).clear for outcome in outcomes]) <= 0.06


def test_pairing_finds_a_small_change_among_very_different_children(rng):
    outcome = Column("Size", 10 * rng.normal(size=N)[CHILD] + 0.3 * SECOND + rng.normal(size=N))
    comparison = compare(outcome, PROMPT, NESTING)
    assert (comparison.children, comparison.finding.test.df, comparison.clear) == (N // 2, (19,), True)
    assert not compare(outcome, PROMPT, Nesting.independent(N)).clear


def test_a_child_with_one_drawing_is_left_out_of_a_paired_test(rng):
    comparison = compare(Column("Size", np.r_[np.nan, rng.normal(size=N - 1)]), PROMPT, NESTING)
    assert comparison.left_out == {"with no value for the outcome": 1, "with no partner by the same child": 1}
    assert [group.n for group in comparison.groups] == [N // 2 - 1] * 2


@pytest.mark.parametrize(("twice", "children", "drawings"), [(30, 30, 60), (29, None, 118)])
def test_pairing_needs_half_the_drawings_to_have_a_partner(rng, twice, children, drawings):
    child = np.r_[np.arange(twice).repeat(2), twice + np.arange(60)]
    outcome, prompt = Column("Size", rng.normal(size=len(child))), Column.of_groups("Prompt", np.arange(len(child)) % 2)
    comparison = compare(outcome, prompt, Nesting.of([child.tolist()]))
    assert (comparison.children, comparison.n) == (children, drawings)


def test_a_declared_level_is_respected_even_with_one_drawing_per_child(rng):
    outcome, by = Column("Size", rng.normal(size=40)), Column.of_groups("Sex", np.arange(40) % 2)
    methods = [compare(outcome, by, each).finding.method for each in (Nesting.of([range(40)]), Nesting.independent(40))]
    assert methods == ["regression on ranks", "Mann–Whitney test"]


def test_a_comparison_that_rests_on_a_few_drawings_children_or_schools_has_no_p(rng):
    rare = Column("Size", np.where(np.arange(N) % 200 == 0, rng.random(N), 0))
    assert "Too few drawings differ" in compare(rare, HALF, NESTING).withheld
    size = rng.normal(size=N)[CHILD]
    outcomes = [Column("Size", size + SECOND * (CHILD % 60 == 0) * (60 * count > CHILD)) for count in (9, 10)]
    assert ["fewer than 10 children" in compare(each, PROMPT, NESTING).withheld for each in outcomes] == [True, False]
    school = np.repeat(range(9), [100] * 3 + [3] * 6)
    by = Column.of_groups("Sex", np.arange(318) % 2)
    assert "Three schools or fewer" in compare(Column("Size", size[:318]), by, Nesting(school, np.arange(318))).withheld


def test_a_result_is_clear_by_its_q_and_an_odds_ratio_under_one_is_a_fall(rng):
    age = Column("Age", rng.normal(size=N))
    comparison = compare(Column("Wings", (rng.normal(size=N) > age.values) * 1.0, "yes-no"), age, NESTING)
    assert "less common with increasing age" in result_text(comparison)[0]
    assert not replace(comparison, q=0.06).clear


def test_a_typing_slip_or_a_month_between_sessions_is_no_pairing(rng):
    outcome, sex = Column("Size", nested_noise(rng)), CHILD % 2
    sex[0] = 1
    age = rng.integers(72, 180, N)[CHILD] + SECOND * 1.0
    for by in (Column.of_groups("Sex", sex), Column("Age", age)):
        comparison = compare(outcome, by, NESTING)
        assert (comparison.children, comparison.n) == (None, N)
    assert compare(outcome, Column("Age", age + 24 * SECOND), NESTING).children == N // 2


def test_ids_may_start_again_in_each_school_and_country():
    children, schools = [1, 1, 1, 1, 1, 1, None, None], [1, 1, 2, 1, 1, None, 2, 2]
    nesting = Nesting.of([children, schools], countries=["CH", "CH", "CH", "JP", None, "CH", None, "CH"])
    assert nesting.units.tolist() == [0, 0, 1, 2, UNKNOWN, UNKNOWN, 1, 1]
    assert nesting.children[0] == nesting.children[1]
    assert len(set(nesting.children)) == 7


def test_schools_and_mixed_ids_are_not_taken_for_children():
    assert len(set(Nesting.of([SCHOOL.tolist()]).children)) == N
    assert len(set(Nesting.of([CHILD.tolist()], sexes=SECOND.tolist()).children)) == N
    assert len(set(Nesting.of([CHILD.tolist()], sexes=(CHILD % 2).tolist()).children)) == N // 2


def test_drawings_of_an_unknown_school_are_left_out(rng):
    nesting = Nesting.of([[None if school == 0 else school for school in SCHOOL.tolist()]])
    comparison = compare(Column("Size", nested_noise(rng)), HALF, nesting)
    assert (comparison.units, comparison.left_out) == (19, {"not assigned to one of the schools": 108})


@pytest.mark.parametrize(
    ("by", "schools", "reason"),
    [(PROMPT, 5, "at least 6 schools"), (Column.of_groups("Country", SCHOOL < 2), 20, "5 drawings from 3 schools")],
)
def test_too_few_schools_are_described_with_no_p(rng, by, schools, reason):
    comparison = compare(Column("Size", np.where(schools > SCHOOL, nested_noise(rng), np.nan)), by, NESTING)
    assert comparison.finding is None
    assert reason in comparison.withheld
    assert len(comparison.groups) == 2
    assert "p =" not in " ".join(result_text(comparison))


def test_a_few_schools_against_many_get_fewer_degrees_of_freedom(rng):
    school = np.repeat(range(60), 10)
    comparison = compare(
        Column("Size", rng.normal(size=600)), Column.of_groups("Rare", school < 5), Nesting.of([school])
    )
    assert comparison.finding.test.df == (5,)
    assert "reduced" in method_text([comparison])


def test_a_tiny_group_is_described_and_the_others_are_tested(rng):
    sex = Column.of_groups("Sex", np.where(CHILD == 0, "other", np.where(CHILD % 2, "female", "male")))
    comparison = compare(Column("Size", nested_noise(rng)), sex, NESTING)
    assert [(group.label, group.low is None) for group in comparison.groups][1:] == [("male", False), ("other", True)]
    assert (comparison.n, len(comparison.finding.effects)) == (N - 2, 1)


def test_separation_and_collinearity_get_words(rng):
    age = Column("Age", rng.uniform(72, 180, N)[CHILD])
    years, size = Column("Years", (age.values / 12).round(1)), Column("Size", nested_noise(rng))
    only_in_one_half = Column("Wings", HALF.values * (rng.random(N) < 0.5), "yes-no")
    cases = {
        "no drawing whose Half is “0”": (only_in_one_half, HALF, [age]),
        "predict the outcome perfectly": (Column("Wings", (age.values > 120) * 1.0, "yes-no"), age, []),
        "Years and Age say nearly the same": (size, HALF, [age, years]),
        "School and Half say nearly the same": (size, HALF, [Column.of_groups("School", SCHOOL)]),
        "determine the outcome exactly": (Column("Double", 2 * age.values), age, [HALF]),
        "is the same for all": (Column("Zero", np.zeros(N)), HALF, []),
        "No drawing has": (Column("Unknown", np.full(N, np.nan)), HALF, [age]),
    }
    for words, (outcome, by, covariates) in cases.items():
        comparison = compare(outcome, by, NESTING, covariates)
        assert (comparison.finding, words in comparison.withheld) == (None, True), comparison.withheld


def test_rare_categories_are_pooled_for_a_nested_test(rng):
    kind = np.where(np.arange(N) < 3, 3 + np.arange(N), rng.integers(2, size=N) + HALF.values)
    finding = compare(Column.of_groups("Cluster", kind), HALF, NESTING).finding
    assert "4 rarest categories pooled" in finding.method
    assert finding.test.p < 0.001


def test_any_small_untidy_study_gets_finite_numbers_or_a_reason(rng):
    def column(count, scales):
        scale, values = rng.choice(scales), rng.integers(rng.integers(1, 5), size=count) * 1.0
        values = {"number": values * rng.choice([1, 1e-4, 1e5]), "yes-no": values % 2}.get(scale, values)
        values[rng.random(count) < rng.choice([0, 0.1])] = np.nan
        return Column("Thing", values, scale, tuple("abcd") if scale == "groups" else ())

    tested = 0
    for _ in range(600):
        count = rng.choice([0, 1, 12, 40, 150])
        levels = [(np.arange(count) // size).tolist() for size in (2, rng.choice([2, 4, 12]))]
        nesting = Nesting.of(levels) if rng.random() < 0.6 else Nesting.independent(count)
        by, *covariates = (column(count, ["number", "groups"]) for _ in range(rng.choice([1, 1, 2, 3])))
        outcome = column(count, ["number", "yes-no", *["groups"] * (bool(by.levels) and not covariates)])
        with np.errstate(divide="raise", invalid="raise"):
            comparison = compare(outcome, by, nesting, covariates)
        assert bool(comparison.finding) != bool(comparison.withheld)
        assert comparison.n + sum(comparison.left_out.values()) == count
        text = " ".join([*result_text(comparison), method_text([comparison])])
        assert not {"nan", "inf"} & set(text.replace(",", " ").replace(")", " ").split()), text
        json.dumps(effects_figure([comparison]), allow_nan=False)
        tested += bool(comparison.finding)
    assert tested > 80


def test_a_smaller_y_is_called_higher_on_the_page_and_drawn_so(rng):
    age = Column("Age", rng.uniform(72, 180, N)[CHILD])
    height = Column("Position", 0.8 - age.values / 400 + nested_noise(rng) / 20, along="y")
    comparison = compare(height, age, NESTING)
    assert result_text(comparison)[0].startswith(
        "“Position” was higher on the page with increasing age (Spearman’s ρ = −."
    )
    assert outcome_figure(comparison, age.values, height.values)["layout"]["yaxis"]["autorange"] == "reversed"


def test_a_block_is_corrected_and_worded_by_direction(rng):
    shifts = {"Share of green": -0.05, "Share of red": 0, "Share of black": 0.05}
    outcomes = [Column(name, 0.3 + nested_noise(rng) / 10 + shift * SECOND, "share") for name, shift in shifts.items()]
    comparisons = compare_all(outcomes, PROMPT, NESTING, [Column.of_groups("Sex", CHILD % 2)])
    assert min(each.q for each in comparisons) == pytest.approx(3 * min(each.finding.test.p for each in comparisons))
    summary, smaller, larger = family_text(comparisons, "colours")
    assert summary.startswith("Allowing for sex, of the 3 colours tested, 2 clearly differed by prompt")
    assert smaller.startswith("Smaller for “sad” than for “happy”: the share of green (b = −")
    assert larger.startswith("Larger for “sad” than for “happy”: the share of black")
    assert "Pairing allows for sex" in method_text(comparisons)


def test_a_p_is_never_rounded_across_the_threshold():
    assert [p_text(p) for p in (0.04996, 0.0500, 0.0004, 1)] == ["p = .049", "p = .050", "p < .001", "p > .999"]


def test_a_heat_map_has_x_across_and_y_down_and_loses_nothing_at_the_edge():
    density = position_density(np.array([1.0]), np.array([0.0]))
    assert np.unravel_index(density.argmax(), density.shape) == (0, len(density) - 1)
    assert density.mean() == pytest.approx(1)
