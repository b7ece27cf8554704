"""What a lead does to an experiment."""

from typing import Any

from django.conf import settings
from django.db import transaction
from django.http import HttpRequest
from django.shortcuts import get_object_or_404
from django.urls import reverse

from drawings.values import lock
from experiments import places, questions
from experiments.models import Experiment, Stimulus
from experiments.pools import attribution_pool, design_pool
from experiments.taking import trial_pools
from limner.errors import InputError
from studies.access import Access

LONGEST_CONSENT = 20_000


def create(access: Access, wanted: dict[str, Any]) -> Experiment:
    experiment = Experiment(
        study=access.study,
        kind=wanted["kind"],
        name=wanted["name"],
        consent=_lines(wanted["consent"]),
        questions=questions.checked(wanted.get("questions", questions.STANDARD)),
        cap=wanted.get("cap"),
        synthetic=access.study.synthetic,
    )
    stimuli = (attribution_pool if experiment.is_attribution else design_pool)(access, experiment, wanted)
    with transaction.atomic():
        lock(access.study)
        present = set(access.study.drawings.values_list("id", flat=True))
        experiment.save()
        for stimulus in stimuli:
            stimulus.experiment = experiment
        Stimulus.objects.bulk_create(stimulus for stimulus in stimuli if present.issuperset(stimulus.drawing_ids))
        return change(access, experiment, {"open": wanted.get("open", False)})


@transaction.atomic
def change(access: Access, experiment: Experiment, changes: dict[str, Any]) -> Experiment:
    """Of `name`, `consent`, `questions`, `cap` and `open`."""
    experiment = get_object_or_404(Experiment.objects.select_for_update(), pk=experiment.pk)
    tidy: dict[str, Any] = {"consent": _lines, "questions": questions.checked}
    changes = {name: tidy[name](value) if name in tidy else value for name, value in changes.items()}
    changes = {name: value for name, value in changes.items() if value != getattr(experiment, name)}
    if (fixed := changes.keys() & tidy.keys()) and experiment.participants.filter(preview=False).exists():
        raise InputError("People have already seen this, so it cannot change. Make a new experiment.", min(fixed))
    if changes.get("open") and not trial_pools(experiment):
        raise InputError("Too many of its images are no longer publishable. Make a new experiment.", "open")
    for name, value in changes.items():
        setattr(experiment, name, value)
    experiment.save()
    if "open" in changes:
        access.log("experiment", f"Experiment {experiment.pk} was {'opened' if experiment.open else 'closed'}")
    return experiment


def _lines(text: str) -> str:
    """A browser sends other line ends than the API, which must not count as a change."""
    return "\n".join(text.splitlines())


@transaction.atomic
def delete(access: Access, experiment: Experiment) -> None:
    access.log("experiment", f"Experiment {experiment.pk} was deleted, with its answers")
    experiment.delete()
    places.purge_soon(access.study)


@transaction.atomic
def remove_participant(access: Access, experiment: Experiment, code: str) -> None:
    """For someone who withdraws by telling the lead their id."""
    places.withdraw(get_object_or_404(experiment.participants.select_for_update(), code=code))
    access.log("erasure", f"A participant’s answers were deleted from experiment {experiment.pk}")


def link(request: HttpRequest, experiment: Experiment) -> str:
    path = reverse("take", args=[experiment.token])
    return settings.LIMNER_URL + path if settings.LIMNER_URL else request.build_absolute_uri(path)
