import pytest

from drawings.files import decoders
from experiments.models import Experiment
from tests.noise import noise
from tests.web.experiments.taking_part import API, BODY, COUNTRIES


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
