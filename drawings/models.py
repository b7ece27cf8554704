import secrets
import zlib
from typing import Self

import orjson
from django.db import models

from limner.ages import Age, age_group
from limner.edits import Edits
from studies.access import Access
from studies.models import Study

# No vowels, so that an id spells no word; no look-alikes, so that it can be read aloud.
CODE_ALPHABET = "23456789bcdfghjkmnpqrstvwxz"


def new_code() -> str:
    return "d" + "".join(secrets.choice(CODE_ALPHABET) for _ in range(7))


class Sex(models.TextChoices):
    FEMALE = "female"
    MALE = "male"
    OTHER = "other"


class DrawingQuerySet(models.QuerySet["Drawing"]):
    def visible_to(self, access: Access) -> Self:
        """Leads see all of a study's drawings, viewers those in the analysis, and annotators those in their tasks."""
        drawings = self.filter(study=access.study)
        if access.is_lead:
            return drawings
        if access.can_read_results:
            return drawings.in_analysis()
        return drawings.filter(access.study.tasks.drawings_open_to(access))

    def fronts(self) -> Self:
        return self.filter(is_back=False)

    def in_analysis(self) -> Self:
        return self.fronts().filter(exclusion="")


class Drawing(models.Model):
    study = models.ForeignKey(Study, models.CASCADE, related_name="drawings")
    code = models.CharField("neutral id", max_length=8, default=new_code, help_text="Random: it tells nothing.")
    file_name = models.TextField(help_text="With its folders inside the import. It can identify a child.")
    page = models.PositiveIntegerField(null=True, help_text="From 1, when the file held several drawings.")
    name_key = models.CharField(max_length=255, default="", help_text="Finds namesakes, table rows and the other side.")
    sha256 = models.CharField(max_length=64)
    origin = models.CharField(max_length=64, blank=True, help_text="For a page: a hash of its file and its number.")
    format = models.CharField(max_length=8)
    width = models.PositiveIntegerField(help_text="Of the upright original, like all stored coordinates.")
    height = models.PositiveIntegerField()
    dpi = models.FloatField(null=True)
    stored_edits = models.JSONField(default=dict, help_text="`rotation`, `crop` and `masks`, where a lead set them.")
    edit_stamp = models.CharField(max_length=8, blank=True, help_text="Tells whether what was made from it is current.")

    country = models.CharField(max_length=2, blank=True)
    sex = models.CharField(max_length=6, choices=Sex, blank=True)
    age_months = models.PositiveSmallIntegerField(null=True)
    age_span = models.PositiveSmallIntegerField(default=0, help_text="How many months older the child may have been.")
    context = models.TextField(blank=True)
    variables = models.JSONField(default=dict, help_text="The study's other variables by key. Unknown ones are absent.")

    publishable = models.BooleanField(default=False)
    exclusion = models.TextField(blank=True, help_text="Why the drawing is kept out of tasks and runs.")
    is_back = models.BooleanField(default=False)
    back = models.OneToOneField("self", models.SET_NULL, null=True, related_name="front")
    created = models.DateTimeField(auto_now_add=True)

    objects = DrawingQuerySet.as_manager()

    class Meta:
        ordering = ["id"]
        constraints = [
            models.UniqueConstraint(fields=["study", "sha256"], name="one_drawing_per_content"),
            models.UniqueConstraint(fields=["study", "code"], name="one_drawing_per_code"),
        ]
        indexes = [models.Index(fields=["study", "name_key"]), models.Index(fields=["study", "origin"])]

    def __str__(self) -> str:
        return self.code

    def name_for(self, access: Access) -> str:
        """Only leads see file names."""
        if not access.is_lead:
            return self.code
        return f"{self.file_name}, page {self.page}" if self.page else self.file_name

    @property
    def age(self) -> Age | None:
        return None if self.age_months is None else Age(self.age_months, self.age_span)

    @property
    def age_group(self) -> str | None:
        return age_group(self.age, self.study.age_boundaries) if self.age else None

    @property
    def edits(self) -> Edits:
        return Edits.from_stored(self.stored_edits, self.width, self.height)

    def set_edits(self, stored: dict) -> None:
        self.stored_edits = {key: value for key, value in stored.items() if value}
        checksum = zlib.crc32(orjson.dumps(self.stored_edits, option=orjson.OPT_SORT_KEYS))
        self.edit_stamp = f"{checksum:08x}" if self.stored_edits else ""


class VariableQuerySet(models.QuerySet["Variable"]):
    def visible_to(self, access: Access) -> Self:
        variables = self.filter(study=access.study)
        if access.is_lead:
            return variables
        return variables.filter(open_to_viewers=True) if access.can_read_results else self.none()


class Variable(models.Model):
    """Something known about each drawing, beyond country, sex, age and context."""

    class Type(models.TextChoices):
        CATEGORY = "category"
        NUMBER = "number"
        TEXT = "text"
        DATE = "date"

    study = models.ForeignKey(Study, models.CASCADE, related_name="variables")
    key = models.CharField(max_length=100)
    label = models.TextField()
    type = models.CharField(max_length=10, choices=Type)
    open_to_viewers = models.BooleanField(default=False)

    objects = VariableQuerySet.as_manager()

    class Meta:
        ordering = ["id"]
        constraints = [models.UniqueConstraint(fields=["study", "key"], name="one_variable_per_key")]

    def __str__(self) -> str:
        return self.label


class WaitingRow(models.Model):
    """A table's row that came before its drawing. Only leads may see it."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="waiting_rows")
    file = models.TextField()
    name_key = models.CharField(max_length=255)
    fields = models.JSONField(help_text="The drawing's fields that the row gives, apart from `variables`.")
    variables = models.JSONField()
    drawing = models.ForeignKey(
        Drawing, models.CASCADE, null=True, help_text="The one it found. A namesake may yet put that in doubt."
    )

    class Meta:
        ordering = ["id"]
        indexes = [models.Index(fields=["study", "name_key"])]

    def __str__(self) -> str:
        return f"Waiting row {self.pk}"


class ErasedHash(models.Model):
    """All that stays of an erased drawing. It keeps the same file from being imported again."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="erased_hashes")
    sha256 = models.CharField(max_length=64)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["study", "sha256"], name="one_erasure_per_content")]

    def __str__(self) -> str:
        return self.sha256
