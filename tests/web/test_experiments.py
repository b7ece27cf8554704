"""Experiments, as their lead and their participants reach them."""

import csv
import random
import re
from collections import Counter
from io import BytesIO, StringIO

import numpy as np
import pytest
from django.db.models import F
from django.test import Client
from PIL import Image

from drawings.editing import edit_drawings
from drawings.erasure import erase_drawing
from drawings.files import decoders
from drawings.signals import variable_deleted
from experiments import places, taking
from experiments.models import Experiment, Participant, Trial
from studies.access import Access
from studies.models import LogEntry
from tests.noise import noise

API = "/api/v1/studies/gods/experiments/"
BODY = {"kind": "attribution", "name": "Which country", "variable": "country", "consent": "I agree.", "open": True}
COUNTRIES = ["BR", "CH", "JP"]


@pytest.fixture(autouse=True)
def _decode_here(monkeypatch):
    monkeypatch.setattr(decoders, "call", lambda function, *args, **_: function(*args))


@pytest.fixture
def drawings(add_drawing):
    """Six publishable drawings of each country, whose scanners differ, and one that may not be shown."""
    add_drawing(country="CH")
    sizes = [(80, 60), (160, 120), (240, 180)]
    return [add_drawing(content=noise(n, sizes[n % 3]), country=COUNTRIES[n % 3], publishable=True) for n in range(18)]


@pytest.fixture
def make(lead, drawings):
    def made(**body):
        response = lead.post(API, body if "kind" in body else BODY | body, format="json")
        assert response.status_code == 201, response.json()
        return Experiment.objects.get(pk=response.json()["id"])

    return made


@pytest.fixture
def design(study, drawings, make):
    """Four items of two designs and two of three."""
    designs = iter(drawings)
    for number, count in enumerate([2, 2, 2, 2, 3, 3]):
        places = dict(zip(("first", "second", "third")[:count], designs, strict=False))
        study.preference_items.create(key=number % count, principle="balance", **places)
    return make(kind="design", name="Designs", consent="I agree.", open=True)


class Visitor:
    def __init__(self, experiment, *steps, client=None, preview=""):
        self.client, self.home = client or Client(), f"/take/{experiment.token}/{preview}"
        self.page()
        for step in steps:
            self.client.post(self.home, {"step": step, "q0": "Female", "q1": "Anna Smith"})
        self.row = experiment.participants.last()

    def get(self, path):
        return self.client.get(self.home + path)

    def page(self):
        return self.get("").content.decode()

    def answer(self, number, place=0, milliseconds=700):
        return self.client.post(f"{self.home}trials/", {"number": number, "place": place, "milliseconds": milliseconds})


def at_trials(experiment, **options):
    return Visitor(experiment, "consent", "reply", "begin", **options)


def sit(experiment, is_right, art="No"):
    """A simulated participant, who is right when `is_right(trial)`."""
    participant = taking.start(experiment, str(experiment.participants.count()))
    taking.reply(participant, ["Male", "", art])
    taking.begin_trials(participant)
    participant.refresh_from_db()
    for trial in participant.trials.select_related("stimulus"):
        place = (trial.options.index(trial.stimulus.key) + (not is_right(trial))) % len(trial.options)
        taking.answer(participant, trial.number, place, 1500)
    taking.trials_left(participant)


def results(lead, experiment, query=""):
    return lead.get(f"{API}{experiment.pk}/results/{query}").json()


def exported(lead, experiment):
    content = b"".join(lead.get(f"{API}{experiment.pk}/trials.csv").streaming_content)
    return list(csv.DictReader(StringIO(content.decode())))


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


def test_trials_are_balanced_and_letters_and_places_are_drawn_afresh(make, design):
    experiment = make(trials=6)
    people = [taking.start(experiment, str(number)) for number in range(40)]
    for person in people:
        stimuli = {trial.stimulus for trial in person.trials.select_related("stimulus")}
        assert Counter(stimulus.key for stimulus in stimuli if not stimulus.reference) == {0: 2, 1: 2, 2: 2}
    assert {person.letters[0] for person in people} == {0, 1, 2}
    assert {person.trials.first().stimulus.key for person in people} == {0, 1, 2}
    triples = [
        taking.start(design, str(number)).trials.get(stimulus=design.stimuli.exclude(third=None)[0])
        for number in range(40)
    ]
    assert {trial.options.index(trial.stimulus.key) for trial in triples} == {0, 1, 2}


def test_nothing_sent_to_a_participant_tells_the_answer(make, drawings):
    experiment = make()
    visitor = Visitor(experiment, "consent", "reply")
    sent, pictures = visitor.page(), set()
    visitor.client.post(visitor.home, {"step": "begin"})
    sent += visitor.page()
    for trial in visitor.row.trials.all():
        (address,) = visitor.get("trials/").json()["trials"][0]["images"]
        assert re.fullmatch(rf"{visitor.home}trials/{trial.number}/0/\?v=\w+", address)
        response = visitor.client.get(address)
        pictures.add((Image.open(BytesIO(response.content)).size, len(response.content), *response.headers.items()))
        assert visitor.answer(trial.number).json().keys() == {"answered", "total", "trials"}
    assert len(pictures) == 1
    secrets = ["Brazil", "Switzerland", "Japan", "country", "gods", ".png", *(drawing.code for drawing in drawings)]
    assert not [secret for secret in secrets if secret in sent + visitor.page()]


def test_a_link_reaches_its_participants_current_images_and_nothing_once_closed(lead, make):
    experiment = make()
    visitor = Visitor(experiment, "consent", "reply")
    paths = ["examples/0/0/", "examples/0/3/", "trials/1/0/", "trials/1/1/", "trials/2/0/", "trials/3/0/"]

    def reached(by=visitor):
        return [path for path in paths if by.get(path).status_code == 200]

    assert reached() == ["examples/0/0/"]
    visitor.client.post(visitor.home, {"step": "begin"})
    assert (reached(), reached(Visitor(experiment))) == (["trials/1/0/", "trials/2/0/"], [])
    visitor.answer(1)
    assert reached() == ["trials/2/0/", "trials/3/0/"]
    lead.patch(f"{API}{experiment.pk}/", {"open": False}, format="json")
    assert (reached(), visitor.answer(2).status_code) == ([], 404)


def test_a_link_still_works_with_the_punctuation_after_it_and_says_so_when_cut(make):
    link = f"/take/{make().token}/"
    for pasted in (link + ").", link[:-1] + ".", link[:-1]):
        page = Client().get(pasted, follow=True)
        assert (page.redirect_chain[-1][0], "Before you start" in page.text) == (link, True)
    for broken in (link[:-5], link + "Thanks"):
        assert "link does not work" in Client().get(broken, follow=True).text


def test_repeated_early_and_impossible_answers_are_refused(make):
    visitor = at_trials(make())
    attempts = [(2, 0), (1, 3), (1, -1), (1, 0, -5), (1, "x"), (1, 2, 812), (1, 0)]
    assert [visitor.answer(*attempt).status_code for attempt in attempts] == [409, 400, 400, 400, 400, 200, 409]
    assert list(Trial.objects.exclude(chosen=None).values_list("chosen", "milliseconds")) == [
        (visitor.row.letters[2], 812)
    ]


def test_a_mask_applies_at_once_even_to_an_image_loaded_ahead(study, make):
    visitor = at_trials(make())
    before = visitor.get("trials/").json()["trials"][1]["images"][0]
    assert np.asarray(Image.open(BytesIO(visitor.client.get(before).content)))[:200, :200].std() > 20
    drawing = visitor.row.trials.get(number=2).stimulus.first
    drawing.set_edits({"masks": [{"x": 0, "y": 0, "width": 60, "height": 50}]})
    drawing.save()
    assert visitor.answer(1).json()["trials"][0]["images"][0] != before
    assert np.asarray(Image.open(BytesIO(visitor.client.get(before).content)))[:200, :200].std(axis=(0, 1)).max() < 1


@pytest.mark.parametrize("change", [{"publishable": False}, {"exclusion": "A name is on it"}, None])
def test_a_withheld_or_erased_drawing_is_skipped(study, lead, make, change):
    experiment = make()
    visitor, access = at_trials(experiment), Access(study, None)
    example = experiment.stimuli.filter(reference=True).first().first
    for drawing in (visitor.row.trials.first().stimulus.first, example):
        edit_drawings(access, study.drawings.filter(pk=drawing.pk), change) if change else erase_drawing(
            access, drawing
        )
    assert (visitor.get("trials/1/0/").status_code, visitor.answer(1).status_code) == (404, 409)
    assert visitor.answer(2).json()["total"] == 8
    assert lead.get(f"{API}{experiment.pk}/images/").json()["count"] == 16
    visitor.row.stage = "briefing"
    assert sum(map(len, taking.gallery(visitor.row))) == 8


def test_an_item_is_withheld_with_any_of_its_designs(study, design):
    pair, *_, triple = study.preference_items.all()
    study.drawings.filter(pk__in=[pair.second_id, triple.third_id]).update(publishable=False)
    assert {each.item for each in design.stimuli.showable()} == set(study.preference_items.all()) - {pair, triple}


def test_a_consent_page_left_open_enrols_nobody_after_closing(make):
    visitor = Visitor(make())
    Experiment.objects.update(open=False)
    visitor.client.post(visitor.home, {"step": "consent"})
    assert not Participant.objects.exists()


def test_withdrawing_deletes_everything_even_after_closing(lead, make):
    experiment = make()
    stays, leaves = at_trials(experiment), at_trials(experiment)
    assert stays.answer(1).status_code == leaves.answer(1).status_code == 200
    assert stays.row.replies == {"What is your sex?": "Female"}
    lead.patch(f"{API}{experiment.pk}/", {"open": False}, format="json")
    assert "have withdrawn" in leaves.client.post(leaves.home, {"step": "withdraw"}, follow=True).content.decode()
    assert set(Trial.objects.values_list("participant", flat=True)) == {stays.row.pk}
    assert lead.delete(f"{API}{experiment.pk}/participants/{stays.row.code}/").status_code == 204
    assert not Participant.objects.exists()
    assert not Trial.objects.exists()


def test_withdrawals_are_wiped_from_the_database_file_together(make, run_jobs, monkeypatch):
    experiment, purges = make(), []
    monkeypatch.setattr(places, "purge_free_space", lambda: purges.append(Participant.objects.count()))
    for visitor in [at_trials(experiment) for _ in range(2)]:
        visitor.client.post(visitor.home, {"step": "withdraw"})
    experiment.study.jobs.exclude(label__startswith="Wiping").delete()
    run_jobs()
    assert purges == [0]


def test_a_place_lapses_for_someone_who_never_answers(lead, make):
    experiment = make(cap=3)
    answered, first, second = (at_trials(experiment) for _ in range(3))
    answered.answer(1)
    assert "is full" in Visitor(experiment, "consent").page()
    Participant.objects.update(place_until=F("place_until") - places.TIME_TO_BEGIN)
    assert "Full" not in lead.get("/studies/gods/experiments/").text
    assert "about you" in Visitor(experiment, "consent").page()
    assert [each.answer(1).status_code for each in (first, second)] == [404, 200]
    assert "is full" in Visitor(experiment, "consent").page()
    assert (experiment.participants.count(), answered.answer(2).status_code) == (3, 200)


def test_starts_are_throttled_and_a_reload_is_not_one(make, monkeypatch):
    monkeypatch.setattr(places, "MOST_STARTS", 2)
    experiment = make()
    late = Visitor(experiment)
    visitors = [Visitor(experiment, "consent", "consent", "consent") for _ in range(2)]
    assert "in a few minutes" in late.client.post(late.home, {"step": "consent"}, follow=True).text
    assert experiment.participants.count() == 2
    assert all("about you" in visitor.page() for visitor in visitors)


def test_a_childs_id_goes_with_their_last_drawing_or_with_the_variable(study, lead, make, drawings):
    variable = study.variables.create(key="child", label="Child", type="category")
    for drawing, child in zip(drawings, ["Anna", "Anna", "Bora", "Bora", "Cleo"], strict=False):
        study.drawings.filter(pk=drawing.pk).update(variables={"child": child})
    experiment = make(variable="child", name="anna or Bora?")
    sit(experiment, lambda trial: False)

    def named():
        text = f"{lead.get(f'{API}{experiment.pk}/').text} {results(lead, experiment)} {exported(lead, experiment)}"
        return re.findall("anna|bora|cleo", text.lower())

    erase_drawing(Access(study, None), drawings[0])
    assert "anna" in named()
    erase_drawing(Access(study, None), drawings[1])
    assert set(named()) == {"bora"}
    variable_deleted.send(None, variable=variable)
    assert not named()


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
