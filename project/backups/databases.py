"""Moving every row between the live database and a SQLite file."""

import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import batched
from pathlib import Path
from urllib.parse import quote

from django.apps import apps
from django.core.management.color import no_style
from django.db import DEFAULT_DB_ALIAS, connections, models, transaction
from django.db.migrations.loader import MigrationLoader

from limner.errors import InputError
from project.startup import from_a_newer_limner

LIVE, COPY = DEFAULT_DB_ALIAS, "copy"
BATCH = 200
# Sessions and lock-outs belong to a server and not to its data. Limner uses neither groups nor permissions.
PASSING_APPS = ("axes", "contenttypes", "sessions")
PASSING_MODELS = ("studies.Worker",)


def kept_models() -> list[type[models.Model]]:
    return [
        model
        for model in apps.get_models(include_auto_created=True)
        if model._meta.label == "auth.User"
        or not (model._meta.app_label in (*PASSING_APPS, "auth") or model._meta.label in PASSING_MODELS)
    ]


@contextmanager
def sqlite_copy(path: Path) -> Iterator[None]:
    """Open a file as the database `COPY`, creating or upgrading it to today's tables."""
    file = {"ENGINE": "django.db.backends.sqlite3", "NAME": path, "OPTIONS": {}}
    connections.settings[COPY] = {**connections.settings[LIVE], **file}
    try:
        loader = MigrationLoader(connections[COPY])
        if from_a_newer_limner(loader):
            raise InputError("This backup was made by a newer Limner. Upgrade this one first.")
        if set(loader.disk_migrations) - set(loader.applied_migrations):
            # In a process of its own it is the default database, which is all that a data migration can be sure of.
            environment = {**os.environ, "DATABASE_URL": f"sqlite:///{quote(str(path))}"}
            subprocess.run([sys.executable, "-m", "django", "migrate", "-v", "0"], env=environment, check=True)
        yield
    finally:
        connections[COPY].close()
        del connections[COPY], connections.settings[COPY]


def copy_rows(source: str, target: str) -> None:
    """Replace the target's rows by the source's as they were at one moment: all of them, or none."""
    writer, kept = connections[target], kept_models()
    with transaction.atomic(source), transaction.atomic(target), writer.cursor() as cursor:
        if connections[source].vendor == "postgresql":
            connections[source].cursor().execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ")
        # A session names its user by id, which may now be someone else's.
        for model in (*kept, apps.get_model("sessions.Session")):
            cursor.execute(f"DELETE FROM {writer.ops.quote_name(model._meta.db_table)}")
        for model in kept:
            # Plain SQL, because saving a model would give its automatic dates the present time.
            fields = model._meta.concrete_fields
            columns = ", ".join(writer.ops.quote_name(str(field.column)) for field in fields)
            table, slots = writer.ops.quote_name(model._meta.db_table), ", ".join(["%s"] * len(fields))
            rows = model._base_manager.using(source).order_by().values_list(*(field.attname for field in fields))
            size = 1 if any(isinstance(field, models.BinaryField) for field in fields) else BATCH
            for batch in batched(rows.iterator(size), size):
                prepared = [
                    [field.get_db_prep_save(value, writer) for field, value in zip(fields, row, strict=True)]
                    for row in batch
                ]
                cursor.executemany(f"INSERT INTO {table} ({columns}) VALUES ({slots})", prepared)
        for statement in writer.ops.sequence_reset_sql(no_style(), kept):
            cursor.execute(statement)
