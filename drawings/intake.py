"""Taking image files in: check, decode in a child process, store, and only then add the row."""

import hashlib
import unicodedata
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from io import BytesIO
from pathlib import Path
from typing import BinaryIO, Literal

from django.conf import settings
from django.core.files import File
from django.core.files.storage import default_storage
from django.db import transaction

from drawings import files
from drawings.models import Drawing
from drawings.signals import drawings_changed
from limner.errors import InputError
from limner.images import inspect_image, read_image, split_pages
from studies.jobs.children import CrashedError, TooSlowError
from studies.models import Study


@dataclass(frozen=True)
class Outcome:
    """What became of one file, or of one page of it."""

    name: str
    status: Literal["imported", "duplicate", "failed"]
    drawing: Drawing | None = None
    reason: str = ""


def import_files(study: Study, named_paths: Iterable[tuple[Path, str]]) -> Iterator[list[Outcome]]:
    """Import files on all cores. Yields each file's outcomes, in order."""
    pool = ThreadPoolExecutor(settings.LIMNER_JOBS + 1)
    known = set(study.drawings.values_list("sha256", flat=True))
    try:
        for name, prepared in pool.map(lambda entry: (entry[1], _prepare(study, entry[0], known)), named_paths):
            yield _register(study, name, prepared)
    finally:
        pool.shutdown(cancel_futures=True)


def import_file(study: Study, path: Path, name: str) -> list[Outcome]:
    """One outcome for each page of the file."""
    return _register(study, name, _prepare(study, path, set()))


def _prepare(study: Study, path: Path, known: set[str]) -> list[Drawing] | InputError:
    try:
        if path.stat().st_size > settings.LIMNER_MAX_IMAGE_BYTES:
            return InputError(f"The file is larger than the limit of {settings.LIMNER_MAX_IMAGE_BYTES / 1e6:g} MB.")
        with path.open("rb") as file:
            sha256 = hashlib.file_digest(file, "sha256").hexdigest()
    except OSError as error:
        return InputError(f"The file cannot be opened: {str(error.strerror).lower()}.")
    if sha256 in known:
        return [Drawing(sha256=sha256)]
    try:
        return files.decoders.call(_store_pages, study.pk, path, sha256, seconds=settings.LIMNER_IMAGE_SECONDS)
    except InputError as error:
        return error
    except CrashedError:
        return InputError("The file crashed the image decoder. Scan or save it again.")
    except TooSlowError:
        return InputError(f"The file took more than the limit of {settings.LIMNER_IMAGE_SECONDS} s to decode.")


def _store_pages(study_id: int, path: Path, sha256: str) -> list[Drawing]:
    max_pixels = settings.LIMNER_MAX_MEGAPIXELS * 10**6
    info = inspect_image(path, max_pixels=max_pixels)
    if info.pages == 1 and info.format != "PDF":
        with path.open("rb") as file:
            return [_store(Drawing(study_id=study_id, sha256=sha256), file, max_pixels)]
    drawings = []
    for page, (data, _) in enumerate(split_pages(path, max_pixels=max_pixels), 1):
        drawing = Drawing(study_id=study_id, sha256=hashlib.sha256(data).hexdigest())
        drawing.page = page if info.pages > 1 else None
        drawings.append(_store(drawing, BytesIO(data), max_pixels))
    return drawings


def _store(drawing: Drawing, file: BinaryIO, max_pixels: int) -> Drawing:
    info = inspect_image(file, max_pixels=max_pixels)
    drawing.format, drawing.width, drawing.height, drawing.dpi = info.format, info.width, info.height, info.dpi
    image = read_image(file, max_pixels=max_pixels)
    default_storage.save(files.original_name(drawing), File(file))
    files.save_rendition(drawing, "thumbnail", files.save_rendition(drawing, "display", image))
    return drawing


def _register(study: Study, name: str, prepared: list[Drawing] | InputError) -> list[Outcome]:
    name = unicodedata.normalize("NFC", name.encode(errors="replace").decode().replace("\0", ""))
    if isinstance(prepared, InputError):
        return [Outcome(name, "failed", reason=str(prepared))]
    outcomes = []
    with transaction.atomic():
        for drawing in prepared:
            facts = {fact: getattr(drawing, fact) for fact in ("page", "format", "width", "height", "dpi")}
            stored, created = study.drawings.get_or_create(sha256=drawing.sha256, defaults={"file_name": name, **facts})
            outcomes.append(Outcome(name, "imported" if created else "duplicate", stored))
        if any(outcome.status == "imported" for outcome in outcomes):
            drawings_changed.send(Drawing, study=study)
    return outcomes
