"""What a finished run predicted."""

from collections.abc import Mapping

from django.db.models import F, Q

from analysis.models import Run
from learning.models import Prediction, PredictionQuerySet
from limner.errors import InputError
from studies.access import Access

_HELD_OUT = Q(actual__isnull=False)
SHOWN = {"all": Q(), "held-out": _HELD_OUT, "mistakes": _HELD_OUT & ~Q(actual=F("predicted")), "new": ~_HELD_OUT}


def held_out(run: Run) -> dict[int, str]:
    """For each drawing of a classification run, the class that it was given by a model that had not seen it."""
    classes = run.summary["classes"] if run.summary else []
    rows = run.predictions.exclude(actual=None).values_list("drawing", "predicted")
    return {drawing: classes[predicted] for drawing, predicted in rows}


def held_out_choices(run: Run) -> dict[int, int]:
    """For each item of a preference run, the id of the drawing that was chosen by a model that had not seen it."""
    return {row.item_id: row.drawing_ids[row.chosen] for row in run.item_predictions.all() if row.item_id}


def selected(access: Access, run: Run, query: Mapping[str, str]) -> PredictionQuerySet:
    """A classification run's rows, most confident first, narrowed by `show`, `actual` and `predicted`."""
    show, classes = query.get("show") or "all", run.summary.get("classes", []) if run.summary else []
    if show not in SHOWN:
        raise InputError(f"“show” is one of {', '.join(SHOWN)}.", "show")
    rows = Prediction.objects.visible_to(access).filter(SHOWN[show], run=run).select_related("drawing")
    for side in filter(query.get, ("actual", "predicted")):
        if query[side] not in classes:
            raise InputError(f"This run has no class “{query[side]}”.", side)
        rows = rows.filter(**{side: classes.index(query[side])})
    return rows
