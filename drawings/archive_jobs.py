"""Importing an uploaded archive in the background."""

import uuid
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import asdict
from datetime import timedelta
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.files import File
from django.core.files.storage import default_storage
from django.utils import timezone

from drawings.archives import open_archive, packed_tables
from drawings.files import decoders
from drawings.intake import CRASHED, Outcome, Source, import_files
from drawings.names import as_text
from drawings.summary import Summary
from limner.errors import InputError
from studies.jobs import queue
from studies.models import Job, Study

TASK = f"{__name__}.import_archive"
# Each part reads the archive's directory again, so there are never very many.
PART_FILES, MOST_PARTS = 25, 100


def start_import(study: Study, path: Path) -> Job:
    """An archive that is damaged or past a limit is refused here, before it is kept."""
    count, tables = decoders.call(_contents, path, seconds=settings.LIMNER_IMAGE_SECONDS)
    if not count:
        raise InputError("The archive holds no images.", "file")
    discard_spent(study)
    with path.open("rb") as file:
        name = default_storage.save(f"{_folder(study)}/{uuid.uuid4().hex}.zip", File(file))
    return queue.enqueue(study, "Importing an archive", TASK, archive=name, count=count, tables=tables)


def discard_spent(study: Study) -> None:
    """Delete the archives that cancelled or failed imports left behind, since they hold copies of drawings."""
    jobs = {job.arguments["archive"]: job for job in study.jobs.filter(task=TASK)}
    with suppress(FileNotFoundError):
        for file in default_storage.listdir(_folder(study))[1]:
            name = f"{_folder(study)}/{file}"
            # One with no job yet may still be on its way in.
            orphaned = name not in jobs and default_storage.get_modified_time(name) < timezone.now() - timedelta(days=1)
            if orphaned or (name in jobs and not jobs[name].unfinished):
                default_storage.delete(name)


def _folder(study: Study) -> str:
    return f"studies/{study.pk}/archives"


def _contents(path: Path) -> tuple[int, list[dict[str, Any]]]:
    """How many images the archive holds, and its tables, which need a preview of their own."""
    with path.open("rb") as file, open_archive(file, limited=True) as images:
        return len(images), packed_tables(file)


def import_archive(job: Job, archive: str, count: int, tables: list[dict[str, Any]]) -> dict[str, Any] | None:
    parts = list(job.parts.order_by("id"))
    if not parts or any(part.status != Job.Status.DONE for part in parts):
        if not default_storage.exists(archive):
            raise InputError("The archive is no longer on the server. Upload it again to continue.")
        step = max(PART_FILES, -(-count // MOST_PARTS))
        ranges = [{"archive": archive, "start": start, "stop": start + step} for start in range(0, count, step)]
        queue.split(job, f"Importing {count:,} files", f"{__name__}.import_part", ranges)
        return None
    default_storage.delete(archive)
    total = asdict(Summary())
    for part in parts:
        for name in total:
            total[name] += (part.result or {})[name]
    # A part that was started again took its own earlier work for duplicates.
    new = job.study.drawings.filter(created__gte=job.created).values_list("id", flat=True)
    imported = len(set(total["drawings"]).intersection(new))
    return total | {"imported": imported, "duplicates": len(total["drawings"]) - imported, "tables_left_out": tables}


def import_part(job: Job, archive: str, start: int, stop: int, crashing: Sequence[int] = ()) -> dict[str, Any]:
    summary = Summary()
    with default_storage.open(archive) as file, open_archive(file, limited=False) as images:
        part = images[start:stop]
        for outcomes in _warily(job, part, crashing) if job.attempts > 1 else import_files(job.study, part):
            summary.add(outcomes)
    return asdict(summary)


def _warily(job: Job, images: list[tuple[Source, str]], crashing: Sequence[int]) -> Iterator[list[Outcome]]:
    """A decoder's crash or hang ends the whole part. Later attempts go file by file, and skip each one to blame."""
    messages = [f"Reading file {number}" for number in range(1, len(images) + 1)]
    if job.message in messages and (blamed := messages.index(job.message)) not in crashing:
        crashing = [*crashing, blamed]
        # Finding one is progress, so it earns the part another attempt.
        job.while_claimed().update(arguments=job.arguments | {"crashing": crashing}, attempts=1)
    for index, (source, name) in enumerate(images):
        if index in crashing:
            yield [Outcome(as_text(name), "failed", reason=CRASHED)]
        else:
            job.report(index / len(images), messages[index])
            yield from import_files(job.study, [(source, name)])
