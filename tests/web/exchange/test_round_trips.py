import io
import json

import numpy as np
import pytest
import yaml
from PIL import Image, ImageDraw
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval

from annotation.models import Annotation
from annotation.raters import rater_for
from annotation.saving import save_annotation
from tests.pictures import scan
from tests.web.exchange.files import (
    FACE,
    HEAD,
    add_questions,
    box,
    download,
    outlines,
    point,
    rows,
    stored,
    unzipped,
    upload,
)

RED = box("A1.2.1", 60, 40, 100, 50)
CROP, MASK = {"x": 20, "y": 10, "width": 330, "height": 250}, {"x": 240, "y": 190, "width": 70, "height": 50}
EDITS = [{}, *({"rotation": turn, "crop": CROP, "masks": [MASK]} for turn in (0, 90, 180, 270))]
T = Image.Transpose
# How a camera must have stored the upright picture, for each orientation of the EXIF standard.
AS_STORED = [
    None,
    T.FLIP_LEFT_RIGHT,
    T.ROTATE_180,
    T.FLIP_TOP_BOTTOM,
    T.TRANSPOSE,
    T.ROTATE_90,
    T.TRANSVERSE,
    T.ROTATE_270,
]


def photo(orientation):
    """A red rectangle, and a blue one that stands for a written name."""
    image = Image.new("RGB", (400, 300), "white")
    ImageDraw.Draw(image).rectangle((60, 40, 159, 89), fill="red")
    ImageDraw.Draw(image).rectangle((250, 200, 299, 229), fill="blue")
    exif = Image.Exif()
    exif[0x0112], exif[0x013B] = orientation, "SECRET"
    turned = image if orientation == 1 else image.transpose(AS_STORED[orientation - 1])
    turned.save(file := io.BytesIO(), "JPEG", quality=98, subsampling=0, exif=exif, comment="SECRET")
    return file.getvalue()


def where(image, channel):
    pixels = np.asarray(image).astype(int)
    return Image.fromarray(2 * pixels[..., channel] - pixels.sum(2) > 100).getbbox()


@pytest.mark.parametrize(
    ("orientation", "edits"), [*((n, {}) for n in range(1, 9)), *((6, each) for each in EDITS[1:])]
)
def test_an_exported_box_crops_the_mark_from_the_exported_image(lead, add_drawing, annotate, orientation, edits):
    annotate(add_drawing("photo.jpg", content=photo(orientation), stored_edits=edits), [RED])
    coco, yolo = (unzipped(download(lead, f"{name}.zip?images=true")) for name in ("coco", "yolo"))
    document = json.loads(coco["coco.json"])
    assert coco["images/photo.jpg"] == yolo["images/photo.jpg"]
    assert b"SECRET" not in coco["images/photo.jpg"]
    image = Image.open(io.BytesIO(coco[f"images/{document['images'][0]['file_name']}"]))
    assert image.size == (document["images"][0]["width"], document["images"][0]["height"])
    x, y, width, height = document["annotations"][0]["bbox"]
    assert where(image, 0) == (x, y, x + width, y + height)
    assert (where(image, 2) is None) == bool(edits)
    centre = [(x + width / 2) / image.width, (y + height / 2) / image.height]
    shares = [float(word) for word in yolo["labels/photo.txt"].split()[1:]]
    assert shares == pytest.approx([*centre, width / image.width, height / image.height])
    (row,) = rows(download(lead, "marks.csv"))
    assert [float(row[key]) for key in ("x", "y", "centre_x", "centre_y")] == pytest.approx([60, 40, *centre])


@pytest.mark.parametrize("edits", EDITS)
@pytest.mark.parametrize("name", ["marks.csv", "marks.xlsx", "annotations.json", "coco.json", "coco.zip", "yolo.zip"])
def test_two_eyes_and_a_box_come_back(study, twin, lead, add_drawing, annotate, name, edits):
    annotate(add_drawing("Zoé_画.png", stored_edits=edits), FACE)
    add_drawing("Zoé_画.png", into=twin)
    exported = download(lead, name)
    assert upload(lead, name, exported, slug="twin")["new"] == 1
    assert stored(twin) == outlines([HEAD] if name == "yolo.zip" else FACE)
    assert name != "yolo.zip" or [item.code for item in twin.tasks.get(slug="imported").items.all()] == ["A1.2.1"]
    again = upload(lead, name, exported, slug="twin")
    assert (again["new"], again["unchanged"]) == (0, 1)
    assert twin.items.count() == study.items.count()


@pytest.mark.parametrize("name", ["marks.csv", "annotations.json", "coco.json?raters=all"])
def test_namesakes_raters_and_what_counts_come_back(study, twin, lead, add_drawing, annotate, name):
    for number in range(2):
        # A table has only the name to go by, and JSON has the file's hash.
        file = f"{number}/1.png" if name == "marks.csv" else "1.png"
        drawing = add_drawing(file, content=scan(number))
        add_drawing(file, content=scan(number), into=twin)
        annotate(drawing, [], rater="ben", status="draft")
        annotate(drawing, [point("A1.7", number, 1)])
        annotate(drawing, [point("A1.7", number, 2) | {"comment": "faint"}], rater="ben")
    annotate(drawing, [point("A1.7", 9, 9)], adjudication=True)
    upload(lead, name.partition("?")[0], download(lead, name), slug="twin")
    ours, theirs = (
        [row | {"code": ""} for row in rows(download(lead, "marks.csv", slug))] for slug in ("gods", "twin")
    )
    assert sorted(map(str, ours)) == sorted(map(str, theirs))


@pytest.mark.parametrize("names", [["annotations.json"], ["marks.csv", "answers.csv"]])
def test_answers_come_back_with_their_questions(study, twin, lead, add_drawing, annotate, names):
    add_questions(study)
    given = [{"mood": "glad", "skill": 2, "story": "=1"}, {"mood": "sad"}]
    for answers in given:
        annotate(drawing := add_drawing(), FACE, answers=answers)
        add_drawing(drawing.file_name, into=twin)
    for name in names:
        upload(lead, name, download(lead, name), slug="twin")
    assert [each.submitted_answers for each in Annotation.objects.filter(task__study=twin)] == given
    assert stored(twin) == stored(study)


def test_a_study_s_own_export_adds_nothing_to_it(study, lead, add_drawing):
    body = {"revision": 0, "status": "submitted", "marks": FACE}
    save_annotation(study.tasks.get(slug="anthropomorphism"), add_drawing(), rater_for(study, lead.user), body)
    for name in ("marks.csv", "annotations.json", "coco.json"):
        assert upload(lead, name, download(lead, name))["unchanged"] == 1
    assert (Annotation.objects.count(), study.raters.count()) == (1, 1)


def test_pycocotools_reads_and_scores_the_export(lead, add_drawing, annotate, tmp_path):
    annotate(drawing := add_drawing(), FACE)
    annotate(drawing, [HEAD], rater="ben")
    (path := tmp_path / "coco.json").write_bytes(download(lead, "coco.json"))
    coco = COCO(path)
    eyes = coco.loadAnns(coco.getAnnIds(catIds=coco.getCatIds(catNms=["Eye"])))
    assert [eye["keypoints"] for eye in eyes] == [[120.25, 80.5, 2], [160.125, 81, 2]]
    (head,) = coco.loadAnns(coco.getAnnIds(catIds=coco.getCatIds(catNms=["Head"])))
    scoring = COCOeval(coco, coco.loadRes([head | {"score": 1}]), "bbox")
    scoring.params.catIds = [head["category_id"]]
    for step in (scoring.evaluate, scoring.accumulate, scoring.summarize):
        step()
    assert scoring.stats[0] == pytest.approx(1)


def test_what_a_format_leaves_out_is_counted(lead, add_drawing, annotate):
    annotate(add_drawing(stored_edits={"crop": CROP}), [*FACE, box("A3", 360, 270, 30, 20)])
    annotate(add_drawing(exclusion="torn"), FACE)
    add_drawing()
    left_out = {"Marks outside a crop": 1, "Marks on excluded drawings": 3, "Drawings with no submitted annotation": 1}
    assert json.loads(download(lead, "coco.json"))["info"]["left_out"] == left_out
    notes = lead.get("/api/v1/studies/gods/export/yolo.zip/summary/").json()["left_out"]
    assert "Points, which YOLO cannot hold: 2 left out." in notes
    files = unzipped(download(lead, "yolo.zip"))
    assert "\n".join(notes) in files["README.txt"].decode()
    assert yaml.safe_load(files["data.yaml"])["names"][int(files["labels/scan0.txt"].split()[0])] == "Head"
    assert len(rows(download(lead, "marks.csv"))) == 7


def test_names_in_a_zip_are_safe_and_distinct(lead, add_drawing, annotate):
    for name in ("A.png", "a.png", "x/1.png", "y/1.png", "..\\..\\up:.png"):
        annotate(add_drawing(name), [HEAD])
    labels = [name.removeprefix("labels/") for name in unzipped(download(lead, "yolo.zip")) if "labels/" in name]
    assert len({name.lower() for name in labels}) == 5
    assert not any(set(name) & set("/\\:") or name.startswith(".") for name in labels)
