from datetime import datetime
from typing import Self

from django.contrib.auth.models import User
from django.db import models
from django.db.models import Q

from drawings.models import Drawing, DrawingQuerySet
from studies.access import Access
from studies.models import Member, Role, Study


class Item(models.Model):
    """One entry of a study's codebook. Marks name it by its code, which never changes."""

    class Kind(models.TextChoices):
        GROUP = "group", "heading only"
        BOX = "box"
        POINT = "point"
        CHOICE = "choice"
        RATING = "rating"
        TEXT = "text"

    class Role(models.TextChoices):
        SUBJECT = "subject", "marks the main figure"
        CHARACTER = "character", "outlines a character"

    study = models.ForeignKey(Study, models.CASCADE, related_name="items")
    parent = models.ForeignKey("self", models.RESTRICT, null=True, blank=True, related_name="children")
    order = models.PositiveIntegerField(default=0)
    code = models.CharField(max_length=50)
    name = models.CharField(max_length=200)
    kind = models.CharField(max_length=10, choices=Kind)
    guidance = models.TextField(blank=True)
    colour = models.CharField(max_length=7)
    hotkey = models.CharField(max_length=1, blank=True)
    options = models.JSONField(default=list, blank=True, help_text="A choice's answers, or a rating's scale.")
    former_options = models.JSONField(default=list, blank=True, help_text="No longer offered, and still accepted.")
    retired = models.BooleanField(default=False)
    role = models.CharField(max_length=10, choices=Role, blank=True)
    count_label = models.CharField(max_length=50, blank=True, help_text="Counts for this, as do the items under it.")
    uncounted = models.BooleanField(default=False, help_text="Does not count for the label of an item above it.")

    class Meta:
        ordering = ["order", "id"]
        constraints = [models.UniqueConstraint(fields=["study", "code"], name="one_item_per_code")]

    def __str__(self) -> str:
        return f"{self.code} {self.name}"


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


class Rater(models.Model):
    """Whoever made an annotation. One whose work was imported has no account."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="raters")
    user = models.ForeignKey(User, models.SET_NULL, null=True, related_name="raters")
    name = models.CharField(max_length=200)

    class Meta:
        ordering = ["id"]
        constraints = [
            models.UniqueConstraint(fields=["study", "name"], name="one_rater_per_name"),
            models.UniqueConstraint(fields=["study", "user"], name="one_rater_per_user"),
        ]

    def __str__(self) -> str:
        return self.name


class AnnotationQuerySet(models.QuerySet["Annotation"]):
    def visible_to(self, access: Access) -> Self:
        """Annotators are blind to each other."""
        annotations = self.filter(task__study=access.study)
        if access.is_lead:
            return annotations
        return annotations.filter(rater__user=access.user) if access.can_annotate else self.none()

    def submitted(self) -> Self:
        """Those with a submitted revision, whatever has happened to them since."""
        return self.filter(first_submitted__isnull=False)

    def counted(self) -> Self:
        """One for each drawing and task: the adjudicated one, else the first submitted."""
        rivals = Annotation.objects.submitted().filter(task=models.OuterRef("task"), drawing=models.OuterRef("drawing"))
        best = rivals.order_by("-is_adjudication", "first_submitted", "id").values("id")[:1]
        return self.submitted().filter(id=models.Subquery(best))


class Annotation(models.Model):
    """One rater's marks and answers for one drawing in one task."""

    class Status(models.TextChoices):
        DRAFT = "draft"
        SUBMITTED = "submitted"
        SKIPPED = "skipped"
        RETURNED = "returned"

    task = models.ForeignKey(Task, models.RESTRICT, related_name="annotations")
    drawing = models.ForeignKey(Drawing, models.CASCADE, related_name="annotations")
    rater = models.ForeignKey(Rater, models.RESTRICT, related_name="annotations")
    is_adjudication = models.BooleanField(default=False)
    revision = models.PositiveIntegerField(default=0)
    status = models.CharField(max_length=10, choices=Status, default=Status.DRAFT)
    marks = models.JSONField(default=list, help_text="As last saved, in pixels of the upright original.")
    answers = models.JSONField(default=dict)
    submitted_marks = models.JSONField(default=list, help_text="As last submitted: these are the ones that count.")
    submitted_answers = models.JSONField(default=dict)
    independent = models.JSONField(null=True, help_text="What stood submitted when a lead first sent it back.")
    first_submitted = models.DateTimeField(null=True)
    last_submitted = models.DateTimeField(null=True)
    comment = models.TextField(blank=True)
    commented = models.BooleanField(default=False, help_text="On the drawing or on any mark.")
    flagged = models.BooleanField(default=False)
    note = models.TextField(blank=True, help_text="What a lead wrote when sending it back.")
    seconds = models.FloatField(default=0, help_text="Working time.")
    updated = models.DateTimeField(auto_now=True)

    objects = AnnotationQuerySet.as_manager()

    class Meta:
        ordering = ["id"]
        constraints = [
            models.UniqueConstraint(
                fields=["task", "drawing", "rater", "is_adjudication"], name="one_annotation_per_rater"
            ),
            models.UniqueConstraint(
                fields=["task", "drawing"], condition=Q(is_adjudication=True), name="one_adjudication"
            ),
        ]
        indexes = [
            # For `counted`. Without it SQLite takes the next one, and reads a whole task for each drawing.
            models.Index(name="rivals", fields=["drawing", "task", "-is_adjudication", "first_submitted"]),
            # Holds all that progress needs, so that counting never reads the rows with their marks.
            models.Index(
                name="work_summary",
                fields=[
                    "task",
                    "rater",
                    "is_adjudication",
                    "status",
                    "first_submitted",
                    "drawing",
                    "seconds",
                    "flagged",
                    "commented",
                ],
            ),
        ]

    def __str__(self) -> str:
        return f"Annotation {self.pk}, revision {self.revision}"


class Revision(models.Model):
    """An earlier state of an annotation, stored as its difference from the state that followed."""

    annotation = models.ForeignKey(Annotation, models.CASCADE, related_name="revisions", db_index=False)
    revision = models.PositiveIntegerField()
    status = models.CharField(max_length=10, choices=Annotation.Status)
    difference = models.JSONField()
    saved = models.DateTimeField()

    class Meta:
        ordering = ["-revision"]
        constraints = [models.UniqueConstraint(fields=["annotation", "revision"], name="one_state_per_revision")]

    def __str__(self) -> str:
        return f"Revision {self.revision}"


UNFINISHED = Q(submitted__lt=models.F("required"))


class QueueEntry(models.Model):
    """One drawing of a task: how many annotations it needs, and how many it has."""

    task = models.ForeignKey(Task, models.CASCADE, related_name="queue", db_index=False)
    drawing = models.ForeignKey(Drawing, models.CASCADE, related_name="queue_entries")
    lot = models.FloatField(help_text="Random, from 0 to 1. The lowest lots make up the overlap.")
    required = models.PositiveSmallIntegerField()
    submitted = models.PositiveIntegerField()
    disagreement = models.FloatField(null=True, help_text="From 0 to 1, when agreement was last computed.")
    disputed_items = models.JSONField(null=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["task", "drawing"], name="one_entry_per_drawing")]
        indexes = [models.Index(fields=["task", "lot", "drawing"], condition=UNFINISHED, name="unfinished_entries")]

    def __str__(self) -> str:
        return f"{self.submitted} of {self.required}"


class Hold(models.Model):
    """A drawing handed to someone who has not finished it. A lapsed hold still lets them save."""

    task = models.ForeignKey(Task, models.CASCADE, related_name="holds", db_index=False)
    drawing = models.ForeignKey(Drawing, models.CASCADE, related_name="holds")
    user = models.ForeignKey(User, models.CASCADE, related_name="holds")
    until = models.DateTimeField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["task", "drawing", "user"], name="one_hold_per_user")]

    def __str__(self) -> str:
        return f"Held until {self.until}"


class Agreement(models.Model):
    """The figures for one pair of raters or, with neither named, for all of them."""

    task = models.ForeignKey(Task, models.CASCADE, related_name="agreements")
    first = models.ForeignKey(Rater, models.CASCADE, null=True, related_name="+")
    second = models.ForeignKey(Rater, models.CASCADE, null=True, related_name="+")
    drawings = models.PositiveIntegerField()
    figures = models.JSONField()
    nested_in = models.TextField(blank=True, help_text="The variable whose groups the intervals leave out in turn.")
    stamp = models.CharField(max_length=64, help_text="Of all that went in, to tell whether it is up to date.")
    computed = models.DateTimeField()

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return f"Agreement on {self.drawings} drawings"
