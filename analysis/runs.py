"""Launching a clustering run, and the job that computes it."""

import hashlib
import json
import re
from collections.abc import Mapping
from importlib.metadata import version
from typing import Any

import numpy as np
from django.db import transaction
from django.db.models import Count, Max

from analysis import marked, measuring
from analysis.features import DESCRIPTIVE, read_features
from analysis.models import Run
from analysis.snapshots import Inputs, Snapshot
from annotation.models import Annotation
from drawings.models import Drawing, DrawingQuerySet
from drawings.values import lock
from drawings.variables import filter_drawings, read_variables, variables_for
from limner.blocks import BLOCKS
from limner.clustering import RunSettings, cluster
from limner.clustering.settings import LONGEST_NAME
from limner.errors import InputError
from studies.access import Access
from studies.jobs import queue
from studies.models import Job, Study

OUTSIDE_FILTER = "Outside the filter"
SUBSET = " (subset)"


@transaction.atomic
def launch(access: Access, body: Any) -> Run:
    """Check the body of `POST runs/` and queue the run."""
    settings = checked_settings(access.study, body)
    name = settings.name or ", ".join(BLOCKS[block].label.lower() for block in settings.blocks).capitalize()
    return start(access, "cluster", name, settings.as_dict(), "analysis.runs.compute")


def start(access: Access, kind: str, name: str, settings: dict[str, Any], task: str) -> Run:
    """Call this in a transaction, so that the job never starts without its run."""
    return access.study.runs.create(
        job=queue.enqueue(access.study, name, task),
        kind=kind,
        name=name,
        settings=settings,
        software=version("limner"),
        launched_by=access.user.username if access.user else "",
    )


def checked_settings(study: Study, body: Any) -> RunSettings:
    # PostgreSQL cannot store a NUL, and a lone surrogate cannot be encoded.
    if re.search("[\0\ud800-\udfff]", json.dumps(body, ensure_ascii=False, default=str).replace("\\u0000", "\0")):
        raise InputError("The settings hold a character that is not text.")
    settings = RunSettings.parse(body)
    for block in settings.blocks:
        BLOCKS[block].require()
    chosen_drawings(study, settings.filter)
    if not marked.scheme_of(study, settings.subject).subjects and {"position", "figure"} & set(settings.blocks):
        raise InputError("No item of the codebook marks the main figure. Choose a box item to use.", "subject")
    return settings


def launch_again(access: Access, run: Run, narrower: dict[str, list[Any]]) -> Run:
    """The same settings on the drawings as they are now, with any further filter."""
    if not all(narrower.values()):
        raise InputError("No drawing passes these filters.")
    name = f"{run.name.removesuffix(SUBSET)[: LONGEST_NAME - len(SUBSET)]}{SUBSET}" if narrower else run.name
    return launch(access, run.settings | {"name": name, "filter": run.settings["filter"] | narrower})


def filter_for(access: Access, conditions: dict[str, Any]) -> dict[str, Any]:
    """A run's filter as this member may see it. A viewer learns only that some closed variable was used."""
    known = {variable.key for variable in variables_for(access)} if conditions and not access.is_lead else conditions
    shown = {key: values for key, values in conditions.items() if key in known}
    return shown if len(shown) == len(conditions) else shown | {"another variable": []}


def error_for(access: Access, run: Run) -> str:
    """The reason can quote variables that are closed to viewers."""
    return run.job.error if access.is_lead or not run.job.error else "The study’s leads can see why it failed."


@transaction.atomic
def rename(run: Run, name: str) -> None:
    run.name = run.job.label = name
    run.save(update_fields=["name"])
    run.job.save(update_fields=["label"])


@transaction.atomic
def name_cluster(run: Run, clusters: int, label: int, name: str) -> None:
    """An empty name takes it away. Each number of clusters has names of its own."""
    run = Run.objects.select_for_update().get(pk=run.pk)
    names = run.names_of_clusters(clusters) | {label: name}
    run.cluster_names[str(clusters)] = {str(number): given for number, given in names.items() if given}
    run.save(update_fields=["cluster_names"])


def chosen_drawings(study: Study, conditions: Mapping[str, Any]) -> DrawingQuerySet:
    return filter_drawings(Access(study, None), Drawing.objects.filter(study=study).in_analysis(), conditions)


def compute(job: Job) -> None:
    run, study = job.run, job.study
    settings = RunSettings.parse(run.settings)
    chosen = chosen_drawings(study, settings.filter)
    # For `Snapshot.described`. They are usually stored already.
    described = measuring.EVERYDAY if any(BLOCKS[name].on_request for name in settings.blocks) else ()
    if measuring.measure_first(job, chosen, [*settings.blocks, *described], settings.recipe):
        return
    job.report(0, "Reading the features")
    Run.objects.filter(pk=run.pk).update(drawings_changed=False, fingerprint=fingerprint(run))
    inputs, excluded = read_inputs(study, settings)
    result = cluster(inputs.table, settings, excluded=excluded, progress=job.report)
    with transaction.atomic():
        lock(study)
        if job.while_claimed().exists():
            erased = set(inputs.ids.tolist()) - set(study.drawings.values_list("id", flat=True))
            deleted = inputs.variables.keys() - {variable.key for variable in variables_for(Access(study, None))}
            Snapshot(inputs, result).without(erased).without_variables(deleted).save(run)


def read_inputs(study: Study, settings: RunSettings) -> tuple[Inputs, dict[int, str]]:
    """All the study's drawings, and the rows that cannot be in the run, with reasons."""
    drawings = Drawing.objects.filter(study=study).fronts()
    features = read_features(study, drawings, {*DESCRIPTIVE, *settings.blocks}, settings.recipe, settings.subject)
    # Drawings may come and go between queries, so everything is lined up by id.
    known = read_variables(study, drawings, variables_for(Access(study, None)))
    row_of = {pk: row for row, pk in enumerate(known.pop("id"))}
    variables = {
        key: [values[row_of[pk]] if pk in row_of else None for pk in features.ids] for key, values in known.items()
    }
    chosen = set(chosen_drawings(study, settings.filter).values_list("id", flat=True))
    set_aside = set(drawings.exclude(exclusion="").values_list("id", flat=True))
    excluded = features.excluded(settings.blocks) | {
        row: "Excluded by a lead" if pk in set_aside else OUTSIDE_FILTER
        for row, pk in enumerate(features.ids)
        if pk not in chosen
    }
    return Inputs(np.array(features.ids, np.int64), features.table, variables), excluded


def fingerprint(run: Run) -> str:
    """Changes when a method, the age groups, or the annotations and codebook that the run uses do."""
    blocks = [BLOCKS[name] for name in sorted(run.settings["blocks"]) if name in BLOCKS]
    inputs: list[Any] = [[(block.name, block.version, block.model()) for block in blocks], run.study.age_boundaries]
    if any(block.name in marked.MARK_BLOCKS for block in blocks):
        submitted = Annotation.objects.filter(task__study=run.study).submitted()
        inputs += [marked.scheme_of(run.study), submitted.aggregate(Count("id"), Max("last_submitted"))]
    return hashlib.sha256(repr(inputs).encode()).hexdigest()


def is_out_of_date(run: Run) -> bool:
    return run.job.status == Job.Status.DONE and (run.drawings_changed or run.fingerprint != fingerprint(run))


@transaction.atomic
def delete_run(run: Run) -> None:
    job = run.job
    run.delete()
    job.delete()
