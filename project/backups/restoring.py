"""Reading a backup."""

import json
import tempfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from zipfile import BadZipFile, ZipFile

from django.conf import settings
from django.contrib.auth.models import User
from django.core.files import File
from django.core.files.storage import default_storage
from django.db import transaction
from tqdm import tqdm

from drawings.erasure import erase_drawing
from drawings.files import delete_files, original_name
from drawings.models import Drawing, ErasedHash
from limner.errors import InputError
from project.backups import DATABASE, FILES, FORMAT, MANIFEST
from project.backups.checking import find_faults
from project.backups.databases import COPY, LIVE, copy_rows, sqlite_copy
from studies.access import Access
from studies.models import Study


@contextmanager
def _opened(path: Path) -> Iterator[ZipFile]:
    """The archive, with its database open as `COPY`."""
    with ExitStack() as stack:
        folder = stack.enter_context(tempfile.TemporaryDirectory(dir=settings.LIMNER_DATA, prefix=".restoring-"))
        try:
            archive = stack.enter_context(ZipFile(path))
            if json.loads(archive.read(MANIFEST))["format"] > FORMAT:
                raise InputError("This backup was made by a newer Limner. Upgrade this one first.")
            database = Path(archive.extract(DATABASE, folder))
        except (BadZipFile, KeyError, zlib.error) as error:
            raise InputError(f"{path} is damaged, or is not a Limner backup.") from error
        stack.enter_context(sqlite_copy(database))
        yield archive


def check_backup(path: Path) -> tuple[int, list[str]]:
    with _opened(path) as archive:
        return find_faults(COPY, lambda name: archive.open(FILES + name))


def restore(path: Path, *, replace: bool, despite_faults: bool) -> tuple[int, list[str]]:
    """Nothing changes until the backup has been checked, and the rows change last, in one transaction."""
    if not replace and (Study.objects.exists() or User.objects.exists()):
        raise InputError("There are already studies or accounts here. Back them up, then add --replace to lose them.")
    with _opened(path) as archive:
        count, faults = find_faults(COPY, lambda name: archive.open(FILES + name))
        if faults and not despite_faults:
            raise InputError("\n".join([*faults, "Nothing was restored. Add --despite-faults to restore the rest."]))
        erased = set(ErasedHash.objects.values_list("study__slug", "sha256"))
        drawings = Drawing.objects.using(COPY).select_related("study").iterator()
        names = {original_name(each) for each in drawings if (each.study.slug, each.sha256) not in erased}
        for name in tqdm(sorted(names), unit=" drawings", disable=None, leave=False):
            if faults and default_storage.exists(name):
                continue  # The copy that is here may be the only whole one.
            try:
                with archive.open(FILES + name) as file:
                    default_storage.save(name, File(file))
            except KeyError, BadZipFile, zlib.error:
                continue  # It is among the faults.
        replaced = [drawing for drawing in Drawing.objects.iterator() if original_name(drawing) not in names]
        with transaction.atomic():
            copy_rows(COPY, LIVE)
            count -= _erase_again(erased)
    for drawing in replaced:
        delete_files(drawing)
    return count, faults


def _erase_again(erased: set[tuple[str, str]]) -> int:
    """Consent that was withdrawn after the backup stays withdrawn. Gives the number of drawings that go."""
    before, studies = Drawing.objects.count(), Study.objects.in_bulk(field_name="slug")
    for slug, sha256 in erased:
        if study := studies.get(slug):
            if drawing := study.drawings.filter(sha256=sha256).first():
                erase_drawing(Access(study, None), drawing)
            study.erased_hashes.get_or_create(sha256=sha256)
    return before - Drawing.objects.count()
