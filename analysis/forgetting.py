"""Taking an erased drawing out of runs: their snapshots, and the filters and names that leads have typed."""

import re
from pathlib import PureWindowsPath
from typing import Any

from django.db.models import Q

from analysis.models import Run, StoredSnapshot
from analysis.snapshots import Snapshot, forget_loaded
from drawings.erasure import ERASED_NAME, SHORTEST_STEM
from drawings.models import Drawing
from drawings.variables import filter_drawings, tidy
from limner.clustering.settings import LONGEST_NAME
from studies.access import Access
from studies.models import Job


def forget(drawing: Drawing) -> None:
    # Locked, or one of two erasures at once would write the other's drawing back.
    runs = list(Run.objects.filter(study=drawing.study_id).select_for_update())
    own = _values_of_its_own(drawing) if runs else {}
    for run in runs:
        _forget_in(run, drawing, own)
    forget_loaded()


def _values_of_its_own(drawing: Drawing) -> dict[str, Any]:
    """Such as the child's id, once this is the child's last drawing."""
    access = Access(drawing.study, None)
    others = drawing.study.drawings.exclude(Q(pk=drawing.pk) | Q(front=drawing.pk))
    keys = drawing.study.variables.values_list("key", flat=True)
    values = {key: tidy(drawing.variables[key]) for key in keys if drawing.variables.get(key) is not None}
    return {key: value for key, value in values.items() if not filter_drawings(access, others, {key: value}).exists()}


def _forget_in(run: Run, drawing: Drawing, own: dict[str, Any]) -> None:
    conditions, before = dict(run.settings.get("filter", {})), (run.name, run.settings, run.cluster_names)
    # A short word or a number is taken for an id only where the run was filtered on it.
    words = [str(word) for word in (PureWindowsPath(drawing.file_name).stem, *own.values())]
    words = [word for word in words if len(word) >= SHORTEST_STEM and not word.isdigit()]
    for key in conditions.keys() & own.keys():
        wanted = conditions[key] if isinstance(conditions[key], list) else [conditions[key]]
        if (kept := [value for value in wanted if not _same(value, own[key])]) != wanted:
            conditions[key] = kept or [ERASED_NAME]
            words.append(str(own[key]))

    def without_words(name: str) -> str:
        for word in sorted(words, key=len, reverse=True):
            name = re.sub(rf"(?i)(?<![^\W_]){re.escape(word)}(?![^\W_])", ERASED_NAME, name)
        return name[:LONGEST_NAME]

    changes = {"name": without_words(run.settings.get("name") or ""), "filter": conditions}
    run.name = without_words(run.name)
    run.settings = {key: changes.get(key, value) for key, value in run.settings.items()}
    run.cluster_names = {
        count: {label: without_words(name) for label, name in names.items()}
        for count, names in run.cluster_names.items()
    }
    if reworded := before != (run.name, run.settings, run.cluster_names):
        run.summary = run.summary and run.summary | {"settings": run.settings}
        run.save(update_fields=["name", "settings", "summary", "cluster_names"])
        Job.objects.filter(pk=run.job_id).update(label=run.name)
    if run.kind == "cluster" and StoredSnapshot.objects.filter(run=run).exists():
        snapshot = Snapshot.of(run)
        if reworded or drawing.pk in snapshot.inputs.ids:
            snapshot.without([drawing.pk]).save(run)


def _same(wanted: Any, value: Any) -> bool:
    """A filter may give the number 7 as 7, "7" or "7.0"."""
    try:
        return str(wanted) == value if isinstance(value, str) else float(wanted) == value
    except (TypeError, ValueError):
        return False
