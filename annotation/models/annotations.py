"""What raters have made, and its earlier states."""

from typing import Self

from django.contrib.auth.models import User
from django.db import models
from django.db.models import Q

from annotation.models.tasks import Task
from drawings.models import Drawing
from studies.models import Study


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
