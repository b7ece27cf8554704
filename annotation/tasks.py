"""Making, changing and deleting tasks."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Exists, F, OuterRef, QuerySet, Value
from django.utils import timezone
from django.utils.text import slugify

from annotation.entries import insert_from
from annotation.holds import live_holds
from annotation.models import Annotation, Hold, Item, Task
from drawings.models import Drawing, DrawingQuerySet
from drawings.variables import filter_drawings
from limner.errors import InputError
from studies.access import ANNOTATORS, Access
from studies.models import Study

PLAIN_FIELDS = ("name", "instructions", "show_back", "overlap_percent", "overlap_raters", "closed")
MAX_LISTED = 20_000
MAX_RATERS = 100


@transaction.atomic
def save_task(access: Access, task: Task | None, fields: Mapping[str, Any]) -> Task:
    """Create a task, or change the fields given.

    `items` holds codes. `annotators` holds user names, and `drawings` any of `ids`, `filter` and `sample`; None for
    either means all, also those to come.
    """
    study = access.study
    if task is None:
        task = new_task(study, fields["name"], fields.get("slug"))
    else:
        task.lock()
        task.refresh_from_db()
    for name in fields.keys() & PLAIN_FIELDS:
        setattr(task, name, fields[name])
    if "items" in fields:
        with changing_items(study):
            set_items(task, _items_coded(study, fields["items"]))
    if "annotators" in fields:
        task.all_annotators = fields["annotators"] is None
        task.annotators.set(_members_named(study, fields["annotators"] or ()))
    if "drawings" in fields:
        _choose_drawings(access, task, fields["drawings"])
    task.queue_is_stale = True
    task.save(update_fields=[*PLAIN_FIELDS, "all_annotators", "all_drawings", "queue_is_stale"])
    return task


def new_task(study: Study, name: str, slug: str | None = None) -> Task:
    taken = set(study.tasks.values_list("slug", flat=True))
    if slug in taken:
        raise InputError(f"There is already a task with the short name “{slug}”.", "slug")
    if not slug:
        stem = slugify(name)[:40] or "task"
        slug = next(each for each in (stem, *(f"{stem}-{n}" for n in range(2, len(taken) + 2))) if each not in taken)
    return study.tasks.create(slug=slug, name=name)


def set_items(task: Task, items: Iterable[Item]) -> None:
    """Items that are taken out stay acceptable in saves."""
    wanted, present = {item for item in items if item.kind != Item.Kind.GROUP}, set(task.items.all())
    if wanted == present:
        return
    if begun_tasks(task.study_id).contains(task):
        task.former_items.add(*(present - wanted))
    task.former_items.remove(*wanted)
    task.items.set(wanted)


def begun_tasks(study_id: int) -> QuerySet[Task]:
    """Those that anyone has saved in, or could have open."""
    saved, held = (Exists(model.objects.filter(task=OuterRef("pk"))) for model in (Annotation, Hold))
    return Task.objects.filter(saved | held, study=study_id)


@contextmanager
def changing_items(study: Study) -> Iterator[None]:
    """Around any change to the codebook or to a task's items. Checks the outcome, and notes what each task offers."""
    with transaction.atomic():
        # Nobody may start to use an item while it is being changed.
        for task in study.tasks.all():
            task.lock()
        before = {task.pk: _offered(task) for task in begun_tasks(study.pk)}
        yield
        _check_hotkeys(study)
        for task in study.tasks.filter(pk__in=before):
            if (offered := _offered(task)) != before[task.pk]:
                task.offers = [*(task.offers or [[0, before[task.pk]]]), [timezone.now().timestamp(), offered]]
                task.save(update_fields=["offers"])


def _offered(task: Task) -> list[str]:
    return sorted(task.items.filter(retired=False).values_list("code", flat=True))


def _check_hotkeys(study: Study) -> None:
    offered = Task.items.through.objects.filter(task__study=study, item__retired=False).exclude(item__hotkey="")
    seen: dict[tuple[int, str], str] = {}
    for task, name, hotkey, code in offered.values_list("task", "task__name", "item__hotkey", "item__code"):
        if (other := seen.setdefault((task, hotkey), code)) != code:
            raise InputError(
                f"{other} and {code} would share the hotkey “{hotkey}” in the task “{name}”. Change one.", "hotkey"
            )


@transaction.atomic
def delete_task(task: Task) -> None:
    task.lock()
    if task.annotations.exists():
        raise InputError("This task has annotations, which would be lost. Close it instead.")
    if live_holds(task).exists():
        raise InputError("Someone has this task open. Close it instead, or free its held drawings first.")
    task.delete()


def _items_coded(study: Study, codes: Collection[str]) -> list[Item]:
    items = {item.code: item for item in study.items.all()}
    if unknown := set(codes) - items.keys():
        raise InputError(f"The codebook has no item “{min(unknown)}”.", "items")
    if all(items[code].kind == Item.Kind.GROUP for code in codes):
        raise InputError("Choose at least one item that is more than a heading.", "items")
    return [items[code] for code in codes]


def _members_named(study: Study, names: Collection[str]) -> list[User]:
    users = {each.user.username: each.user for each in study.members.filter(role__in=ANNOTATORS).select_related("user")}
    if unknown := set(names) - users.keys():
        raise InputError(f"“{min(unknown)}” is not an annotator or a lead of this study.", "annotators")
    return [users[name] for name in names]


def _choose_drawings(access: Access, task: Task, choice: Mapping[str, Any] | None) -> None:
    """The choice is made once: drawings that are imported later do not join it."""
    Task.chosen_drawings.through.objects.filter(task=task).delete()
    task.all_drawings = choice is None
    if choice is None:
        return
    drawings = filter_drawings(access, _listed(access.study, choice.get("ids")), choice.get("filter", {})).order_by()
    available = drawings.count()
    if not available:
        raise InputError("No drawing fits this choice.", "drawings")
    if sample := choice.get("sample"):
        if sample > available:
            raise InputError(f"The sample is to have {sample:,} drawings, and only {available:,} fit.", "drawings")
        drawings = drawings.order_by("?")[:sample]
    insert_from(drawings, Task.chosen_drawings.through, task_id=Value(task.pk), drawing_id=F("pk"))


def _listed(study: Study, ids: Collection[int] | None) -> DrawingQuerySet:
    drawings = Drawing.objects.filter(study=study)
    if ids is not None:
        drawings = drawings.filter(pk__in=ids)
        if unknown := set(ids).difference(drawings.values_list("pk", flat=True)):
            raise InputError(f"This study has no drawing {min(unknown)}.", "drawings")
    return drawings.in_analysis()
