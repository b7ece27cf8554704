from typing import Self

from django.db import models

from drawings.models import Drawing
from studies.access import Access
from studies.models import Job, Study


class Measurement(models.Model):
    """One pixel block of one drawing by one recipe. It is current while its version and its edit stamp are."""

    drawing = models.ForeignKey(Drawing, models.CASCADE, related_name="measurements", db_index=False)
    block = models.CharField(max_length=30)
    recipe = models.CharField(max_length=10)
    version = models.PositiveSmallIntegerField()
    edit_stamp = models.CharField(max_length=8, blank=True)
    values = models.JSONField()
    error = models.TextField(blank=True, help_text="Why the stored image could not be read.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["drawing", "block", "recipe"], name="one_measurement")]

    def __str__(self) -> str:
        return f"{self.block} ({self.recipe}) of drawing {self.drawing_id}"


class RunQuerySet(models.QuerySet["Run"]):
    def visible_to(self, access: Access) -> Self:
        """Clustering runs only: the other kinds have rules of their own."""
        runs = self.filter(study=access.study, kind="cluster").select_related("job")
        return runs if access.can_read_results else self.none()

    def finished(self) -> Self:
        return self.filter(job__status=Job.Status.DONE)


class Run(models.Model):
    """One analysis. Its job says how far it is, and its snapshot keeps later edits from changing the result."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="runs")
    job = models.OneToOneField(Job, models.RESTRICT, related_name="run")
    kind = models.CharField(max_length=20, default="cluster")
    name = models.CharField(max_length=200)
    settings = models.JSONField(help_text="With every default filled in, the seed and the recipe among them.")
    software = models.CharField(max_length=50, help_text="The version of Limner.")
    launched_by = models.CharField(max_length=150, blank=True)
    created = models.DateTimeField(auto_now_add=True)
    summary = models.JSONField(null=True)
    drawings_changed = models.BooleanField(default=False, help_text="Since the run read them.")
    fingerprint = models.CharField(max_length=64, blank=True, help_text="Of its other inputs, as it read them.")
    snapshot_stamp = models.UUIDField(null=True, help_text="New with each snapshot, so that no stale copy is used.")
    cluster_names = models.JSONField(default=dict, help_text="By the number of clusters, and then by cluster.")

    objects = RunQuerySet.as_manager()

    class Meta:
        ordering = ["-id"]

    def __str__(self) -> str:
        return self.name

    def names_of_clusters(self, clusters: int) -> dict[int, str]:
        """The names that a lead has given, when the drawings are cut into this many clusters."""
        return {int(label): name for label, name in self.cluster_names.get(str(clusters), {}).items()}


class StoredSnapshot(models.Model):
    """A finished run's inputs and result, apart from the run because they are large. `snapshots` reads them."""

    run = models.OneToOneField(Run, models.CASCADE, primary_key=True, related_name="stored_snapshot")
    inputs = models.BinaryField()
    result = models.BinaryField()

    def __str__(self) -> str:
        return f"Snapshot of run {self.run_id}"
