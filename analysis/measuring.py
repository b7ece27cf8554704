"""Storing pixel features. They are computed only when missing or out of date, in parts that workers share."""

from collections.abc import Iterable, Sequence
from itertools import batched
from typing import TYPE_CHECKING, Any

from django.db import transaction
from django.db.models import Exists, F, OuterRef, Q, QuerySet

from analysis.models import Measurement
from drawings.files import picture
from drawings.models import Drawing, DrawingQuerySet
from limner.blocks import BLOCKS, Block, Values
from limner.embedding import FOLDER_VARIABLE
from limner.errors import InputError
from limner.recipes import DEFAULT_RECIPE, Recipe
from studies.jobs import queue
from studies.models import Job, Study

if TYPE_CHECKING:
    from limner.pixels.sheet import Sheet

PART_PIXELS = 150_000_000  # about a second of work, after which a worker is free for something more urgent
PART_DRAWINGS = 50
SLOW_PART_DRAWINGS = 20
QUIET_SECONDS = 5


def _paper_tone(sheet: Sheet) -> Values:
    from limner.extraction import paper_tone

    return paper_tone(sheet)


PAPER = Block(
    name="paper",
    label="Paper",
    description="How light the bare paper is. It describes the scanner, so it never enters a run.",
    geometry="euclidean",
    columns=("paper_tone",),
    measure=_paper_tone,
    missing="no bare paper",
)
MEASURED = {name: block for name, block in BLOCKS.items() if block.measure} | {PAPER.name: PAPER}
EVERYDAY = ("colour", "gravity", "entropy", "coverage", "form", "paper")
"""Cheap once an image is decoded, so they are measured together, and after every import."""


def current(block: str, recipe: Recipe) -> QuerySet[Measurement]:
    return _stored(block, recipe).filter(edit_stamp=F("drawing__edit_stamp"))


def _stored(block: str, recipe: Recipe) -> QuerySet[Measurement]:
    return Measurement.objects.filter(block=block, recipe=_variant(block, recipe), version=MEASURED[block].version)


def _variant(name: str, recipe: Recipe) -> str:
    """What a measurement is filed under: the recipe or, for a block that is the same by either, its model."""
    block = MEASURED[name]
    return block.model() if block.on_request else recipe


def _model_of(blocks: Iterable[str]) -> str:
    """The tag of the model that would measure these blocks here, if any. A block that is unavailable is refused."""
    chosen = [block for name, block in MEASURED.items() if name in blocks]
    for block in chosen:
        block.require()
    return "".join(block.model() for block in chosen)


def _check_model(blocks: Iterable[str], expected: str) -> None:
    if _model_of(blocks) != expected:
        raise InputError(
            "The embedding model is not the one that was asked for. "
            f"Give the server and every worker the same {FOLDER_VARIABLE}, and start again."
        )


def unmeasured(drawings: DrawingQuerySet, blocks: Iterable[str], recipe: Recipe) -> DrawingQuerySet:
    lacking = Q(pk__in=[])
    for block in MEASURED.keys() & set(blocks):
        stored = _stored(block, recipe).filter(drawing=OuterRef("pk"), edit_stamp=OuterRef("edit_stamp"))
        lacking |= Q(~Exists(stored))
    return drawings.filter(lacking)


def measure_first(job: Job, drawings: DrawingQuerySet, blocks: Sequence[str], recipe: Recipe) -> bool:
    """Split off whatever is not yet measured. If this says True, return: the job is called again afterwards."""
    if not job.parts.exists():
        # A file that could not be read may be back, so each job tries those again, once.
        Measurement.objects.filter(drawing__study=job.study_id).exclude(error="").delete()
    missing = list(unmeasured(drawings, blocks, recipe).values_list("id", "width", "height"))
    if not missing:
        return False
    asked = {*blocks, *EVERYDAY} if set(blocks) & set(EVERYDAY) else set(blocks)
    wanted = [name for name in MEASURED if name in asked]
    most = SLOW_PART_DRAWINGS if any(MEASURED[name].on_request for name in wanted) else PART_DRAWINGS
    size = min(max(PART_PIXELS * len(missing) // sum(width * height for _, width, height in missing), 1), most)
    work = {"blocks": wanted, "recipe": recipe, "model": _model_of(wanted)}
    parts = ({"ids": ids, **work} for ids in batched((row[0] for row in missing), size))
    message = f"Measuring {len(missing):,} drawing{'s' if len(missing) > 1 else ''}"
    queue.split(job, message, "analysis.measuring.measure_part", parts)
    return True


def measure_part(job: Job, ids: list[int], blocks: list[str], recipe: Recipe, model: str) -> None:
    """Measure and store what a few drawings lack. Call this only in a child process."""
    from limner.pixels.sheet import Sheet

    _check_model(blocks, model)
    drawings, variants = Drawing.objects.filter(pk__in=ids), {block: _variant(block, recipe) for block in blocks}
    lacking = {block: set(unmeasured(drawings, [block], recipe).values_list("id", flat=True)) for block in blocks}
    measurements = []
    for drawing in drawings.filter(pk__in=set().union(*lacking.values())):
        sheet, error = None, ""
        try:
            sheet = Sheet(picture(drawing), recipe=recipe)
        except InputError, FileNotFoundError:
            error = "its stored image is missing or damaged"
        for block in (MEASURED[name] for name in blocks if drawing.pk in lacking[name]):
            values = dict(block.measure(sheet)) if sheet and block.measure else {}
            made = {"version": block.version, "edit_stamp": drawing.edit_stamp, "values": values, "error": error}
            measurements.append(Measurement(drawing=drawing, block=block.name, recipe=variants[block.name], **made))
    _check_model(blocks, model)
    with transaction.atomic():
        not_erased = set(drawings.values_list("id", flat=True))
        Measurement.objects.bulk_create(
            [measurement for measurement in measurements if measurement.drawing_id in not_erased],
            update_conflicts=True,
            unique_fields=["drawing", "block", "recipe"],
            update_fields=["version", "edit_stamp", "values", "error"],
        )


def request_measuring(study: Study, blocks: Iterable[str], recipe: Recipe) -> Job | None:
    """The job that someone must wait for before these blocks can be read, or None when they are ready."""
    asked = set(blocks)
    wanted = [name for name in MEASURED if name in asked]
    drawings = Drawing.objects.filter(study=study).in_analysis()
    if not unmeasured(drawings, wanted, recipe).exists():
        return None
    work: dict[str, Any] = {"blocks": wanted, "recipe": recipe, "model": _model_of(wanted)}
    awaited = _measuring_jobs(study).filter(status__in=Job.UNFINISHED, priority=Job.Priority.AWAITED)
    for job in awaited:
        if job.arguments == work:
            return job
    return queue.enqueue(study, "Measuring the drawings", _MEASURE_STUDY, **work)


def measure_when_quiet(study: Study) -> None:
    """Get the everyday blocks ready before anyone asks. The delay gathers a stream of uploads into few jobs."""
    if not _measuring_jobs(study).filter(status__in=(Job.Status.QUEUED, Job.Status.WAITING)).exists():
        when = {"priority": Job.Priority.BACKGROUND, "delay": QUIET_SECONDS}
        queue.enqueue(study, "Measuring new drawings", _MEASURE_STUDY, blocks=EVERYDAY, recipe=DEFAULT_RECIPE, **when)


def measure_study(job: Job, blocks: list[str], recipe: Recipe, model: str = "") -> None:
    _check_model(blocks, model)
    measure_first(job, Drawing.objects.filter(study=job.study_id).in_analysis(), blocks, recipe)


_MEASURE_STUDY = "analysis.measuring.measure_study"


def _measuring_jobs(study: Study) -> QuerySet[Job]:
    return study.jobs.filter(task=_MEASURE_STUDY)
