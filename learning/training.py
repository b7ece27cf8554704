"""The jobs that compute classification and preference runs."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from django.db import transaction
from django.db.models import Q

from analysis import measuring
from analysis.features import read_features
from analysis.models import Run
from analysis.runs import chosen_drawings
from drawings.models import Drawing
from drawings.values import lock
from learning.models import PLACES, ItemPrediction, Prediction, PreferenceItem, TrainedModel
from learning.runs import fingerprint, target_label
from learning.targets import read_labels, read_units
from limner.errors import InputError
from limner.learning import Settings, classify, learn_preference
from limner.learning.preference import Item
from limner.learning.wording import headline
from studies.models import Job


def classification(job: Job) -> None:
    run, study = job.run, job.study
    settings = Settings.parse(run.settings)
    # The everyday blocks give the paper tone, and help to find duplicates.
    chosen, blocks = chosen_drawings(study, settings.filter), [*settings.blocks, *measuring.EVERYDAY]
    if measuring.measure_first(job, chosen, blocks, settings.recipe):
        return
    _begin(job)
    name = target_label(study, settings.target)
    features = read_features(study, chosen, blocks, settings.recipe)
    labels, order = read_labels(study, chosen, settings.target)
    sizes = {pk: size for pk, *size in chosen.values_list("id", "width", "height", "dpi")}
    scans = np.array([sizes.get(pk, [None] * 3) for pk in features.ids], float).reshape(-1, 3)
    result = classify(
        features.table,
        [labels.get(pk) for pk in features.ids],
        settings,
        order=order,
        units=read_units(study, features.ids, settings.target),
        scanner=[*scans.T, features.table.columns["paper_tone"]],
        excluded=features.excluded(settings.blocks),
        progress=job.report,
    )
    ids = [features.ids[row] for row in result.rows]
    rows = [
        Prediction(run=run, drawing_id=pk, actual=actual, predicted=int(found.argmax()), confidence=float(found.max()))
        for pk, actual, found in zip(ids, result.actual.tolist(), result.probabilities, strict=True)
    ]
    with transaction.atomic():
        if _conclude(job, ids, result.summary() | {"target": name}):
            run.predictions.all().delete()
            Prediction.objects.bulk_create(rows, batch_size=2000)
            TrainedModel(run=run, arrays=result.model.to_bytes()).save()


def preference(job: Job) -> None:
    run, study = job.run, job.study
    settings, usable = Settings.parse(run.settings), PreferenceItem.objects.filter(study=study).usable()
    shown = Drawing.objects.filter(Q(*(("pk__in", usable.values(place)) for place in PLACES), _connector=Q.OR))
    if measuring.measure_first(job, shown, settings.blocks, settings.recipe):
        return
    _begin(job)
    features = read_features(study, shown, settings.blocks, settings.recipe)
    row_of = {pk: row for row, pk in enumerate(features.ids)}
    items = [item for item in usable if row_of.keys() >= set(item.drawing_ids)]
    result = learn_preference(
        features.table,
        [Item([row_of[pk] for pk in item.drawing_ids], item.key, item.principle) for item in items],
        settings,
        units=read_units(study, features.ids, ""),
        progress=job.report,
    )
    used, copied = [items[index] for index in result.used], ("first_id", "second_id", "third_id", "key", "principle")
    summary = result.summary() | {"synthetic": sum(item.synthetic for item in used)}
    with transaction.atomic():
        if _conclude(job, (pk for item in used for pk in item.drawing_ids), summary):
            present = set(study.preference_items.values_list("id", flat=True))
            run.item_predictions.all().delete()
            ItemPrediction.objects.bulk_create(
                ItemPrediction(
                    run=run,
                    item=item if item.pk in present else None,
                    chosen=chosen,
                    confidence=confidence,
                    **{name: getattr(item, name) for name in copied},
                )
                for item, chosen, confidence in zip(used, result.chosen.tolist(), result.confidence, strict=True)
            )


def _begin(job: Job) -> None:
    job.report(0, "Reading the features")
    Run.objects.filter(pk=job.run.pk).update(drawings_changed=False, fingerprint=fingerprint(job.run))


def _conclude(job: Job, drawing_ids: Iterable[int], summary: dict[str, Any]) -> bool:
    """Store the summary, if the job is still wanted. No drawing can be erased until the transaction ends."""
    lock(job.study)
    if not job.while_claimed().exists():
        return False
    if not set(drawing_ids) <= set(job.study.drawings.values_list("id", flat=True)):
        raise InputError("A drawing was erased while the model learnt from it, so nothing was kept. Launch it again.")
    job.run.refresh_from_db(fields=["settings"])  # An erasure may have taken a child's id out of them.
    summary |= {"headline": headline(summary), "settings": job.run.settings}
    Run.objects.filter(pk=job.run.pk).update(summary=summary)
    return True
