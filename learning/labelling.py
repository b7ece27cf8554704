"""Having a trained model label the drawings that it has not learnt from."""

from django.db import transaction
from django.db.models import Exists, OuterRef

from analysis import measuring
from analysis.features import read_features
from analysis.models import Run
from drawings.models import Drawing
from drawings.values import lock
from learning.models import Prediction, TrainedModel
from limner.errors import InputError
from limner.learning import Model, Settings
from studies.jobs import queue
from studies.models import Job


def _model_of(run_id: int) -> TrainedModel:
    if trained := TrainedModel.objects.filter(run=run_id).defer("arrays").first():
        return trained
    raise InputError("This run has no trained model. A model is deleted when a drawing that it learnt from is erased.")


@transaction.atomic
def request_labels(run: Run) -> Job:
    lock(run.study)
    trained = _model_of(run.pk)
    if not (trained.labelling and trained.labelling.unfinished):
        trained.labelling = queue.enqueue(run.study, "Labelling new drawings", "learning.labelling.label", run=run.pk)
        trained.save(update_fields=["labelling"])
    return trained.labelling


def label(job: Job, run: int) -> None:
    trained, study = _model_of(run), job.study
    settings, rows = Settings.parse(trained.run.settings), Prediction.objects.filter(run=run)
    seen = rows.filter(drawing=OuterRef("pk")).exclude(actual=None)
    others = Drawing.objects.filter(study=study).in_analysis().filter(~Exists(seen))
    if measuring.measure_first(job, others, settings.blocks, settings.recipe):
        return
    model, features = (
        Model.from_bytes(bytes(trained.arrays)),
        read_features(study, others, settings.blocks, settings.recipe),
    )
    guesses = model.predict(features.table) if features.ids else {}
    with transaction.atomic():
        lock(study)
        _model_of(run)
        if job.while_claimed().exists():
            present = set(others.values_list("id", flat=True))
            rows.filter(actual=None).delete()
            Prediction.objects.bulk_create(
                Prediction(
                    run_id=run, drawing_id=features.ids[row], predicted=model.classes.index(name), confidence=sure
                )
                for row, (name, sure) in guesses.items()
                if features.ids[row] in present
            )
