"""Deleting for good."""

import logging
import time
from contextlib import suppress

from django.conf import settings
from django.core.files.storage import default_storage
from django.db import connection, transaction

from limner.errors import InputError
from studies.models import Study

logger = logging.getLogger(__name__)
PATIENCE_SECONDS, PAUSE_SECONDS = 60, 0.2
UPGRADE_COPY = "before-upgrade-{}.sqlite3"


@transaction.atomic
def delete_study(study: Study, confirmation: str) -> None:
    """Remove every row and file of the study. `confirmation` must repeat its short name."""
    if confirmation != study.slug:
        raise InputError(f"To delete the study, confirm with its short name: {study.slug}", "confirm")
    folder = f"studies/{study.pk}"
    study.delete()
    # Before the commit, so that a failure leaves a study to delete again, and never files that nothing lists.
    delete_folder(folder)
    transaction.on_commit(purge_free_space)


def delete_folder(folder: str) -> None:
    with suppress(FileNotFoundError):
        folders, files = default_storage.listdir(folder)
        for name in folders:
            delete_folder(f"{folder}/{name}")
        for name in files:
            default_storage.delete(f"{folder}/{name}")


def purge_free_space() -> None:
    """SQLite leaves deleted text in its free pages and its log until both are rewritten, and in its old copies."""
    for copy in settings.LIMNER_DATA.glob(UPGRADE_COPY.format("*") + "*"):  # with their own logs
        copy.unlink(missing_ok=True)
    if connection.vendor != "sqlite" or connection.in_atomic_block:
        return
    with connection.cursor() as cursor:
        cursor.execute("VACUUM")
        # Emptying the log must wait for readers, such as a long export. Were SQLite to wait, it would block all saves.
        (usual,) = cursor.execute("PRAGMA busy_timeout").fetchone()
        cursor.execute("PRAGMA busy_timeout=20")
        try:
            deadline = time.monotonic() + PATIENCE_SECONDS
            while cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]:
                if time.monotonic() > deadline:
                    logger.warning("The database was in use, so deleted text stays in its files until it is rewritten.")
                    break
                time.sleep(PAUSE_SECONDS)
        finally:
            cursor.execute(f"PRAGMA busy_timeout={usual}")
