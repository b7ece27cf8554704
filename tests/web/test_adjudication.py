"""Agreement as a lead gets it, and what follows from it."""

import pytest
from django.core.serializers import serialize

from annotation.models import Annotation
from annotation.raters import rater_named
from annotation.saving import save_annotation
from drawings.erasure import erase_drawing
from limner.tables import read_table
from studies.access import Access
from tests.web.annotating import API, GOD, PAGES, add_item, add_rows, call, change_task, save


@pytest.fixture
def figures(lead, run_jobs):
    def compute():
        call(lead, "post", "tasks/position/agreement/", expect=202)
        run_jobs()
        overall = call(lead, "get", "tasks/position/agreement/")["results"][0]
        assert overall["up_to_date"]
        return {(each["item"], each["of"], each["measure"]): each for each in overall["figures"]}

    return compute


@pytest.fixture
def disputes(study, annotator, second_annotator):
    """Four drawings: the same box, a shifted box, a missed box, and one that only the first rater has seen."""
    ids = add_rows(study, 4)
    for drawing in ids:
        save(annotator, drawing, [GOD])
    for drawing, marks in zip(ids, ([GOD], [GOD | {"x": 60}], []), strict=False):
        save(second_annotator, drawing, marks)
    return ids


def test_cohens_kappa_of_a_textbook_table_reaches_api_page_and_csv(study, lead, figures):
    add_item(lead, "kind", "choice", options=["yes", "no"])
    add_rows(study, 50)
    answers = [("yes", "yes")] * 20 + [("yes", "no")] * 5 + [("no", "yes")] * 10 + [("no", "no")] * 15
    task, raters = study.tasks.first(), [rater_named(study, name) for name in ("=A", "B")]
    for drawing, pair in zip(study.drawings.all(), answers, strict=True):
        for rater, answer in zip(raters, pair, strict=True):
            save_annotation(task, drawing, rater, {"revision": 0, "status": "submitted", "answers": {"kind": answer}})
    kappa = figures()["kind", "answer", "cohen_kappa"]
    assert (kappa["value"], kappa["n"]) == (pytest.approx(0.4), 50)
    assert 0.1 < kappa["low"] < 0.2 < 0.6 < kappa["high"] < 0.7
    page = lead.get(f"{PAGES}tasks/position/agreement/?pair={raters[0].pk}-{raters[1].pk}").text
    assert f"0.40<small>{kappa['low']:.2f} to {kappa['high']:.2f}" in page
    assert "nothing to compare: God" in page
    content = b"".join(lead.get(API + "tasks/position/agreement.csv").streaming_content)
    table = read_table(content)
    rows = list(zip(*map(table.column, ("rater_1", "item", "measure")), strict=True))
    assert table.numbers("value")[rows.index(("=A", "kind", "cohen_kappa"))] == pytest.approx(0.4)
    assert b",=A" not in content


def test_intervals_go_by_the_highest_level_of_the_nesting(study, lead, annotator, second_annotator, figures):
    for school in "abc":
        for shift, drawing in enumerate(add_rows(study, 3, variables={"school": school})):
            save(annotator, drawing, [GOD])
            save(second_annotator, drawing, [GOD | {"y": 20 + shift}])
    assert figures()["GOD", "place", "box_overlap"]["low"]
    for key in ("child", "school"):
        study.variables.create(key=key, label=key, type="category")
    study.nesting = ["child", "school"]
    study.save()
    assert not call(lead, "get", "tasks/position/agreement/?stale=true")["results"][0]["up_to_date"]
    assert figures()["GOD", "place", "box_overlap"]["reason"] == "An interval needs 5 groups, and this has 3."


@pytest.mark.parametrize("path", ["agreement/", "agreement.csv", "disagreements/"])
def test_figures_that_are_out_of_date_go_out_only_on_request(lead, second_annotator, disputes, figures, path):
    figures()
    save(second_annotator, disputes[2], [GOD])
    assert "compute it again" in str(call(lead, "get", f"tasks/position/{path}", expect=400))
    assert lead.get(f"{API}tasks/position/{path}?stale=true").status_code == 200
    assert "CSV (out of date)" in lead.get(PAGES + "tasks/position/agreement/").text


def test_drafts_adjudications_and_advised_changes_do_not_flatter_agreement(
    study, lead, second_annotator, disputes, figures
):
    before = figures()
    assert before["GOD", "place", "box_overlap"]["value"] == pytest.approx((1 + 1 / 3) / 2)
    assert before["GOD", "presence", "same"]["value"] == pytest.approx(2 / 3)
    save(second_annotator, disputes[3], [GOD], "draft")
    call(
        lead,
        "put",
        f"tasks/position/adjudications/{disputes[3]}/",
        {"revision": 0, "status": "submitted", "marks": [GOD]},
    )
    call(
        lead,
        "post",
        f"tasks/position/adjudications/{disputes[2]}/return/",
        {"rater": study.raters.get(name="second").pk},
    )
    save(second_annotator, disputes[2], [GOD])
    assert figures() == before
    assert [each["drawing"] for each in call(lead, "get", "tasks/position/disagreements/")["results"]] == [disputes[1]]


def test_an_item_added_later_is_missing_and_not_absent_on_earlier_work(lead, second_annotator, disputes, figures):
    add_item(lead, "wing", "point")
    save(second_annotator, disputes[3], [GOD, {"item": "wing", "x": 1, "y": 1}])
    assert figures()["wing", "presence", "same"]["n"] == 0


def test_marks_outside_a_crop_are_not_compared(study, disputes, figures):
    study.drawings.filter(pk=disputes[2]).update(stored_edits={"crop": {"x": 200, "y": 0, "width": 200, "height": 300}})
    assert figures()["GOD", "presence", "same"]["value"] == 1


def test_erasing_a_drawing_drops_the_figures_made_from_it(study, lead, disputes, figures):
    figures()
    erase_drawing(Access(study, lead.user), study.drawings.get(pk=disputes[2]))
    assert call(lead, "get", "tasks/position/agreement/")["count"] == 0
    assert figures()["GOD", "presence", "same"]["n"] == 2


def test_a_visit_computes_once_and_lists_the_worst_first(study, lead, disputes, run_jobs):
    for _ in range(2):
        assert "data-follow" in lead.get(PAGES + "tasks/position/agreement/").text
    assert study.jobs.filter(label__startswith="Agreement").count() == 1
    run_jobs()
    assert "100% apart" in lead.get(PAGES + "tasks/position/disagreements/").text
    listed = call(lead, "get", "tasks/position/disagreements/")["results"]
    assert [(each["drawing"], round(each["disagreement"], 3), each["disputed_items"]) for each in listed] == [
        (disputes[2], 1, ["GOD"]),
        (disputes[1], 0.667, []),
    ]
    assert "Set an overlap" in lead.get(PAGES + "tasks/anthropomorphism/agreement/").text


def test_an_adjudication_counts_and_leaves_the_raters_work_as_it_was(lead, annotator, disputes, figures):
    figures()
    theirs, path = serialize("json", Annotation.objects.all()), f"tasks/position/adjudications/{disputes[1]}/"
    ratings = call(lead, "get", path + "ratings/")
    assert ([each["name"] for each in ratings["ratings"]], ratings["next"]) == (["annotator", "second"], disputes[2])
    assert [mark["x"] for mark in ratings["merged"]["marks"]] == [35]
    body = {"revision": 0, "status": "submitted", **ratings["merged"]}
    call(annotator, "put", path, body, 403)
    call(lead, "put", path, body)
    call(lead, "put", path, body, 409)
    assert Annotation.objects.counted().get(drawing=disputes[1]).submitted_marks == ratings["merged"]["marks"]
    assert serialize("json", Annotation.objects.filter(is_adjudication=False)) == theirs
    assert call(lead, "get", path + "history/")["count"] == 1
    assert call(lead, "get", f"tasks/position/annotations/{disputes[1]}/")["revision"] == 0
    assert call(lead, "get", f"tasks/position/adjudications/{disputes[2]}/ratings/")["next"] is None


def test_a_merge_takes_the_majority_and_leaves_a_tie_to_the_lead(study, lead, annotator, second_annotator):
    add_item(lead, "mood", "choice", options=["calm", "angry"])
    add_item(lead, "joy", "rating", options=[1, 2, 3, 4, 5])
    (drawing,) = add_rows(study, 1)
    path = f"tasks/position/adjudications/{drawing}/ratings/"
    save(annotator, drawing, answers={"mood": "calm", "joy": 5})
    save(second_annotator, drawing, answers={"mood": "angry", "joy": 2})
    assert call(lead, "get", path)["merged"]["answers"] == {"joy": 2}
    save(lead, drawing, answers={"mood": "angry", "joy": 4})
    assert call(lead, "get", path)["merged"]["answers"] == {"mood": "angry", "joy": 4}


def test_work_is_not_sent_back_to_someone_who_would_never_see_it(study, lead, disputes):
    change_task(lead, annotators=["annotator"])
    path = f"tasks/position/adjudications/{disputes[0]}/"
    first, second = call(lead, "get", path + "ratings/")["ratings"]
    assert (first["can_return"], second["can_return"]) == (True, False)
    for rater in (second["rater"], 999_999):
        assert "rater" in call(lead, "post", path + "return/", {"rater": rater}, 400)
