"""The editor in Chromium, on the real scans with 20 marks each, and on an A4 page with 500.

    python -m benchmarks.annotating

Each figure stands beside the least that the same browser and server can do, measured in the same run.
"""

import random
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from playwright.sync_api import Browser, Page, sync_playwright

from benchmarks.inputs import A4, scans, write_a4
from tests.browser.editor import EYE, HEAD, TASK, Editor
from tests.chromium import launch, sign_in
from tests.server import Caller, Server

STUDY = "scans"
API = f"studies/{STUDY}/tasks/{TASK}/"
SUBMITS, SAVES, VISITS, DRAG_STEPS = 40, 200, 7, 200
WINDOW = {"width": 1440, "height": 900}

# Notes when each drawing has been painted, and how long after the last key press.
WATCH = """
window.shown = [];
let pressed = 0;
addEventListener("keydown", (event) => (pressed = event.timeStamp), true);
new MutationObserver((changes) => {
  if (!changes.some(({ target }) => target.id === "picture")) return;
  requestAnimationFrame(() => setTimeout(() => shown.push(performance.now() - pressed)));
}).observe(document, { childList: true, subtree: true });
"""
FRAMES = """() => {
  const times = (window.frameTimes = []);
  const note = (time) => times === window.frameTimes && (times.push(time), requestAnimationFrame(note));
  requestAnimationFrame(note);
}"""
RESOURCES = "(pattern) => performance.getEntriesByType('resource').filter(({ name }) => name.match(pattern))"
FETCH_AND_DECODE = """async (src) => {
  const start = performance.now();
  await Object.assign(new Image(), { src }).decode();
  await new Promise((painted) => requestAnimationFrame(() => setTimeout(painted)));
  return performance.now() - start;
}"""


def marks(count: int, width: int, height: int) -> list[dict]:
    """Half boxes and half points."""
    places = [{"x": random.uniform(0, 0.9 * width), "y": random.uniform(0, 0.9 * height)} for _ in range(count)]
    kinds = [{"item": HEAD, "width": width / 12, "height": height / 12}, {"item": EYE}]
    return [place | kinds[index % 2] for index, place in enumerate(places)]


def annotate(caller: Caller, drawing: dict, count: int, status: str) -> dict:
    body = {"revision": 0, "status": status, "marks": marks(count, drawing["width"], drawing["height"])}
    return caller("PUT", f"{API}annotations/{drawing['id']}/", body)


def report(what: str, figure: str, target: str, baseline: str = "") -> None:
    print(f"{what:<48}{figure:>10}   target {target:<8} {baseline}", flush=True)


def first_visit(browser: Browser, options: dict) -> None:
    times, plain = [], []
    for _ in range(VISITS):
        with browser.new_context(**options) as context:
            context.add_init_script(WATCH)
            editor = Editor(context.new_page()).open(STUDY, TASK)
            times.append(editor.page.wait_for_function("() => shown[0]").json_value())
            script_bytes = editor.page.evaluate(
                f"(pattern) => ({RESOURCES})(pattern).map((file) => file.decodedBodySize)", r"\.js$"
            )
        with browser.new_context(**options) as context:
            page = context.new_page()
            page.goto("/")
            plain.append(page.evaluate("performance.getEntriesByType('navigation')[0].loadEventStart"))
    baseline = f"the list of studies: {np.median(plain):.0f} ms"
    report("Open to drawing visible, empty cache, median", f"{np.median(times):.0f} ms", "500 ms", baseline)
    report("JavaScript on the page, uncompressed", f"{sum(script_bytes) / 1000:.0f} kB", "400 kB")


def submit_to_next(page: Page, unseen: list[dict]) -> None:
    editor = Editor(page).open(STUDY, TASK)
    for done in range(1, SUBMITS + 1):
        editor.expect_marks(20)
        editor.glance()
        editor.press("Enter")
        page.wait_for_function(f"() => shown.length > {done}")
    times = page.evaluate("shown.slice(1)")
    plain = [
        page.evaluate(FETCH_AND_DECODE, f"/api/v1/studies/{STUDY}/drawings/{each['id']}/image/") for each in unseen
    ]
    baseline = f"p95 {np.percentile(times, 95):.0f} ms; fetching an image on demand: {np.median(plain):.0f} ms"
    report("Submit to next drawing visible, median", f"{np.median(times):.0f} ms", "50 ms", baseline)


def saving(page: Page, caller: Caller, drawing: dict) -> None:
    annotation, direct, plain = annotate(caller, drawing, 20, "draft"), [], []
    for _ in range(SAVES):
        annotation["marks"][0]["x"] = random.uniform(0, 100)
        start = time.perf_counter()
        annotation = caller("PUT", f"{API}annotations/{drawing['id']}/", annotation)
        saved = time.perf_counter()
        caller("GET", f"studies/{STUDY}/")
        direct.append(saved - start)
        plain.append(time.perf_counter() - saved)
    baseline = f"reading the study: {np.percentile(plain, 95) * 1000:.1f} ms"
    report("Save 20 marks, p95, by the API", f"{np.percentile(direct, 95) * 1000:.1f} ms", "20 ms", baseline)

    editor = Editor(page).open(STUDY, TASK, drawing["id"])
    editor.press("PageDown", "ArrowRight")
    editor.saved()
    page.evaluate("performance.clearResourceTimings()")
    for key in ["Control+z", "Control+y"] * (SAVES // 2):
        editor.press(key)
        page.wait_for_timeout(100)
    times = page.evaluate(f"(pattern) => ({RESOURCES})(pattern).map((save) => save.duration)", "/annotations/")
    baseline = f"median {np.median(times):.1f} ms, while the page repaints"
    report("Save 20 marks, p95, as the page sees it", f"{np.percentile(times, 95):.1f} ms", "20 ms", baseline)


def dragging(page: Page, drawing: dict) -> None:
    editor = Editor(page, A4).open(STUDY, TASK, drawing["id"])
    editor.expect_marks(500)
    editor.zoom_to(0.7, A4[0] / 2, A4[1] / 2)
    page.wait_for_function(f"() => document.querySelector('#picture img').naturalWidth === {A4[0]}")
    editor.press("Home")

    def frames(button: str | None) -> np.ndarray:
        x, y = editor.at(A4[0] / 2, A4[1] / 2)
        page.mouse.move(x, y)
        page.wait_for_timeout(500)
        page.evaluate(FRAMES)
        if button:
            page.mouse.down(button=button)
            page.mouse.move(x + 200, y + 150, steps=DRAG_STEPS)
            page.mouse.up(button=button)
        else:
            page.wait_for_timeout(2000)
        return np.diff(page.evaluate("frameTimes"))

    idle = f"idle: {np.percentile(frames(None), 95):.1f} ms"
    editor.press("h")
    editor.box(A4[0] / 2 - 200, A4[1] / 2 - 200, 400, 400)
    editor.press("PageDown", "PageUp")
    for what, button in (("Dragging a box", "left"), ("Panning", "right")):
        times = frames(button)
        baseline = f"median {np.median(times):.1f} ms; {idle}"
        report(f"{what} among 500 marks, frame p95", f"{np.percentile(times, 95):.1f} ms", "17 ms", baseline)
    editor.expect_marks(501)


def main() -> None:
    random.seed(0)
    folder = scans(1)[0].parent
    with TemporaryDirectory() as scratch, Server(scratch) as server, sync_playwright() as playwright:
        lead, annotator = server.add_users("lead", "annotator")
        server.limner("import", STUDY, folder, "--lead", "lead")
        lead("POST", f"studies/{STUDY}/members/", {"user": "annotator", "role": "annotator"})
        lead("PATCH", API, {"overlap_percent": 100})
        drawings = lead("GET", f"studies/{STUDY}/drawings/?page_size=2000")["results"]
        for drawing in drawings:
            annotate(lead, drawing, 20, "submitted")
        # Drafts are handed out first, so each drawing that is timed arrives with its marks.
        for drawing in drawings[: SUBMITS + 3]:
            annotate(annotator, drawing, 20, "draft")
        print(f"{len(drawings):,} drawings with 20 marks each")

        browser = launch(playwright)
        context = browser.new_context(viewport=WINDOW, base_url=server.url)
        context.add_init_script(WATCH)
        page = context.new_page()
        sign_in(page, server, "annotator")
        profile = {"viewport": WINDOW, "base_url": server.url, "storage_state": context.storage_state()}
        measuring = f"studies/{STUDY}/jobs/{lead('GET', f'studies/{STUDY}/jobs/')['results'][0]['id']}/"
        print(f"Straight after the import, with its measuring {lead('GET', measuring)['status']}:")
        first_visit(browser, profile)
        lead.finished(measuring)
        print("With no job running:")
        first_visit(browser, profile)
        submit_to_next(page, drawings[-SUBMITS:])
        saving(page, annotator, drawings[-1])
        (scan,) = write_a4(Path(scratch), 1)
        large = lead("POST", f"studies/{STUDY}/drawings/", file=("a4.jpg", scan.read_bytes()))
        annotate(annotator, large, 500, "draft")
        dragging(page, large)


if __name__ == "__main__":
    main()
