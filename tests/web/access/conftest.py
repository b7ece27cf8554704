"""A study that has one of everything, and every route with ids that lead there."""

from types import SimpleNamespace

import pytest
from django.urls import get_resolver, reverse

from analysis.comparing.children import analysts
from analysis.measuring import request_measuring
from drawings.files import decoders
from drawings.models import Drawing

FILE_NAME, CLOSED_VALUE, CONTEXT, OWN_COMMENT = "Privatename", "Closedschool", "Opencontext", "Ratercomment"
MARKUP = "<img src=x id=injected>"
API = "/api/v1/studies/gods/"


def routes(patterns=None, namespace="", parameters=()):
    """Each route's name, with the names of its parameters."""
    for pattern in get_resolver().url_patterns if patterns is None else patterns:
        own = (*parameters, *pattern.pattern.regex.groupindex)
        if hasattr(pattern, "url_patterns"):
            yield from routes(pattern.url_patterns, f"{pattern.namespace}:" if pattern.namespace else namespace, own)
        else:
            yield f"{namespace}{pattern.name}", own


@pytest.fixture
def world(study, lead, second_annotator, add_drawing, run_jobs, monkeypatch):
    """All of its users' text holds `MARKUP`."""
    for children in (analysts, decoders):
        monkeypatch.setattr(children, "call", lambda function, *arguments, **_: function(*arguments))

    def call(client, method, path, body=None):
        answer = getattr(client, method)(API + path, body, format="json")
        assert answer.status_code < 300, answer.content
        return answer.json()

    call(lead, "patch", "", {"name": MARKUP})
    call(lead, "patch", "items/GOD/", {"name": MARKUP, "guidance": MARKUP})
    call(lead, "patch", "tasks/position/", {"name": MARKUP, "instructions": MARKUP})
    study.variables.create(key="school", label=f"School {MARKUP}", type="category")
    study.variables.create(key="prompt", label=f"Prompt {MARKUP}", type="category", open_to_viewers=True)
    for number in range(24):
        variables = {"school": f"{CLOSED_VALUE} {number % 12}", "prompt": f"{MARKUP} {number % 2}"}
        known = {"country": "CH", "sex": ("female", "male")[number % 2], "context": f"{CONTEXT} {MARKUP}"}
        add_drawing(f"{FILE_NAME} {MARKUP} {number}.png", variables=variables, publishable=True, **known)
    call(lead, "put", "nesting/", {"levels": ["school"]})
    drawing = Drawing.objects.first()
    for x, client in enumerate((lead, second_annotator)):
        mark = {"item": "GOD", "x": 90 * x, "y": 5, "width": 50, "height": 50, "comment": f"{OWN_COMMENT} {MARKUP}"}
        body = {"revision": 0, "status": "submitted", "marks": [mark], "comment": mark["comment"], "flagged": True}
        call(client, "put", f"tasks/position/annotations/{drawing.pk}/", body)
    call(lead, "post", "tasks/position/agreement/")
    measuring = request_measuring(study, ["colour"], "corrected")
    settings = {"blocks": ["colour"], "name": MARKUP, "max_clusters": 3}
    run, other = (call(lead, "post", "runs/", settings)["id"] for _ in range(2))
    run_jobs()
    call(lead, "put", f"runs/{run}/clusters/1/", {"name": MARKUP})

    by_kind = {"job": measuring.pk, "measuring": measuring.pk, "run": run, "drawing": drawing.pk}
    values = {
        **{"slug": "gods", "task": "position", "code": "GOD", "key": "prompt", "view": "marked", "cluster": 1},
        **{"drawing": drawing.pk, "other": other, "annotation": drawing.annotations.first().pk},
    }
    queries = {"run-against": f"?other={other}", "api:comparison-mean-image": "?by=sex&group=female"}

    def address(name, parameters, **changes):
        own = {"pk": next((pk for kind, pk in by_kind.items() if kind in name), None)}
        own["name"] = "second" if name == "api:member" else "marks.csv"
        query = queries.get(name, "?outcome=colour&by=prompt" if "compar" in name else "")
        return reverse(name, kwargs={key: (values | own | changes)[key] for key in parameters}) + query

    return SimpleNamespace(address=address, drawing=drawing, run=run)
