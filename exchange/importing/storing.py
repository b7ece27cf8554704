"""Carrying out an import's plan."""

from collections.abc import Sequence
from itertools import batched

from annotation.models import Rater, Task
from annotation.raters import rater_named
from annotation.saving import Save, key_of, save_annotations
from annotation.tasks import changing_items, new_task, set_items
from exchange.importing.labels import make_items
from exchange.importing.plan import Plan, Step
from exchange.steps import Progress, Steps
from limner.errors import InputError
from studies.access import Access
from studies.models import Study

BATCH = 50


def carry_out(access: Access, plan: Plan) -> Steps[None]:
    """In short transactions, so that people's saves get their turn."""
    if not (steps := plan.changes):
        return
    study = access.study
    with changing_items(study):
        make_items(study, plan.labels)
        tasks = _ready_tasks(study, plan)
        raters = _raters(study, {step.annotator for step in steps})
        access.log("import", f"Began on {len(steps):,} annotations from {', '.join(sorted(plan.reading.formats))}")
    done = 0
    for slug, task in tasks.items():
        for batch in batched((step for step in steps if step.task == slug), BATCH):
            _save(task, batch, raters)
            done += len(batch)
            yield Progress(done / len(steps), f"Saved {done:,} of {len(steps):,} annotations")


def _save(task: Task, steps: Sequence[Step], raters: dict[str, Rater]) -> None:
    earlier = task.annotations.filter(drawing__in=[step.drawing.pk for step in steps]).order_by()
    rows = earlier.values_list("revision", "drawing", "rater", "is_adjudication")
    revisions = {key_of(drawing, rater, adjudication): revision for revision, drawing, rater, adjudication in rows}
    saves = [Save(step.drawing, raters[step.annotator], dict(step.body), step.record.adjudication) for step in steps]
    for save in saves:
        save.body.update(revision=revisions.get(save.key, 0), status="submitted")
    save_annotations(task, saves)


def _raters(study: Study, names: set[str]) -> dict[str, Rater]:
    raters = {name: rater_named(study, name) for name in sorted(names)}
    for name, rater in raters.items():
        if rater.name != name and rater.name in names:
            raise InputError(
                f"A member is called “{name}”, so that name’s work would go to “{rater.name}”, "
                "who is in the files too. Rename one of the two in the files."
            )
    return raters


def _ready_tasks(study: Study, plan: Plan) -> dict[str, Task]:
    """Each with the items that the import uses in it. A new one is closed, so that it hands nobody work."""
    tasks = {}
    for slug, codes in plan.items_by_task().items():
        if (task := study.tasks.filter(slug=slug).first()) is None:
            task = new_task(study, plan.tasks[slug], slug)
            task.closed = True
            task.save()
        missing = codes.difference(task.accepted_items().values_list("code", flat=True))
        set_items(task, [*task.items.all(), *study.items.filter(code__in=missing)])
        tasks[slug] = task
    return tasks
