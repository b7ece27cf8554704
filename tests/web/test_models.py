"""Classification and preference runs through the API."""

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from analysis.models import Run
from annotation.codebook import save_item
from annotation.raters import rater_for
from annotation.saving import save_annotation
from drawings.erasure import erase_drawing
from drawings.variable_changes import delete_variable
from learning.models import TrainedModel
from learning.predictions import held_out, held_out_choices
from studies.access import Access

API, PAGES = "/api/v1/studies/gods/", "/studies/gods/"


def launched(lead, run_jobs, **body):
    answer = lead.post(f"{API}runs/", {"kind": "classification", "blocks": ["gravity"], **body}, format="json")
    assert answer.status_code == 202, answer.content
    run_jobs()
    return Run.objects.get(pk=answer.json()["id"])


@pytest.fixture
def run(study, lead, add_drawing, run_jobs):
    study.variables.create(key="diagnosis", label="Diagnosis", type="category")
    for number in range(12):
        add_drawing(variables={"diagnosis": ("autism", "none")[number % 2]})
    run = launched(lead, run_jobs, target="diagnosis")
    assert run.job.status == "done", run.job.error
    return run


def test_viewers_learn_nothing_of_a_closed_variable(run, study, lead, viewer):
    endings = ("", "predictions/", "predictions.csv")
    addresses = [*(f"{API}runs/{run.pk}/{end}" for end in endings), f"{PAGES}models/{run.pk}/"]
    addresses.append(f"{PAGES}models/{run.pk}/drawings/")
    assert {viewer.get(address).status_code for address in addresses} == {404}
    listings = (f"{API}runs/", f"{PAGES}runs/", f"{PAGES}models/", PAGES)
    for listing in listings:
        assert b"iagnosis" not in viewer.get(listing).content
    study.variables.update(open_to_viewers=True)
    assert all(b"Diagnosis from" in viewer.get(listing).content for listing in listings)
    assert {viewer.get(address).status_code for address in addresses} == {200}
    assert b"scan" not in viewer.get(f"{API}runs/{run.pk}/predictions.csv").getvalue()
    assert lead.get(f"{API}runs/{run.pk}/points.csv").status_code == 404


def test_viewers_get_no_excluded_drawing_and_no_model_filtered_by_a_closed_variable(run, study, viewer):
    study.variables.update(open_to_viewers=True)
    excluded, kept, *_ = study.drawings.all()
    study.drawings.filter(pk=excluded.pk).update(exclusion="No consent")
    table = viewer.get(f"{API}runs/{run.pk}/predictions.csv").getvalue().decode()
    assert (kept.code in table, excluded.code in table) == (True, False)

    study.variables.create(key="ward", label="Ward", type="category")
    study.runs.update(settings=run.settings | {"filter": {"ward": ["B"]}})
    assert viewer.get(f"{API}runs/{run.pk}/").status_code == 404


def test_new_labels_stay_apart_and_erasure_drops_the_model(run, study, lead, add_drawing, run_jobs):
    new = add_drawing()
    assert lead.post(f"{API}runs/{run.pk}/label/").status_code == 202
    run_jobs()
    (row,) = lead.get(f"{API}runs/{run.pk}/predictions/?show=new").json()["results"]
    assert (row["id"], row["actual"], row["held_out"]) == (new.pk, None, False)
    assert study.drawings.get(pk=new.pk).variables == {}
    assert len(held_out(run)) == 12

    erase_drawing(Access(study, None), new)
    assert TrainedModel.objects.exists()
    erase_drawing(Access(study, None), study.drawings.first())
    run.refresh_from_db()
    assert not TrainedModel.objects.exists()
    assert len(held_out(run)) == sum(map(sum, run.summary["confusion"])) == 11
    assert lead.post(f"{API}runs/{run.pk}/label/").status_code == 400


def test_the_name_of_a_class_is_erased_with_its_last_drawing(run, study, lead, run_jobs):
    chosen = launched(lead, run_jobs, target="diagnosis", classes=["autism", "none"])
    for drawing in study.drawings.filter(variables__diagnosis="autism"):
        assert "autism" in Run.objects.get(pk=run.pk).summary["classes"]
        erase_drawing(Access(study, None), drawing)
    assert "autism" not in str(list(Run.objects.values()))
    assert lead.get(f"{PAGES}models/{chosen.pk}/").status_code == 200
    assert {row["actual"] for row in lead.get(f"{API}runs/{chosen.pk}/predictions/").json()["results"]} == {"none"}


def test_a_declared_nesting_is_kept_whole(study, lead, add_drawing, run_jobs):
    study.variables.create(key="village", label="Village", type="category")
    study.nesting = ["village"]
    study.save()
    for number in range(12):
        add_drawing(sex=("female", "male")[number % 2], variables={"village": f"v{number // 4}"})
    run = launched(lead, run_jobs, target="sex")
    assert run.job.error == ""
    assert (run.summary["groups"], run.summary["splits"]) == (3, 3)
    assert "No drawing has both" in launched(lead, run_jobs, target="country").job.error


def test_an_answer_is_predicted_and_its_run_deleted(study, lead, add_drawing, run_jobs):
    item = save_item(study, None, {"code": "side", "name": "Side", "kind": "choice", "options": ["right", "left"]})
    task = study.tasks.first()
    task.items.add(item)
    for number in range(18):
        body = {"revision": 0, "status": "submitted", "answers": {"side": "right" if number % 3 else "left"}}
        save_annotation(task, add_drawing(), rater_for(study, lead.user), body)
    run = launched(lead, run_jobs, target="answer.side")
    assert (run.summary["classes"], list(map(sum, run.summary["confusion"]))) == (["right", "left"], [12, 6])
    assert run.summary["balanced_accuracy"] > 0.8
    assert lead.get(f"{PAGES}models/new/?copy={run.pk}").status_code == 200
    assert lead.post(f"{PAGES}models/{run.pk}/delete/").status_code == 302
    assert not TrainedModel.objects.exists()


@pytest.mark.parametrize(
    "body", [{"kind": []}, {"target": "shoe"}, {"metrics": 7}, {"model": {}}, {"classes": "a"}, {"kind": "preference"}]
)
def test_bad_settings_are_refused(lead, body):
    assert (
        lead.post(f"{API}runs/", {"kind": "classification", "target": "sex", **body}, format="json").status_code == 400
    )


def test_items_come_from_a_table_all_or_none(study, lead, add_drawing):
    ids = [add_drawing().pk for _ in range(4)]

    def upload(text):
        return lead.post(f"{API}preference-items/", {"file": SimpleUploadedFile("key.csv", text.encode())}, "multipart")

    table = "First,Second,Third,Key\nscan0.png,scan1,,B\nscan1.png,SCAN2.PNG,scan3,scan3.png\n"
    refusal = upload(table + "scan0,scan9,,1")
    assert (refusal.status_code, study.preference_items.count()) == (400, 0)
    assert "Line 4" in refusal.content.decode()
    assert upload(table).json() == {"added": 2, "updated": 0}
    assert upload(table).json() == {"added": 0, "updated": 2}
    form = {"upload": "", "file": SimpleUploadedFile("key.csv", table.encode())}
    assert b"Updated: 2." in lead.post(f"{PAGES}models/items/", form, "multipart", follow=True).content
    found = [(item.drawing_ids, item.preferred_id) for item in study.preference_items.all()]
    assert found == [(ids[:2], ids[1]), (ids[1:], ids[3])]


def test_generated_items_stay_out_of_the_analysis_and_can_be_learnt(study, lead, viewer, run_jobs):
    assert lead.post(f"{API}preference-items/generate/", {"count": 10}, format="json").status_code == 202
    run_jobs()
    assert (study.drawings.filter(publishable=True).count(), study.drawings.in_analysis().count()) == (22, 0)
    run = launched(lead, run_jobs, kind="preference")
    chosen = held_out_choices(run)
    right = [chosen[item.pk] == item.preferred_id for item in study.preference_items.all()]
    assert (run.summary["accuracy"], run.summary["pairs"]) == (pytest.approx(sum(right) / 10), 12)
    assert lead.get(f"{API}runs/{run.pk}/predictions.csv").getvalue().count(b"\n") == 11
    study.drawings.filter(pk=study.preference_items.first().second_id).update(exclusion="Misprinted")
    assert viewer.get(f"{API}runs/{run.pk}/predictions.csv").getvalue().count(b"\n") == 10


@pytest.mark.parametrize(("kind", "ids"), [("category", ["k7", "k8"]), ("number", [1, 8])])
def test_an_erased_child_leaves_a_failed_runs_error_and_classes(study, lead, add_drawing, run_jobs, kind, ids):
    study.variables.create(key="child", label="Child", type=kind)
    gone, _ = (add_drawing(variables={"child": child}) for child in ids)
    run = launched(lead, run_jobs, target="child", classes=list(map(str, ids)))
    assert f"“{ids[0]}” has 1, “{ids[1]}” has 1" in run.job.error
    erase_drawing(Access(study, None), gone)
    run = Run.objects.get()
    assert f"“(erased)” has 1, “{ids[1]}” has 1" in run.job.error
    assert run.settings["classes"] == [str(ids[1])]


def test_a_deleted_variable_takes_the_models_that_predicted_it(run, study, lead, run_jobs):
    other = launched(lead, run_jobs, target="sex", filter={"diagnosis": "autism"})
    delete_variable(Access(study, None), study.variables.get())
    assert list(Run.objects.all()) == [other]
    assert "autism" not in str([*Run.objects.values(), *study.jobs.values()])
