"""Bring Django and the database up, for the commands that need them."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import django
from django.conf import settings
from django.core.files import locks
from django.core.management import call_command
from django.db import OperationalError, connection
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.loader import MigrationLoader
from django.utils import timezone

from limner.errors import InputError


def start_django() -> None:
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "project.settings")
    os.umask(0o077)
    django.setup()
    from studies.deletion import UPGRADE_COPY

    with _alone():
        executor = MigrationExecutor(connection)
        if from_a_newer_limner(executor.loader):
            raise InputError("A newer Limner has upgraded this database. Install that version again.")
        if executor.migration_plan(executor.loader.graph.leaf_nodes()):
            if connection.vendor == "sqlite" and executor.loader.applied_migrations:
                copy_sqlite(settings.LIMNER_DATA / UPGRADE_COPY.format(f"{timezone.now():%Y%m%d-%H%M%S}"))
            call_command("migrate", verbosity=0, skip_checks=True)


def from_a_newer_limner(loader: MigrationLoader) -> bool:
    return bool(set(loader.applied_migrations) - set(loader.disk_migrations))


@contextmanager
def _alone() -> Iterator[None]:
    """Two commands started together, even on two machines, must not both migrate."""
    with (settings.LIMNER_DATA / "migrate.lock").open("w") as lock:
        locks.lock(lock, locks.LOCK_EX)
        try:
            connection.ensure_connection()
        except OperationalError as error:
            raise InputError(f"The database cannot be reached. Check DATABASE_URL. {error}") from error
        if connection.vendor == "postgresql":
            connection.cursor().execute("SELECT pg_advisory_lock(hashtext('limner migrations'))")
        try:
            yield
        finally:
            connection.close()


def copy_sqlite(path: Path) -> None:
    """A consistent copy of the database, even while others write to it."""
    connection.ensure_connection()
    with closing(sqlite3.connect(path)) as copy:
        connection.connection.backup(copy)


def site_address(host: str = "127.0.0.1", port: int = 8000) -> str:
    return settings.LIMNER_URL or f"http://{host}:{port}"
