"""An erased drawing takes with it every model that learnt from it. Its own rows go by their foreign keys."""

from typing import Any

from django.dispatch import receiver

from analysis.models import Run
from drawings.erasure import ERASED_NAME
from drawings.models import Drawing
from drawings.signals import drawing_erased
from learning.models import Prediction, TrainedModel


@receiver(drawing_erased)
def forget(drawing: Drawing, **_: Any) -> None:
    for row in Prediction.objects.filter(drawing=drawing).exclude(actual=None).select_related("run"):
        TrainedModel.objects.filter(run=row.run).delete()
        if (summary := row.run.summary) and row.actual is not None:
            summary["confusion"][row.actual][row.predicted] -= 1
            if not any(summary["confusion"][row.actual]):
                _forget_class(row.run, summary, row.actual)
            row.run.save(update_fields=["summary", "settings"])


def _forget_class(run: Run, summary: dict[str, Any], place: int) -> None:
    """A class can be one child's id, so its name goes with its last drawing."""
    name, summary["classes"][place] = summary["classes"][place], f"{ERASED_NAME} {place + 1}"
    chosen = [summary["classes"][place] if each == name else each for each in run.settings.get("classes", [])]
    run.settings = summary["settings"] = run.settings | {"classes": chosen}
