import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from annotation.models import Annotation
from studies.membership import create_study
from tests.web.annotating import API, GOD, PAGES, add_item, add_rows, call, save, take

HOUSES = """Code;Name;Shape;Parent;Options;Role;Count label;Notes
H;House;Box;;;Subject;;
W;Fenêtre;point;h;;;Windows;mine
mood;Mood;choice;;calm | angry;;;
size;Size;rating;;1-5;;;
"""


def upload(lead, content, expect=200, api=API, **options):
    file = SimpleUploadedFile("codebook", content.encode() if isinstance(content, str) else content)
    response = lead.post(api + "codebook/", {"file": file, **options})
    assert response.status_code == expect, response.text
    return response.json()


def items(lead, api=API):
    return {item["code"]: item for item in lead.get(api + "items/").json()["results"]}


def test_renaming_moving_and_retiring_leave_old_marks_alone(study, lead, annotator):
    (drawing,) = add_rows(study, 1)
    marks = save(annotator, drawing, [GOD])["marks"]
    call(lead, "patch", "items/GOD/", {"name": "Deity", "parent": "C", "position": 1, "retired": True})
    assert list(items(lead))[:4] == ["R1", "C", "C1", "GOD"]
    assert Annotation.objects.get().submitted_marks == marks
    god = call(annotator, "get", "tasks/position/")["items"][-1]
    assert (god["name"], god["parent"], god["offered"], god["hotkey"]) == ("Deity", "C", False, "")


@pytest.mark.parametrize(
    ("code", "change"),
    [
        ("GOD", {"code": "DEITY"}),
        ("GOD", {"kind": "point"}),
        ("A1", {"parent": "A1.2.6.3"}),
        ("A1", {"parent": "A1"}),
        ("A1", {"parent": "nowhere"}),
        ("C1", {"hotkey": "E"}),
        ("C1", {"hotkey": "é"}),
        ("C1", {"colour": "red;x"}),
        ("C1", {"options": ["a", "b"]}),
        ("C1", {"tasks": ["nowhere"]}),
        ("C1", {"count_label": "none"}),
        ("R1", {"role": "character"}),
    ],
)
def test_a_bad_change_names_the_field_and_changes_nothing(study, lead, annotator, code, change):
    add_rows(study, 1)
    take(annotator)
    before = items(lead)
    assert call(lead, "patch", f"items/{code}/", change | {"name": "Other"}, 400).keys() == change.keys()
    assert items(lead) == before


def test_only_an_item_that_nobody_can_have_used_is_deleted(study, lead, annotator):
    add_rows(study, 1)
    take(annotator)
    assert "Retire it" in call(lead, "delete", "items/GOD/", expect=400)["detail"]
    call(lead, "delete", "items/A1.2.6/")
    assert items(lead)["A1.2.6.3"]["parent"] == "A1.2"
    assert "GOD" in add_item(lead, "god", "box", expect=400)["code"][0]


@pytest.mark.parametrize("extension", ["csv", "xlsx"])
def test_a_codebook_survives_the_trip_to_another_study(lead, extension):
    upload(lead, HOUSES)
    add_item(
        lead, "1.10", "rating", name="=1+1", options=[-2, 0, 2], guidance='Two lines,\nand "quotes"; 画', retired=True
    )
    create_study("copy", "Copy", lead.user)
    content = b"".join(lead.get(f"{API}codebook.{extension}").streaming_content)
    upload(lead, content, api="/api/v1/studies/copy/", replace=True)
    assert list(items(lead, "/api/v1/studies/copy/").values()) == list(items(lead).values())


def test_ones_own_codebook_replaces_the_starter_and_is_ready_to_use(study, lead, annotator):
    (drawing,) = add_rows(study, 1)
    outcome = upload(lead, HOUSES, replace=True)
    assert outcome == {
        "added": 4,
        "updated": 0,
        "removed": 28,
        "new_tasks": ["Main task"],
        "ignored_columns": ["Notes"],
    }
    own = items(lead)
    assert list(own) == ["H", "W", "mood", "size"]
    assert (own["H"]["role"], own["W"]["parent"], own["W"]["count_label"]) == ("subject", "H", "windows")
    assert len({item["colour"] for item in own.values()}) == 4
    assert [task.slug for task in study.tasks.all()] == ["main-task"]
    assert take(annotator, task="main-task") == [drawing]
    save(annotator, drawing, [GOD | {"item": "H"}], task="main-task", answers={"mood": "angry", "size": 5})


def test_replacing_keeps_what_has_been_used(study, lead, annotator):
    save(annotator, add_rows(study, 1)[0], [GOD])
    upload(lead, HOUSES, replace=True)
    assert [code for code, item in items(lead).items() if item["retired"]] == ["GOD"]
    assert list(study.tasks.values_list("slug", "closed")) == [("position", True), ("main-task", False)]


def test_a_table_of_a_few_columns_changes_only_those(lead):
    before = items(lead)
    upload(lead, "code,name\nA1.2.2,Œil\n")
    before["A1.2.2"]["name"] = "Œil"
    assert list(items(lead).values()) == list(before.values())
    upload(lead, "code,name,kind\nwing,Wing,box\n", task="anthropomorphism")
    assert items(lead)["wing"]["tasks"] == ["anthropomorphism"]


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("x,X,circle,,", "Line 3, column “kind”"),
        ("x,,box,,", "Line 3, column “name”"),
        (",X,box,,", "Line 3, column “code”"),
        ("OK,X,box,,", "also on line 2"),
        ("x,X,box,y,", "Line 3, column “parent”"),
        ("x,X,box,y,\ny,Y,box,x,", "x, y"),
        ("x,X,rating,,05-Jan", "Line 3, column “options”"),
        ("x,X,rating,,2027-01-05", "Line 3, column “options”"),
        ("x,X,choice,,yes or no", "Line 3, column “options”"),
    ],
)
def test_a_bad_row_is_named_and_nothing_is_imported(lead, rows, message):
    before = items(lead)
    assert message in str(upload(lead, f"code,name,kind,parent,options\nok,Fine,box,,\n{rows}\n", 400, replace=True))
    assert items(lead) == before


def test_the_pages_add_move_and_import(study, lead, annotator):
    form = {
        "name": "Joy",
        "code": "joy",
        "kind": "rating",
        "options": "-2 to 2",
        "colour": "#112233",
        "tasks": ["position"],
    }
    assert "would share the hotkey" in lead.post(PAGES + "codebook/new/", form | {"hotkey": "G"}).text
    assert lead.post(PAGES + "codebook/new/", form).status_code == 302
    call(lead, "patch", "items/A6/", {"retired": True})
    lead.post(PAGES + "codebook/", {"up": "joy"})
    assert list(items(lead))[-3:] == ["joy", "A5", "A6"]
    assert items(lead)["joy"]["options"] == [-2, -1, 0, 1, 2]
    file = SimpleUploadedFile("own.csv", HOUSES.encode("utf-16"))
    assert "Fenêtre" in lead.post(PAGES + "codebook/import/", {"file": file, "replace": "on"}, follow=True).text
    assert annotator.get(PAGES + "codebook/").status_code == annotator.get(API + "items/").status_code == 403
