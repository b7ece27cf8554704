"""Taking an erased drawing or a deleted variable out of runs: their snapshots, settings, names and errors."""

from collections.abc import Callable, Iterable, Mapping
from pathlib import PureWindowsPath
from typing import Any

from django.db import transaction
from django.db.models import Q

from analysis.models import Run, StoredSnapshot
from analysis.snapshots import Snapshot, forget_loaded
from drawings.erasure import ERASED_NAME, SHORTEST_STEM, without_words
from drawings.models import Drawing, Variable
from drawings.values import lock
from drawings.variables import filter_drawings, tidy
from limner.clustering.settings import LONGEST_NAME
from studies.access import Access
from studies.models import Job


def forget_drawing(drawing: Drawing) -> None:
    # Locked, or a run renamed meanwhile would get its old name back.
    runs = list(Run.objects.filter(study=drawing.study_id).select_for_update())
    own = _values_of_its_own(drawing) if runs else {}
    # A short word or a number is taken for an id only where the run's settings name it.
    words = [str(word) for word in (PureWindowsPath(drawing.file_name).stem, *own.values())]
    words = [word for word in words if len(word) >= SHORTEST_STEM and not word.isdigit()]
    for run in runs:
        reworded = _reword(run, lambda key, value: key in own and _same(value, own[key]), words)
        if (snapshot := _snapshot(run)) and (reworded or drawing.pk in snapshot.inputs.ids):
            snapshot.without([drawing.pk]).save(run)
        _clear_error(run, own, words)
    forget_loaded()


def forget_variable(variable: Variable) -> None:
    """A run at a time, since each large snapshot keeps other writers waiting."""
    for pk in list(variable.study.runs.values_list("id", flat=True)):
        with transaction.atomic():
            lock(variable.study)
            for run in Run.objects.filter(pk=pk).select_for_update():
                _reword(run, lambda key, _: key == variable.key, [])
                if snapshot := _snapshot(run):
                    snapshot.without_variables([variable.key]).save(run)


def _snapshot(run: Run) -> Snapshot | None:
    return Snapshot.of(run) if StoredSnapshot.objects.filter(run=run).exists() else None


def _values_of_its_own(drawing: Drawing) -> dict[str, Any]:
    """Such as the child's id, once this is the child's last drawing."""
    access = Access(drawing.study, None)
    others = drawing.study.drawings.exclude(Q(pk=drawing.pk) | Q(front=drawing.pk))
    keys = drawing.study.variables.values_list("key", flat=True)
    values = {key: tidy(drawing.variables[key]) for key in keys if drawing.variables.get(key) is not None}
    return {key: value for key, value in values.items() if not filter_drawings(access, others, {key: value}).exists()}


def _reword(run: Run, is_gone: Callable[[str, Any], bool], words: Iterable[str]) -> bool:
    """Take variables' values out of the settings, and those and the words out of the names. True if any was there."""
    before, words = (run.name, run.settings, run.cluster_names), list(words)

    def remaining(key: str, wanted: Any) -> Any:
        values = wanted if isinstance(wanted, list) else [wanted]
        gone = [value for value in values if is_gone(key, value)]
        words.extend(map(str, gone))
        # An empty list would ask for everything.
        return ([value for value in values if value not in gone] or [ERASED_NAME]) if gone else wanted

    def renamed(name: str) -> str:
        return without_words(words, name)[:LONGEST_NAME]

    changes = {
        "filter": {key: remaining(key, wanted) for key, wanted in run.settings.get("filter", {}).items()},
        "classes": remaining(run.settings.get("target", ""), run.settings.get("classes", [])),
        "name": renamed(run.settings.get("name") or ""),
    }
    run.name = renamed(run.name)
    run.settings = {key: changes.get(key, value) for key, value in run.settings.items()}
    run.cluster_names = {
        count: {label: renamed(name) for label, name in names.items()} for count, names in run.cluster_names.items()
    }
    if before == (run.name, run.settings, run.cluster_names):
        return False
    run.summary = run.summary and run.summary | {"settings": run.settings}
    run.save(update_fields=["name", "settings", "summary", "cluster_names"])
    Job.objects.filter(pk=run.job_id).update(label=run.name)
    return True


def _clear_error(run: Run, own: Mapping[str, Any], words: Iterable[str]) -> None:
    """A model's error quotes its classes, and the quotation marks tell a child numbered 1 from a count."""
    if error := run.job.error:
        if (target := run.settings.get("target")) in own:
            error = error.replace(f"“{own[target]}”", f"“{ERASED_NAME}”")
        Job.objects.filter(pk=run.job_id).update(error=without_words(words, error))


def _same(wanted: Any, value: Any) -> bool:
    """A filter may give the number 7 as 7, "7" or "7.0"."""
    try:
        return str(wanted) == value if isinstance(value, str) else float(wanted) == value
    except TypeError, ValueError:
        return False
