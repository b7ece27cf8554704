import pytest
from PIL import Image

from limner.edits import Edits, Region
from limner.marks import NoMainFigureError, Scheme, count_parts, main_figure, marks_of, overlap, position

SCHEME = Scheme(subjects=["GOD", "R1"], characters=["C1", "C2"], labels={"head": "heads", "eye": "eyes"})


def box(item, x, y, width, height):
    return {"item": item, "x": x, "y": y, "width": width, "height": height}


def point(item, x, y):
    return {"item": item, "x": x, "y": y}


def test_position_is_the_centre_of_the_box_and_not_half_its_width():
    found = position(box("GOD", 200, 30, 100, 60), 400, 300)
    assert found == {"position_x": 0.625, "position_y": 0.2, "position_area": 0.05}


def test_a_point_picks_the_smallest_character_around_it():
    inner = box("C1", 40, 40, 20, 20)
    assert main_figure([box("C2", 0, 0, 100, 100), inner, point("R1", 50, 50), point("R1", 51, 50)], SCHEME) is inner


@pytest.mark.parametrize(
    ("marks", "reason"),
    [
        ([box("C1", 0, 0, 9, 9)], "no main figure"),
        ([box("GOD", 0, 0, 9, 9), box("GOD", 20, 0, 9, 9)], "several"),
        ([box("C1", 0, 0, 9, 9), box("C1", 20, 0, 9, 9), point("R1", 5, 5), point("R1", 25, 5)], "several"),
        ([box("C1", 0, 0, 9, 9), point("R1", 5, 5), point("R1", 50, 50)], "no character box"),
    ],
)
def test_no_single_main_figure_keeps_the_reason(marks, reason):
    with pytest.raises(NoMainFigureError, match=reason):
        main_figure(marks, SCHEME)


def test_none_is_one_only_when_nothing_else_is_counted():
    assert count_parts([box("C1", 0, 0, 9, 9)], SCHEME) == {"heads": 0, "eyes": 0, "none": 1}
    assert count_parts([point("eye", 1, 1), point("eye", 2, 1)], SCHEME) == {"heads": 0, "eyes": 2, "none": 0}


@pytest.mark.parametrize(
    "god",
    [
        [box("C1", 10, 10, 80, 80), point("R1", 30, 30)],
        [box("GOD", 0, 0, 100, 100)],
        [box("GOD", 0, 0, 100, 100), box("C1", 10, 10, 80, 80)],
        [box("GOD", 10, 10, 80, 80), box("C1", 0, 0, 100, 100)],
        [box("GOD", 0, 0, 190, 400), box("C1", 10, 10, 80, 80), point("R1", 30, 30)],
    ],
)
def test_the_figure_leaves_out_a_child_in_its_arms_and_a_bystander(god):
    own = [box("head", 20, 20, 20, 20), point("eye", 25, 25), point("eye", 35, 25)]
    child = [box("C1", 60, 60, 20, 20), point("eye", 70, 70)]
    bystander = [box("C1", 200, 0, 50, 50), box("head", 210, 10, 10, 10)]
    marks = [*god, *own, *child, *bystander]
    counts = count_parts(marks_of(main_figure(marks, SCHEME), marks, SCHEME), SCHEME)
    assert counts == {"heads": 1, "eyes": 2, "none": 0}


def test_overlap_is_intersection_over_union():
    assert overlap(box("a", 0, 0, 10, 10), box("a", 5, 0, 10, 10)) == pytest.approx(1 / 3)
    assert overlap(box("a", 0, 0, 10, 10), box("a", 20, 20, 10, 10)) == 0


def test_the_figure_has_the_marks_whose_centre_is_in_its_box_or_on_its_edge():
    god, inside = box("GOD", 10, 10, 80, 80), [point("eye", 90, 50), point("eye", 50, 10), box("head", 0, 0, 30, 30)]
    outside = [point("eye", 91, 50), box("head", 80, 80, 30, 30)]
    assert marks_of(god, [*inside, *outside], SCHEME) == inside


@pytest.mark.parametrize("rotation", [0, 90, 180, 270])
@pytest.mark.parametrize("corner", [(15, 5), (65, 45)])
def test_a_box_across_the_edge_of_a_crop_keeps_the_part_that_is_still_seen(rotation, corner):
    edits, image = Edits(Region(20, 10, 60, 50), rotation), Image.new("L", (100, 80))
    image.paste(255, Region(*corner, 20, 20).corners)
    placed = edits.place(box("GOD", *corner, 20, 20))
    del placed["item"]
    assert Region(**placed).corners == edits.apply(image).getbbox()
