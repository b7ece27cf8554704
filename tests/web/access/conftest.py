import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import transaction

from experiments import taking
from experiments.models import Experiment
from tests.world import MARKUP, furnish

API = "/api/v1/studies/gods/"


def caller(client):
    """For calls that must succeed."""

    def call(method, path, body=None, *, file=None):
        data, kind = ({"file": SimpleUploadedFile(*file)}, "multipart") if file else (body, "json")
        answer = getattr(client, method.lower())(API + path, data, format=kind)
        assert answer.status_code < 300, answer.content
        return answer.json()

    return call


def undone(client, method, address, *body):
    """The response and its content, with whatever it changed undone."""
    with transaction.atomic():
        response = client.generic(method, address, *body)
        content = b"".join(response.streaming_content) if response.streaming else response.content
        transaction.set_rollback(True)
    return response, content


def take_part(experiment, secret):
    """The code of a participant who has answered every trial."""
    participant = taking.start(Experiment.objects.get(pk=experiment), secret)
    taking.reply(participant, [MARKUP])
    taking.begin_trials(participant)
    participant.refresh_from_db()
    for trial in taking.trials_left(participant):
        taking.answer(participant, trial.number, 0, 900)
    return participant.code


@pytest.fixture
def world(study, lead, second_annotator, run_jobs, in_this_process):
    world = furnish(study.slug, caller(lead), caller(second_annotator), run_jobs)
    world.values["participant"] = take_part(world.experiment, "secret")
    return world
