"""Exports over HTTP: 24,000 marks for speed, and a million for memory and for the delay of someone's saves.

Run as `python -m benchmarks.exports`. The marks are synthetic. The baseline is the standard library writing the same
number of marks from memory, with no database and no server. Memory is read from /proc, so it needs Linux.
"""

import csv
import io
import json
import statistics
import tempfile
import time
import urllib.request
from concurrent.futures import ThreadPoolExecutor

from benchmarks.memory import megabytes
from tests.pictures import scan
from tests.server import Caller, Server

FORMATS = ("marks.csv", "annotations.json", "coco.json")
FILL = """
import random
from django.utils import timezone
from annotation.models import Annotation
from drawings.models import Drawing
from studies.models import Study

study, now, rng = Study.objects.get(slug={slug!r}), timezone.now(), random.Random(0)
task, rater = study.tasks.get(slug="anthropomorphism"), study.raters.create(name="synthetic")

def mark(number):
    place = dict(id=f"{{rng.getrandbits(48):012x}}", x=rng.uniform(0, 1000), y=rng.uniform(0, 700))
    extent = dict(width=rng.uniform(9, 200), height=rng.uniform(9, 200))
    return place | (dict(item="A1.2.1", **extent) if number % 5 < 2 else dict(item="A1.2.2"))

for start in range(0, {drawings}, 400):
    drawings = Drawing.objects.bulk_create(
        Drawing(study=study, code=f"d{{n}}", file_name=f"scan{{n}}.jpg", sha256=n, width=1280, height=900)
        for n in range(start, start + 400)
    )
    done = dict(task=task, rater=rater, status="submitted", revision=1, first_submitted=now, last_submitted=now)
    Annotation.objects.bulk_create(
        Annotation(drawing=drawing, submitted_marks=[mark(n) for n in range({marks})], **done) for drawing in drawings
    )
"""


def fill(lead: Caller, slug: str, drawings: int, marks: int) -> None:
    lead("POST", "studies/", {"slug": slug, "name": slug})
    lead.server.python(FILL.format(slug=slug, drawings=drawings, marks=marks))


def download(lead: Caller, slug: str, name: str) -> tuple[float, int]:
    """Seconds and bytes."""
    address = f"{lead.server.url}/api/v1/studies/{slug}/export/{name}"
    start, size = time.perf_counter(), 0
    with urllib.request.urlopen(
        urllib.request.Request(address, headers={"Authorization": f"Token {lead.token}"})
    ) as file:
        while piece := file.read(2**20):
            size += len(piece)
    return time.perf_counter() - start, size


def baseline(lead: Caller, name: str) -> float:
    data = lead("GET", f"studies/small/export/{name}")
    if isinstance(data, bytes):
        rows = [
            [float(cell) if "." in cell[:5] and cell[0].isdigit() else cell for cell in row]
            for row in csv.reader(io.StringIO(data.decode()))
        ]
        start = time.perf_counter()
        csv.writer(io.StringIO()).writerows(rows)
    else:
        start = time.perf_counter()
        json.dumps(data)
    return time.perf_counter() - start


def save(lead: Caller, address: str) -> float:
    revision = lead("GET", address)["revision"]
    start = time.perf_counter()
    lead("PUT", address, {"revision": revision, "status": "draft", "marks": []})
    return time.perf_counter() - start


def p95(seconds: list[float]) -> str:
    return f"{1000 * statistics.quantiles(seconds, n=20)[-1]:.0f} ms"


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, Server(folder) as server, ThreadPoolExecutor(1) as pool:
        (lead,) = server.add_users("lead")
        fill(lead, "small", 1_200, 20)
        print("24,000 marks on 1,200 drawings, median of 7")
        for name in FORMATS:
            seconds = statistics.median(download(lead, "small", name)[0] for _ in range(7))
            print(f"  {name:17} {seconds:.3f} s   baseline {baseline(lead, name):.3f} s")

        lead("POST", "studies/", {"slug": "work", "name": "work"})
        drawing = lead("POST", "studies/work/drawings/", file=("scan.png", scan(0)))["id"]
        address = f"studies/work/tasks/position/annotations/{drawing}/"
        fill(lead, "medium", 12_000, 10)
        fill(lead, "large", 12_000, 84)
        saves = [save(lead, address) for _ in range(100)]
        print(f"With no export: all processes {megabytes(server.process.pid):.0f} MB, saves p95 {p95(saves)}")
        for slug, title in (("medium", "120,000"), ("large", "1,008,000")):
            print(f"{title} marks on 12,000 drawings, while someone saves ten times a second")
            for name in FORMATS:
                running, saves, peak = pool.submit(download, lead, slug, name), [], 0.0
                while not running.done() or len(saves) < 2:
                    saves.append(save(lead, address))
                    peak = max(peak, megabytes(server.process.pid))
                    time.sleep(0.1)
                seconds, size = running.result()
                figures = f"{seconds:5.1f} s {size / 1e6:4.0f} MB   all processes {peak:.0f} MB"
                print(f"  {name:17} {figures}   saves p95 {p95(saves)}")


if __name__ == "__main__":
    main()
