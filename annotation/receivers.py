"""What annotation does when a study or its drawings change."""

from typing import Any

from django.dispatch import receiver

from annotation.entries import mark_stale
from annotation.models import Agreement
from annotation.starter import add_starter
from drawings.models import Drawing
from drawings.signals import drawing_erased, drawings_changed
from studies.models import Study
from studies.signals import study_created


@receiver(study_created)
def start_study(study: Study, **_: Any) -> None:
    add_starter(study)


@receiver(drawings_changed)
def follow_drawings(study: Study, **_: Any) -> None:
    mark_stale(study.pk)


@receiver(drawing_erased)
def forget_drawing(drawing: Drawing, **_: Any) -> None:
    mark_stale(drawing.study_id)
    Agreement.objects.filter(task__in=drawing.annotations.values("task")).delete()
