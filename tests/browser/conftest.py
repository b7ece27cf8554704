"""Chromium, and one real server that the browser tests share. Each test works in a study of its own."""

import itertools

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.chromium import launch, sign_in
from tests.pictures import scan
from tests.server import Server

ROLES = {"lead": "lead", "annotator": "annotator", "second": "annotator", "viewer": "viewer"}
study_numbers = itertools.count(1)
expect.set_options(timeout=20_000)


# Playwright's event loop makes Django refuse queries, so it must be gone before other packages' tests start.
@pytest.fixture(scope="package")
def browser():
    with sync_playwright() as playwright:
        yield launch(playwright)


@pytest.fixture(scope="package")
def server(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("server")) as running:
        yield running


@pytest.fixture(scope="package")
def callers(server):
    """API callers by name: lead, annotator, second and viewer."""
    return dict(zip(ROLES, server.add_users(*ROLES), strict=True))


@pytest.fixture
def new_study(callers):
    """Make a study with the whole cast and some 400 × 300 scans. Gives its slug and the drawings' ids."""

    def make(drawings=0):
        slug, lead = f"study-{next(study_numbers)}", callers["lead"]
        lead("POST", "studies/", {"slug": slug, "name": "Drawings of gods"})
        for name, role in ROLES.items():
            lead("POST", f"studies/{slug}/members/", {"user": name, "role": role})
        uploads = [(f"scan{number}.png", scan(number)) for number in range(drawings)]
        return slug, [lead("POST", f"studies/{slug}/drawings/", file=upload)["id"] for upload in uploads]

    return make


@pytest.fixture(scope="package")
def signed_in_states():
    return {}


@pytest.fixture
def open_page(browser, server, callers, signed_in_states):
    """A page in a fresh browser profile, signed in by name unless that is None. A script error fails the test."""
    contexts, errors = [], []

    def open_as(name, **options):
        options = {"viewport": {"width": 1440, "height": 900}, "base_url": server.url, **options}
        context = browser.new_context(storage_state=signed_in_states.get(name), **options)
        context.on("weberror", lambda failure: errors.append(failure.error))
        context.on("console", lambda note: "Content Security Policy" in note.text and errors.append(note.text))
        contexts.append(context)
        page = context.new_page()
        if name and name not in signed_in_states:
            sign_in(page, server, name)
            signed_in_states[name] = context.storage_state()
        return page

    yield open_as
    for context in contexts:
        context.close()
    assert not errors
