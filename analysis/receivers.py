"""Keeping features and runs in step with the drawings."""

from typing import Any

from django.dispatch import receiver

from analysis import forgetting
from analysis.measuring import measure_when_quiet
from drawings.models import Drawing
from drawings.signals import drawing_erased, drawings_changed
from studies.models import Study


@receiver(drawings_changed)
def refresh(study: Study, **_: Any) -> None:
    study.runs.filter(drawings_changed=False).update(drawings_changed=True)
    measure_when_quiet(study)


@receiver(drawing_erased)
def forget(drawing: Drawing, **_: Any) -> None:
    forgetting.forget(drawing)
