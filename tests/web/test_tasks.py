import pytest

from tests.web.annotating import GOD, PAGES, add_rows, call, change_task, save, take, work_through

FORM = {
    "name": "Faces",
    "items": ["A1.2.2"],
    "overlap_percent": 20,
    "overlap_raters": 2,
    "which_drawings": "all",
    "which_annotators": "all",
}


def test_a_task_has_its_own_items_drawings_and_people(study, lead, annotator, second_annotator):
    swiss, _ = add_rows(study, 8, country="CH"), add_rows(study, 8, country="JP")
    body = {
        "name": "Faces",
        "items": ["A1.2.2"],
        "annotators": ["annotator"],
        "drawings": {"filter": {"country": "CH"}, "sample": 5},
    }
    made = call(lead, "post", "tasks/", body, 201)
    assert [(item["code"], item["offered"]) for item in made["items"]] == [
        ("A1", False),
        ("A1.2", False),
        ("A1.2.2", True),
    ]
    done = work_through(annotator, "faces")
    assert len(done) == 5
    assert set(done) < set(swiss)
    call(second_annotator, "post", "tasks/faces/next/", expect=404)
    assert call(second_annotator, "get", "tasks/")["count"] == 2
    assert call(lead, "post", "tasks/", body)["slug"] == "faces-2"


@pytest.mark.parametrize(
    "change",
    [
        {"items": []},
        {"items": ["A1"]},
        {"items": ["WINGS"]},
        {"annotators": ["viewer"]},
        {"annotators": ["outsider"]},
        {"drawings": {"ids": []}},
        {"drawings": {"ids": [999_999]}},
        {"drawings": {"sample": 3}},
        {"overlap_percent": 101},
        {"overlap_raters": 1},
    ],
)
def test_a_bad_change_names_the_field_and_changes_nothing(study, lead, viewer, outsider, change):
    add_rows(study, 2)
    before = call(lead, "get", "tasks/position/")
    assert change_task(lead, name="Other", expect=400, **change).keys() == change.keys()
    assert call(lead, "get", "tasks/position/") == before


def test_a_task_with_work_in_it_cannot_be_deleted(study, lead, annotator):
    add_rows(study, 1)
    (drawing,) = take(annotator)
    assert "open" in call(lead, "delete", "tasks/position/", expect=400)["detail"]
    save(annotator, drawing)
    assert "annotations" in call(lead, "delete", "tasks/position/", expect=400)["detail"]
    call(lead, "delete", "tasks/anthropomorphism/", expect=204)


def test_the_settings_page_makes_and_changes_a_task(study, lead, annotator):
    girls, _ = add_rows(study, 3, sex="female"), add_rows(study, 2)
    some = {"which_drawings": "some", "filter:sex": ["female"], "which_annotators": "some", "annotators": ["annotator"]}
    assert lead.post(PAGES + "tasks/new/", FORM | some).status_code == 302
    settings, task = PAGES + "tasks/faces/settings/", study.tasks.get(slug="faces")
    assert "The 3 already chosen" in lead.get(settings).text
    lead.post(settings, FORM | {"which_drawings": "keep", "name": "<b>Eyes</b>"})
    assert [drawing.pk for drawing in task.drawings()] == girls
    assert "&lt;b&gt;Eyes" in lead.get(PAGES + "tasks/").text
    code = study.drawings.last().code
    assert "dzzz" in lead.post(settings, FORM | {"which_drawings": "some", "drawings": f"{code}, dzzz"}).text
    lead.post(settings, FORM | {"which_drawings": "some", "drawings": code.upper()})
    assert task.drawings().get().code == code


def test_a_lead_sees_time_by_person_and_reaches_what_needs_attention(study, lead, annotator, second_annotator):
    ids = add_rows(study, 6)
    for drawing, seconds in zip(ids, (10, 20, 90), strict=False):
        save(annotator, drawing, seconds=seconds)
    save(second_annotator, ids[3], [GOD | {"comment": "<i>Or a king?</i>"}], seconds=30)
    save(second_annotator, ids[4], status="skipped", flagged=True, comment="Upside down", seconds=500)
    progress = call(lead, "get", "tasks/position/progress/")
    assert (progress["done"], progress["drawings"], progress["everyone"]["median_seconds"]) == (4, 6, 25)
    assert [(each["name"], each["median_seconds"], each["total_seconds"]) for each in progress["people"]] == [
        ("annotator", 20, 120),
        ("second", 30, 530),
    ]
    assert progress["people"][1]["counts"] == {
        "submitted": 1,
        "draft": 0,
        "returned": 0,
        "skipped": 1,
        "flagged": 1,
        "commented": 2,
    }
    assert "1 flagged annotation" in lead.get(PAGES + "tasks/position/progress/").text
    page = lead.get(PAGES + "tasks/position/annotations/?kind=commented").text
    assert "&lt;i&gt;Or a king?" in page
    assert "Upside down" in page
    (flagged,) = call(lead, "get", "tasks/position/work/?kind=flagged")["results"]
    assert flagged["drawing"] == ids[4]
    call(lead, "delete", f"tasks/anthropomorphism/work/{flagged['id']}/flag/", expect=404)
    call(lead, "delete", f"tasks/position/work/{flagged['id']}/flag/")
    assert call(lead, "get", "tasks/position/work/?kind=flagged")["count"] == 0
