"""A study from start to finish in Chromium. A step ends when what was asked for is shown, with its figures drawn."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from playwright.sync_api import Page, sync_playwright

from benchmarks.grid.by_api import ALL_BLOCKS, EXPORTS, PREFERENCE_ITEMS, SLUG, TASK
from benchmarks.grid.lab import Lab
from benchmarks.grid.stopwatch import Stopwatch
from tests.browser.editor import GLANCE_MS
from tests.chromium import launch, sign_in
from tests.server import Caller

HOUR_MS = 3_600_000
COMPLETE = """() => document.readyState === "complete"
  && !document.querySelector("[aria-busy=true], [data-follow], [data-figure]:not(:has(.main-svg))")"""


class Visitor:
    def __init__(self, page: Page, timed: Stopwatch) -> None:
        self.page, self.timed = page, timed

    def wait(self) -> None:
        self.page.wait_for_function(COMPLETE)

    def open(self, address: str) -> None:
        response = self.page.goto(f"/studies/{SLUG}/{address}")
        if response is None or not response.ok:
            raise RuntimeError(f"{address} did not open.")
        self.wait()

    def visit(self, steps: dict[str, str]) -> None:
        for step, address in steps.items():
            with self.timed(step):
                self.open(address)

    def press(self, name: str) -> None:
        self.page.get_by_role("button", name=name, exact=True).click()

    def submit(self, name: str) -> None:
        with self.page.expect_navigation():
            self.press(name)
        self.wait()

    def download(self, step: str, ending: str) -> str:
        link = self.page.locator(f"a[href*='/{ending}']").first
        with self.timed(step):
            with self.page.expect_download() as download:
                link.dispatch_event("click")
            return str(download.value.path())

    def cluster(self, step: str, blocks: list[str]) -> str:
        """Gives the run's address."""
        self.open("runs/new/")
        self._tick(blocks)
        with self.timed(step):
            self.press("Launch")
            self.page.locator("#map[aria-busy=false]").wait_for()
        return re.findall(r"runs/\d+/", self.page.url)[0]

    def classify(self, step: str, blocks: list[str], model: str = "best") -> None:
        self.open("models/new/")
        self.page.get_by_label("What to predict").select_option("prompt")
        self.page.evaluate("document.querySelector('form details').open = true")
        self._tick(blocks)
        self.page.locator(f"[name=model][value={model}]").check()
        with self.timed(step):
            self.press("Train and test")
            self.page.locator(".confusion").wait_for()
            self.wait()

    def _tick(self, blocks: list[str]) -> None:
        for box in self.page.locator("[name=blocks]:enabled").all():
            box.set_checked(box.input_value() in blocks)


def journey(lead: Caller, lab: Lab, timed: Stopwatch) -> None:
    with _begin(lead, lab, timed) as visitor:
        drawing, other = (each["id"] for each in lead("GET", f"studies/{SLUG}/drawings/")["results"][:2])
        _annotate(visitor, lab, other)
        _explore(visitor, drawing)
        lead("PUT", f"studies/{SLUG}/nesting/", {"levels": ["child", "school"]})
        _compare(visitor)
        _predict(visitor)
        _export(visitor)
        _change(visitor, drawing)


def slow_journey(lead: Caller, lab: Lab, timed: Stopwatch, blocks: list[str]) -> None:
    with _begin(lead, lab, timed) as visitor:
        for block in blocks:
            visitor.cluster(f"Measure {block} and cluster", [block])
            visitor.classify(f"Classify on {block}", [block])
            if block == "complexity":
                visitor.classify("Classify with the paper's network", [block], "paper")


@contextmanager
def _begin(lead: Caller, lab: Lab, timed: Stopwatch) -> Iterator[Visitor]:
    with sync_playwright() as playwright:
        page = launch(playwright).new_page(base_url=lead.server.url, viewport={"width": 1440, "height": 900})
        page.set_default_timeout(HOUR_MS if lab.count > 100 else 60_000)
        page.on("dialog", lambda dialog: dialog.accept())
        sign_in(page, lead.server, lead.name)
        visitor = Visitor(page, timed)
        _import(visitor, lab)
        visitor.cluster("Measure and cluster", ALL_BLOCKS[:3])
        yield visitor


def _import(visitor: Visitor, lab: Lab) -> None:
    page = visitor.page
    visitor.open("import/")
    with visitor.timed("Import the images"):
        page.get_by_label("Choose a folder").set_input_files(lab.images)
        page.get_by_role("link", name="See the drawings").wait_for()
    with visitor.timed("Apply the table"):
        page.get_by_label("Choose files").set_input_files(lab.table)
        visitor.press("Apply the table")
        page.get_by_text("Applied:").wait_for()


def _annotate(visitor: Visitor, lab: Lab, drawing: int) -> None:
    page = visitor.page
    visitor.visit(
        {
            "Open the dashboard": "",
            "List the drawings, filtered": "drawings/?prompt=happy",
            "Show a drawing with its features": f"drawings/{drawing}/",
            "Get a drawing to annotate": "annotate/anthropomorphism/",
        }
    )
    page.wait_for_timeout(GLANCE_MS)
    page.locator("#items").get_by_text("Eye", exact=False).first.click()
    page.locator("#stage").click()
    shown = page.locator("#picture img").get_attribute("src")
    with visitor.timed("Submit an annotation"):
        page.keyboard.press("Enter")
        page.wait_for_function(
            "(last) => document.querySelector('#picture img').getAttribute('src') !== last", arg=shown
        )
    visitor.open("import/annotations/")
    with visitor.timed("Import the marks"):
        page.get_by_label("Choose files").set_input_files(lab.marks)
        visitor.press("Import")
        page.get_by_text(re.compile("^Imported ")).wait_for()
    visitor.visit(
        {
            "Show a task's progress": f"{TASK}progress/",
            "Compute agreement": f"{TASK}agreement/",
            "Rank the disagreements": f"{TASK}disagreements/",
        }
    )


def _explore(visitor: Visitor, drawing: int) -> None:
    page, timed = visitor.page, visitor.timed
    with timed("Count what a run would use"):
        visitor.open("runs/new/")
        page.locator("#preview > *").first.wait_for()
    other = visitor.cluster("Cluster stored features", ALL_BLOCKS[:3])
    run = visitor.cluster("Cluster all five blocks", ALL_BLOCKS)
    page.goto("/")
    with timed("Open a map"):
        page.goto(f"/studies/{SLUG}/{run}", wait_until="commit")
        page.locator("#map[aria-busy=false]").wait_for()
    with timed("Describe the clusters"):
        page.locator("#cards[aria-busy=false]").wait_for()
    visitor.wait()
    with timed("Filter a map"):
        page.locator("[name=sex][value=female]").dispatch_event("click")
        page.locator("#map[aria-busy=false]").wait_for()
    with timed("Find a drawing's neighbours"):
        visitor.open(f"drawings/{drawing}/")
        page.locator("#neighbours .tile").first.wait_for()
    visitor.open(run)
    visitor.download("Write the report", "report.html")
    visitor.download("Write the bundle", "bundle.zip")
    visitor.visit({"Compare two runs": f"{run}against/?other={other.split('/')[1]}"})


def _compare(visitor: Visitor) -> None:
    adjusted = "compare/?outcome=colour&by=prompt&allow=age_group&allow=sex"
    visitor.visit(
        {
            "Compare one feature": "compare/?outcome=entropy&by=prompt",
            "Compare all colours, allowing for two variables": adjusted,
            "Show groups side by side": "compare/groups/?by=country",
            "Make the sample table": "compare/sample/",
        }
    )


def _predict(visitor: Visitor) -> None:
    page, timed = visitor.page, visitor.timed
    visitor.classify("Classify on colour and gravity", ALL_BLOCKS[:2])
    visitor.open("experiments/new/attribution/")
    page.get_by_label("Name", exact=True).fill("Timed")
    page.get_by_label("Consent text").fill("Yes")
    page.locator("[name=variable]").select_option("context")
    with timed("Create an experiment"):
        visitor.submit("Create")
    visitor.visit({"Show an experiment's results": re.findall(r"experiments/\d+/", page.url)[0] + "results/"})
    visitor.open("models/items/")
    page.get_by_label("Items", exact=True).fill(str(PREFERENCE_ITEMS))
    with timed(f"Generate {PREFERENCE_ITEMS} design items"):
        visitor.press("Generate")
        page.get_by_text(f"This study has {PREFERENCE_ITEMS}.").wait_for()
    page.get_by_role("link", name="Train a model on them").click()
    with timed("Learn their preference"):
        visitor.press("Train and test")
        page.get_by_text(re.compile(r"On \d+ pairs")).wait_for()


def _export(visitor: Visitor) -> None:
    page = visitor.page
    visitor.open("export/")
    for name in EXPORTS:
        visitor.download(f"Export {name}", name)
    archive = visitor.download("Export archive.zip", "archive.zip")
    page.goto("/import-study/")
    page.get_by_label("Study archive").set_input_files(archive)
    page.get_by_label("Short name").fill("copy")
    with visitor.timed("Restore the archive"):
        visitor.press("Restore")
        page.wait_for_url("**/studies/copy/")
        visitor.wait()


def _change(visitor: Visitor, drawing: int) -> None:
    page = visitor.page
    visitor.open("drawings/")
    page.get_by_role("button", name="Edit all").click()
    page.get_by_label("What to change").select_option("context")
    page.locator("#bulk [name=context]").fill("home")
    with visitor.timed("Edit every drawing"):
        visitor.submit("Apply")
    visitor.open(f"drawings/{drawing}/")
    page.get_by_role("button", name="Erase for good").click()
    with visitor.timed("Erase a drawing"):
        visitor.submit("Erase")
