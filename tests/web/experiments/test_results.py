"""The results and the export of an experiment."""

import random

import numpy as np
import pytest

from experiments.models import Trial
from studies.models import LogEntry
from tests.web.experiments.taking_part import COUNTRIES, Visitor, at_trials, exported, results, sit


def test_simulated_participants_of_known_accuracy_give_that_accuracy(lead, make):
    experiment, rng = make(references=1, trials=15), random.Random(0)
    for art, right in [("Yes", 12), ("No", 6)] * 8:
        known = rng.sample(range(1, 16), right)
        sit(experiment, lambda trial, known=known: trial.number in known, art)
    found = results(lead, experiment)
    overall, groups = found["overall"], {row["label"]: row["accuracy"] for row in found["groups"]}
    assert [overall[name] for name in ("accuracy", "chance", "median_seconds")] == pytest.approx([0.6, 1 / 3, 1.5])
    assert groups == pytest.approx({"Male": 0.6, "Prefer not to say": 0.6, "Yes": 0.8, "No": 0.4})
    assert overall["accuracy_interval"][0] < 0.5  # 240 independent answers would give 0.54
    assert (
        np.trace(found["confusion"]["counts"]) == sum(int(row["correct"]) for row in exported(lead, experiment)) == 144
    )


def test_classes_confusions_and_the_hardest_images(study, lead, make):
    experiment = make()
    for _ in range(4):
        sit(experiment, lambda trial: trial.stimulus.first.country != "JP")
    found = results(lead, experiment)
    assert {row["label"]: row["accuracy"] for row in found["classes"]} == {"Brazil": 1, "Switzerland": 1, "Japan": 0}
    assert found["confusion"]["counts"][:2] == [[12, 0, 0], [0, 12, 0]]
    assert [(row["label"], row["right"], row["answers"]) for row in found["hardest"]] == [("Japan", 0, 4)] * 3
    study.drawings.filter(country="JP").update(exclusion="Copied from a book", country="RU")
    found = results(lead, experiment)
    assert (found["overall"]["accuracy"], found["excluded_answers"], found["changed_keys"]) == (1, 12, 6)


def test_one_slow_answer_and_one_slip_weigh_little_and_confusions_have_a_row_for_each_key(lead, make):
    experiment = make()
    for _ in range(6):
        sit(experiment, lambda trial: True)
    seen_once, often_missed = experiment.stimuli.filter(reference=False, key=0)[:2]
    Trial.objects.filter(pk__in=list(seen_once.trials.values_list("pk", flat=True)[1:])).delete()
    seen_once.trials.update(chosen=1, milliseconds=600_000)
    Trial.objects.filter(pk__in=list(often_missed.trials.values_list("pk", flat=True)[1:])).update(chosen=2)
    found = results(lead, experiment)
    assert found["overall"]["median_seconds"] == 1.5
    assert [(row["right"], row["answers"]) for row in found["hardest"]] == [(1, 6), (0, 1)]
    assert found["confusion"]["counts"] == [[7, 1, 5], [0, 18, 0], [0, 0, 18]]


def test_a_liking_for_one_side_shows_in_the_confusions_of_designs(lead, design):
    for visitor in [at_trials(design) for _ in range(3)]:
        for number in range(1, 7):
            visitor.answer(number, place=1)
    assert np.sum(results(lead, design)["confusion"]["counts"], axis=0).tolist() == [0, 18, 0]


def finished_run(study, kind, **fields):
    return study.runs.create(job=study.jobs.create(status="done"), kind=kind, name="Net", **fields)


def test_the_model_is_scored_on_the_images_that_people_saw(study, lead, make, drawings):
    experiment = make()
    sit(experiment, lambda trial: True)
    seen = [stimulus.first for stimulus in experiment.stimuli.filter(reference=False)]
    settings = {"target": "country", "filter": {}, "blocks": ["colour"]}
    run = finished_run(study, "classification", settings=settings, summary={"classes": COUNTRIES})
    for drawing in drawings:
        actual = COUNTRIES.index(drawing.country)
        predicted = actual if drawing in seen[:7] else (actual + 1) % 3
        run.predictions.create(
            drawing=drawing, actual=None if drawing == seen[0] else actual, predicted=predicted, confidence=1
        )
    beside = results(lead, experiment, f"?run={run.pk}")["beside_model"]
    assert [beside["rows"][0][name] for name in ("answers", "accuracy", "model_accuracy")] == [8, 1, 0.75]
    assert "75.0%" in lead.get(f"/studies/gods/experiments/{experiment.pk}/results/").content.decode()
    easier = finished_run(study, "classification", settings=settings, summary={"classes": COUNTRIES[:2]})
    assert "same classes" in results(lead, experiment, f"?run={easier.pk}")["run"][0]


def test_design_judgement_has_its_true_chance_level(study, lead, design):
    for _ in range(3):
        sit(design, lambda trial: len(trial.options) == 2)
    run = finished_run(study, "preference", settings={"filter": {}}, summary={})
    for item in study.preference_items.all():
        places = {name: getattr(item, name) for name in ("first", "second", "third", "key")}
        run.item_predictions.create(item=item, chosen=0, confidence=1, **places)
    (row, *_) = results(lead, design, f"?run={run.pk}")["beside_model"]["rows"]
    assert [row["accuracy"], row["chance"], row["model_accuracy"]] == pytest.approx([4 / 6, (4 / 2 + 2 / 3) / 6, 2 / 6])
    for row in exported(lead, design):
        assert row["drawings"].split()[int(row["choice"]) - 1] == row["answer"]
        assert (row["answer"] == row["key"]) == (row["correct"] == "1") == (row["options"] == "2")


def test_the_export_is_formula_safe_and_logged(study, lead, make):
    experiment = make(questions=[{"label": "Pick", "options": ["=1+1", "b"]}])
    visitor = Visitor(experiment, "consent")
    visitor.client.post(visitor.home, {"step": "reply", "q0": "=1+1"})
    visitor.client.post(visitor.home, {"step": "begin"})
    visitor.answer(1, 1, 812)
    (row,) = exported(lead, experiment)
    assert [row[name] for name in ("q1: Pick", "choice", "response_ms", "finished")] == ["'=1+1", "B", "812", "0"]
    assert LogEntry.objects.filter(study=study, action="export").count() == 1
