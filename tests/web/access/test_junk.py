"""Values that Python, JSON or a database cannot take, in every field and parameter, never cause a server error."""

import json
from urllib.parse import quote, urlsplit

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import NoReverseMatch

from tests.web.access import rules
from tests.web.access.bodies import USABLE
from tests.web.access.conftest import API, undone
from tests.world import route_of, routes

AS_JSON = (
    r'"a\u0000"',
    r'"\ud800"',
    "9" * 30,
    "-1e999",
    "NaN",
    "[" * 500 + "]" * 500,
    r'{"\ud800": 1}',
    "[[]]",
    "null",
)
AS_TEXT = ("a\0", "9" * 30, "9" * 5000, "²", "nan", "-1")


@pytest.fixture
def schema(lead):
    return lead.get("/api/v1/schema/").json()


@pytest.fixture
def attempt(lead):
    lead.raise_request_exception, failures = False, {}

    def call(method, address, body=""):
        response, _ = undone(lead, method, address, body, "application/json")
        if response.status_code >= 500:
            failures.setdefault(
                (method, urlsplit(address).path[:80]), f"{address:.150} {body:.150} {response.exc_info[1]!a:.150}"
            )

    yield call
    assert not failures, "\n".join(failures.values())


def shapes(schema, part):
    """Templates of a value with `@` for the junk: the value itself, and each place inside it."""
    part = part.get("allOf", [part])[0]
    part = schema["components"]["schemas"][part["$ref"].rpartition("/")[2]] if "$ref" in part else part
    yield "@"
    for name, inner in part.get("properties", {}).items():
        yield from ({name: shape} for shape in shapes(schema, inner))
    if "items" in part:
        yield from ([shape] for shape in shapes(schema, part["items"]))
    if "additionalProperties" in part:
        yield from ({key: "@"} for key in ("colour", "prompt"))


def test_in_bodies(world, schema, attempt):
    for path, operations in schema["paths"].items():
        for method, operation in operations.items():
            if content := operation.get("requestBody", {}).get("content", {}).get("application/json"):
                route = route_of(path)
                attempt(method.upper(), world.address(*route), "[" * 100_000)
                for shape in shapes(schema, content["schema"]):
                    body = json.dumps(shape if shape == "@" else USABLE.get(route[0], {}) | shape)
                    for junk in AS_JSON:
                        attempt(method.upper(), world.address(*route), body.replace('"@"', junk))


@pytest.mark.parametrize("junk", [*AS_JSON[:3], AS_JSON[5], AS_JSON[6], "[" * 100_000], ids=range(6))
def test_as_json_in_a_form(lead, junk):
    fields = [("metadata/", "choices"), ("metadata/", "among"), ("annotation-imports/", "labels")]
    for path, field in fields:
        body = {"file": SimpleUploadedFile("table.csv", b"file,sex\na.png,f"), field: f"[{junk}]"}
        assert lead.post(API + path, body, format="multipart").status_code == 400


def test_in_queries(world, schema, attempt):
    for path, operations in schema["paths"].items():
        for parameter in operations.get("get", {}).get("parameters", []):
            address = world.address(*route_of(path))
            for junk in AS_TEXT if parameter["in"] == "query" else ():
                attempt("GET", f"{address}{'&' if '?' in address else '?'}{parameter['name']}={quote(junk)}")


def test_in_paths(world, attempt):
    for name, parameters in routes():
        for parameter in set(parameters) - {"slug"} if name in rules.READERS else ():
            for junk in AS_TEXT[:2]:
                try:
                    address = world.address(name, parameters, **{parameter: junk})
                except NoReverseMatch:
                    continue
                for method in ("GET", "POST", "PUT", "PATCH", "DELETE"):
                    attempt(method, address, "{}")


def test_slips_of_a_script_are_named(lead):
    without_slash = lead.post(f"{API}members", {"user": "lead", "role": "lead"}, format="json")
    assert (without_slash.status_code, "slash" in without_slash.json()["detail"]) == (404, True)
    as_form = lead.generic("POST", f"{API}members/", '{"user": "lead"}', "application/x-www-form-urlencoded")
    assert (as_form.status_code, "application/json" in as_form.json()["detail"]) == (415, True)
    half_an_emoji = lead.generic("PATCH", API, r'{"name": "\ud83d"}', "application/json")
    assert (half_an_emoji.status_code, list(half_an_emoji.json())) == (400, ["name"])
