"""Every page, empty and full, in each role: text stays text, nothing fails or leaves the site, and all of it fits."""

import os

import pytest
from django.urls import reverse
from playwright.sync_api import expect

from tests.browser.visit import AXE, DESKTOP, TABLET, TEXT, Visit
from tests.server import until
from tests.web.access import rules
from tests.world import furnish, routes

NOT_PAGES = {"gallery-values", "import-notes", "adjudicated-drawing"}


@pytest.fixture
def world(callers, new_study):
    slug, _ = new_study()

    def within(name):
        return lambda method, path, *body, **file: callers[name](method, f"studies/{slug}/{path}", *body, **file)

    def finish_jobs():
        until(lambda: all(job["finished"] for job in within("lead")("GET", "jobs/")["results"]), 180, pause=0.3)

    return furnish(slug, within("lead"), within("second"), finish_jobs, TEXT)


def pages_of(role):
    return {
        name: parameters
        for name, parameters in routes()
        if role in rules.READERS.get(name, ()) and not name.startswith("api:") and name not in NOT_PAGES
    }


def take_part(visit, link):
    page = visit.page
    visit.open(link)
    for button in ("I agree to take part", "Continue", "Begin"):
        for option in page.get_by_label(TEXT).all():
            option.check()
        with page.expect_navigation():
            page.get_by_role("button", name=button).click()
        visit.inspect()
    for button in ("Next", "Finish"):
        page.get_by_label("Group A").check()
        page.get_by_role("button", name=button).click()
    page.get_by_role("button", name="Hand this device").wait_for()
    visit.inspect()


def as_a_stranger(visit, world, invitation):
    take_part(visit, world.link)
    for address in ("/sign-in/", invitation):
        visit.open(address)
    for address in ("/join/spent/", "/nothing/"):
        visit.open(address, status=404, audit="if new")


def as_the_lead(visit, world, tmp_path):
    page = visit.page
    pages = {name: world.address(name, parameters) for name, parameters in pages_of("lead").items()}
    for address in ["/", "/account/", "/account/password/", "/import-study/", *pages.values()]:
        visit.open(address)
    visit.open(pages["compare-groups"].replace("outcome=colour&by=prompt", "by=context"), audit="never")
    visit.open(world.address("model", ("slug", "pk"), pk=world.preference))
    for outcome in ("entropy", "answer.MOOD"):
        visit.open(pages["compare"].replace("colour", outcome))

    visit.open(pages["run"] + "?colour-by=prompt&compose-by=prompt&more-filters=prompt", audit="never")
    page.locator("#map").scroll_into_view_if_needed()
    page.locator("#map .point").first.hover(force=True)
    expect(page.locator("#map .peek")).to_contain_text(TEXT)
    visit.inspect()

    report = tmp_path / "report.html"
    report.write_bytes(page.request.get(world.address("api:run-report", ("slug", "pk"))).body())
    visit.open(report.as_uri())
    expect(page.locator("h1")).to_contain_text(TEXT)

    # Swagger UI is not Limner's to mend, so it need only work.
    visit.open("/api/v1/docs/", audit="never")
    page.locator(".opblock-get .opblock-summary-path[data-path='/api/v1/studies/']").click()
    page.get_by_role("button", name="Try it out").click()
    page.get_by_role("button", name="Execute").click()
    expect(page.locator(".live-responses-table")).to_contain_text('"count"')
    assert "§%{y}<b>" in visit.hovered


def test_every_page(world, new_study, callers, open_page, server, tmp_path):
    wrong, audited = [], set()

    def visit_as(name, size):
        return Visit(open_page(name, viewport=size), server.url, wrong, audited)

    invitation = callers["lead"]("POST", f"studies/{world.values['slug']}/invitations/", {"role": "viewer"})["link"]
    as_a_stranger(visit_as(None, TABLET), world, invitation)
    lead = visit_as("lead", DESKTOP)
    as_the_lead(lead, world, tmp_path)

    lead.page.set_viewport_size(TABLET)
    empty = {"slug": new_study()[0], "task": "position", "code": "GOD"}
    for name, parameters in pages_of("lead").items():
        if set(parameters) <= set(empty):
            lead.open(reverse(name, kwargs={key: empty[key] for key in parameters}), audit="if new")
    for role in ("viewer", "annotator"):
        visit = visit_as(role, TABLET)
        for name, parameters in pages_of(role).items():
            visit.open(world.address(name, parameters), audit="if new")
        visit.open(reverse("dashboard", args=[empty["slug"]]), audit="if new")
        visit.open(reverse("members", args=[empty["slug"]]), status=403, audit="if new")

    assert not wrong, "\n".join(dict.fromkeys(wrong))
    if not AXE.exists():
        (pytest.fail if os.environ.get("CI") else pytest.skip)("The markup stayed text, but axe needs `npm ci`.")

    lead.page.goto("/account/")
    lead.page.evaluate("(text) => (document.querySelector('h1').innerHTML = text)", f"{TEXT}<hr width=900>")
    lead.inspect(audit="if new")
    for sign in ("shows §%{y}B", "holds an element", "image-alt", "too wide"):
        assert sign in " ".join(wrong), "A page with faults must not pass."
