"""The explorer in Chromium against a real server, beside Plotly's own SVG drawing of the same points.

The 1,211 drawings are the scans in LIMNER_SAMPLES if it is set. All others are synthetic rows with stored features.
"""

import os
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

from playwright.sync_api import Page, sync_playwright

from tests.chromium import launch, sign_in
from tests.pictures import scan
from tests.server import Caller, Server

SIZES = (1211, 7000, 100_000)
BLOCKS = ["colour", "gravity", "entropy"]
# Notes when the map has caught up with the address and been painted.
WATCH = """
window.painted = () => new Promise((resolve) => {
  const check = () => document.querySelector("#map")?.ariaBusy === "false"
    ? requestAnimationFrame(() => setTimeout(() => resolve(performance.now()))) : setTimeout(check, 2);
  check();
});
window.firstPaint = painted();
"""
CLICK = """async (selector) => {
  const start = performance.now();
  document.querySelector(selector).click();
  return (await painted()) - start;
}"""
PLAIN_PLOTLY = """async (address) => {
  const { figure } = await (await fetch(address)).json();
  const box = document.body.appendChild(document.createElement("div"));
  const start = performance.now();
  await Plotly.newPlot(box, figure.data, figure.layout);
  await new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
  return performance.now() - start;
}"""


def insert_drawings(slug: str, count: int) -> None:
    """Runs in a process of its own, on the server's data."""
    import numpy as np
    from django.core.files.storage import default_storage

    from analysis.measuring import MEASURED
    from analysis.models import Measurement
    from drawings.files import rendition_name
    from drawings.models import Drawing
    from studies.models import Study

    study, rng = Study.objects.get(slug=slug), np.random.default_rng(0)
    drawings = Drawing.objects.bulk_create(
        Drawing(
            **{"study": study, "code": f"d{number:07}", "file_name": f"{number}.jpg", "sha256": f"{number:064x}"[::-1]},
            **{"format": "JPEG", "width": 400, "height": 300, "age_months": 72 + number % 109},
            country=("CH", "JP", "RU", "BR", "US", "IR", "RO")[number % 7],
            sex=("female", "male")[number % 2],
            context=("public", "public", "religious")[number % 3],
        )
        for number in range(count)
    )
    for name in BLOCKS:
        block = MEASURED[name]
        rows = rng.beta(2, 5, (count, len(block.columns))).tolist()
        made = {"block": name, "recipe": "corrected", "version": block.version}
        Measurement.objects.bulk_create(
            Measurement(drawing=drawing, values=dict(zip(block.columns, row, strict=True)), **made)
            for drawing, row in zip(drawings, rows, strict=True)
        )
    thumbnails = [Path(default_storage.path(rendition_name(drawing, "thumbnail"))) for drawing in drawings]
    for number, path in enumerate(thumbnails):
        path.parent.mkdir(parents=True, exist_ok=True)
        if number < 30:
            path.write_bytes(scan(number, (320, 240), "JPEG"))
        else:
            path.hardlink_to(thumbnails[number % 30])


def fill_study(server: Server, lead: Caller, size: int) -> tuple[str, int]:
    """A study's slug, and a finished run in it. That run also stores the features and warms the worker."""
    slug, samples = f"drawings-{size}", os.environ.get("LIMNER_SAMPLES")
    lead("POST", "studies/", {"slug": slug, "name": slug})
    if samples and size == SIZES[0]:
        server.limner("import", slug, Path(samples, "scans"), "--metadata", Path(samples, "scans", "metadata.csv"))
    else:
        server.python(f"from benchmarks.explorer import insert_drawings\ninsert_drawings({slug!r}, {size})")
    run = lead("POST", f"studies/{slug}/runs/", {"blocks": BLOCKS})["id"]
    assert lead.finished(f"studies/{slug}/runs/{run}/", 1200)["status"] == "done"
    return slug, run


def click_to_map(page: Page, slug: str) -> float:
    page.goto(f"/studies/{slug}/runs/")
    button = page.get_by_role("button", name="Colour, gravity and entropy")
    start = time.time() * 1000
    button.click()
    page.locator("#map").wait_for(timeout=120_000)
    return page.evaluate("async () => performance.timeOrigin + await firstPaint") - start


def opening(page: Page, address: str) -> float:
    page.goto("/")
    page.goto(address, wait_until="commit")
    return page.evaluate("firstPaint")


def clicking(page: Page, selectors: list[str]) -> list[float]:
    times = []
    for selector in selectors:
        page.locator("#cards[aria-busy=false]").wait_for()
        page.wait_for_timeout(300)
        times.append(page.evaluate(CLICK, selector))
    return times


def show(label: str, times: list[float]) -> None:
    print(
        f"  {label:<46}{median(times):7,.0f} ms   ({min(times):,.0f} to {max(times):,.0f}, n = {len(times)})",
        flush=True,
    )


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, Server(folder) as server, sync_playwright() as playwright:
        (lead,) = server.add_users("lead")
        page = launch(playwright).new_page(base_url=server.url, viewport={"width": 1440, "height": 900})
        page.add_init_script(WATCH)
        sign_in(page, server, "lead")
        for size in map(int, sys.argv[1:] or SIZES):
            slug, run = fill_study(server, lead, size)
            address = f"/studies/{slug}/runs/{run}/"
            print(f"{size:,} drawings")
            show("Open the map, the first time", [opening(page, address)])
            show("Open the map again", [opening(page, address) for _ in range(5)])
            show("Tick or untick a filter", clicking(page, ["[name=sex][value=female]"] * 10))
            show(
                "Change the number of clusters", clicking(page, [f"[data-set=clusters][value='{c}']" for c in "34567"])
            )
            show("Zoom in", clicking(page, ["[aria-label='Zoom in']"] * 3))
            if size <= SIZES[1]:
                show("Baseline: Plotly draws the points as SVG", [page.evaluate(PLAIN_PLOTLY, f"/api/v1{address}map/")])
                show("Click to map, with stored features", [click_to_map(page, slug) for _ in range(5)])


if __name__ == "__main__":
    main()
