import pytest

from annotation.raters import rater_named
from annotation.saving import save_annotation
from studies.membership import create_study


@pytest.fixture(autouse=True)
def no_children(in_this_process):
    """The browser tests use real ones."""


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
