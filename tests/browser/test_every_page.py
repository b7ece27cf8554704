"""Every page of a study whose text is all markup: it stays text, nothing fails or leaves the site, and axe agrees."""

import functools
import os
import re
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.server import until
from tests.web.access import rules
from tests.world import MARKUP, furnish, routes

# Plotly reads %{…}, <b> and <a>, and a browser the tags. Had either done so, § would be followed by something else.
TEXT = f"§%{{y}}<b>B</b><a href=/injected>A</a>{MARKUP}"
AXE = Path(__file__).parents[2] / "node_modules" / "axe-core" / "axe.min.js"
NOT_PAGES = {"gallery-values", "import-notes", "adjudicated-drawing"}

SHOWN = """() => {
  const copy = document.documentElement.cloneNode(true);
  copy.querySelectorAll("script, style").forEach((part) => part.remove());
  return copy.textContent;
}"""
HOVER_LABELS = """() => [...document.querySelectorAll(".js-plotly-plot")].flatMap((plot) =>
  plot._fullData.map((trace, curveNumber) => {
    const subplot = (trace.xaxis ?? "x") + (trace.yaxis ?? "y");
    Plotly.Fx.unhover(plot);
    const first = trace.z ? { xval: 0, yval: 0 } : [{ curveNumber, pointNumber: 0 }];
    if (trace.visible === true) Plotly.Fx.hover(plot, first, subplot);
    return plot.querySelector(".hoverlayer").textContent;
  })).join(" ")"""
VIOLATIONS = """async () => (await axe.run({ resultTypes: ["violations"] })).violations
  .filter(({ impact }) => ["serious", "critical"].includes(impact))
  .map(({ id, nodes }) => `${id} at ${nodes[0].target} (${nodes.length}): ${nodes[0].failureSummary}`)"""


@pytest.fixture
def world(callers, new_study):
    slug, _ = new_study()

    def within(name):
        return lambda method, path, *body, **file: callers[name](method, f"studies/{slug}/{path}", *body, **file)

    def finish_jobs():
        until(lambda: all(job["finished"] for job in within("lead")("GET", "jobs/")["results"]), 180)

    return furnish(slug, within("lead"), within("second"), finish_jobs, TEXT)


class Visit:
    def __init__(self, page, site):
        self.page, self.wrong, self.hovered, self.pending = page, [], "", set()
        page.on("console", lambda note: note.type == "error" and self.fault(f"{note.text} {note.location['url']}"))
        page.on("pageerror", lambda error: self.fault(error.stack or error.message))
        page.on("request", lambda sent: sent.url.startswith((site, "blob:", "file:")) or self.fault(sent.url))
        page.on("request", lambda sent: self.pending.add(sent))
        for end in ("requestfinished", "requestfailed"):
            page.on(end, lambda sent: self.pending.discard(sent))

    def fault(self, what):
        self.wrong.append(f"{self.page.url}: {what}")

    def open(self, address, *, audit=True):
        self.page.goto("about:blank")
        self.pending.clear()
        self.page.goto(address)
        self.inspect(audit=audit)

    def inspect(self, *, audit=True):
        page = self.page
        until(lambda: page.evaluate("new Promise(requestAnimationFrame)") and not self.pending)
        expect(page.locator("[aria-busy=true]")).to_have_count(0)
        labels = page.evaluate(HOVER_LABELS)
        self.hovered += labels
        for shown in re.findall("§[^§]{0,16}", re.sub(r"\s", "", page.evaluate(SHOWN) + labels)):
            if not TEXT.replace(" ", "").startswith(shown.partition("…")[0]):
                self.fault(f"shows {shown}")
        if page.locator("#injected, a[*|href='/injected']").count():
            self.fault("holds an element made of users' text")
        if audit and AXE.exists():
            page.evaluate(axe_source())
            for violation in page.evaluate(VIOLATIONS):
                self.fault(violation)


@functools.cache
def axe_source():
    return AXE.read_text()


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


def test_every_page(world, open_page, server, tmp_path):
    visit = Visit(open_page("lead"), server.url)
    page = visit.page
    take_part(visit, world.link)
    pages = {
        name: world.address(name, parameters)
        for name, parameters in routes()
        if "lead" in rules.READERS.get(name, ()) and not name.startswith("api:") and name not in NOT_PAGES
    }
    for address in ["/", "/account/", "/account/password/", "/import-study/", "/sign-in/", *pages.values()]:
        visit.open(address)
    visit.open(pages["compare-groups"].replace("outcome=colour&by=prompt", "by=context"), audit=False)
    visit.open(world.address("model", ("slug", "pk"), pk=world.preference))
    for outcome in ("entropy", "answer.MOOD"):
        visit.open(pages["compare"].replace("colour", outcome))

    visit.open(pages["run"] + "?colour-by=prompt&compose-by=prompt&more-filters=prompt", audit=False)
    page.locator("#map").scroll_into_view_if_needed()
    page.locator("#map .point").first.hover(force=True)
    expect(page.locator("#map .peek")).to_contain_text(TEXT)
    visit.inspect()

    report = tmp_path / "report.html"
    report.write_bytes(page.request.get(world.address("api:run-report", ("slug", "pk"))).body())
    visit.open(report.as_uri())
    expect(page.locator("h1")).to_contain_text(TEXT)

    # Swagger UI is not Limner's to mend, so it need only work.
    visit.open("/api/v1/docs/", audit=False)
    page.locator(".opblock-get .opblock-summary-path[data-path='/api/v1/studies/']").click()
    page.get_by_role("button", name="Try it out").click()
    page.get_by_role("button", name="Execute").click()
    expect(page.locator(".live-responses-table")).to_contain_text('"count"')

    assert not visit.wrong, "\n".join(dict.fromkeys(visit.wrong))
    assert "§%{y}<b>" in visit.hovered
    if not AXE.exists():
        (pytest.fail if os.environ.get("CI") else pytest.skip)("The markup stayed text, but axe needs `npm ci`.")

    page.goto("/account/")
    page.evaluate("(text) => (document.querySelector('h1').innerHTML = text)", TEXT)
    visit.inspect()
    for sign in ("shows §%{y}B", "holds an element", "image-alt"):
        assert sign in " ".join(visit.wrong), "A page with faults must not pass."
