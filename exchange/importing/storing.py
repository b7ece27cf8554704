"""Carrying out an import's plan."""

from annotation.models import Task
from annotation.raters import rater_named
from annotation.saving import save_annotation
from annotation.tasks import changing_items, new_task, set_items
from exchange.importing.labels import make_items
from exchange.importing.plan import Plan
from exchange.steps import Progress, Steps
from studies.access import Access
from studies.models import Study


def carry_out(access: Access, plan: Plan) -> Steps[None]:
    """Each annotation is a transaction of its own, so that people's saves get their turn."""
    if not (steps := plan.changes):
        return
    study = access.study
    with changing_items(study):
        make_items(study, plan.labels)
        tasks = _ready_tasks(study, plan)
        raters = {name: rater_named(study, name) for name in sorted({step.annotator for step in steps})}
        access.log("import", f"Began on {len(steps):,} annotations from {', '.join(sorted(plan.reading.formats))}")
    for number, step in enumerate(steps, 1):
        task, rater, adjudication = tasks[step.task], raters[step.annotator], step.record.adjudication
        earlier = task.annotations.filter(drawing=step.drawing, is_adjudication=adjudication)
        revision = (earlier if adjudication else earlier.filter(rater=rater)).values_list("revision", flat=True).first()
        body = {"revision": revision or 0, "status": "submitted", **step.body}
        save_annotation(task, step.drawing, rater, body, adjudication=adjudication)
        yield Progress(number / len(steps), f"Saved {number:,} of {len(steps):,} annotations")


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
