"""Is everything that was stored still there, and whole?"""

import hashlib
import zlib
from collections.abc import Callable
from typing import IO
from zipfile import BadZipFile

from django.db import IntegrityError, connections, transaction
from tqdm import tqdm

from drawings.files import original_name
from drawings.models import Drawing
from drawings.values import lock
from project.backups.databases import LIVE


def find_faults(database: str, open_file: Callable[[str], IO[bytes]]) -> tuple[int, list[str]]:
    """The number of drawings checked, and what is wrong."""
    connection, faults = connections[database], []
    if connection.vendor == "sqlite":
        with connection.cursor() as cursor:
            cursor.execute("PRAGMA integrity_check")
            faults += [f"The database is damaged: {finding}" for (finding,) in cursor.fetchall() if finding != "ok"]
    try:
        connection.check_constraints()
    except IntegrityError as error:
        faults.append(f"The database is damaged: {error}")
    drawings = list(Drawing.objects.using(database).select_related("study").only("study", "code", "sha256", "format"))
    for drawing in tqdm(drawings, unit=" drawings", disable=None, leave=False):
        try:
            with open_file(original_name(drawing)) as file:
                digest = hashlib.sha256()
                while chunk := file.read(2**20):
                    digest.update(chunk)
            if digest.hexdigest() != drawing.sha256:
                faults.append(original_fault(drawing, "has changed"))
        except FileNotFoundError, KeyError:
            if database != LIVE or not was_erased(drawing):
                faults.append(original_fault(drawing, "is missing"))
        except BadZipFile, zlib.error:
            faults.append(original_fault(drawing, "is damaged"))
    return len(drawings), faults


@transaction.atomic
def was_erased(drawing: Drawing) -> bool:
    """An erasure deletes files before it commits, so wait for one that is under way."""
    lock(drawing.study)
    return not Drawing.objects.filter(pk=drawing.pk).exists()


def original_fault(drawing: Drawing, problem: str) -> str:
    return f"The image of drawing {drawing.code} in the study “{drawing.study.slug}” {problem}."
