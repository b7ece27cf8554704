"""Opening pages, and noting all that is wrong with them."""

import re
from pathlib import Path

from playwright.sync_api import expect

from tests.server import until
from tests.world import MARKUP

# Plotly reads %{…}, <b> and <a>, and a browser the tags. Had either done so, § would be followed by something else.
TEXT = f"§%{{y}}<b>B</b><a href=/injected>A</a>{MARKUP}"
AXE = Path(__file__).parents[2] / "node_modules" / "axe-core" / "axe.min.js"
DESKTOP, TABLET = {"width": 1440, "height": 900}, {"width": 820, "height": 1180}

SURVEY = """() => {
  const hovered = [...document.querySelectorAll(".js-plotly-plot")].flatMap((plot) =>
    plot._fullData.map((trace, curveNumber) => {
      const subplot = (trace.xaxis ?? "x") + (trace.yaxis ?? "y");
      Plotly.Fx.unhover(plot);
      const first = trace.z ? { xval: 0, yval: 0 } : [{ curveNumber, pointNumber: 0 }];
      if (trace.visible === true) Plotly.Fx.hover(plot, first, subplot);
      return plot.querySelector(".hoverlayer").textContent;
    })).join(" ");
  const copy = document.documentElement.cloneNode(true);
  copy.querySelectorAll("script, style").forEach((part) => part.remove());
  const kind = (part) => [part.tagName, part.getAttribute("class"), ...part.getAttributeNames()].join(" ");
  const parts = [...document.body.querySelectorAll("*:not(svg *)")].filter((part) => part.checkVisibility());
  return {
    hovered,
    shown: copy.textContent + hovered,
    injected: document.querySelector("#injected, a[*|href='/injected']") !== null,
    kinds: [...new Set(parts.map((part) => `${kind(part.parentElement)} > ${kind(part)}`))],
  };
}"""
VIOLATIONS = """async () => (await axe.run({ resultTypes: ["violations"] })).violations
  .filter(({ impact }) => ["serious", "critical"].includes(impact))
  .map(({ id, nodes }) => `${id} at ${nodes[0].target} (${nodes.length}): ${nodes[0].failureSummary}`)"""
# A plot takes a moment to follow its window.
OVERFLOW = """async () => {
  const extra = () => document.documentElement.scrollWidth - document.documentElement.clientWidth;
  for (let frame = 0; extra() > 0 && frame < 60; frame++) await new Promise(requestAnimationFrame);
  return extra();
}"""


class Visit:
    """One person's tab. `audited` holds the kinds of element that axe has seen, and may be shared between visits."""

    def __init__(self, page, site, wrong, audited):
        self.page, self.wrong, self.audited, self.hovered, self.pending = page, wrong, audited, "", set()
        self.status = 200
        if AXE.exists():
            page.add_init_script(f"window.loadAxe = function () {{ {AXE.read_text()}\n}}")
        page.on("console", self._heard)
        page.on("pageerror", lambda error: self.fault(error.stack or error.message))
        page.on("request", lambda sent: sent.url.startswith((site, "blob:", "file:")) or self.fault(sent.url))
        page.on("request", lambda sent: self.pending.add(sent))
        for end in ("requestfinished", "requestfailed"):
            page.on(end, lambda sent: self.pending.discard(sent))

    def _heard(self, note):
        if note.type == "error" and f"status of {self.status}" not in note.text:
            self.fault(f"{note.text} {note.location['url']}")

    def fault(self, what):
        self.wrong.append(f"{self.page.url}: {what}")

    def open(self, address, *, status=200, audit="always"):
        # A request that the last page sent on its way out would never be seen to end.
        self.page.evaluate("() => { window.fetch = () => new Promise(() => {}); }")
        self.pending.clear()
        self.status = status
        if (answer := self.page.goto(address)).status != status:
            self.fault(f"answers {answer.status}")
        self.inspect(audit=audit)

    def inspect(self, *, audit="always"):
        """`audit` is "always", "never", or "if new": only when the page shows a kind of element that no other has."""
        page = self.page
        until(lambda: page.evaluate("new Promise(requestAnimationFrame)") and not self.pending)
        expect(page.locator("[aria-busy=true]")).to_have_count(0)
        found = page.evaluate(SURVEY)
        self.hovered += found["hovered"]
        for shown in re.findall("§[^§]{0,16}", re.sub(r"\s", "", found["shown"])):
            if not TEXT.replace(" ", "").startswith(shown.partition("…")[0]):
                self.fault(f"shows {shown}")
        if found["injected"]:
            self.fault("holds an element made of users' text")
        if AXE.exists() and (audit == "always" or (audit == "if new" and set(found["kinds"]) - self.audited)):
            self.audited.update(found["kinds"])
            page.evaluate("() => { window.axe || loadAxe(); }")
            for violation in page.evaluate(VIOLATIONS):
                self.fault(violation)
        size = page.viewport_size
        page.set_viewport_size(TABLET)
        if extra := page.evaluate(OVERFLOW):
            self.fault(f"is {extra} px too wide for a tablet")
        page.set_viewport_size(size)
