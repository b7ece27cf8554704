"""Which models an archive holds. Their fields come from the models themselves, so a new field needs nothing here."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from graphlib import TopologicalSorter
from typing import Any

from django.apps import apps
from django.db.models import Field, Model, QuerySet

from exchange.archive import checks, experiment_checks
from studies.models import Study

FORMAT, VERSION = "limner-study", 1
"""Raise the version when a field is renamed or changes its meaning. A field that is added needs no new version."""
MANIFEST = "study.json"
OF_FINISHED_RUNS = {"run__job__status": "done"}


@dataclass(frozen=True)
class Archived:
    study: str
    """The way from the model to its study."""
    free_form: tuple[str, ...] = ()
    """Its JSON and binary fields. Naming one says that `check` deals with any id, path or code in it."""
    check: Callable[[Any, checks.Restored], None] = lambda row, restored: None
    """Refuses or amends a row from an upload, before it is stored."""
    only: Mapping[str, Any] = field(default_factory=dict)
    withheld: tuple[str, ...] = ()
    """Fields that are neither written nor read, so that a restored row has their defaults."""


ARCHIVED = {
    "studies.LogEntry": Archived("study"),
    "drawings.Drawing": Archived("study", ("stored_edits", "variables"), checks.drawing),
    "drawings.Variable": Archived("study", (), checks.variable),
    "drawings.WaitingRow": Archived("study", ("fields", "variables"), checks.waiting_row),
    "drawings.ErasedHash": Archived("study"),
    "annotation.Item": Archived("study", ("options", "former_options"), checks.item),
    "annotation.Task": Archived("study", ("offers",), checks.task),
    "annotation.Rater": Archived("study"),
    "annotation.Annotation": Archived(
        "task__study", ("marks", "answers", "submitted_marks", "submitted_answers", "independent"), checks.annotation
    ),
    "annotation.Revision": Archived("annotation__task__study", ("difference",)),
    "annotation.QueueEntry": Archived("task__study", ("disputed_items",)),
    "analysis.Run": Archived("study", ("settings", "summary", "cluster_names"), checks.run, {"job__status": "done"}),
    "analysis.StoredSnapshot": Archived("run__study", ("inputs", "result"), checks.snapshot, OF_FINISHED_RUNS),
    "learning.PreferenceItem": Archived("study"),
    "learning.ItemPrediction": Archived("run__study", only=OF_FINISHED_RUNS),
    "learning.Prediction": Archived("run__study", only=OF_FINISHED_RUNS),
    # Plain arrays with no ids, which are checked whenever they are read.
    "learning.TrainedModel": Archived("run__study", ("arrays",), only=OF_FINISHED_RUNS),
    # An experiment comes back closed and under a new link: an archive must not show drawings to the public.
    "experiments.Experiment": Archived(
        "study", ("questions", "classes", "notes"), experiment_checks.experiment, withheld=("token", "open")
    ),
    "experiments.Stimulus": Archived("experiment__study", (), experiment_checks.stimulus),
    "experiments.Participant": Archived(
        "experiment__study", ("replies", "letters"), experiment_checks.participant, {"preview": False}, ("place_until",)
    ),
    "experiments.Trial": Archived(
        "participant__experiment__study", ("options",), experiment_checks.trial, {"participant__preview": False}
    ),
}
LEFT_OUT = {
    "studies.Member": "Accounts belong to a server.",
    "studies.Invitation": "It would let people in.",
    "studies.ApiToken": "It belongs to an account.",
    "studies.Job": "It names code to run. A restored run gets a job that is already done.",
    "studies.Worker": "It belongs to a server.",
    "annotation.Hold": "It belongs to an account, and lapses within the hour.",
    "annotation.Agreement": "It is computed again from the annotations.",
    "analysis.Measurement": "It is measured again from the originals.",
}


def archived_models() -> dict[type[Model], Archived]:
    """With the tables that link two of them, and each after those that it refers to."""
    models = {apps.get_model(label): archived for label, archived in ARCHIVED.items()}
    for model, archived in list(models.items()):
        for link in model._meta.many_to_many:
            through = link.remote_field.through
            if link.related_model in models and through and through._meta.auto_created:
                models[through] = Archived(f"{link.m2m_field_name()}__{archived.study}")
    needs: dict[Any, Any] = {
        model: [f.related_model for f in model._meta.concrete_fields if f.related_model in models.keys() - {model}]
        for model in models
    }
    # A drawing's values are checked against the variables, and an annotation's marks against the items.
    needs[apps.get_model("drawings.Drawing")].append(apps.get_model("drawings.Variable"))
    needs[apps.get_model("annotation.Annotation")].append(apps.get_model("annotation.Item"))
    return {model: models[model] for model in TopologicalSorter(needs).static_order()}


def archived_fields(model: type[Model]) -> list[Field]:
    """A reference to the study, an account or a job is never written, and so never read."""
    archived = ARCHIVED.get(model._meta.label)
    return [
        column
        for column in model._meta.concrete_fields
        if (column.related_model is None or column.related_model._meta.label in ARCHIVED)
        and not (archived and column.name in archived.withheld)
    ]


def study_fields() -> list[Field]:
    return [column for column in archived_fields(Study) if column.name not in ("id", "slug")]


def rows_of(model: type[Model], archived: Archived, study: Study) -> QuerySet:
    return model._base_manager.filter(**{archived.study: study}, **archived.only).order_by("pk")
