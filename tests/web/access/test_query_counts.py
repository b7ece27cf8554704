"""No list, and no other page or call that only reads, asks the database more often as the study grows."""

from django.db import connection
from django.test.utils import CaptureQueriesContext

from studies.accounts import create_token
from studies.membership import create_study
from tests.web.access import rules
from tests.web.access.conftest import caller, take_part, undone
from tests.web.conftest import signed_in
from tests.world import DRAWINGS, add_drawings, add_preference_items, annotate, new_experiment, new_model, routes

# These sum up each task's own work, or each variable's values, with queries of its own.
BY_TASK = "dashboard tasks item"
BY_VARIABLE = "compare compare-groups compare-sample api:comparison-choices new-run new-task task-settings"


def query_counts(client, world):
    counts = {}
    for name, parameters in routes():
        if rules.READERS.get(name) or name in ("studies", "account", "api:studies"):
            address = world.address(name, parameters)
            client.get(address)  # lets caches and queues catch up
            with CaptureQueriesContext(connection) as queries:
                response, _ = undone(client, "GET", address)
            assert response.status_code == 200, name
            counts[name] = len(queries)
    return counts


def grow(study, world, lead, second, run_jobs, batch):
    """Three more of everything but tasks and variables."""
    call, numbers = caller(lead), range(DRAWINGS + 3 * batch, DRAWINGS + 3 * batch + 3)
    for number, drawing in zip(numbers, add_drawings(call, numbers), strict=True):
        name = f"more{number}"
        member = caller(signed_in(name, study, "annotator"))
        annotate((call, caller(second), member), drawing)
        annotate((member,), world.drawing_id)
        for kind in ("annotations", "adjudications"):
            path = f"tasks/position/{kind}/{world.drawing_id}/"
            call("PUT", path, {"revision": call("GET", path)["revision"], "status": "submitted", "comment": name})
        call("POST", "items/", {"code": name, "name": name, "kind": "point", "parent": "GOD", "tasks": ["position"]})
        call("POST", "invitations/", {"role": "viewer"})
        call("POST", "runs/", {"blocks": ["colour"], "max_clusters": 2})
        new_experiment(call)
        take_part(world.experiment, name)
        create_study(name, name, lead.user)
        create_token(lead.user, name)
    add_preference_items(call, numbers)
    new_model(call, "classification")
    call("POST", "tasks/position/agreement/")
    call("GET", "comparisons/?outcome=colour&by=prompt")
    run_jobs()


def growth(before, after):
    return {name: after[name] - count for name, count in before.items() if after[name] > count}


def test_queries_do_not_grow_with_the_rows(study, world, lead, second_annotator, run_jobs):
    grow(study, world, lead, second_annotator, run_jobs, 0)
    few = query_counts(lead, world)
    grow(study, world, lead, second_annotator, run_jobs, 1)
    many = query_counts(lead, world)
    assert growth(few, many) in ({}, {"api:ratings": 1})  # the last in the list looks again from the top

    caller(lead)("POST", "tasks/", {"slug": "more", "name": "More", "items": ["GOD"]})
    study.variables.create(key="more", label="More", type="category")
    assert growth(many, query_counts(lead, world)).keys() <= {*BY_TASK.split(), *BY_VARIABLE.split()}
