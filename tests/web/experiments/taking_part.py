"""Participants, real and simulated, and what the lead then reads."""

import csv
from io import StringIO

from django.test import Client

from experiments import taking

API = "/api/v1/studies/gods/experiments/"
BODY = {"kind": "attribution", "name": "Which country", "variable": "country", "consent": "I agree.", "open": True}
COUNTRIES = ["BR", "CH", "JP"]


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
