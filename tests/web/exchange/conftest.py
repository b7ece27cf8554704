import pytest

from annotation.saving import rater_named, save_annotation
from exchange import children
from studies.membership import create_study


@pytest.fixture(autouse=True)
def in_this_process(monkeypatch):
    """A child could not see the test's open transaction. The browser tests use real ones."""

    class Here:
        def __init__(self, count):
            pass

        def call(self, function, *arguments, **_):
            return function(*arguments)

    monkeypatch.setattr(children, "Children", Here)
    monkeypatch.setattr(children, "_warm", [])


@pytest.fixture
def annotate():
    def save(drawing, marks, *, rater="ana", task="anthropomorphism", adjudication=False, **body):
        task, rater = drawing.study.tasks.get(slug=task), rater_named(drawing.study, rater)
        earlier = task.annotations.filter(drawing=drawing, rater=rater, is_adjudication=adjudication).first()
        body = {"revision": earlier.revision if earlier else 0, "status": "submitted", "marks": marks, **body}
        return save_annotation(task, drawing, rater, body, adjudication=adjudication)

    return save


@pytest.fixture
def twin(lead):
    """A second study of the same lead."""
    return create_study("twin", "Twin", lead.user)
