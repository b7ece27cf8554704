from typing import Self

from django.db import models

from analysis.models import Run
from drawings.models import Drawing
from studies.access import Access
from studies.models import Job, Study

PLACES = ("first", "second", "third")
DESIGN = "A synthetic design for preference items"
"""The exclusion that keeps generated plates out of the study's tasks, clusters and comparisons."""


class Alternatives(models.Model):
    """Two or three drawings, of which one is preferred. Erasing any of them removes the row."""

    first = models.ForeignKey(Drawing, models.CASCADE, related_name="+")
    second = models.ForeignKey(Drawing, models.CASCADE, related_name="+")
    third = models.ForeignKey(Drawing, models.CASCADE, null=True, related_name="+")
    key = models.PositiveSmallIntegerField(help_text="The place of the preferred drawing, from 0.")
    principle = models.CharField(max_length=100, blank=True, help_text="What the preferred one keeps, such as balance.")

    class Meta:
        abstract = True

    @property
    def drawing_ids(self) -> list[int]:
        return [pk for pk in (self.first_id, self.second_id, self.third_id) if pk]

    @property
    def drawings(self) -> list[Drawing]:
        return [drawing for drawing in (self.first, self.second, self.third) if drawing]

    @property
    def preferred_id(self) -> int:
        return self.drawing_ids[self.key]


class AlternativesQuerySet(models.QuerySet):
    def with_drawings(self) -> Self:
        return self.select_related(*PLACES)

    def usable(self) -> Self:
        """Those with no drawing that a lead has excluded."""
        kept = ("", DESIGN)
        third = models.Q(third=None) | models.Q(third__exclusion__in=kept)
        return self.filter(third, first__exclusion__in=kept, second__exclusion__in=kept)


class PreferenceItemQuerySet(AlternativesQuerySet):
    def visible_to(self, access: Access) -> Self:
        return self.filter(study=access.study) if access.is_lead else self.none()


class PreferenceItem(Alternatives):
    study = models.ForeignKey(Study, models.CASCADE, related_name="preference_items")
    synthetic = models.BooleanField(default=False, help_text="Its plates and its key were generated.")

    objects = PreferenceItemQuerySet.as_manager()

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return f"Preference item {self.pk}"


class ItemPredictionQuerySet(AlternativesQuerySet):
    def visible_to(self, access: Access) -> Self:
        """Of a run that the member may see."""
        rows = self.filter(run__study=access.study)
        return rows if access.is_lead else rows.usable() if access.can_read_results else self.none()


class ItemPrediction(Alternatives):
    """What a preference run chose while the item was held out. It copies the item, which may change later."""

    run = models.ForeignKey(Run, models.CASCADE, related_name="item_predictions")
    item = models.ForeignKey(PreferenceItem, models.SET_NULL, null=True, related_name="+")
    chosen = models.PositiveSmallIntegerField(help_text="A place, like the key.")
    confidence = models.FloatField()

    objects = ItemPredictionQuerySet.as_manager()

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return f"Prediction for item {self.item_id}"


class PredictionQuerySet(models.QuerySet["Prediction"]):
    def visible_to(self, access: Access) -> Self:
        """Of a run that the member may see."""
        rows = self.filter(run__study=access.study)
        if access.is_lead:
            return rows
        return rows.filter(drawing__exclusion="", drawing__is_back=False) if access.can_read_results else self.none()


class Prediction(models.Model):
    """A classification run's guess for one drawing. It is never a variable."""

    run = models.ForeignKey(Run, models.CASCADE, related_name="predictions", db_index=False)
    drawing = models.ForeignKey(Drawing, models.CASCADE, related_name="+")
    actual = models.PositiveSmallIntegerField(null=True, help_text="Null for a drawing that the run never saw.")
    predicted = models.PositiveSmallIntegerField(help_text="Like `actual`, a place in the summary's classes.")
    confidence = models.FloatField()

    objects = PredictionQuerySet.as_manager()

    class Meta:
        ordering = ["-confidence", "id"]
        constraints = [models.UniqueConstraint(fields=["run", "drawing"], name="one_prediction")]

    def __str__(self) -> str:
        return f"Prediction for drawing {self.drawing_id}"


class TrainedModel(models.Model):
    """A classification run's model, as plain arrays. It goes when a drawing that it learnt from is erased."""

    run = models.OneToOneField(Run, models.CASCADE, primary_key=True, related_name="trained_model")
    arrays = models.BinaryField()
    labelling = models.ForeignKey(Job, models.SET_NULL, null=True, related_name="+", help_text="The latest such job.")

    def __str__(self) -> str:
        return f"Model of run {self.run_id}"
