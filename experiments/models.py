import secrets
from typing import Self

from django.db import models
from django.utils import timezone

from drawings.models import CODE_ALPHABET, Drawing
from learning.models import DESIGN, PLACES, PreferenceItem
from studies.access import Access
from studies.models import Study

LETTERS = "ABCDEFGH"


def new_secret() -> str:
    return secrets.token_hex(16)


def new_participant_code() -> str:
    return "p" + "".join(secrets.choice(CODE_ALPHABET) for _ in range(9))


class ExperimentQuerySet(models.QuerySet["Experiment"]):
    def visible_to(self, access: Access) -> Self:
        return self.filter(study=access.study) if access.is_lead else self.none()

    def with_counts(self) -> Self:
        real = models.Q(participants__preview=False)
        lapsed = models.Q(participants__place_until__lt=timezone.now())
        return self.annotate(
            started=models.Count("participants", filter=real),
            places_taken=models.Count("participants", filter=real) - models.Count("participants", filter=real & lapsed),
            finished=models.Count("participants", filter=real & models.Q(participants__stage=Participant.Stage.END)),
        ).order_by("-id")


class Experiment(models.Model):
    """Its images and their keys are fixed when it is made, so that a lead knows all that the link can show."""

    class Kind(models.TextChoices):
        ATTRIBUTION = "attribution"
        DESIGN = "design", "Design judgement"

    study = models.ForeignKey(Study, models.CASCADE, related_name="experiments")
    kind = models.CharField(max_length=20, choices=Kind)
    name = models.CharField(max_length=200, help_text="Participants never see it.")
    token = models.CharField(max_length=32, unique=True, default=new_secret)
    consent = models.TextField()
    questions = models.JSONField(default=list)
    variable = models.CharField(max_length=100, blank=True)
    classes = models.JSONField(default=list, help_text="The variable's values.")
    references = models.PositiveSmallIntegerField(default=0, help_text="Images of each class in the gallery.")
    trials = models.PositiveSmallIntegerField(help_text="For each participant.")
    open = models.BooleanField(default=False)
    cap = models.PositiveIntegerField(null=True, help_text="The most participants who may start.")
    synthetic = models.BooleanField(default=False, help_text="Some or all of its images were generated.")
    notes = models.JSONField(default=list, help_text="What was left out when it was made, and why.")
    created = models.DateTimeField(auto_now_add=True)

    objects = ExperimentQuerySet.as_manager()

    class Meta:
        ordering = ["-id"]

    def __str__(self) -> str:
        return self.name

    @property
    def is_attribution(self) -> bool:
        return self.kind == self.Kind.ATTRIBUTION


class StimulusQuerySet(models.QuerySet["Stimulus"]):
    def with_drawings(self) -> Self:
        return self.select_related(*PLACES)

    def counted(self) -> Self:
        """Those with no drawing that a lead has excluded."""
        return self._where_all(exclusion__in=("", DESIGN), is_back=False)

    def showable(self) -> Self:
        return self.counted()._where_all(publishable=True)

    def _where_all(self, **conditions: object) -> Self:
        first, second, third = (
            models.Q(**{f"{place}__{name}": value for name, value in conditions.items()}) for place in PLACES
        )
        return self.filter(first, second | models.Q(second=None), third | models.Q(third=None))


class Stimulus(models.Model):
    """An image of a class, or an item's designs. Erasing one of its drawings removes it and every answer to it."""

    experiment = models.ForeignKey(Experiment, models.CASCADE, related_name="stimuli")
    first = models.ForeignKey(Drawing, models.CASCADE, related_name="+")
    second = models.ForeignKey(Drawing, models.CASCADE, null=True, related_name="+")
    third = models.ForeignKey(Drawing, models.CASCADE, null=True, related_name="+")
    key = models.PositiveSmallIntegerField(help_text="The place of its class, or of its preferred design, from 0.")
    reference = models.BooleanField(default=False, help_text="It is in the gallery, and so never in a trial.")
    item = models.ForeignKey(PreferenceItem, models.SET_NULL, null=True, related_name="+")
    principle = models.CharField(max_length=100, blank=True)

    objects = StimulusQuerySet.as_manager()

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return f"Stimulus {self.pk}"

    @property
    def drawing_ids(self) -> list[int]:
        return [pk for place in PLACES if (pk := getattr(self, f"{place}_id"))]

    @property
    def drawings(self) -> list[Drawing]:
        return [drawing for place in PLACES if (drawing := getattr(self, place))]


class Participant(models.Model):
    """Nothing here says who it was: no address, no browser, no free text, and no time of day beside answers."""

    class Stage(models.TextChoices):
        QUESTIONS = "questions"
        BRIEFING = "briefing"
        TRIALS = "trials"
        END = "end"

    experiment = models.ForeignKey(Experiment, models.CASCADE, related_name="participants")
    code = models.CharField("random id", max_length=10, default=new_participant_code)
    digest = models.CharField(max_length=64, help_text="Of the random secret that their browser keeps.")
    preview = models.BooleanField(default=False, help_text="A lead trying it out, who counts nowhere.")
    stage = models.CharField(max_length=10, choices=Stage)
    replies = models.JSONField(default=dict, help_text="The option chosen, by the question's label.")
    letters = models.JSONField(default=list, help_text="The place of the class behind each of their letters.")
    day = models.DateField(auto_now_add=True)
    place_until = models.DateTimeField(null=True, help_text="When their place lapses. Their first answer clears it.")

    class Meta:
        ordering = ["id"]
        constraints = [models.UniqueConstraint(fields=["experiment", "digest"], name="one_start_per_browser")]

    def __str__(self) -> str:
        return self.code


class Trial(models.Model):
    participant = models.ForeignKey(Participant, models.CASCADE, related_name="trials", db_index=False)
    number = models.PositiveSmallIntegerField(help_text="From 1.")
    stimulus = models.ForeignKey(Stimulus, models.CASCADE, related_name="trials")
    options = models.JSONField(default=list, help_text="In the order shown, each a place like the stimulus's key.")
    chosen = models.PositiveSmallIntegerField(null=True, help_text="One of the options.")
    milliseconds = models.PositiveIntegerField(null=True, help_text="From the images being visible to the choice.")

    class Meta:
        ordering = ["participant_id", "number"]
        constraints = [models.UniqueConstraint(fields=["participant", "number"], name="one_trial_per_number")]

    def __str__(self) -> str:
        return f"Trial {self.number} of participant {self.participant_id}"
