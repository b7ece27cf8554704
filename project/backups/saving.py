"""Writing a backup while people work."""

import hashlib
import json
import tempfile
from importlib.metadata import version
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

from django.contrib.sessions.models import Session
from django.core.files.storage import default_storage
from django.db import connection, connections
from django.utils import timezone
from tqdm import tqdm

from drawings.files import original_name
from drawings.models import Drawing
from limner.errors import InputError
from project.backups import DATABASE, FILES, FORMAT, MANIFEST
from project.backups.checking import original_fault, was_erased
from project.backups.databases import COPY, LIVE, copy_rows, sqlite_copy
from project.startup import copy_sqlite


class _ErasedMeanwhileError(Exception):
    pass


def write_backup(path: Path) -> tuple[int, list[str]]:
    """The number of drawings, and those whose images were already spoilt. The file appears only once it is whole."""
    if path.exists():
        raise InputError(f"{path} already exists. Choose another name.")
    if not path.parent.is_dir():  # It is not made, as it may be a disk that failed to mount.
        raise InputError(f"There is no folder {path.parent}.")
    while True:
        with tempfile.TemporaryDirectory(dir=path.parent, prefix=".limner-backup-") as folder:
            try:
                outcome = _write(Path(folder, "backup.zip"), Path(folder, DATABASE))
            except _ErasedMeanwhileError:
                continue  # Its rows are in this copy, and must not outlive it.
            Path(folder, "backup.zip").rename(path)
            return outcome


def _write(path: Path, database: Path) -> tuple[int, list[str]]:
    if connection.vendor == "sqlite":
        copy_sqlite(database)
    faults = []
    with ZipFile(path, "w") as archive:
        with sqlite_copy(database):
            if connection.vendor != "sqlite":
                copy_rows(LIVE, COPY)
            Session.objects.using(COPY).delete()
            # Deleted rows can stay readable in the file, and a session's key would sign its finder in.
            connections[COPY].cursor().execute("VACUUM")
            drawings = Drawing.objects.using(COPY)
            count = drawings.count()
            for drawing in tqdm(drawings.iterator(), total=count, unit=" drawings", disable=None, leave=False):
                name, digest = original_name(drawing), hashlib.sha256()
                try:
                    with default_storage.open(name) as file, archive.open(FILES + name, "w", force_zip64=True) as kept:
                        while chunk := file.read(2**20):
                            digest.update(chunk)
                            kept.write(chunk)
                    if digest.hexdigest() != drawing.sha256:
                        faults.append(original_fault(drawing, "has changed"))
                except FileNotFoundError:
                    if was_erased(drawing):
                        raise _ErasedMeanwhileError from None
                    faults.append(original_fault(drawing, "is missing"))
        archive.write(database, DATABASE, ZIP_DEFLATED, compresslevel=1)
        manifest = {"format": FORMAT, "limner": version("limner"), "made": timezone.now().isoformat()}
        archive.writestr(MANIFEST, json.dumps(manifest))
    return count, faults
