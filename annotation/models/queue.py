"""What each drawing still needs, and who has it in hand."""

from django.contrib.auth.models import User
from django.db import models
from django.db.models import Q

from annotation.models.tasks import Task
from drawings.models import Drawing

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
