"""An erased drawing takes with it every model that learnt from it. Its own rows go by their foreign keys."""

from typing import Any

from django.dispatch import receiver

from drawings.models import Drawing
from drawings.signals import drawing_erased
from learning.models import Prediction, TrainedModel


@receiver(drawing_erased)
def forget(drawing: Drawing, **_: Any) -> None:
    for row in Prediction.objects.filter(drawing=drawing).exclude(actual=None).select_related("run"):
        TrainedModel.objects.filter(run=row.run).delete()
        if summary := row.run.summary:
            summary["confusion"][row.actual][row.predicted] -= 1
            row.run.save(update_fields=["summary"])
