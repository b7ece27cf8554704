"""A study from start to finish through the REST API."""

import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from benchmarks.grid.lab import Lab
from benchmarks.grid.stopwatch import Stopwatch
from benchmarks.intake import by_api_in_batches
from tests.server import Caller

SLUG, TASK = "lab", "tasks/anthropomorphism/"
ALL_BLOCKS = ["colour", "gravity", "entropy", "position", "anthropomorphism"]
EXPERIMENT = {"kind": "attribution", "name": "Timed", "variable": "context", "consent": "Yes", "open": True}
EXPORTS = (
    "drawings.csv",
    "marks.csv",
    "marks.xlsx",
    "figures.csv",
    "annotations.json",
    "coco.json",
    "yolo.zip",
    "deidentified.zip",
)
PREFERENCE_ITEMS = 30


class Study:
    def __init__(self, lead: Caller) -> None:
        self.lead = lead

    def __call__(self, method: str, path: str, body: Any = None, upload: Path | None = None) -> Any:
        file = upload and (upload.name, upload.read_bytes())
        return self.lead(method, f"studies/{SLUG}/{path}", body, file=file)

    def finish(self, kind: str, started: dict[str, Any]) -> dict[str, Any]:
        """Wait for a run or a job, asking as often as a page does."""
        pause = 0.03
        while (work := self("GET", f"{kind}/{started['id']}/"))["status"] in ("queued", "running"):
            time.sleep(pause := min(pause * 1.1, 0.5))
        assert work["status"] == "done", work
        return work

    def run(self, **settings: Any) -> str:
        return f"runs/{self.finish('runs', self('POST', 'runs/', settings))['id']}/"


def journey(lead: Caller, lab: Lab, timed: Stopwatch) -> None:
    study = _begin(lead, lab, timed)
    drawing = _annotate(study, lab, timed)
    _explore(study, drawing, timed)
    _compare(study, timed)
    _predict(study, timed)
    _export(study, lab, timed)
    with timed("Edit every drawing"):
        study("POST", "drawings/edit/", {"filter": {}, "context": "home"})
    with timed("Erase a drawing"):
        study("DELETE", f"drawings/{drawing}/")


def slow_journey(lead: Caller, lab: Lab, timed: Stopwatch, blocks: list[str]) -> None:
    study = _begin(lead, lab, timed)
    for block in blocks:
        with timed(f"Measure {block} and cluster"):
            study.run(blocks=[block])
        with timed(f"Classify on {block}"):
            study.run(kind="classification", target="prompt", blocks=[block])
        if block == "complexity":
            with timed("Classify with the paper's network"):
                study.run(kind="classification", target="prompt", model="paper")


def _begin(lead: Caller, lab: Lab, timed: Stopwatch) -> Study:
    study = Study(lead)
    with timed("Import the images"):
        by_api_in_batches(lead, SLUG, sorted(lab.images.iterdir()))
    with timed("Apply the table"):
        assert study("POST", "metadata/", upload=lab.table)["matched"] == lab.count
    with timed("Measure and cluster"):
        study.run(blocks=ALL_BLOCKS[:3])
    return study


def _annotate(study: Study, lab: Lab, timed: Stopwatch) -> int:
    with timed("List the drawings, filtered"):
        listed = study("GET", "drawings/?prompt=happy")["results"]
    with timed("Show a drawing with its features"), ThreadPoolExecutor() as pool:
        list(pool.map(lambda end: study("GET", f"drawings/{listed[1]['id']}/{end}"), ("", "image/", "features/")))
    with timed("Get a drawing to annotate"):
        (sheet,) = study("POST", f"{TASK}next/", {})["sheets"]
        study("GET", f"drawings/{sheet['drawing']['id']}/image/")
    with timed("Submit an annotation"):
        body = {"revision": 0, "status": "submitted", "marks": [{"item": "A1.2.2", "x": 9, "y": 9}]}
        study("PUT", f"{TASK}annotations/{sheet['drawing']['id']}/", body)
    with timed("Import the marks"):
        study("POST", "annotation-imports/", upload=lab.marks)
    with timed("Show a task's progress"):
        study("GET", f"{TASK}progress/")
    with timed("Compute agreement"):
        study.finish("jobs", study("POST", f"{TASK}agreement/"))
        study("GET", f"{TASK}agreement/")
    with timed("Rank the disagreements"):
        study("GET", f"{TASK}disagreements/")
    return listed[0]["id"]


def _explore(study: Study, drawing: int, timed: Stopwatch) -> None:
    with timed("Count what a run would use"):
        study("POST", "runs/preview/", {"blocks": ALL_BLOCKS})
    with timed("Cluster stored features"):
        other = study.run(blocks=ALL_BLOCKS[:3])
    with timed("Cluster all five blocks"):
        run = study.run(blocks=ALL_BLOCKS)
    for step, end in {
        "Open a map": "map/",
        "Filter a map": "map/?sex=female",
        "Describe the clusters": "clusters/",
        "Average a cluster's images": "clusters/1/mean.png",
        "Find a drawing's neighbours": f"drawings/?near-to={drawing}",
        "Compare two runs": f"against/{other.removeprefix('runs/')}",
        "Write the report": "report.html",
        "Write the bundle": "bundle.zip",
    }.items():
        with timed(step):
            study("GET", run + end)


def _compare(study: Study, timed: Stopwatch) -> None:
    study("PUT", "nesting/", {"levels": ["child", "school"]})
    for step, end in {
        "Compare one feature": "?outcome=entropy&by=prompt",
        "Compare all colours, allowing for two variables": "?outcome=colour&by=prompt&allow=age_group&allow=sex",
        "Show groups side by side": "groups/?by=country",
        "Make the sample table": "sample/",
    }.items():
        with timed(step):
            study("GET", f"comparisons/{end}")


def _predict(study: Study, timed: Stopwatch) -> None:
    with timed("Classify on colour and gravity"):
        study.run(kind="classification", target="prompt", blocks=ALL_BLOCKS[:2])
    with timed("Create an experiment"):
        experiment = study("POST", "experiments/", EXPERIMENT)
    with timed("Show an experiment's results"):
        study("GET", f"experiments/{experiment['id']}/results/")
    with timed(f"Generate {PREFERENCE_ITEMS} design items"):
        study.finish("jobs", study("POST", "preference-items/generate/", {"count": PREFERENCE_ITEMS, "seed": 5}))
    with timed("Learn their preference"):
        study.run(kind="preference")


def _export(study: Study, lab: Lab, timed: Stopwatch) -> None:
    for name in EXPORTS:
        with timed(f"Export {name}"):
            study("GET", f"export/{name}")
    with timed("Export archive.zip"):
        archive = study("GET", "export/archive.zip")
    with timed("Restore the archive"):
        study.lead("POST", "studies/copy/restore/", file=("archive.zip", archive))
