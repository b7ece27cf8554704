"""A model goes with any drawing that it learnt from, and a run with the variable that it predicted."""

from typing import Any

from django.dispatch import receiver

from analysis.runs import delete_run
from drawings.erasure import ERASED_NAME
from drawings.models import Drawing, Variable
from drawings.signals import drawing_erased, variable_deleted
from learning.models import Prediction, TrainedModel


@receiver(drawing_erased)
def forget_drawing(drawing: Drawing, **_: Any) -> None:
    """Its own rows go by their foreign keys."""
    for row in Prediction.objects.filter(drawing=drawing).exclude(actual=None).select_related("run"):
        TrainedModel.objects.filter(run=row.run).delete()
        if (summary := row.run.summary) and row.actual is not None:
            summary["confusion"][row.actual][row.predicted] -= 1
            # A class can be one child's id, so its name goes with its last drawing.
            if not any(summary["confusion"][row.actual]):
                summary["classes"][row.actual] = f"{ERASED_NAME} {row.actual + 1}"
            row.run.save(update_fields=["summary"])


@receiver(variable_deleted)
def forget_variable(variable: Variable, **_: Any) -> None:
    """Such a run holds every drawing's value, as its true class."""
    for run in variable.study.runs.filter(settings__target=variable.key):
        delete_run(run)
