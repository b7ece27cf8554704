"""Launching classification and preference runs, and who may know of them. `analysis.kinds` calls this module."""

import hashlib
from collections.abc import Mapping
from typing import Any

from django.db import transaction
from django.db.models import Count, Max

from analysis import runs
from analysis.comparing.outcomes import ANSWER
from analysis.kinds import all_runs
from analysis.models import Run, RunQuerySet
from annotation.models import Annotation
from drawings.variables import variables_for
from learning.models import PreferenceItem
from learning.targets import targets_for
from limner.blocks import BLOCKS
from limner.clustering.settings import LONGEST_NAME
from limner.errors import InputError
from limner.learning.preference import FEWEST_ITEMS
from limner.learning.settings import PREFERENCE, Settings
from studies.access import Access
from studies.models import Job, Study


@transaction.atomic
def launch(access: Access, body: Mapping[str, Any]) -> Run:
    settings, study = Settings.parse(body), access.study
    for block in settings.blocks:
        BLOCKS[block].require()
    if settings.kind == PREFERENCE:
        subject = "Preference"
        if (count := PreferenceItem.objects.filter(study=study).usable().count()) < FEWEST_ITEMS:
            raise InputError(f"A preference run needs at least {FEWEST_ITEMS} items, and the study has {count}.")
    else:
        subject = target_label(study, settings.target)
        runs.chosen_drawings(study, settings.filter)
    blocks = ", ".join(BLOCKS[block].label.lower() for block in settings.blocks)
    name = settings.name or f"{subject} from {blocks}{' (paper)' * (settings.model == 'paper')}"[:LONGEST_NAME]
    return runs.start(access, settings.kind, name, settings.as_dict(), f"learning.training.{settings.kind}")


def target_label(study: Study, target: str) -> str:
    targets = targets_for(Access(study, None))
    if target not in targets:
        raise InputError(f"The study has no “{target}” to predict. Choose from {', '.join(targets)}.", "target")
    return targets[target]


def model_runs(access: Access) -> RunQuerySet:
    return all_runs(access).exclude(kind="cluster")


def closed_to(access: Access) -> list[int]:
    """Runs that would tell this member a closed variable: by their classes, or by which drawings they hold."""
    if access.is_lead:
        return []
    found = list(access.study.runs.exclude(kind="cluster").values_list("id", "settings"))
    known = {"", *targets_for(access), *(variable.key for variable in variables_for(access))} if found else set()
    return [pk for pk, settings in found if not {settings.get("target"), *settings.get("filter", ())} <= known]


def fingerprint(run: Run) -> str:
    """That of any run, with the nesting, and the items or the answers that are predicted."""
    inputs: list[Any] = [runs.fingerprint(run), run.study.nesting]
    if run.kind == PREFERENCE:
        inputs += run.study.preference_items.values_list("id", "key", "principle")
    elif run.settings["target"].startswith(ANSWER):
        submitted = Annotation.objects.filter(task__study=run.study).submitted()
        inputs.append(submitted.aggregate(Count("id"), Max("last_submitted")))
    return hashlib.sha256(repr(inputs).encode()).hexdigest()


def is_out_of_date(run: Run) -> bool:
    return run.job.status == Job.Status.DONE and (run.drawings_changed or run.fingerprint != fingerprint(run))
