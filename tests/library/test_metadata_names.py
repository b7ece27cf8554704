import unicodedata

import pytest

from drawings.metadata import Row, match_rows, parse_gods_name
from limner.ages import Age
from limner.errors import InputError

NAME = "Zoé_рисунок_画й.jpg"
STORED = {
    1: f"scans/{NAME}",
    2: "a/1.jpg",
    3: "b/1.jpg",
    4: "x.png",
    5: "X.png",
    6: "d1.2.tif",
    7: "pile.pdf, page 2",
    8: "bare",
}


def row(file, line=2, sex=None):
    return Row(line, file, {"sex": sex, "variables": {}})


@pytest.mark.parametrize(
    ("typed", "drawing"),
    [
        (NAME, 1),
        (unicodedata.normalize("NFD", NAME), 1),
        (NAME.upper().removesuffix(".JPG"), 1),
        (f"C:\\Users\\lab\\Scans\\{NAME}", 1),
        ("./a/1", 2),
        ("B\\1.JPG", 3),
        ("x", 4),
        ("X.png", 5),
        ("d1.2", 6),
        ("pile page 2", 7),
        ("Pile.PDF, Page 2", 7),
        ("bare.jpg", 8),
    ],
)
def test_names_as_people_type_them(typed, drawing):
    assert match_rows([row(typed)], STORED).matched == {drawing: row(typed)}


def test_nothing_is_matched_on_a_guess():
    strangers = [row("c/1.jpg"), row("d1"), row("x.jpg"), row("/")]
    matches = match_rows([row("1.jpg"), *strangers], STORED)
    assert (matches.matched, matches.unmatched, matches.ambiguous) == ({}, strangers, [(row("1.jpg"), [2, 3])])


def test_a_number_finds_the_name_whose_zeros_a_spreadsheet_dropped():
    stored = {1: "scans/002.jpeg", 2: "03.png", 3: "003.png", 4: "4.png", 5: "04.png", 6: "010.pdf, page 2"}
    stored |= {7: "05.png", 8: "a06.png", 9: "100.png", 10: "000.png"}
    found = {1: row("2"), 4: row("4"), 6: row("10, page 2"), 7: row("05"), 10: row("0")}
    strangers = [row("5"), row("a6"), row("1"), row("2.jpeg")]
    matches = match_rows([*found.values(), row("3"), *strangers], stored)
    assert (matches.matched, matches.unmatched, matches.ambiguous) == (found, strangers, [(row("3"), [2, 3])])


def test_rows_from_two_folders_do_not_share_one_drawing():
    matches = match_rows([row("a/1.jpg"), row("b/1.jpg")], {1: "1.jpg"})
    assert (matches.matched, len(matches.ambiguous)) == ({}, 2)


def test_two_spellings_of_one_name_must_agree():
    assert match_rows([row("a"), row("A.jpg", 3, "male")], {1: "a.jpg"}).matched[1].values["sex"] == "male"
    with pytest.raises(InputError, match="Lines 2 and 3"):
        match_rows([row("a", 2, "female"), row("A.jpg", 3, "male")], {1: "a.jpg"})


def test_gods_names_pair_front_with_back():
    front, back = parse_gods_name("ch/ch10_ge_m_rbc_13_01_abc-r.tif"), parse_gods_name("CH10_GE_M_RBC_13_01_ABC-V")
    assert front.values == {"country": "CH", "sex": "male", "age": Age(157), "context": "religious"}
    assert (front.side, back.side, front.pair) == ("front", "back", back.pair)
    assert parse_gods_name("ch10_ge_m_rbc_13_01_abd-v").pair != front.pair


def test_a_gods_name_without_months_keeps_its_precision():
    values = parse_gods_name("jp04_to_f_px_09_xx_zoé-r.jpg").values
    assert values == {"country": "JP", "sex": "female", "age": Age(108, 11), "context": "public"}


@pytest.mark.parametrize("name", ["d0001.jpg", "ch10_ge_m_rbc_13_01_abc.tif", ""])
def test_other_names_say_nothing(name):
    assert parse_gods_name(name) is None
