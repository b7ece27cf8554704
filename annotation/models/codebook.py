"""What annotators can mark and answer."""

from django.db import models

from studies.models import Study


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
