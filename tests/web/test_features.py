"""Stored pixel features, and the features that come from the annotations that count."""

import csv
import math

import pytest
from django.core.files.storage import default_storage

from analysis import measuring
from analysis.features import read_features
from analysis.marked import counted_answers
from analysis.models import Measurement
from annotation.codebook import save_item
from annotation.raters import rater_named
from annotation.saving import save_annotation
from drawings.files import original_name
from tests.samples import samples

GOD = {"item": "GOD", "x": 200, "y": 30, "width": 100, "height": 60}
HEAD = {"item": "A1.2.1", "x": 220, "y": 40, "width": 20, "height": 20}
EYE = {"item": "A1.2.2", "x": 20, "y": 250}
BALD = {"item": "A1.2.6.3", "x": 220, "y": 40, "width": 20, "height": 5}


def annotate(drawing, task, marks, rater="first", status="submitted", revision=0, **options):
    study, body = drawing.study, {"revision": revision, "status": status, "marks": marks}
    save_annotation(study.tasks.get(slug=task), drawing, rater_named(study, rater), body, **options)


def features_of(drawing, block, recipe="corrected", subject=""):
    found = read_features(drawing.study, drawing.study.drawings.filter(pk=drawing.pk), [block], recipe, subject)
    return found.gaps[block].get(0) or {name: values[0] for name, values in found.table.columns.items()}


def test_the_golden_drawings_match_through_import_and_worker(study, add_drawing, run_jobs):
    golden = samples("golden")
    with (golden / "expected.csv").open() as file:
        expected = list(csv.DictReader(file))
    for row in expected:
        add_drawing(content=(golden / f"{row['drawing']}.png").read_bytes())
    blocks = ["colour", "gravity", "entropy", "coverage"]
    measuring.request_measuring(study, blocks, "published")
    run_jobs()
    columns = read_features(study, study.drawings.all(), blocks, "published").table.columns
    for name in expected[0]:
        if name != "drawing" and not name.startswith("any_mark"):
            tolerance = 0 if name.startswith("colour") else 1e-6
            assert columns[name].tolist() == pytest.approx([float(row[name]) for row in expected], abs=tolerance, rel=0)


def test_features_are_measured_after_an_import_and_again_only_when_out_of_date(study, add_drawing, run_jobs):
    untouched, turned, old = add_drawing(), add_drawing(), add_drawing()
    run_jobs()
    before = features_of(turned, "gravity")
    assert measuring.request_measuring(study, ["gravity"], "corrected") is None

    Measurement.objects.filter(block="gravity").update(values={"gravity_x": -1})
    Measurement.objects.filter(drawing=old).update(version=0)
    turned.set_edits({"rotation": 90})
    turned.save()
    assert features_of(turned, "gravity") == "not measured yet"
    measuring.request_measuring(study, ["gravity"], "corrected")
    run_jobs()

    assert features_of(untouched, "gravity")["gravity_x"] == -1
    assert features_of(old, "gravity")["gravity_x"] > 0
    assert features_of(turned, "gravity")["gravity_y"] == pytest.approx(before["gravity_x"])
    assert features_of(untouched, "gravity", "published") == "not measured yet"


def test_a_lost_file_is_a_reason_and_the_others_are_measured(study, add_drawing, run_jobs):
    lost, kept = add_drawing(), add_drawing()
    default_storage.delete(original_name(lost))
    run_jobs()
    assert features_of(lost, "colour") == "its stored image is missing or damaged"
    assert features_of(kept, "colour")["colour_blue"] > 0


def test_one_annotation_counts(add_drawing):
    drawing = add_drawing()
    annotate(drawing, "anthropomorphism", [EYE] * 5, "slow", "draft")
    assert features_of(drawing, "anthropomorphism") == "not annotated"

    def eyes():
        return features_of(drawing, "anthropomorphism")["anthropomorphism_eyes"]

    annotate(drawing, "anthropomorphism", [EYE] * 2, "quick")
    annotate(drawing, "anthropomorphism", [EYE] * 5, "slow", revision=1)
    assert eyes() == 2
    annotate(drawing, "anthropomorphism", [EYE] * 9, "quick", "draft", revision=1)
    assert eyes() == 2
    annotate(drawing, "anthropomorphism", [EYE] * 3, "lead", adjudication=True)
    assert eyes() == 3


def test_the_thirteen_labels_with_bald_opting_out(add_drawing):
    drawing = add_drawing()
    annotate(drawing, "anthropomorphism", [BALD])
    counts = {name.split("_")[1]: count for name, count in features_of(drawing, "anthropomorphism").items()}
    twelve = ["heads", "eyes", "noses", "mouths", "ears", "hair", "beard", "clothes", "arms", "hands", "legs", "feet"]
    assert counts == {**dict.fromkeys(twelve, 0), "none": 1}


def test_the_figure_joins_the_two_tasks(add_drawing):
    drawing = add_drawing()
    annotate(drawing, "position", [GOD])
    assert features_of(drawing, "position") == {"position_x": 0.625, "position_y": 0.2, "position_area": 0.05}
    assert features_of(drawing, "figure") == "not annotated"

    annotate(drawing, "anthropomorphism", [HEAD, EYE])
    figure = features_of(drawing, "figure")
    assert (figure["figure_heads"], figure["figure_eyes"]) == (1, 0)
    assert features_of(drawing, "position", subject="A1.2.1")["position_x"] == 230 / 400


def test_what_two_tasks_offer_comes_from_the_older(study, add_drawing):
    drawing, tasks = add_drawing(), ["position", "anthropomorphism"]
    save_item(study, None, {"code": "mood", "name": "Mood", "kind": "choice", "options": tasks, "tasks": tasks})
    study.tasks.get(slug="anthropomorphism").items.add(study.items.get(code="GOD"))
    for task, box in (("anthropomorphism", GOD | {"x": 0}), ("position", GOD)):
        body = {"revision": 0, "status": "submitted", "marks": [box], "answers": {"mood": task}}
        save_annotation(study.tasks.get(slug=task), drawing, rater_named(study, "first"), body)
    assert features_of(drawing, "position")["position_x"] == 0.625
    assert counted_answers(study.drawings.all(), "mood") == {drawing.pk: "position"}


def test_nothing_marked_differs_from_not_annotated(add_drawing):
    drawing = add_drawing()
    assert features_of(drawing, "position") == "not annotated"
    annotate(drawing, "position", [])
    assert features_of(drawing, "position") == "no main figure marked"


def test_marks_follow_a_crop_and_a_turn(add_drawing):
    drawing = add_drawing()
    annotate(drawing, "position", [GOD])
    annotate(drawing, "anthropomorphism", [HEAD, EYE])
    drawing.set_edits({"crop": {"x": 200, "y": 0, "width": 200, "height": 300}, "rotation": 90})
    drawing.save()
    position, counts = features_of(drawing, "position"), features_of(drawing, "anthropomorphism")
    assert (position["position_x"], position["position_y"]) == (0.8, 0.25)
    assert (counts["anthropomorphism_heads"], counts["anthropomorphism_eyes"]) == (1, 0)


def test_a_drawings_page_gets_its_measurements_masks_and_box_colours(study, add_drawing, viewer, annotator):
    drawing = add_drawing()  # a red blot on the left
    annotate(drawing, "position", [{"item": "GOD", "x": 200, "y": 0, "width": 200, "height": 300}])
    url = f"/api/v1/studies/gods/drawings/{drawing.pk}/features/"
    found = viewer.get(url).json()
    assert math.isclose(found["features"]["gravity_x"], 0.2, abs_tol=0.06)
    assert found["features"]["colour_red"] > 0
    assert found["marks"][0]["colours"]["colour_white"] == 200 * 300
    assert viewer.get(f"{url}red.png").content.startswith(b"\x89PNG")
    assert viewer.get(f"{url}mauve.png").status_code == 404
    assert viewer.get(f"{url}?recipe=mine").status_code == 400
    assert annotator.get(url).status_code == 403
