"""The demo study: synthetic drawings that go through the real import, annotation, features and runs."""

import random
import tempfile
from pathlib import Path
from typing import Any

from django.db import transaction

from analysis.runs import launch
from annotation.raters import rater_named
from annotation.saving import save_annotation
from drawings.describing import apply_table
from drawings.intake import import_file
from drawings.models import Drawing
from experiments import managing
from limner.edits import Mark
from limner.errors import InputError
from limner.synthetic import synthetic_drawing
from limner.tables import csv_chunks
from studies.access import Access
from studies.jobs import queue
from studies.membership import create_study, free_slug
from studies.models import Job, Study

DRAWINGS = 300
PART = 10
LEFT_TO_ANNOTATE = 12  # one drawing in so many
RATED_TWICE = 5
RUNS: list[dict[str, Any]] = [
    {"name": "Anthropomorphism of the god figure", "blocks": ["figure"]},
    {"name": "Position with gravity", "blocks": ["position", "gravity"]},
    {"name": "Colour and gravity", "blocks": ["colour", "gravity"]},
]
# Safe to leave open on any server: only leads are told its random link, and its images are fixed and synthetic.
EXPERIMENT = {
    "kind": "attribution",
    "name": "Can people tell the country? (synthetic)",
    "variable": "country",
    "consent": "This is a demonstration, and not a real study. A program made its drawings: no child drew them.\n\n"
    "You will study a few groups of drawings, and then say which group some others belong to.",
    "references": 9,
    "trials": 20,
    "cap": 500,
    "open": True,
}


@transaction.atomic
def start_demo() -> None:
    """Returns at once, and leaves the work to a job. A data folder gets the demo only once."""
    if not Job.objects.filter(task="project.demo.build").exists():
        study = create_study(free_slug("demo"), "Demo: drawings of gods", lead=None, synthetic=True)
        queue.enqueue(study, "Making the synthetic demo", "project.demo.build")


def build(job: Job) -> None:
    if set(job.parts.values_list("status", flat=True)) != {Job.Status.DONE}:
        parts = ({"start": start} for start in range(0, DRAWINGS, PART))
        queue.split(job, f"Drawing and importing {DRAWINGS} sheets", "project.demo.add_drawings", parts)
        return
    if not job.study.experiments.exists():
        managing.create(Access(job.study, None), EXPERIMENT)
    with transaction.atomic():
        Study.objects.filter(pk=job.study_id).update(nesting=["school"])
        job.study.variables.update(open_to_viewers=True)
        for settings in RUNS:
            if not job.study.runs.filter(name=settings["name"]).exists():
                launch(Access(job.study, None), settings)


def add_drawings(job: Job, start: int) -> None:
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        for index in range(start, start + PART):
            made, path = synthetic_drawing(index), Path(folder, f"synthetic-{index + 1:03}.jpg")
            made.image.save(path, quality=90)
            (outcome,) = import_file(job.study, path, path.name)
            if outcome.drawing is None:
                raise InputError(f"{outcome.name}: {outcome.reason}")
            rows.append({"file": path.name, **made.variables, "publishable": "yes"})
            if (index + 1) % LEFT_TO_ANNOTATE:
                _submit(outcome.drawing, "Synthetic true marks", made.marks)
                if index % RATED_TWICE == 0:
                    noisy = {task: _blurred(marks, outcome.drawing, index) for task, marks in made.marks.items()}
                    _submit(outcome.drawing, "Synthetic noisy marks", noisy)
    apply_table(Access(job.study, None), b"".join(csv_chunks(list(rows[0]), (list(row.values()) for row in rows))))


def _submit(drawing: Drawing, rater_name: str, marks: dict[str, list[Mark]]) -> None:
    rater = rater_named(drawing.study, rater_name)
    for task in drawing.study.tasks.filter(slug__in=marks):
        if not task.annotations.filter(drawing=drawing, rater=rater).exists():
            save_annotation(task, drawing, rater, {"revision": 0, "status": "submitted", "marks": marks[task.slug]})


def _blurred(marks: list[Mark], drawing: Drawing, seed: int) -> list[Mark]:
    """A second opinion that misses a few marks and shifts the rest, so that there is agreement to look at."""
    rng = random.Random(seed)

    def shifted(start: float, room: float) -> float:
        return min(max(start + rng.gauss(0, 4), 0), max(room - 1, 0))

    return [
        mark
        | {"x": shifted(mark["x"], drawing.width - mark.get("width", 0))}
        | {"y": shifted(mark["y"], drawing.height - mark.get("height", 0))}
        for mark in marks
        if rng.random() > 0.06
    ]
