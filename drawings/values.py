"""Writing values to drawings."""

import time
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from itertools import batched
from typing import Any

from django.db import connection, transaction

from drawings.models import Drawing, WaitingRow
from studies.models import Study

DESCRIPTION = ("country", "sex", "age_months", "age_span", "context", "publishable", "variables")
BATCH = 500
LONGEST_PAUSE = 0.11  # SQLite's writers look at least every 0.1 s.


def lock(study: Study) -> None:
    """Make changes to one study's drawings take turns, until the transaction ends."""
    if connection.features.has_select_for_update:  # On SQLite, all writing transactions take turns.
        list(Study.objects.select_for_update(no_key=True).filter(pk=study.pk).values_list("pk"))


@contextmanager
def turn(study: Study) -> Iterator[None]:
    """A transaction under `lock` for one batch of a long change, after which annotators' saves get in."""
    with transaction.atomic():
        lock(study)
        began = time.monotonic()
        yield
    # SQLite has no queue: a writer that waits only gets in if the lock is free when it next looks.
    if connection.vendor == "sqlite" and not connection.in_atomic_block:
        time.sleep(min(time.monotonic() - began, LONGEST_PAUSE))


def known_values(values: Mapping[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
    """The fields and the variables that a row or a name gives. An empty cell gives nothing, and so erases nothing."""
    fields = {name: value for name, value in values.items() if value is not None}
    variables = {key: value for key, value in fields.pop("variables", {}).items() if value is not None}
    if age := fields.pop("age", None):
        fields |= {"age_months": age.months, "age_span": age.span}
    return fields, variables


def assign(drawing: Drawing, fields: Mapping[str, Any], variables: Mapping[str, Any]) -> bool:
    """A variable given as None is removed. Returns whether anything changed."""
    merged = {key: value for key, value in {**drawing.variables, **variables}.items() if value is not None}
    changes = {
        name: value for name, value in {**fields, "variables": merged}.items() if getattr(drawing, name) != value
    }
    for name, value in changes.items():
        setattr(drawing, name, value)
    return bool(changes)


def save_all(model: type[Drawing] | type[WaitingRow], rows: Iterable[Any], fields: Iterable[str]) -> None:
    """Update rows that were read under `lock`. An upsert is some twenty times faster than `bulk_update`."""
    model.objects.bulk_create(rows, BATCH, update_conflicts=True, update_fields=list(fields), unique_fields=["id"])


def in_batches[T](rows: Iterable[T]) -> Iterator[tuple[T, ...]]:
    """As many as one `turn` should change."""
    return batched(rows, BATCH)
