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


def test_the_schema_is_valid_and_raises_no_warning(tmp_path):
    call_command("spectacular", "--validate", "--fail-on-warn", "--file", tmp_path / "schema.yaml")
    assert "/api/v1/studies/{slug}/drawings/" in (tmp_path / "schema.yaml").read_text()


def test_every_answer_is_as_the_schema_says(world, lead, application):
    headers = {"Authorization": f"Token {create_token(lead.user, 'test')[1]}"}
    schema = schemathesis.openapi.from_wsgi("/api/v1/schema/", application, headers=headers)
    wrong = {}

    def check(case):
        with transaction.atomic():
            try:
                case.validate_response(case.call(headers=headers), checks=CHECKS)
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
    for operation in (result.ok() for result in schema.get_all_operations()):
        route = route_of(operation.path)
        ids = {"id" if key == "pk" else key: value for key, value in world.arguments(*route).items()}
        fixed = {"headers": headers, "path_parameters": ids}
        query = dict(parse_qsl(urlsplit(world.address(*route)).query))
        if operation.method == "get":
            check(operation.Case(path_parameters=ids, query=query))
        if operation.body or operation.query:
            seeded(given(case=operation.as_strategy(**fixed))(check))()
    assert not wrong, "\n".join(f"{label}: {problem}" for label, problem in wrong.items())
