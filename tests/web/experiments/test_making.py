"""Experiments, as their lead sets them up."""

from django.test import Client

from experiments.models import Experiment
from tests.noise import noise
from tests.web.experiments.taking_part import API, BODY, COUNTRIES, Visitor, at_trials, exported, results


def test_a_small_study_gets_numbers_that_fit_and_only_publishable_images(lead, drawings, add_drawing):
    add_drawing(content=noise(99), country="RU", publishable=True)
    made = lead.post(API, BODY, format="json").json()
    assert (made["classes"], made["references"], made["trials"]) == (COUNTRIES, 3, 9)
    assert made["notes"] == ["Classes left out: 1. Usable drawings in them: 1"]
    assert "Before you start" in Client().get(made["link"]).content.decode()
    shown = lead.get(f"{API}{made['id']}/images/").json()["results"]
    assert sorted(pk for each in shown for pk in each["drawings"]) == [drawing.pk for drawing in drawings]


def test_what_cannot_work_is_refused_with_its_cause(lead, drawings):
    for change, cause in [
        ({"variable": "sex"}, "publishable"),
        ({"variable": "age_months"}, "country, sex"),
        ({"trials": 10}, "multiple of 3"),
        ({"references": 4, "trials": 9}, "needs 7 different images"),
        ({"classes": ["CH", "FR"]}, "FR"),
        ({"consent": " "}, "blank"),
        ({"questions": [{"label": "Name?", "options": ["Anna"]}]}, "different options"),
        ({"kind": "design"}, "only for attribution"),
        ({"capp": 3}, "capp"),
    ]:
        response = lead.post(API, BODY | change, format="json")
        assert response.status_code == 400
        assert cause in response.content.decode()
    assert not Experiment.objects.exists()


def test_a_copy_is_never_both_an_example_and_a_trial(make, add_drawing, drawings):
    copy = add_drawing(content=noise(0, (320, 240)), country="BR", publishable=True)
    assert make().stimuli.filter(first__in=[copy, drawings[0]]).count() == 1


def test_a_child_has_one_drawing_in_it(study, make, drawings):
    study.variables.create(key="child", label="Child", type="text")
    for number, drawing in enumerate(drawings):
        study.drawings.filter(pk=drawing.pk).update(variables={"child": f"c{number % 9}"})
    children = [stimulus.first.variables["child"] for stimulus in make().stimuli.all()]
    assert len(children) == len(set(children)) == 9


def test_the_lead_edits_it_on_its_page(lead, make):
    experiment = make()
    path, form = f"/studies/gods/experiments/{experiment.pk}/", {"name": "Pilot", "consent": "One.\r\n\r\nTwo."}
    form["questions"] = "Do you paint?\r\nYes\r\nNo \r\nprefer not to say\r\n \r\n\r\nHand?\r\nLeft\r\nRight\r\n"
    lead.post(path, form)
    visitor = at_trials(experiment)
    assert lead.post(path, form | {"cap": 5}).status_code == 302
    assert "cannot change" in lead.post(path, form | {"questions": ""}).content.decode()
    lead.post(path, {"action": "remove", "code": f" {visitor.row.code.upper()}"})
    saved = lead.get(f"{API}{experiment.pk}/").json()
    assert [question["options"] for question in saved["questions"]] == [["Yes", "No"], ["Left", "Right"]]
    assert (saved["cap"], saved["started"]) == (5, 0)
    lead.post(path, {"action": "delete"})
    assert visitor.get("").status_code == 404


def test_only_the_studys_leads_reach_it(make, viewer, annotator, outsider):
    experiment = make()
    paths = [f"{API}{experiment.pk}/{end}" for end in ("", "images/", "participants/", "results/", "trials.csv")]
    paths += [f"/studies/gods/experiments/{experiment.pk}/{end}" for end in ("", "images/", "results/")]
    for path in [*paths, f"/take/{experiment.token}/preview/"]:
        assert [client.get(path).status_code for client in (viewer, annotator, outsider)] == [403, 403, 404]
        assert outsider.get(path.replace("gods", "other")).status_code == 404
        assert Client().get(path).status_code in (302, 401)


def test_it_starts_closed_and_a_preview_counts_nowhere(lead, drawings):
    lead.post(API, {name: value for name, value in BODY.items() if name != "open"} | {"cap": 1}, format="json")
    experiment = Experiment.objects.get()
    assert "is closed" in Visitor(experiment, "consent").page()
    assert at_trials(experiment, client=lead, preview="preview/").answer(1).status_code == 200
    assert (results(lead, experiment)["overall"]["answers"], exported(lead, experiment)) == (0, [])
    assert lead.patch(f"{API}{experiment.pk}/", {"open": True}, format="json").json()["started"] == 0
    assert "about you" in Visitor(experiment, "consent", "consent").page()
    assert "is full" in Visitor(experiment, "consent").page()
    assert lead.patch(f"{API}{experiment.pk}/", {"consent": "Another"}, format="json").status_code == 400
