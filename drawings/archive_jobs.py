"""Importing an uploaded archive in the background."""

import uuid
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import asdict
from datetime import timedelta
from pathlib import Path, PurePosixPath
from typing import Any

from django.conf import settings
from django.core.files import File
from django.core.files.storage import default_storage
from django.utils import timezone

from drawings.archives import open_archive
from drawings.files import decoders
from drawings.intake import CRASHED, Outcome, Source, import_files
from drawings.names import as_text
from drawings.summary import Summary
from limner.errors import InputError
from limner.images import is_image_name
from studies.jobs import queue
from studies.models import Job, Study

TASK = f"{__name__}.import_archive"
TABLES = (".csv", ".tsv", ".xls", ".xlsx", ".xlsm", ".ods")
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


def _contents(path: Path) -> tuple[int, int]:
    """How many images the archive holds, and how many tables, which need a preview of their own."""
    with path.open("rb") as file, open_archive(file, limited=True, wanted=bool) as entries:
        names = [PurePosixPath(name) for _, name in entries]
    tables = [name for name in names if name.suffix.lower() in TABLES and is_image_name(name.with_suffix(".png"))]
    return sum(map(is_image_name, names)), len(tables)


def import_archive(job: Job, archive: str, count: int, tables: int) -> dict[str, Any] | None:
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
    return total | {"tables_left_out": tables}


def import_part(job: Job, archive: str, start: int, stop: int) -> dict[str, Any]:
    summary = Summary()
    with default_storage.open(archive) as file, open_archive(file, limited=False) as images:
        part = images[start:stop]
        for outcomes in _warily(job, part) if job.attempts > 1 else import_files(job.study, part):
            summary.add(outcomes)
    return asdict(summary)


def _warily(job: Job, images: list[tuple[Source, str]]) -> Iterator[list[Outcome]]:
    """A decoder's crash ends the whole part. The second attempt finds the file to blame, and the third skips it."""
    for number, (source, name) in enumerate(images, 1):
        if job.message == (message := f"Reading file {number}"):
            yield [Outcome(as_text(name), "failed", reason=CRASHED)]
        else:
            job.report(number / len(images), message)
            yield from import_files(job.study, [(source, name)])
