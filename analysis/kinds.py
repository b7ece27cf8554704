"""Runs of every kind, for launching and listing. The kinds other than `cluster` belong to an app above this one."""

from collections.abc import Mapping
from importlib import import_module
from types import ModuleType
from typing import Any

from analysis import runs
from analysis.models import Run, RunQuerySet
from limner.errors import InputError
from studies.access import Access

KINDS = ("cluster", "classification", "preference")


def _models() -> ModuleType:
    """Named by string, as a job names its task."""
    return import_module("learning.runs")


def launch(access: Access, body: Any) -> Run:
    """Check the body of `POST runs/` and queue the run."""
    if not isinstance(body, Mapping) or "kind" not in body:
        return runs.launch(access, body)
    if body["kind"] in (None, "cluster"):
        return runs.launch(access, {key: value for key, value in body.items() if key != "kind"})
    if body["kind"] not in KINDS:
        raise InputError(f"A run’s kind is one of {', '.join(KINDS)}.", "kind")
    return _models().launch(access, body)


def all_runs(access: Access) -> RunQuerySet:
    """Those that this member may know of."""
    if not access.can_read_results:
        return Run.objects.none()
    return Run.objects.filter(study=access.study).exclude(pk__in=_models().closed_to(access)).select_related("job")


def is_out_of_date(run: Run) -> bool:
    return runs.is_out_of_date(run) if run.kind == "cluster" else _models().is_out_of_date(run)
