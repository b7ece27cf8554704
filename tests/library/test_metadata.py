import json
import pickle
import unicodedata
from collections import Counter

import pytest

from drawings.metadata import Choices, Question, read_metadata, variable_key
from limner.ages import Age
from limner.errors import InputError
from tests.samples import samples


def table(header, *rows):
    """A table whose first column names a file for each row."""
    return "\n".join([f"file\t{header}", *(f"{n}.jpg\t{row}" for n, row in enumerate(rows))]).encode()


def values(name, data, choices=None):
    return [{**row.values, **row.values["variables"]}[name] for row in read_metadata(data, choices=choices).rows]


def answer(data, *labels):
    """The choices after a person has picked these options, one question at a time, through JSON as a page does."""
    choices = None
    for label in labels:
        with pytest.raises(Question) as caught:
            read_metadata(data, choices=choices)
        chosen = dict(pickle.loads(pickle.dumps(caught.value)).options)[label]
        choices = Choices.from_json(json.loads(json.dumps(chosen.to_json())))
    return choices


def test_a_labs_table():
    metadata = read_metadata(
        "Classe 4;;;;;\n\nNom du fichier;Pays;Sexe;Âge;Note;Child\nZoé.jpg;Suisse;fille;9,5;4,5;007\nb;;;;;\n".encode()
    )
    assert [(column.role, column.key, column.type) for column in metadata.columns][3:] == [
        ("age", None, None),
        ("variable", "note", "number"),
        ("variable", "child", "category"),
    ]
    first, second = metadata.rows
    assert (first.line, first.file, metadata.columns[1].examples) == (4, "Zoé.jpg", ["Suisse"])
    assert first.values == {
        "country": "CH",
        "sex": "female",
        "age": Age(114),
        "variables": {"note": 4.5, "child": "007"},
    }
    assert second.values == {"country": None, "sex": None, "age": None, "variables": {"note": None, "child": None}}


def test_the_real_table():
    metadata = read_metadata(samples("scans") / "metadata.csv")
    assert Counter(row.values["country"] for row in metadata.rows) == {"TR": 1211}
    assert [column.type for column in metadata.columns[3:]] == ["number", "category", "category", "category"]
    assert not metadata.warnings


def test_limners_own_export_reads_back():
    data = (
        b"drawing,id,country,sex,age_months,age_span,age_group,context,publishable,school,recipe,colour_red,form_x\n"
        b"a,1,NA,other,108,11,,public,FALSE,s1,corrected,5,0.1\n"
    )
    assert read_metadata(data).rows[0].values == {
        "country": "NA",
        "sex": "other",
        "age": Age(108, 11),
        "context": "public",
        "publishable": False,
        "variables": {"school": "s1"},
    }


def test_the_file_column_is_found_by_its_content_or_asked_for():
    assert read_metadata(b"n,where,sex\n1,a.TIF,f\n").rows[0].file == "a.TIF"
    data = b"n,code,sex\n1,a,f\n"
    assert read_metadata(data, choices=answer(data, "code")).rows[0].file == "a"


def test_countries():
    names = {"ch": "CH", "JPN": "JP", "Turkey": "TR", "TÜRKİYE": "TR", "U.S.A.": "US", "UK": "GB", "Россия": "RU"}
    names |= {"the Netherlands": "NL", "Iran": "IR", "Cote d'Ivoire": "CI", "Namibia": "NA", "N/A": None, "?": None}
    assert values("country", table("Country", *names)) == list(names.values())


@pytest.mark.parametrize("data", [table("country", "Japan", "NA"), table("country\tage", "JP\tNA", "NA\t7")])
def test_na_is_asked_about_where_it_may_mean_missing(data):
    assert values("country", data, answer(data, "Unknown")) == ["JP", None]
    assert values("country", data, answer(data, "Namibia")) == ["JP", "NA"]


@pytest.mark.parametrize("pair", ["F M", "girl BOY", "G B", "F G", "w m", "K E", "Ж М", "女 男", "f. Male"])
def test_spellings_of_sex(pair):
    assert values("sex", table("Gender", *pair.split(), "NA")) == ["female", "male", None]


@pytest.mark.parametrize("codes", [("1", "2"), ("-1", "1"), ("M", "H"), ("M", "J"), ("TRUE", "FALSE")])
def test_codes_for_sex_are_asked_about(codes):
    data = table("Sex (1 = girl)", *codes)
    assert values("sex", data, answer(data, "Female", "Male")) == ["female", "male"]


@pytest.mark.parametrize(
    ("data", "ages"),
    [
        (table("Age", "9", "9;6", "NA"), [Age(108, 11), Age(114), None]),
        (table("age", "9", "9.5", "7.25"), [Age(108), Age(114), Age(87)]),
        (table("年齢", "９．０", "９．５", "７．２５", "９歳６ヶ月"), [Age(108), Age(114), Age(87), Age(114)]),
        (table("Age (months)", "114"), [Age(114)]),
        (table("years\tmonths", "9\t6", "9\t0", "9\t", "\t6"), [Age(114), Age(108), Age(108, 11), None]),
        (table("age\tage_months", "9\t114"), [Age(114)]),
        (table("DOB (dd/mm/yyyy)\tdate\tage", "03/10/2005\t23/04/2015\t9", "\t\t7"), [Age(114), Age(84, 11)]),
        (table("DOB\tdate", "3-Oct-05\tApril 23, 2015"), [Age(114)]),
    ],
)
def test_ages(data, ages):
    assert values("age", data) == ages


@pytest.mark.parametrize(
    ("data", "label", "ages"),
    [
        (table("age", "84", "96"), "Months", [Age(84), Age(96)]),
        (table("age", "8", "35"), "Years", [Age(96, 11), Age(420, 11)]),
        (table("age", "9.11", "9.6"), "Months", [Age(119), Age(114)]),
        (table("age", "9.11", "9.6"), "A fraction of a year", [Age(109), Age(115)]),
        (table("dob\tdate", "03/04/2005\t01/01/2015"), "3 April 2005", [Age(116)]),
        (table("dob\tdate", "03/04/2005\t01/01/2015"), "4 March 2005", [Age(117)]),
    ],
)
def test_ambiguous_ages_are_asked_about(data, label, ages):
    assert values("age", data, answer(data, label)) == ages


@pytest.mark.parametrize("header", ["Date of birth", "Birthdate (dd/mm/yyyy)", "mother_dob", "born"])
@pytest.mark.parametrize("other", ["date", "visit"])
def test_dates_of_birth_are_not_kept(header, other):
    assert "2005" not in repr(read_metadata(table(f"{header}\t{other}", "23/04/2005\t2015-01-01")))


def test_nor_are_their_parts():
    metadata = read_metadata(table("birth year\tbirth month\tbirth order", "2005\t4\t2"))
    assert metadata.rows[0].values == {"variables": {"birth_order": 2}}
    assert len(metadata.warnings) == 2


def test_variables_are_typed():
    data = table("n\tid\tday\treligion\tstory", f"1\t007\t23.04.2015\tnone\t{'word ' * 20}", "NA\t12\t01.05.2015\tNA\t")
    assert [column.type for column in read_metadata(data).columns[1:]] == [
        "number",
        "category",
        "date",
        "category",
        "text",
    ]
    assert [values(key, data) for key in ("n", "var_id", "day", "religion")] == [
        [1, None],
        ["007", "12"],
        ["2015-04-23", "2015-05-01"],
        ["none", None],
    ]
    assert values("n", data, Choices(types={"n": "category"})) == ["1", None]


def test_one_category_is_not_split_by_its_spelling():
    cells = ["école privée", "école privée", "École Privée", unicodedata.normalize("NFD", "école\u00a0privée")]
    assert values("context", table("context", *cells)) == ["école privée"] * 4


@pytest.mark.parametrize(
    ("usual", "stray"), [("Grade 1", "grade 1"), ("Don't know", "don't know"), ("St. Mary", "ST. MARY"), ("No", "no")]
)
def test_letter_case_splits_no_word_or_phrase(usual, stray):
    assert values("context", table("context", stray, usual, usual, "other")) == [usual] * 3 + ["other"]


@pytest.mark.parametrize("codes", [("3a", "3A", "other"), ("Aa", "AA", "b")])
def test_codes_that_differ_in_letter_case_stay_apart_and_are_named(codes):
    metadata = read_metadata(table("context", *codes))
    assert [row.values["context"] for row in metadata.rows] == list(codes)
    assert metadata.warnings[0].endswith(f"stay apart: “{codes[0]}”, “{codes[1]}”.")


def test_a_stray_word_among_numbers_is_kept_and_named():
    metadata = read_metadata(table("score", "1", "2", "3", "absent"))
    assert metadata.rows[3].values["variables"] == {"score": "absent"}
    assert "Line 5, column “score”: “absent”" in metadata.warnings[0]


def test_keys():
    headers = {"School  Name!": "school_name", "Школа": "школа", "विद्यालय": "विद्यालय", "a__b": "a_b", "%": "unnamed"}
    headers |= {"Sex": "var_sex", "entropy": "var_entropy", "Form teacher": "var_form_teacher", "1st": "var_1st"}
    assert [variable_key(header) for header in headers] == list(headers.values())
    assert variable_key("A b", {"a_b", "a_b_2"}) == "a_b_3"


def test_only_a_plain_yes_makes_a_drawing_publishable():
    assert values("publishable", table("publishable", "Yes", "1", "FALSE", "0", "")) == [True, True, False, False, None]
    assert "publishable" not in read_metadata(table("consent", "yes")).rows[0].values


def test_rows_about_one_file_fill_each_other():
    metadata = read_metadata(b"file,sex,grade\na,F,\na,girl,3\n,M,4\n")
    assert [row.values for row in metadata.rows] == [{"sex": "female", "variables": {"grade": 3}}]
    assert "line 4" in metadata.warnings[0]


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"file,sex\n", "no rows"),
        (b"a.jpg,F\nb.jpg,M\n", "names the columns"),
        (b"file,sex\na,F\nb,F\na,M\n", "Lines 2 and 4.*sex"),
        (b"file,grade\na,1\na,2\n", "Lines 2 and 3.*grade"),
        (table("country", "CH", "Atlantis"), "Line 3.*Atlantis"),
        (table("publishable", "yes?"), "neither yes nor no"),
        (table("publishable", "-1"), "neither yes nor no"),
        (table("age_years", "99"), "plausible"),
        (table("age_months", "6"), "Line 2"),
        (table("age\tage_months", "7\t114"), "Line 2.*7 years.*9 years 6 months"),
        (table("dob\tdate", "2015-01-01\t2005-01-01"), "Line 2.*plausible"),
        (table("dob\tdate", "38628\t2015-01-01"), "“38628” is not a date"),
        (table("date", "42100"), "“42100” is not a date"),
    ],
)
def test_errors_name_their_cause(data, message):
    with pytest.raises(InputError, match=message):
        read_metadata(data)


@pytest.mark.parametrize(
    "given",
    [[], {"colour": 1}, {"roles": []}, {"roles": {"sex": []}}, {"date_order": "ymd"}, {"roles": {"absent": "sex"}}],
)
def test_bad_choices_are_refused(given):
    with pytest.raises(InputError) as caught:
        read_metadata(table("sex", "F"), choices=Choices.from_json(given))
    assert caught.value.field == "choices"


@pytest.mark.parametrize(
    ("school", "encoding", "warned"),
    [("Łódź", "cp1250", True), ("Łódź", "utf-8", False), ("Łódź", "utf-16", False), ("Bern", "cp1252", False)],
)
def test_a_guessed_encoding_is_not_silent(school, encoding, warned):
    warnings = read_metadata(f"file,school\na,{school}\n".encode(encoding)).warnings
    assert ["CSV UTF-8" in warning for warning in warnings] == [True] * warned
