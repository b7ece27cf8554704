"""Every route and method, as each kind of visitor."""

import io
import zipfile

import pytest
from django.urls import reverse
from rest_framework.test import APIClient

from drawings.models import Drawing
from tests.web.access import rules
from tests.web.access.conftest import undone
from tests.world import CLOSED_VALUE, CONTEXT, FILE_NAME, MARKUP, OWN_COMMENT, routes

IN_STUDY = [(name, parameters) for name, parameters in routes() if name in rules.READERS]
WRITES = ("POST", "PUT", "PATCH", "DELETE")
IDS = {"pk", "drawing", "other", "annotation", "key"}
HIDDEN = {
    "annotator": (FILE_NAME, CLOSED_VALUE, CONTEXT, OWN_COMMENT),
    "viewer": (FILE_NAME, CLOSED_VALUE, OWN_COMMENT),
}


def attempt(client, method, address):
    """The response and all its text, with whatever it changed undone."""
    response, content = undone(client, method, address)
    if content.startswith(b"PK"):
        archive = zipfile.ZipFile(io.BytesIO(content))
        content = b"".join(name.encode() + archive.read(name) for name in archive.namelist())
    return response, content.decode(errors="replace") + str(response.headers)


def turned_away(response):
    return response.status_code in (401, 403, 404) or response.get("Location", "").startswith("/sign-in/")


def test_every_route_has_exactly_one_rule():
    stated = " ".join([rules.PUBLIC, rules.SIGNED_IN, rules.BY_LINK, rules.PREVIEWS, *rules.READABLE.values()]).split()
    assert sorted(stated) == sorted(name for name, _ in routes())


def test_outside_studies_only_the_public_routes_answer_without_an_account(db):
    for name in rules.SIGNED_IN.split():
        address = reverse(name, args=["new"] if name == "api:study-restore" else [])
        for method in ("GET", *WRITES):
            assert turned_away(attempt(APIClient(), method, address)[0]), (name, method)


def test_each_visitor_reaches_and_learns_only_what_the_rules_say(world, lead, annotator, viewer, outsider):
    cast = {"anonymous": APIClient(), "outsider": outsider, "viewer": viewer, "annotator": annotator, "lead": lead}
    wrong = []
    for method in ("GET", "HEAD", "OPTIONS", *WRITES):
        for name, parameters in IN_STUDY:
            allowed = {"lead", *rules.READERS[name]} if method in ("GET", "HEAD") else {"lead"}
            allowed |= {"annotator"} if (name, method) in rules.ANNOTATORS_MAY else set()
            for role, client in cast.items():
                if role in allowed and method in ("HEAD", "OPTIONS"):
                    continue
                response, text = attempt(client, method, world.address(name, parameters))
                status = response.status_code
                if role not in allowed:
                    right = turned_away(response) or (status == 405 and role in HIDDEN)
                    right &= role != "outsider" or status == 404
                elif method == "GET":
                    right = status == (200 if rules.READERS[name] else 405)
                else:
                    right = status < 500 and not turned_away(response)
                leaks = [
                    secret for secret in HIDDEN.get(role, HIDDEN["annotator"]) if secret in text and role != "lead"
                ]
                if "html" in response.get("Content-Type", "") and MARKUP in text:
                    leaks.append("markup")
                if not right or leaks:
                    wrong.append(f"{method} {name} as {role}: {status} {leaks}")
    assert not wrong, "\n".join(wrong)


def test_a_link_alone_shows_no_drawing_and_opens_no_preview(world, lead, annotator, viewer, outsider):
    token = world.link.split("/")[-2]

    def visit(client, name):
        parameters = dict(routes())[name]
        return client.get(reverse(name, kwargs=dict.fromkeys(parameters, 1) | {"token": token}))

    assert [visit(APIClient(), name).status_code for name in rules.BY_LINK.split()] == [200, 404, 404, 404]
    assert visit(lead, "preview-take").status_code == 200
    for client in (APIClient(), outsider, viewer, annotator):
        assert all(turned_away(visit(client, name)) for name in rules.PREVIEWS.split())


def test_ids_from_another_study_reach_nothing_in_paths(world, outsider):
    wrong = []
    for name, parameters in IN_STUDY:
        for method in ("GET", *WRITES) if IDS & set(parameters) else ():
            response, _ = attempt(outsider, method, world.address(name, parameters, slug="other"))
            if response.status_code not in (400, 404, 405):
                wrong.append(f"{method} {name}: {response.status_code}")
    assert not wrong, "\n".join(wrong)


@pytest.mark.parametrize("member_of_both", [False, True])
def test_ids_from_another_study_reach_nothing_in_bodies(study, world, outsider, member_of_both):
    if member_of_both:
        study.members.create(user=outsider.user, role="viewer")
    drawing = Drawing.objects.get(pk=world.drawing_id)
    theirs = [drawing.pk]
    calls = [
        ("post", "drawings/edit/", {"ids": theirs, "exclusion": "mine now"}),
        ("post", "tasks/", {"slug": "t", "name": "T", "items": ["GOD"], "drawings": {"ids": theirs}}),
        ("post", "tasks/position/release/", {"drawings": theirs}),
        ("post", "tasks/position/next/", {"count": 3, "exclude": theirs}),
    ]
    for method, path, body in calls:
        answer = getattr(outsider, method)(f"/api/v1/studies/other/{path}", body, format="json")
        assert answer.status_code < 500
        assert drawing.code not in answer.content.decode()
    drawing.refresh_from_db()
    assert (drawing.exclusion, drawing.chosen_for.count()) == ("", 0)


def test_a_page_may_load_nothing_from_another_host_and_is_not_cached(study, lead):
    headers = lead.get(f"/studies/{study.slug}/").headers
    policy = {name: sources for name, *sources in map(str.split, headers["Content-Security-Policy"].split(";"))}
    assert policy["default-src"] == policy["form-action"] == ["'self'"]
    assert set().union(*policy.values()) == {"'self'", "'none'", "'unsafe-inline'", "data:", "blob:"}
    assert headers["Cache-Control"] == "no-store"
