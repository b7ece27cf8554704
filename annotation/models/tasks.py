"""Who is to annotate which drawings, with which items."""

from datetime import datetime
from typing import Self

from django.contrib.auth.models import User
from django.db import models
from django.db.models import Q

from annotation.models.codebook import Item
from drawings.models import Drawing, DrawingQuerySet
from studies.access import Access
from studies.models import Member, Role, Study


class TaskQuerySet(models.QuerySet["Task"]):
    def visible_to(self, access: Access) -> Self:
        tasks = self.filter(study=access.study)
        if access.is_lead:
            return tasks
        if not access.can_annotate:
            return self.none()
        return tasks.filter(Q(all_annotators=True) | Q(annotators=access.user)).distinct()

    def drawings_open_to(self, access: Access) -> Q:
        """Which drawings this annotator's tasks show, as a condition on drawings."""
        shown = Q(pk__in=[])
        for task in self.visible_to(access):
            shown |= task.shown()
        return shown


class Task(models.Model):
    """Some items, some drawings and some annotators."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="tasks")
    slug = models.SlugField()
    name = models.CharField(max_length=200)
    instructions = models.TextField(blank=True)
    items = models.ManyToManyField(Item, related_name="tasks")
    former_items = models.ManyToManyField(Item, blank=True, related_name="former_tasks")
    all_drawings = models.BooleanField(default=True)
    chosen_drawings = models.ManyToManyField(Drawing, blank=True, related_name="chosen_for")
    all_annotators = models.BooleanField(default=True)
    annotators = models.ManyToManyField(User, blank=True, related_name="tasks")
    show_back = models.BooleanField(default=False)
    overlap_percent = models.PositiveSmallIntegerField(default=0, help_text="The share seen by several annotators.")
    overlap_raters = models.PositiveSmallIntegerField(default=2, help_text="How many see each drawing of that share.")
    closed = models.BooleanField(default=False, help_text="It hands out no more work. What was done still counts.")
    offers = models.JSONField(default=list, help_text="[timestamp, item codes] for each change since work began.")
    queue_is_stale = models.BooleanField(default=True)

    objects = TaskQuerySet.as_manager()

    class Meta:
        ordering = ["id"]
        constraints = [models.UniqueConstraint(fields=["study", "slug"], name="one_task_per_slug")]

    def __str__(self) -> str:
        return self.name

    def unasked(self, submitted: datetime) -> frozenset[str]:
        """Items on offer now that were not at this moment. An annotation submitted then says nothing about them."""
        then = [codes for since, codes in self.offers if since <= submitted.timestamp()]
        return frozenset(self.offers[-1][1]).difference(then[-1]) if then else frozenset()

    def drawings(self) -> DrawingQuerySet:
        drawings = Drawing.objects.filter(study_id=self.study_id).in_analysis()
        return drawings if self.all_drawings else drawings.filter(chosen_for=self)

    def accepted_items(self) -> models.QuerySet[Item]:
        """Its items, and those taken out of it, which old marks and open editors may still use."""
        present = Task.items.through.objects.filter(task=self).values("item")
        former = Task.former_items.through.objects.filter(task=self).values("item")
        return Item.objects.filter(Q(pk__in=present) | Q(pk__in=former))

    def workers(self) -> models.QuerySet[User]:
        """Who may work on it today: its annotators, and every lead."""
        annotators = Q(role=Role.ANNOTATOR)
        if not self.all_annotators:
            annotators &= Q(user__in=Task.annotators.through.objects.filter(task=self).values("user"))
        members = Member.objects.filter(Q(role=Role.LEAD) | annotators, study=self.study_id)
        return User.objects.filter(Q(pk__in=members.values("user")) | Q(is_superuser=True), is_active=True)

    def lock(self) -> None:
        """Until the transaction ends, those who save or take this task's work go one at a time."""
        self.queue_is_stale = (
            Task.objects.select_for_update(no_key=True).values_list("queue_is_stale", flat=True).get(pk=self.pk)
        )

    def shown(self) -> Q:
        fronts = Q(is_back=False, exclusion="") if self.all_drawings else Q(pk__in=self.drawings().values("pk"))
        return fronts | Q(front__in=self.drawings().values("pk")) if self.show_back else fronts
