"""Bring Django and the database up, for the commands that need them."""

import os
import sqlite3
from contextlib import closing

import django
from django.conf import settings
from django.core.files import locks
from django.core.management import call_command
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from django.utils import timezone


def start_django() -> None:
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "project.settings")
    os.umask(0o077)
    django.setup()
    # Two commands started together must not both migrate.
    with (settings.LIMNER_DATA / "migrate.lock").open("w") as lock:
        locks.lock(lock, locks.LOCK_EX)
        executor = MigrationExecutor(connection)
        if executor.migration_plan(executor.loader.graph.leaf_nodes()):
            if connection.vendor == "sqlite" and executor.loader.applied_migrations:
                _copy_database_aside()
            call_command("migrate", verbosity=0, skip_checks=True)


def _copy_database_aside() -> None:
    path = settings.LIMNER_DATA / f"before-upgrade-{timezone.now():%Y%m%d-%H%M%S}.sqlite3"
    with closing(sqlite3.connect(path)) as copy:
        connection.connection.backup(copy)


def site_address(host: str = "127.0.0.1", port: int = 8000) -> str:
    return settings.LIMNER_URL or f"http://{host}:{port}"
