"""An import's plan in the terms that the page, the API and the command show."""

from collections import Counter
from typing import Any

from drawings.files import image_url
from exchange.importing.labels import counts_new_items
from exchange.importing.plan import Plan, Step
from studies.models import Study

SHOWN_PROBLEMS, SAMPLES = 200, 6


def report_of(study: Study, plan: Plan) -> dict[str, Any]:
    reading, outcomes = plan.reading, Counter(step.outcome for step in plan.steps)
    skipped = sum(each.count for each in plan.labels if each.item is None)
    counts = reading.notes + Counter({"Marks and answers left out, as their label is skipped": skipped})
    notes = [f"{what}: {count:,}." for what, count in counts.items()]
    new = [each.item for each in plan.labels if each.item and not each.item.pk]
    if any(item.kind in ("box", "point") and not item.parent for item in new) and not counts_new_items(study):
        notes.append("New items get no count label, since the study’s counts would then need them on every drawing.")
    needed = plan.items_by_task()
    for task in study.tasks.filter(slug__in=needed):
        added = needed[task.slug].difference(task.accepted_items().values_list("code", flat=True))
        if added and task.annotations.exists():
            codes = ", ".join(sorted(added))
            notes.append(f"The task “{task.name}” gains {codes}, about which its earlier annotations say nothing.")
    existing = set(study.tasks.values_list("slug", flat=True))
    marked = [step for step in plan.steps if step.body.get("marks")]
    return {
        "formats": sorted(reading.formats),
        "drawings": len({step.drawing.pk for step in plan.steps}),
        **{outcome: outcomes[outcome] for outcome in ("new", "unchanged", "replaced", "conflicting")},
        "marks": sum(len(step.body.get("marks", ())) for step in plan.changes),
        "answers": sum(len(step.body.get("answers", ())) for step in plan.changes),
        "annotators": sorted({step.annotator for step in plan.steps}),
        "tasks": [
            {"slug": slug, "name": name, "new": slug not in existing} for slug, name in sorted(plan.tasks.items())
        ],
        "labels": [
            {
                "label": each.key,
                "kind": each.label.kind,
                "count": each.count,
                "item": each.item and each.item.code,
                "new": bool(each.item and not each.item.pk),
            }
            for each in plan.labels
        ],
        "notes": notes,
        "problem_count": len(reading.problems),
        "problems": reading.problems[:SHOWN_PROBLEMS],
        "samples": [_sample(study, step) for step in marked[:: len(marked) // SAMPLES or 1][:SAMPLES]],
    }


def _sample(study: Study, step: Step) -> dict[str, Any]:
    """For a person to see that the marks fit."""
    edits = step.drawing.edits
    return {
        "name": step.record.names[0],
        "image": image_url(study.slug, step.drawing),
        "width": edits.size[0],
        "height": edits.size[1],
        "marks": list(filter(None, map(edits.place, step.body["marks"]))),
    }
