import json

import pytest

from analysis.marked import mark_features
from annotation.models import Annotation
from annotation.raters import rater_for
from tests.pictures import scan
from tests.samples import samples
from tests.web.exchange.files import FACE, add_questions, download, stored, upload, zipped

GODS = "ch10_ge_m_rbc_13_01_abc-r"
GAUNTLET = "id,Feature.code,name,type,x1,y1,x2,y2,x1.onFile,y1.onFile,x2.onFile,y2.onFile,comment\n"


def coco(*objects, name="scan0.png", size=(400, 300), categories=({"name": "Tree"},)):
    return {
        "images": [{"id": 7, "file_name": name, "width": size[0], "height": size[1]}],
        "categories": [{"id": number, **category} for number, category in enumerate(categories, 1)],
        "annotations": [{"id": n, "image_id": 7, "category_id": 1, **entry} for n, entry in enumerate(objects)],
    }


def label_studio(*results, **annotation):
    shared = {"from_name": "control", "original_width": 800, "original_height": 600}
    done = {"completed_by": 3, "result": [shared | result for result in results], **annotation}
    return [{"data": {"image": "/data/upload/1/2a7b9e9b-scan0.png"}, "annotations": [done]}]


def test_coco_outlines_become_boxes_and_keypoints_points(study, lead, add_drawing):
    add_drawing()
    objects = [
        {"segmentation": [[10, 20, 50, 20, 30, 60]]},
        {"category_id": 2, "bbox": [0, 0, 100, 100], "keypoints": [5, 6, 2, 0, 0, 0]},
        {"bbox": [190, 10, 50, 10]},
        {"bbox": [500, 10, 5, 5]},
    ]
    categories = [{"name": "Tree"}, {"name": "person", "keypoints": ["nose", "tail"]}]
    document = coco(*objects, size=(200, 150), categories=categories)
    report = upload(lead, "a.json", document, labels={"person": "C1"}, annotator="Vendor")
    assert stored(study) == [
        ("A1.2.3", 10, 12),
        ("C1", 0, 0, 200, 200),
        ("Tree", 20, 40, 80, 80),
        ("Tree", 380, 20, 20, 20),
    ]
    assert set(report["notes"]) == {
        "Polygons and other outlines that became their boxes: 1.",
        "Annotations rescaled from a picture of another size: 1.",
        "Boxes cut to the drawing’s edge: 1.",
        "Marks left out, as they lie outside the drawing or have no area: 1.",
    }
    (annotation,) = Annotation.objects.counted()
    assert (annotation.rater.name, annotation.task.slug, annotation.task.closed) == ("Vendor", "imported", True)


def test_a_preview_changes_nothing_and_says_the_same(study, lead, add_drawing):
    add_drawing()
    document, items = coco({"bbox": [1, 2, 3, 4]}), study.items.count()
    preview = upload(lead, "a.json", document, preview=True)
    assert (stored(study), study.items.count(), study.tasks.count(), study.raters.count()) == ([], items, 2, 0)
    assert upload(lead, "a.json", document) == preview


def test_earlier_work_is_replaced_only_on_request(study, lead, add_drawing):
    add_drawing()
    upload(lead, "a.json", coco({"bbox": [1, 2, 3, 4]}))
    assert upload(lead, "a.json", coco({"bbox": [5, 6, 7, 8]}))["conflicting"] == 1
    assert stored(study) == [("Tree", 1, 2, 3, 4)]
    assert upload(lead, "a.json", coco({"bbox": [5, 6, 7, 8]}), replace=True)["replaced"] == 1
    assert stored(study) == [("Tree", 5, 6, 7, 8)]


@pytest.mark.parametrize(
    ("document", "reason"),
    [
        ({"size": (300, 400)}, "lay on its side"),
        ({"size": (640, 640)}, "cropped, stretched"),
        ({"name": "1.png"}, "more than one"),
        ({"name": "paris/1.png"}, "no such drawing"),
        ({"name": "theirs.png"}, "no such drawing"),
    ],
)
def test_marks_never_go_on_a_doubtful_drawing(study, lead, outsider, twin, add_drawing, document, reason):
    for name in ("scan0.png", "geneva/1.png", "tokyo/1.png"):
        add_drawing(name)
    add_drawing("theirs.png", into=twin)
    (problem,) = upload(lead, "a.json", coco({"bbox": [1, 2, 3, 4]}, **document))["problems"]
    assert reason in problem
    assert not Annotation.objects.exists()


@pytest.mark.parametrize("label", ["Eye", "A1", "a/b", "=cmd()", "дом", "none", "x" * 300, "-", "C1 "])
@pytest.mark.parametrize("choice", [None, ":new"])
def test_any_label_gets_one_item_however_often_it_comes(study, lead, add_drawing, label, choice):
    add_drawing()
    document, labels = (
        coco({"bbox": [1, 2, 3, 4]}, categories=[{"name": label}]),
        {label.strip(): choice} if choice else {},
    )
    assert [upload(lead, "a.json", document, labels=labels)["unchanged"] for _ in range(2)] == [0, 1]
    assert [mark[1:] for mark in stored(study)] == [(1, 2, 3, 4)]


def test_yolo_classes_can_be_counted_and_placed(study, lead, add_drawing):
    first, second = add_drawing("a.png"), add_drawing("b.png")
    files = {
        "set/data.yaml": "names:\n  0: house\n  1: no\n  2: sun\n",
        "set/train/labels/a.txt": "\ufeff0 0.5 0.5 0.5 0.2\r\n\r\n1 0.1 0.1 0.2 0.1 0.2 0.3\r\n",
        "set/train/labels/b.txt": "",
        "set/train/labels/c.txt": "0 200 150 20 20",
        "set/train/images/a.png": b"image",
        "__MACOSX/set/._data.yaml": b"\0",
    }
    report = upload(lead, "set.zip", zipped(files))
    assert stored(study) == [("house", 100, 120, 200, 60), ("no", 40, 30, 40, 60)]
    assert "c.txt: Line 1 has a value far above 1" in report["problems"][0]
    features = mark_features(study, study.drawings.all(), "house")
    assert features[first.pk]["position"]["position_x"] == 0.5
    counts = [list(features[drawing.pk]["anthropomorphism"].values()) for drawing in (first, second)]
    assert counts == [[1, 1, 0, 0], [0, 0, 0, 1]]


def test_new_items_do_not_spoil_a_study_s_own_counts(study, lead, add_drawing, annotate):
    add_drawing()
    annotate(own := add_drawing(), FACE)
    before = mark_features(study, study.drawings.all())[own.pk]
    upload(lead, "a.json", coco({"bbox": [1, 2, 3, 4]}))
    assert mark_features(study, study.drawings.all())[own.pk] == before


def test_label_studio_regions_and_answers(study, lead, add_drawing):
    add_drawing()
    turned = {"x": 50, "y": 10, "width": 25, "height": 20, "rotation": 90, "rectanglelabels": ["Turned"]}
    document = label_studio(
        {"type": "rectanglelabels", "value": turned},
        {"type": "keypointlabels", "value": {"x": 25, "y": 50, "width": 0.3, "keypointlabels": ["Eye"]}},
        {"id": "p", "type": "polygon", "value": {"points": [[0, 0], [10, 0], [5, 10]]}},
        {"id": "p", "type": "labels", "value": {"labels": ["Roof"]}},
        {"type": "brushlabels", "value": {"rle": [1]}},
        {"type": "rating", "from_name": "skill", "value": {"rating": 4}},
    )
    report = upload(lead, "project.json", document + label_studio(was_cancelled=True))
    assert stored(study) == [("A1.2.2", 100, 150), ("Roof", 0, 0, 40, 30), ("Turned", 140, 30, 60, 100)]
    assert Annotation.objects.get().submitted_answers == {"skill": 4}
    assert report["annotators"] == ["Label Studio user 3"]
    assert {"Results of the type “brushlabels” left out: 1.", "Drafts and skipped annotations left out: 1."} <= {
        *report["notes"]
    }


def test_gauntlet_rows_are_rescaled_and_taken_once(study, lead, add_drawing):
    add_drawing(f"{GODS}.png")
    head, eye = "1,A1.2.1,head,box,0,0,0,0,50,40,10,20,\n", "2,A1.2.2,eye,point,0,0,0,0,15,25,,,shut\n"
    others = (
        "3,A3.1,sun,box,0,0,0,0,0,0,5,5,\n4,A1.5,hand,box,0,0,0,0,10,10,20,20,\n5,A1.4,arm,point,0,0,0,0,7,8,7,8,\n"
    )
    files = {
        f"annotation_{GODS}_200_150_csv_export_zoe_d": GAUNTLET + head + eye + head + others,
        f"annotation_{GODS}_100_75_csv_export_luc": GAUNTLET + eye,
        f"annotation_{GODS}_100_75_csv_export_none": GAUNTLET,
    }
    report = upload(lead, "gauntlet.zip", zipped(files))
    assert stored(study) == [
        *(("A1.2.1", 20, 40, 80, 40), ("A1.2.2", 30, 50), ("A1.2.2", 60, 100)),
        *(("A1.4_point", 14, 16), ("A1.5", 30, 30), ("A3.1", 0, 0, 10, 10)),
    ]
    assert (report["annotators"], report["tasks"][0]["slug"]) == (["luc", "none", "zoe_d"], "anthropomorphism")
    assert "Repeated rows, taken once: 1." in report["notes"]
    assert [study.items.get(code=code).parent.code for code in ("A3.1", "A1.4_point")] == ["A3", "A1.4"]


def test_a_table_as_a_spreadsheet_saves_it(study, lead, add_drawing):
    add_drawing("Zoé.png")
    table = "My marks\r\n\r\nFile;Item;X;Y;Width;Height\r\nzoé.PNG;Eye;120,25;80,5;;\r\nzoé.PNG;Head;1;2;3,5;4\r\n"
    upload(lead, "marks.csv", table.encode("cp1252"))
    assert stored(study) == [("A1.2.1", 1, 2, 3.5, 4), ("A1.2.2", 120.25, 80.5)]


def test_typed_answers_are_not_split_or_lost_by_their_spelling(study, lead, add_drawing):
    add_questions(study)
    for _ in range(3):
        add_drawing()
    table = (
        "drawing,task,item,question_type,answer\n"
        "scan0,Typed,sky,choice,Été\nscan1,Typed,SKY,choice,e\u0301te\u0301\nscan2,Typed,sky,choice,night\n"
        "scan0,typed,mood,choice,Glad\nscan0,Typed,skill,rating,3.0\n"
    )
    upload(lead, "answers.csv", table)
    answers = Annotation.objects.order_by("drawing").values_list("submitted_answers", flat=True)
    assert list(answers) == [{"sky": "Été", "mood": "glad", "skill": 3}, {"sky": "Été"}, {"sky": "night"}]
    assert study.items.get(code="sky").options == ["night", "Été"]


def test_no_is_one_option_in_any_letter_case(study, lead, add_drawing):
    for _ in range(4):
        add_drawing()
    upload(lead, "answers.csv", "drawing,item,answer\nscan0,sun,No\nscan1,sun,no\nscan2,sun,No\nscan3,sun,Yes\n")
    answers = Annotation.objects.order_by("drawing").values_list("submitted_answers__sun", flat=True)
    assert list(answers) == ["No", "No", "No", "Yes"]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.json", '{"images": [', "line 1"),
        ("a.json", "[" * 100_000, "not laid out"),
        ("a.json", "[1]", "is not read"),
        ("a.json", coco({"bbox": [1, 2, float("nan"), 4]}), "not laid out"),
        ("a.json", {"images": [{}], "annotations": [], "categories": []}, "is missing"),
        ("a.json", [{"annotation_id": 1}], "JSON-MIN"),
        ("a.csv", "drawing,item,x,y\nscan0,Eye,,2\n", "Line 2 has no x"),
        ("a.csv", "drawing,item,x,y,width,height\nscan0,Head,1,2,3,\n", "Line 2 has no height"),
        ("a.csv", "drawing,item,answer\nscan0,mood,\n", "no answers below its header"),
        ("a.csv", "file,sex\nscan0,f\n", "needs the columns"),
        ("annotation_scan0_4_3_csv_export_a", GAUNTLET + "1,C1,,rect,0,0,0,0,1,1,2,2,", "No column says"),
        ("scan0.txt", "0 0,5 0,5 0,1 0,1", "decimal points"),
        ("a.zip", "not a zip", "damaged"),
        ("a.png", scan(0), "no annotations"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_bad_file_is_refused_with_its_cause(study, lead, add_drawing, name, content, cause):
    add_drawing()
    assert cause in str(upload(lead, name, content, status=400))
    assert stored(study) == []


@pytest.mark.parametrize("labels", [{"Tre": "C1"}, {"Tree": "nothing"}, {"Tree": "A1"}, {"Tree": 1}])
def test_a_mapping_that_cannot_be_right_is_refused(lead, add_drawing, labels):
    add_drawing()
    assert "labels" in upload(lead, "a.json", coco({"bbox": [1, 2, 3, 4]}), labels=labels, status=400)


def test_only_leads_import(annotator, viewer, outsider):
    for client, status in ((annotator, 403), (viewer, 403), (outsider, 404)):
        upload(client, "a.json", coco(), status=status)
        assert client.get("/studies/gods/import/annotations/").status_code == status


def test_the_real_houses_import_and_their_position_clusters(study, lead, add_drawing, run_jobs):
    folder = samples("houses")
    for path in sorted((folder / "images").iterdir())[:15]:
        add_drawing(path.name, content=path.read_bytes())
    labels = sorted((folder / "labels").iterdir())[:15]
    files = {f"labels/{path.name}": path.read_text() for path in labels} | {
        "classes.txt": (folder / "classes.txt").read_text()
    }
    report = upload(lead, "houses.zip", zipped(files))
    assert (report["marks"], report["problems"]) == (sum(len(path.read_text().splitlines()) for path in labels), [])
    for block in ("position", "anthropomorphism"):
        run = lead.post("/api/v1/studies/gods/runs/", {"blocks": {block: 1}, "subject": "house"}, format="json").json()
        run_jobs()
        assert lead.get(f"/api/v1/studies/gods/runs/{run['id']}/").json()["status"] == "done"


def test_a_real_label_studio_export_imports(study, lead, add_drawing):
    path = samples("label-studio") / "three_tasks.json"
    tasks = json.loads(path.read_text())
    for number, task in enumerate(tasks):
        add_drawing(task["data"]["image"].partition("-")[2], content=scan(number, (1280, 900), "JPEG"))
    report = upload(lead, path.name, path.read_bytes())
    assert (report["marks"], report["problems"]) == (sum(len(task["annotations"][0]["result"]) for task in tasks), [])
    first = tasks[0]["annotations"][0]["result"][0]["value"]
    mark = Annotation.objects.first().submitted_marks[0]
    assert (mark["x"], mark["height"]) == pytest.approx((first["x"] * 12.8, first["height"] * 9))


def test_an_exported_table_that_ends_inside_its_last_cell_is_refused(study, lead, add_drawing, annotate):
    annotate(add_drawing(), FACE)
    whole = download(lead, "marks.csv")
    assert "cut off" in str(upload(lead, "marks.csv", whole[:-4], status=400))
    assert upload(lead, "marks.csv", whole.rstrip())["unchanged"] == 1


def test_many_annotations_reach_the_queue_and_two_raters_are_never_merged(study, lead, add_drawing, monkeypatch):
    monkeypatch.setattr("exchange.importing.storing.BATCH", 3)
    drawings, task = [add_drawing() for _ in range(3)], study.tasks.get(slug="anthropomorphism")
    name = rater_for(study, lead.user).name

    def table(*raters):
        rows = [f"scan{n}.png,{task.slug},{rater},A1.2.2,{n},5\n" for n in range(3) for rater in raters[: n + 1]]
        return "drawing,task,annotator,item,x,y\n" + "".join(rows)

    assert "Rename one" in str(upload(lead, "marks.csv", table(name, f"{name} (imported)"), status=400))
    assert not Annotation.objects.exists()
    assert lead.post(f"/api/v1/studies/gods/tasks/{task.slug}/next/").status_code == 200
    upload(lead, "marks.csv", table("a", "b", "c"))
    assert [task.queue.get(drawing=drawing).submitted for drawing in drawings] == [1, 2, 3]
    assert [each.rater.name for each in task.annotations.counted()] == ["a"] * 3
