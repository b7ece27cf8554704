"""Experiments, as their participants reach them."""

import re
from collections import Counter
from io import BytesIO

import numpy as np
import pytest
from django.db.models import F
from django.test import Client
from PIL import Image

from drawings.editing import edit_drawings
from drawings.erasure import erase_drawing
from drawings.signals import variable_deleted
from experiments import places, taking
from experiments.models import Experiment, Participant, Trial
from studies.access import Access
from tests.web.experiments.taking_part import API, Visitor, at_trials, exported, results, sit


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
