"""Keeping features and runs in step with the drawings."""

from typing import Any

from django.dispatch import receiver

from analysis.measuring import measure_when_quiet
from analysis.models import Run
from analysis.snapshots import Snapshot, forget_loaded
from drawings.models import Drawing
from drawings.signals import drawing_erased, drawings_changed
from studies.models import Study


@receiver(drawings_changed)
def refresh(study: Study, **_: Any) -> None:
    study.runs.filter(drawings_changed=False).update(drawings_changed=True)
    measure_when_quiet(study)


@receiver(drawing_erased)
def forget(drawing: Drawing, **_: Any) -> None:
    runs = Run.objects.filter(study=drawing.study_id, kind="cluster", stored_snapshot__isnull=False)
    # Locked, or one of two erasures at once would write the other's drawing back.
    for run in runs.select_for_update(of=["self"]):
        snapshot = Snapshot.of(run)
        if drawing.pk in snapshot.inputs.ids:
            snapshot.without([drawing.pk]).save(run)
    forget_loaded()
