"""Which tasks, items and drawings a member may open and save."""

from django.http import Http404

from annotation.models import Annotation, Hold, Item, Task
from drawings.models import Drawing
from studies.access import Access


def task_for(access: Access, slug: str) -> Task:
    task = Task.objects.visible_to(access).filter(slug=slug).first()
    if task is None:
        raise Http404("No such task.")
    task.study = access.study
    return task


def item_for(access: Access, code: str) -> Item:
    # PostgreSQL refuses even to look for a null character.
    item = None if "\0" in code else access.study.items.filter(code=code).first()
    if item is None:
        raise Http404("No such item.")
    return item


def drawing_for(task: Task, drawing_id: int) -> Drawing:
    drawing = task.drawings().filter(pk=drawing_id).first()
    if drawing is None:
        raise Http404("This task has no such drawing.")
    return drawing


def own_work(access: Access, slug: str, drawing_id: int) -> tuple[Task, Drawing]:
    """A drawing of one of the caller's tasks, or one that they were handed before a lead changed the task.

    So excluding a drawing, or taking someone off a task, never strands the work in an open editor.
    """
    try:
        task = task_for(access, slug)
        return task, drawing_for(task, drawing_id)
    except Http404:
        key = {"task__study": access.study, "task__slug": slug, "drawing__pk": drawing_id}
        earlier = (
            Hold.objects.filter(**key, user=access.user).first()
            or Annotation.objects.filter(**key, rater__user=access.user).first()
        )
        if earlier is None:
            raise
        return earlier.task, earlier.drawing
