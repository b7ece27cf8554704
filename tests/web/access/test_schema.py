"""The API against its own OpenAPI schema. LIMNER_TEST_EXAMPLES=50 searches more deeply."""

import os
from urllib.parse import parse_qsl, urlsplit

import pytest
import schemathesis
from django.core.management import call_command
from django.core.signals import request_finished, request_started
from django.core.wsgi import get_wsgi_application
from django.db import close_old_connections, transaction
from hypothesis import HealthCheck, Phase, given, settings
from schemathesis.checks import not_a_server_error
from schemathesis.core.failures import FailureGroup
from schemathesis.specs.openapi import checks

from studies.accounts import create_token
from tests.web.access.bodies import FILES, USABLE
from tests.world import route_of

EXAMPLES = int(os.environ.get("LIMNER_TEST_EXAMPLES", "3"))
CHECKS = [
    not_a_server_error,
    checks.status_code_conformance,
    checks.content_type_conformance,
    checks.response_schema_conformance,
]


@pytest.fixture
def application():
    """Like Django's test client, it must leave the test's transaction open."""
    for signal in (request_started, request_finished):
        signal.disconnect(close_old_connections)
    yield get_wsgi_application()
    for signal in (request_started, request_finished):
        signal.connect(close_old_connections)


def usable_body(operation, name):
    kind = next((body.media_type for body in operation.body), None)
    if kind == "multipart/form-data":
        return {"body": {"file": FILES.get(name, b"?")}, "media_type": kind}
    return {"body": USABLE.get(name, {}), "media_type": kind} if kind else {}


def test_the_schema_is_valid_and_raises_no_warning(tmp_path):
    call_command("spectacular", "--validate", "--fail-on-warn", "--file", tmp_path / "schema.yaml")
    assert "/api/v1/studies/{slug}/drawings/" in (tmp_path / "schema.yaml").read_text()


def test_every_answer_is_as_the_schema_says(world, lead, annotator, viewer, application):
    tokens = [create_token(client.user, "test")[1] for client in (lead, annotator, viewer)]
    headers, *others = ({"Authorization": f"Token {token}"} for token in [*tokens, "revoked"])
    schema = schemathesis.openapi.from_wsgi("/api/v1/schema/", application, headers=headers)
    wrong, succeeded = {}, set()

    def check(case, headers=headers):
        with transaction.atomic():
            response = case.call(headers=headers)
            if response.status_code < 300:
                succeeded.add(case.operation.label)
            try:
                case.validate_response(response, checks=CHECKS)
            except FailureGroup as failures:
                found = "; ".join(f"{failure.title} {failure.message[:300]}" for failure in failures.exceptions)
                wrong.setdefault(case.operation.label, f"{found} for {case.query!a} {case.body!a:.300}")
            transaction.set_rollback(True)

    seeded = settings(
        max_examples=EXAMPLES,
        derandomize=True,
        database=None,
        deadline=None,
        phases=[Phase.generate],
        suppress_health_check=list(HealthCheck),
    )
    operations = [result.ok() for result in schema.get_all_operations()]
    # Deleting comes last, since a rollback does not bring files back.
    for operation in sorted(operations, key=lambda operation: operation.method == "delete"):
        route = route_of(operation.path)
        ids = {"id" if key == "pk" else key: value for key, value in world.arguments(*route).items()}
        fixed = {"headers": headers, "path_parameters": ids}
        query = dict(parse_qsl(urlsplit(world.address(*route)).query))
        for caller in (headers, *others):
            check(operation.Case(path_parameters=ids, query=query, **usable_body(operation, route[0])), caller)
        if operation.body or operation.query:
            seeded(given(case=operation.as_strategy(**fixed))(lambda case: check(case)))()
    labels = {operation.label for operation in operations}
    assert len(succeeded) > 0.9 * len(labels), f"Too many were only ever refused: {sorted(labels - succeeded)}"
    assert not wrong, "\n".join(f"{label}: {problem}" for label, problem in wrong.items())
