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
from tqdm import tqdm

from drawings.files import delete_files, original_name
from drawings.models import Drawing
from limner.errors import InputError
from project.backups import DATABASE, FILES, FORMAT, MANIFEST
from project.backups.checking import find_faults
from project.backups.databases import COPY, LIVE, copy_rows, sqlite_copy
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
        names = {original_name(drawing) for drawing in Drawing.objects.using(COPY).iterator()}
        for name in tqdm(sorted(names), unit=" drawings", disable=None, leave=False):
            if faults and default_storage.exists(name):
                continue  # The copy that is here may be the only whole one.
            try:
                with archive.open(FILES + name) as file:
                    default_storage.save(name, File(file))
            except (KeyError, BadZipFile, zlib.error):
                continue  # It is among the faults.
        replaced = [drawing for drawing in Drawing.objects.iterator() if original_name(drawing) not in names]
        copy_rows(COPY, LIVE)
    for drawing in replaced:
        delete_files(drawing)
    return count, faults
