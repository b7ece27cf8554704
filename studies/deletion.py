"""Deleting for good."""

from contextlib import suppress

from django.core.files.storage import default_storage
from django.db import connection, transaction

from limner.errors import InputError
from studies.models import Study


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
    """SQLite leaves deleted text in its free pages and its log until both are rewritten."""
    if connection.vendor == "sqlite" and not connection.in_atomic_block:
        with connection.cursor() as cursor:
            cursor.execute("VACUUM")
            cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)")
