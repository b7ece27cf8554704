"""Tables of metadata, before and after their drawings."""

from datetime import timedelta

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from drawings import retyping
from drawings import values as writing
from drawings.models import Drawing, Variable, WaitingRow
from drawings.signals import drawings_changed
from drawings.variables import read_variables
from tests.pictures import scan
from tests.web.annotating import add_rows
from tests.web.uploading import API, pile, post_table, upload

TABLE = "File;Country;Gender;Age;School;Score\nA.PNG;Switzerland;girl;9;s1;1,5\nb;JP;M;7 years 2 months;s2;\nc;;;;s2;3"


def values(*fields):
    return list(Drawing.objects.order_by("file_name", "page").values_list(*fields))


@pytest.mark.parametrize("table_first", [False, True])
def test_a_table_gives_the_same_before_and_after_the_images(lead, add_drawing, table_first):
    if table_first:
        assert post_table(lead, TABLE).json()["unmatched"] == ["A.PNG", "b", "c"]
    for name in "scans/a.png", "scans/b.png", "scans/d.png":
        add_drawing(name)
    if not table_first:
        report = post_table(lead, TABLE).json()
        assert (report["matched"], report["unmatched"], report["without_row"]) == (2, ["c"], ["scans/d.png"])
    assert values("country", "sex", "age_months", "age_span", "variables") == [
        ("CH", "female", 108, 11, {"school": "s1", "score": 1.5}),
        ("JP", "male", 86, 0, {"school": "s2"}),
        ("", "", None, 0, {}),
    ]
    assert [row["file"] for row in lead.get(f"{API}metadata/waiting/").json()["results"]] == ["c"]
    lead.delete(f"{API}metadata/waiting/")
    assert add_drawing("c.png").variables == {}


def test_a_preview_reports_the_same_and_changes_nothing(lead, add_drawing):
    add_drawing("a.png", country="FR")
    heard = []

    def hear(study, **_):
        heard.append(study)

    drawings_changed.connect(hear)
    preview = post_table(lead, TABLE, preview=True).json()
    assert (values("country"), Variable.objects.count(), WaitingRow.objects.count(), heard) == ([("FR",)], 0, 0, [])
    assert preview["overwritten_examples"] == ["A.PNG: country FR → CH"]
    assert post_table(lead, TABLE).json() == preview | {"applied": True}
    assert heard


def test_a_question_is_answered_with_one_of_its_options(lead, add_drawing):
    add_drawing("a.png")
    asked = post_table(lead, "file,sex\na,1")
    assert asked.status_code == 400
    choices = next(option["choices"] for option in asked.json()["options"] if option["label"] == "Male")
    assert post_table(lead, "file,sex\na,1", choices=choices).status_code == 200
    assert values("sex") == [("male",)]


def test_a_bad_table_names_the_cause_and_changes_nothing(lead, add_drawing, settings):
    add_drawing("a.png")
    refused = post_table(lead, "file,sex,country\na,f,CH\nb,m,Atlantis").json()
    assert "Line 3" in refused["detail"]
    assert refused["column"] == "country"
    settings.LIMNER_MAX_TABLE_ROWS = 1
    assert "limit" in post_table(lead, "file,sex\na,f\nb,m").json()["detail"]
    for junk in {"choices": [1]}, {"choices": {"roles": 3}}, {"among": {"a": 1}}:
        assert post_table(lead, "file,sex\na,f", **junk).status_code == 400
    assert post_table(lead, "").status_code == 400
    assert values("sex") == [("",)]


@pytest.mark.parametrize("table_first", [False, True])
def test_a_table_wins_over_a_name_but_an_empty_cell_does_not(lead, add_drawing, table_first):
    name = "ch10_ge_m_rbc_13_01_abc-r"
    steps = [lambda: add_drawing(f"{name}.png"), lambda: post_table(lead, f"file,sex,country\n{name},f,")]
    for step in reversed(steps) if table_first else steps:
        step()
    assert values("sex", "country") == [("female", "CH")]


@pytest.mark.parametrize("table_first", [False, True])
@pytest.mark.parametrize(
    "table",
    [
        'file,sex\n"pile.pdf, page 2",m\npile page 1,f\nsingle.pdf#1,other',
        "file,page,sex\npile.pdf,2,m\npile.pdf,1,f\nsingle.pdf,1,other",
    ],
)
def test_a_row_can_name_a_page(lead, table, table_first):
    if table_first:
        post_table(lead, table)
    upload(lead, "pile.pdf", pile(3, "PDF"))
    upload(lead, "single.pdf", scan(9, format="PDF"))
    if not table_first:
        post_table(lead, table)
    assert values("page", "sex") == [(1, "female"), (2, "male"), (3, ""), (None, "other")]


@pytest.mark.parametrize("order", [(0, 1, 2), (2, 0, 1), (2, 1, 0)])
@pytest.mark.parametrize(
    ("rows", "names", "sexes"),
    [
        ("1.png,f", ["a/1.png", "b/1.png"], ["", ""]),
        ("a/1.png,f\nb/1.png,m", ["a/1.png", "b/1.png"], ["female", "male"]),
        ("2,f\n10,m", ["002.jpeg", "010.jpeg"], ["female", "male"]),
        ("2,f", ["002.png", "02.png"], ["", ""]),
        ("2,f", ["002.png", "2.png"], ["", "female"]),
        ("2,f\n002,m", ["002.png", "3.png"], ["male", ""]),
    ],
)
def test_namesakes_end_the_same_before_and_after_the_table(lead, add_drawing, order, rows, names, sexes):
    for step in order:
        add_drawing(names[step]) if step < 2 else post_table(lead, f"file,sex\n{rows}")
    assert values("sex") == [(sex,) for sex in sexes]


def test_a_namesake_in_a_later_batch_leaves_earlier_values_alone(lead, add_drawing):
    post_table(lead, "file,sex\n1.png,f")
    add_drawing("a/1.png", created=timezone.now() - timedelta(days=1))
    add_drawing("b/1.png")
    assert values("sex") == [("female",), ("",)]


def test_a_table_that_comes_with_its_drawings_is_about_them(lead, add_drawing):
    add_drawing("1.png", sex="female")
    add_drawing("2.png", sex="female")
    new = add_drawing("tokyo/1.png")
    post_table(lead, "file,sex\n1.png,m\n2.png,m", among=[new.pk])
    assert values("sex") == [("female",), ("female",), ("male",)]


def test_ages_on_a_boundary_are_counted_and_whole_years_offered(lead, add_drawing):
    for name in "abc":
        add_drawing(name)
    assert post_table(lead, "file,age\na,9\nb,12\nc,8").json()["spanning_ages"] == 2
    page = lead.get("/studies/gods/variables/")
    assert page.context["spanning"] == 2
    lead.patch(API, page.context["offer"], format="json")
    assert [one["age_group"] for one in lead.get(f"{API}drawings/").json()["results"]] == ["young", "middle", "young"]
    assert "whole-year" not in lead.get("/studies/gods/variables/").text


@pytest.mark.parametrize(
    ("first", "later", "kind", "expected"),
    [
        ("a,6\nb,7", "b,7b", "category", ["6", "7b"]),
        ("a,6a\nb,7", "b,1.10", "category", ["6a", "1.10"]),
        ("a,6a\nb,7", "a,6\nb,8", "number", [6, 8]),
        ("a,6\nb,7", "b,2015-04-23", "category", ["6", "2015-04-23"]),
        ("a,6\nb,7", "b,", "number", [6, 7]),
    ],
)
@pytest.mark.parametrize("waiting", [False, True])
def test_a_later_table_may_change_a_type_and_loses_nothing(lead, add_drawing, first, later, kind, expected, waiting):
    for name in "b" if waiting else "ab":
        add_drawing(name)
    post_table(lead, f"file,class\n{first}")
    assert post_table(lead, f"file,class\n{later}").status_code == 200
    if waiting:
        add_drawing("a")
    assert Variable.objects.get().type == kind
    assert values("variables") == [({"class": value},) for value in expected]
    assert lead.get(f"{API}drawings/", {"class": expected[0]}).json()["count"] == 1


def test_no_variable_takes_the_name_of_a_query_parameter(lead, add_drawing):
    add_drawing("a.png")
    names = ["page", "page_size", "sort", "q", "view", "size", "recipe", "raters", "images", "task", "format", "code"]
    post_table(lead, f"file,{','.join(names)}\na.png{',1' * len(names)}")
    assert list(Variable.objects.values_list("key", flat=True)) == [f"var_{name}" for name in names]


@pytest.mark.django_db(transaction=True)
def test_a_preview_writes_nothing_and_a_long_table_lets_others_write_between_its_batches(lead, study):
    add_rows(study, 1200)
    table = "file,sex,school\n" + "".join(f"child{number},f,north\n" for number in range(1300))
    with CaptureQueriesContext(connection) as queries:
        preview = post_table(lead, table, preview=True).json()
    assert {query["sql"].split()[0] for query in queries} == {"SELECT"}
    with CaptureQueriesContext(connection) as queries:
        assert post_table(lead, table).json() == preview | {"applied": True}
    transactions = "".join(query["sql"] for query in queries).split("COMMIT")
    assert sum('INSERT INTO "drawings_drawing"' in each for each in transactions) == 3
    assert (study.drawings.filter(sex="female").count(), study.waiting_rows.count()) == (1200, 100)


def test_a_type_that_the_remaining_values_do_not_fit_refuses_the_whole_table(lead, add_drawing):
    add_drawing("a"), add_drawing("b")
    post_table(lead, "file,class\na,6a\nb,7")
    assert "“6a”" in post_table(lead, "file,sex,class\nb,f,8", choices={"types": {"class": "number"}}).text
    assert values("sex", "variables") == [("", {"class": "6a"}), ("", {"class": "7"})]


LONG_CHANGES = {
    "edit all": lambda lead: lead.post(f"{API}drawings/edit/", {"filter": {}, "turn": 90}, format="json"),
    "retype": lambda lead: lead.patch(f"{API}variables/born/", {"type": "date"}, format="json"),
    "delete": lambda lead: lead.delete(f"{API}variables/born/"),
    "table": lambda lead: post_table(lead, "file,born\n" + "".join(f"child{n},spring\n" for n in range(6))),
}


@pytest.mark.django_db(transaction=True)
@pytest.mark.parametrize("change", LONG_CHANGES)
def test_a_long_change_lets_others_in_between_its_batches_and_stays_readable(lead, study, monkeypatch, change):
    variable = study.variables.create(key="born", label="Born", type="number")
    add_rows(study, 6, variables={"born": 20150423})
    monkeypatch.setattr(writing, "BATCH", 2)
    commit, states = connection.commit, []

    def look():
        commit()
        states.append(list(study.drawings.values_list("variables", "stored_edits")))
        known = read_variables(study, study.drawings.all(), study.variables.all())
        assert set(known.get(variable.key, [])) <= {20150423, "20150423", "2015-04-23", "spring", None}
        commit()  # On PostgreSQL, reading began another transaction.

    monkeypatch.setattr(connection, "commit", look)
    before = list(study.drawings.values_list("variables", "stored_edits"))
    assert LONG_CHANGES[change](lead).status_code < 300
    monkeypatch.undo()
    assert {sum(row != before[0] for row in state) for state in states} >= {2, 4, 6}


def test_a_value_typed_during_a_retyping_is_converted_too(lead, study, monkeypatch):
    study.variables.create(key="score", label="Score", type="category")
    first, _ = add_rows(study, 2, variables={"score": "7"})
    rewrite = retyping.rewrite

    def and_meanwhile(*arguments):
        rewrite(*arguments)
        monkeypatch.undo()
        study.drawings.filter(pk=first).update(variables={"score": "1,5"})

    monkeypatch.setattr(retyping, "rewrite", and_meanwhile)
    lead.patch(f"{API}variables/score/", {"type": "number"}, format="json")
    assert values("variables") == [({"score": 1.5},), ({"score": 7},)]
