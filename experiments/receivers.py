"""A class can be one child's id, so its name goes with its last image, or with its variable."""

from collections.abc import Iterable
from typing import Any

from django.dispatch import receiver

from drawings.erasure import ERASED_NAME, without_words
from drawings.models import Drawing, Variable
from drawings.signals import drawing_erased, variable_deleted
from experiments.models import Experiment, Stimulus


@receiver(drawing_erased)
def forget_drawing(drawing: Drawing, **_: Any) -> None:
    for stimulus in Stimulus.objects.filter(first=drawing, second=None):
        experiment = stimulus.experiment
        if not experiment.stimuli.filter(key=stimulus.key).exclude(pk=stimulus.pk).exists():
            _forget_classes(experiment, [stimulus.key])


@receiver(variable_deleted)
def forget_variable(variable: Variable, **_: Any) -> None:
    for experiment in Experiment.objects.filter(study=variable.study_id, variable=variable.key):
        _forget_classes(experiment, range(len(experiment.classes)))


def _forget_classes(experiment: Experiment, places: Iterable[int]) -> None:
    for place in places:
        experiment.name = without_words([experiment.classes[place]], experiment.name)[:200]
        experiment.classes[place] = f"{ERASED_NAME} {place + 1}"
    experiment.save(update_fields=["name", "classes"])
