"""Keeping features and runs in step with the drawings."""

from typing import Any

from django.dispatch import receiver

from analysis import forgetting
from analysis.measuring import measure_when_quiet
from drawings.models import Drawing, Variable
from drawings.signals import drawing_erased, drawings_changed, variable_deleted
from studies.models import Study


@receiver(drawings_changed)
def refresh(study: Study, **_: Any) -> None:
    study.runs.filter(drawings_changed=False).update(drawings_changed=True)
    measure_when_quiet(study)


@receiver(drawing_erased)
def forget_drawing(drawing: Drawing, **_: Any) -> None:
    forgetting.forget_drawing(drawing)


@receiver(variable_deleted)
def forget_variable(variable: Variable, **_: Any) -> None:
    forgetting.forget_variable(variable)
