import subprocess
import sys
import zlib
from collections import Counter
from types import SimpleNamespace

import numpy as np
import pytest
from scipy import stats

from limner.synthetic import synthetic_drawing

POINTS = {"R1", "A1.2.2", "A1.2.3", "A1.2.4", "A1.2.5", "A1.2.7", "A1.3", "A1.5", "A1.7"}
BOXES = {"GOD", "C1", "C2", "A1.2.1", "A1.2.6", "A1.4", "A1.6", "A2", "A3", "A4", "A5", "A6"}


def summary(drawing):
    """What the tests need of a drawing, as 300 images would fill a gigabyte."""
    marks = drawing.marks["anthropomorphism"]
    gods = drawing.marks["position"]
    ink = np.asarray(drawing.image.convert("L")) < 245
    thumbnail = np.asarray(drawing.image.reduce(20), float)
    facts = SimpleNamespace(
        **drawing.variables, variables=drawing.variables, size=drawing.image.size, mode=drawing.image.mode
    )
    facts.marks, facts.gods, facts.blank = marks, gods, not ink.any()
    facts.warmth = (thumbnail[..., 0] - thumbnail[..., 2]).mean()
    facts.accessories = sum(mark["item"] == "A2" for mark in marks)
    if len(gods) == 1:
        god = gods[0]
        facts.depth = (god["y"] + god["height"] / 2) / drawing.image.height
        facts.human = {**god, "item": "C1"} in marks
    if ink.any() and ink.mean() < 0.5:
        rows, columns = np.nonzero(ink)
        facts.ink_box = np.array([columns.min(), rows.min(), columns.max(), rows.max()])
    return facts


def corners(box):
    return box["x"], box["y"], box["x"] + box["width"], box["y"] + box["height"]


def holds(box, point):
    left, top, right, bottom = corners(box)
    return left <= point["x"] <= right and top <= point["y"] <= bottom


def grouped(drawings, measure, variable):
    groups = {}
    for drawing in drawings:
        if drawing.variables[variable] is not None:
            groups.setdefault(drawing.variables[variable], []).append(getattr(drawing, measure))
    return groups


@pytest.fixture(scope="module")
def demo():
    return [summary(synthetic_drawing(index)) for index in range(300)]


@pytest.fixture(scope="module")
def with_one_god(demo):
    return [drawing for drawing in demo if len(drawing.gods) == 1]


def test_a_drawing_depends_on_seed_and_index_alone():
    synthetic_drawing(3)
    drawing = synthetic_drawing(7, seed=2)
    script = (
        "import zlib; from limner.synthetic import synthetic_drawing; d = synthetic_drawing(7, seed=2);"
        "print(zlib.crc32(d.image.tobytes()), d.variables, d.marks)"
    )
    fresh = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout
    assert fresh.strip() == f"{zlib.crc32(drawing.image.tobytes())} {drawing.variables} {drawing.marks}"
    assert drawing.image != synthetic_drawing(7, seed=3).image
    assert drawing.image != synthetic_drawing(8, seed=2).image


def test_sheets_vary_and_a_few_are_blank(demo):
    assert {(drawing.mode, drawing.size) for drawing in demo} == {("RGB", (1100, 780)), ("RGB", (780, 1100))}
    blanks = [drawing for drawing in demo if drawing.blank]
    assert 2 <= len(blanks) <= 12
    assert not any(drawing.marks or drawing.gods for drawing in blanks)
    gods = Counter(len(drawing.gods) for drawing in demo if not drawing.blank)
    assert set(gods) == {0, 1, 2}
    assert gods[1] > 270


def test_schools_are_nested_in_country_and_context(demo):
    schools = {(drawing.school, drawing.country, drawing.context) for drawing in demo}
    assert len(schools) == len({school for school, _, _ in schools}) == 24
    assert list(Counter((country, context) for _, country, context in schools).values()) == [3] * 8


@pytest.mark.parametrize("variable", ["sex", "age_months", "handedness"])
def test_a_few_values_are_unknown(demo, variable):
    assert 1 <= sum(drawing.variables[variable] is None for drawing in demo) <= 15


def test_marks_have_the_codebooks_shapes_and_lie_on_the_sheet(demo):
    for drawing in demo:
        width, height = drawing.size
        for mark in drawing.marks + drawing.gods:
            if mark["item"] in POINTS:
                assert set(mark) == {"item", "x", "y"}
                assert 0 <= mark["x"] < width
                assert 0 <= mark["y"] < height
            else:
                left, top, right, bottom = corners(mark)
                assert 0 <= left < right <= width
                assert 0 <= top < bottom <= height
    assert {mark["item"] for drawing in demo for mark in drawing.marks + drawing.gods} == POINTS | BOXES


def test_both_tasks_agree_on_the_god_and_every_point_has_one_character(demo):
    for drawing in demo:
        characters = [mark for mark in drawing.marks if mark["item"] in ("C1", "C2")]
        gods = []
        for point in (mark for mark in drawing.marks if mark["item"] in POINTS):
            (owner,) = [box for box in characters if holds(box, point)]
            if point["item"] == "R1":
                gods.append({**owner, "item": "GOD"})
        assert gods == drawing.gods


def test_the_box_of_a_god_alone_on_bare_paper_fits_the_ink(with_one_god):
    alone = [
        drawing
        for drawing in with_one_god
        if hasattr(drawing, "ink_box") and all(holds(drawing.gods[0], mark) for mark in drawing.marks)
    ]
    gaps = [np.abs(drawing.ink_box - corners(drawing.gods[0])).max() for drawing in alone]
    # The others have a backdrop, which carries no mark.
    assert sum(gap <= 10 for gap in gaps) >= 25


def test_older_children_draw_god_higher_and_less_often_human(with_one_god):
    aged = [drawing for drawing in with_one_god if drawing.age_months is not None]
    ages = [drawing.age_months for drawing in aged]
    assert stats.pearsonr(ages, [drawing.depth for drawing in aged]).statistic < -0.6
    assert stats.pearsonr(ages, [float(drawing.human) for drawing in aged]).statistic < -0.25


@pytest.mark.parametrize(("measure", "variable"), [("accessories", "context"), ("warmth", "country")])
def test_effects_of_context_and_country_hold_between_schools(demo, measure, variable):
    school_means = {}
    for school, values in grouped(demo, measure, "school").items():
        group = next(drawing.variables[variable] for drawing in demo if drawing.school == school)
        school_means.setdefault(group, []).append(np.mean(values))
    assert stats.f_oneway(*school_means.values()).pvalue < 0.001


@pytest.mark.parametrize("variable", ["sex", "handedness"])
@pytest.mark.parametrize("measure", ["depth", "human", "accessories", "warmth"])
def test_sex_and_handedness_show_no_effect(with_one_god, measure, variable):
    assert stats.kruskal(*grouped(with_one_god, measure, variable).values()).pvalue > 0.05
