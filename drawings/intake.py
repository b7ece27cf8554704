"""Taking image files in: check, decode in a child process, store, and only then add the row."""

import hashlib
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import AbstractContextManager, ExitStack
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from django.conf import settings
from django.db import transaction

from drawings import arrivals, decoding, files
from drawings.models import Drawing, new_code
from drawings.names import as_text
from drawings.signals import drawings_changed
from drawings.values import lock
from limner.errors import InputError
from studies.disk import disk_is_full
from studies.jobs.children import ChildError, CrashedError, TooSlowError
from studies.models import Study

Source = Path | Callable[[], AbstractContextManager[Path]]
"""A file, or a way to have it on disk for a while."""

BATCH_FILES, BATCH_BYTES, BATCH_PAGES = 64, 100 * 10**6, 8
CRASHED = "The file made the image decoder crash or hang. Scan or save it again."
ERASED = "This drawing was erased from the study, and cannot be imported again."


@dataclass(frozen=True)
class Outcome:
    """What became of one file, or of one page of it."""

    name: str
    status: Literal["imported", "duplicate", "failed"]
    drawing: Drawing | None = None
    reason: str = ""


@dataclass
class _Arrival:
    name: str
    path: Path = Path()
    size: int = 0
    digest: str = ""
    page: int | None = None
    is_page: bool = False
    work: Future | None = None
    outcomes: list[Outcome] = field(default_factory=list)

    def fail(self, reason: object) -> None:
        name = f"{self.name}, page {self.page}" if self.page else self.name
        self.outcomes = [Outcome(name, "failed", reason=str(reason))]


def import_files(study: Study, named_sources: Iterable[tuple[Source, str]]) -> Iterator[list[Outcome]]:
    """Import files on all cores. Yields each file's outcomes, in order.

    One batch is decoded while the next is read and the last is saved, so memory and scratch space stay bounded.
    """
    sources = iter(named_sources)
    with ExitStack() as scratch, ExitStack() as last_scratch:
        pool = ThreadPoolExecutor(settings.LIMNER_JOBS + 1)
        try:
            last: list[_Arrival] = []
            while (batch := _next_batch(sources, scratch)) or last:
                for arrival in _unknown(study, batch):
                    arrival.work = pool.submit(_decode, decoding.store_file, study.pk, arrival.path, arrival.digest)
                _finish(study, last, pool)
                last_scratch.close()
                last_scratch.push(scratch.pop_all())
                yield from (arrival.outcomes for arrival in last)
                last = batch
        finally:
            pool.shutdown(cancel_futures=True)


def import_file(study: Study, path: Path, name: str) -> list[Outcome]:
    """One outcome for each page of the file."""
    (outcomes,) = import_files(study, [(path, name)])
    return outcomes


def refuse_if_too_large(size: int) -> None:
    if size > settings.LIMNER_MAX_IMAGE_BYTES:
        raise InputError(f"The file is larger than the limit of {settings.LIMNER_MAX_IMAGE_BYTES / 1e6:g} MB.")


def _next_batch(sources: Iterator[tuple[Source, str]], scratch: ExitStack) -> list[_Arrival]:
    batch = []
    for source, name in sources:
        batch.append(arrival := _Arrival(as_text(name)))
        try:
            arrival.path = source if isinstance(source, Path) else scratch.enter_context(source())
            arrival.size = arrival.path.stat().st_size
            refuse_if_too_large(arrival.size)
            if not arrival.path.is_file():
                raise InputError("This is not an ordinary file.")
            with arrival.path.open("rb") as file:
                arrival.digest = hashlib.file_digest(file, "sha256").hexdigest()
        except InputError as error:
            arrival.fail(error)
        except OSError as error:
            if disk_is_full(error):
                raise
            arrival.fail(f"The file cannot be opened: {str(error.strerror).lower()}.")
        if len(batch) == BATCH_FILES or sum(arrival.size for arrival in batch) > BATCH_BYTES:
            break
    return batch


def _unknown(study: Study, batch: list[_Arrival], by: str = "sha256") -> list[_Arrival]:
    """Settle what was imported or erased before, with no decoding, and return the rest."""
    if not batch:
        return []
    digests = [arrival.digest for arrival in batch]
    known = {getattr(drawing, by): drawing for drawing in study.drawings.filter(**{f"{by}__in": digests}).order_by()}
    erased = set(study.erased_hashes.filter(sha256__in=digests).values_list("sha256", flat=True))
    for arrival in batch:
        if arrival.digest in known:
            arrival.outcomes = [Outcome(arrival.name, "duplicate", known[arrival.digest])]
        elif arrival.digest in erased:
            arrival.fail(ERASED)
    return [arrival for arrival in batch if not arrival.outcomes]


def _decode(function: Callable[..., Any], *arguments: Any) -> Drawing | int | InputError:
    max_pixels = settings.LIMNER_MAX_MEGAPIXELS * 10**6
    try:
        return files.decoders.call(function, *arguments, max_pixels, seconds=settings.LIMNER_IMAGE_SECONDS)
    except InputError as error:
        return error
    except CrashedError, ChildError:
        return InputError(CRASHED)
    except TooSlowError:
        return InputError(f"The file took more than the limit of {settings.LIMNER_IMAGE_SECONDS} s to decode.")
    except OSError as error:
        if disk_is_full(error):  # No fault of this file, and every later one would meet it too.
            raise
        return InputError(f"The server could not store the file: {str(error.strerror).lower()}.")


def _finish(study: Study, batch: list[_Arrival], pool: ThreadPoolExecutor) -> None:
    decoded: list[tuple[_Arrival, Drawing]] = []
    for arrival in batch:
        result = arrival.work and arrival.work.result()
        if isinstance(result, Drawing):
            decoded.append((arrival, result))
        elif isinstance(result, InputError):
            arrival.fail(result)
        elif isinstance(result, int):
            _register(study, decoded)
            decoded = []
            _import_pages(study, arrival, result, pool)
    _register(study, decoded)


def _import_pages(study: Study, container: _Arrival, count: int, pool: ThreadPoolExecutor) -> None:
    """Each page has its own time limit and is saved soon, so that a long file continues where it was interrupted."""
    for start in range(0, count, BATCH_PAGES):
        pages = []
        for index in range(start, min(start + BATCH_PAGES, count)):
            digest = hashlib.sha256(f"{container.digest} page {index + 1}".encode()).hexdigest()
            pages.append(_Arrival(container.name, digest=digest, page=index + 1 if count > 1 else None, is_page=True))
        for page in _unknown(study, pages, by="origin"):
            page.work = pool.submit(_decode, decoding.store_page, study.pk, container.path, (page.page or 1) - 1)
        _finish(study, pages, pool)
        container.outcomes += [outcome for page in pages for outcome in page.outcomes]


def _register(study: Study, decoded: list[tuple[_Arrival, Drawing]]) -> None:
    if not decoded:
        return
    digests = [drawing.sha256 for _, drawing in decoded]
    with transaction.atomic():
        lock(study)
        known = {drawing.sha256: drawing for drawing in study.drawings.filter(sha256__in=digests).order_by()}
        erased = set(study.erased_hashes.filter(sha256__in=digests).values_list("sha256", flat=True))
        new = []
        for arrival, drawing in decoded:
            if drawing.sha256 in erased:
                files.delete_files(drawing)
                arrival.fail(ERASED)
            elif known.setdefault(drawing.sha256, drawing) is drawing:
                drawing.study, drawing.file_name, drawing.page = study, arrival.name, arrival.page
                drawing.origin = arrival.digest if arrival.is_page else ""
                arrivals.read_name(drawing)
                new.append(drawing)
                arrival.outcomes = [Outcome(arrival.name, "imported", drawing)]
            else:
                arrival.outcomes = [Outcome(arrival.name, "duplicate", known[drawing.sha256])]
        if new:
            _make_codes_unique(study, new)
            Drawing.objects.bulk_create(new)
            arrivals.apply_waiting_rows(study, new)
            arrivals.pair_sides(study, new)
            drawings_changed.send(Drawing, study=study)


def _make_codes_unique(study: Study, new: list[Drawing]) -> None:
    """Among 100,000 random ids, two are alike more than a third of the time."""
    while len(codes := {drawing.code for drawing in new}) < len(new) or study.drawings.filter(code__in=codes).exists():
        for drawing in new:
            drawing.code = new_code()
