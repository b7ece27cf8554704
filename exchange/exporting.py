"""Producing an export, for the API and the command alike."""

import time
from collections import Counter, deque
from collections.abc import Callable, Generator, Iterator
from dataclasses import replace
from itertools import chain

from django.db.models import Sum, TextField
from django.db.models.functions import Cast, Length

from analysis.features import DESCRIPTIVE
from analysis.measuring import request_measuring
from exchange.formats import FORMATS, Format
from exchange.formats.streams import PIECE
from exchange.selection import Selection
from exchange.steps import stepwise
from exchange.tables.drawings import NotMeasuredError
from limner.errors import InputError
from studies.jobs.awaited import in_child
from studies.models import Job

# Up to these, an export takes a fraction of a second, and starting a process would take longer.
SMALL_DRAWINGS, SMALL_ANNOTATIONS, SMALL_MARKS_BYTES = 5_000, 5_000, 4_000_000
PATIENCE_SECONDS = 300


class StillMeasuringError(Exception):
    def __init__(self, job: Job) -> None:
        super().__init__("The drawings are still being measured. Ask again in a while.")
        self.job = job


def measuring_job(selection: Selection) -> Job | None:
    return request_measuring(selection.study, [*DESCRIPTIVE, *selection.blocks], selection.recipe)


def wait_for_worker(job: Job) -> Job:
    deadline = time.monotonic() + PATIENCE_SECONDS
    while job.unfinished:
        if time.monotonic() > deadline:
            raise StillMeasuringError(job)
        time.sleep(0.1)
        job.refresh_from_db()
    return job


def export(chosen: Format, selection: Selection, finish: Callable[[Job], Job] = wait_for_worker) -> Iterator[bytes]:
    """The file, piece by piece. What can be refused is refused here, before the first piece.

    `finish` returns a measuring job once it has ended. After the last piece, `selection.notes` say what was left out.
    """
    while True:
        if chosen.has_features and (job := measuring_job(selection)) and (job := finish(job)).status != Job.Status.DONE:
            raise InputError(job.error or "The measuring of the drawings was cancelled.")
        pieces = _pieces(chosen, selection)
        try:
            first = next(pieces)
        except NotMeasuredError:
            continue
        selection.access.log("export", _log_line(chosen, selection))
        return chain([first], pieces)


def left_out(chosen: Format, selection: Selection) -> list[str]:
    """What an export would leave out of the annotations."""
    if chosen.survey is None:
        return []
    return (
        _surveyed(chosen.survey, selection) if _is_small(selection) else in_child(_surveyed, chosen.survey, selection)
    )


def _surveyed(survey: Callable[[Selection], Iterator[object]], selection: Selection) -> list[str]:
    deque(survey(selection), maxlen=0)
    return selection.notes


def _log_line(chosen: Format, selection: Selection) -> str:
    """A filter's values can name a school or a child, so only its keys are logged."""
    count = selection.drawings().count()
    parts = [chosen.name, f"{count:,} drawing{'s' * (count != 1)}"]
    parts += [f"filtered by {', '.join(selection.conditions)}"] if selection.conditions else []
    return ", ".join(parts + ["with images"] * selection.images)


def _pieces(chosen: Format, selection: Selection) -> Generator[bytes]:
    heavy = selection.images or chosen.extension == "xlsx" or not chosen.filtered
    work = chosen.name, replace(selection, left_out=Counter())  # A copy forgets the drawings of an earlier attempt.
    notes = yield from (stepwise(_written, *work) if heavy or not _is_small(selection) else _written(*work))
    selection.left_out.update(notes)


def _is_small(selection: Selection) -> bool:
    annotations = selection.annotations()
    if selection.study.drawings.count() > SMALL_DRAWINGS or annotations.count() > SMALL_ANNOTATIONS:
        return False
    size = annotations.aggregate(size=Sum(Length(Cast("submitted_marks", TextField()))))["size"]
    return (size or 0) <= SMALL_MARKS_BYTES


def _written(name: str, selection: Selection) -> Generator[bytes, None, dict[str, int]]:
    """The file in pieces of a fair size, and then what was left out."""
    piece = bytearray()
    for chunk in FORMATS[name].write(selection):
        piece += chunk
        if len(piece) >= PIECE:
            yield bytes(piece)
            piece.clear()
    yield bytes(piece)
    return selection.left_out
