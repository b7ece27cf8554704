"""Saves, the queue and a lead's pages over HTTP, beside the cheapest signed-in call. The marks are synthetic."""

import random
import tempfile
import time
from collections.abc import Callable
from functools import partial
from itertools import count
from typing import Any

import numpy as np

from tests.server import Caller, Server

ITEMS = ("A1.2.1", "A1.4", "A1.6", "C1", "A1.2.2", "A1.2.3", "A1.2.4", "A1.5", "A1.7", "A1.3")


def twenty_marks(drawing: int, jitter: float = 0) -> list[dict[str, Any]]:
    chance = random.Random(drawing)
    marks = []
    for number in range(20):
        item = chance.randrange(len(ITEMS))
        place = {"x": chance.uniform(0, 3000) + random.uniform(0, jitter), "y": chance.uniform(0, 2000)}
        marks.append(
            {"id": str(number), "item": ITEMS[item], **place, **({"width": 200, "height": 300} if item < 4 else {})}
        )
    return marks


def fill(slug: str, drawings: int, overlap: int, annotated: int) -> None:
    """Run on the server's data. `first` has done so many drawings, and `second` those of them in the overlap."""
    from django.contrib.auth.models import User
    from django.utils import timezone

    from annotation.entries import bring_up_to_date
    from annotation.models import Annotation
    from annotation.raters import rater_for
    from drawings.models import Drawing
    from studies.membership import create_study

    first, second = User.objects.order_by("id")
    study = create_study(slug, slug, first)
    study.members.create(user=second, role="annotator")
    rows = (Drawing(study=study, code=f"d{n}", sha256=f"{n:064}", width=3508, height=2480) for n in range(drawings))
    Drawing.objects.bulk_create(rows)
    study.tasks.update(overlap_percent=overlap)
    task, now = study.tasks.get(slug="anthropomorphism"), timezone.now()
    bring_up_to_date(task)
    raters = [rater_for(study, user) for user in (first, second)]
    done = {"status": "submitted", "revision": 1, "first_submitted": now, "last_submitted": now, "seconds": 40}
    entries = task.queue.order_by("drawing").values_list("drawing", "required")[:annotated]
    Annotation.objects.bulk_create(
        Annotation(task=task, drawing_id=drawing, rater=rater, marks=marks, submitted_marks=marks, **done)
        for drawing, required in entries
        for rater in raters[:required]
        for marks in [twenty_marks(drawing, 60)]
    )
    for required in (1, 2):
        task.queue.filter(drawing__in=task.annotations.values("drawing"), required=required).update(submitted=required)


def report(name: str, call: Callable[[], object], times: int = 200, unless: Callable[[], bool] = bool) -> None:
    taken = []
    for _ in range(times):
        start = time.perf_counter()
        call()
        taken.append(1000 * (time.perf_counter() - start))
        if unless():
            break
    print(f"{name:58} median {np.median(taken):7.1f} ms   p95 {np.percentile(taken, 95):7.1f} ms   n = {len(taken)}")


def saver(caller: Caller, task: str, drawing: int) -> Callable[[], object]:
    path = f"{task}annotations/{drawing}/"
    revisions, marks = count(caller("GET", path)["revision"]), twenty_marks(drawing)

    def save() -> None:
        random.choice(marks)["x"] = random.uniform(0, 3000)
        caller("PUT", path, {"revision": next(revisions), "status": "draft", "marks": marks})

    return save


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, Server(folder) as server:
        lead, annotator = server.add_users("first", "second")
        server.python("from benchmarks.teamwork import fill\nfill('small', 1211, 100, 1211)")
        server.python("from benchmarks.teamwork import fill\nfill('large', 100_000, 20, 50_000)")
        small, large = (f"studies/{slug}/tasks/anthropomorphism/" for slug in ("small", "large"))
        report("Baseline: read the study", partial(lead, "GET", "studies/small/"))
        save = saver(annotator, small, 1)
        report("Save 20 marks, 1,211 drawings", save)

        start, job = time.perf_counter(), f"studies/small/jobs/{lead('POST', small + 'agreement/')['id']}/"
        report("Save 20 marks while agreement is computed", save, 100_000, lambda: lead("GET", job)["finished"])
        status, seconds = lead("GET", job)["status"], time.perf_counter() - start
        print(f"Agreement of 1,211 drawings × 20 marks × 2 raters: {status} in {seconds:.1f} s")

        report("Next, 1,211 drawings", partial(annotator, "POST", small + "next/", {"count": 3}))
        for name, caller in (("10,000", annotator), ("50,000", lead)):

            def take(caller: Caller = caller) -> None:
                (sheet,) = caller("POST", large + "next/", {})["sheets"]
                caller("POST", large + "release/", {"drawings": [sheet["drawing"]["id"]]})

            report(f"Next and release, 100,000 drawings, about {name} own", take, 50)
        report("Save 20 marks, 100,000 drawings", saver(lead, large, 2000))
        for end in ("progress/", "work/?kind=flagged", "agreement/", "disagreements/"):
            report(f"{end} at 100,000 drawings", partial(lead, "GET", large + end), 10)


if __name__ == "__main__":
    main()
