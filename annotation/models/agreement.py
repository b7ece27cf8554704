"""How well the raters of a task agree."""

from django.db import models

from annotation.models.annotations import Rater
from annotation.models.tasks import Task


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
