"""The fixed cast: a study with a lead, two annotators and a viewer, and an outsider who leads another study."""

import itertools

import pytest
from django.contrib.auth.models import User
from rest_framework.test import APIClient

from drawings.intake import import_file
from drawings.models import Drawing
from studies.jobs import queue, worker
from studies.jobs.children import Children
from studies.membership import create_study
from studies.models import Job
from tests.pictures import scan


@pytest.fixture
def study(db):
    return create_study("gods", "Drawings of gods", lead=None)


def signed_in(name, study, role):
    """A client for pages and API alike. Its `.user` is the account."""
    client = APIClient()
    client.user = User.objects.create_user(name)
    study.members.create(user=client.user, role=role)
    client.force_login(client.user)
    return client


@pytest.fixture
def lead(study):
    return signed_in("lead", study, "lead")


@pytest.fixture
def annotator(study):
    return signed_in("annotator", study, "annotator")


@pytest.fixture
def second_annotator(study):
    return signed_in("second", study, "annotator")


@pytest.fixture
def viewer(study):
    return signed_in("viewer", study, "viewer")


@pytest.fixture
def outsider(db):
    return signed_in("outsider", create_study("other", "Another study", lead=None), "lead")


@pytest.fixture
def add_drawing(study, tmp_path):
    """Import a 400 × 300 scan through the real intake, and set the fields given."""
    numbers = itertools.count()

    def add(name=None, *, content=None, into=None, **fields):
        number = next(numbers)
        path = tmp_path / f"upload-{number}"
        path.write_bytes(content or scan(number))
        (outcome,) = import_file(into or study, path, name or f"scan{number}.png")
        assert outcome.status == "imported", outcome.reason
        Drawing.objects.filter(pk=outcome.drawing.pk).update(**fields)
        return Drawing.objects.get(pk=outcome.drawing.pk)

    return add


@pytest.fixture
def run_jobs(db, monkeypatch):
    """Work through the queue in this process, where the test's open transaction can be seen."""
    monkeypatch.setattr(worker.children, "call", lambda function, *args, **_: function(*args))

    def run():
        while Job.objects.filter(status="queued").update(not_before="2000-01-01T00:00Z"):
            worker.run(queue.claim_next())

    return run


@pytest.fixture
def in_this_process(monkeypatch):
    """Do the work of every child process here, where the test's open transaction can be seen."""
    monkeypatch.setattr(Children, "call", lambda _, function, *arguments, **__: function(*arguments))
