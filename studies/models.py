from datetime import timedelta
from typing import Self

from django.contrib.auth.models import User
from django.db import models
from django.utils import timezone


class Role(models.TextChoices):
    LEAD = "lead"
    ANNOTATOR = "annotator"
    VIEWER = "viewer"


class StudyQuerySet(models.QuerySet["Study"]):
    def visible_to(self, user: User) -> Self:
        return self if user.is_superuser else self.filter(members__user=user)


class Study(models.Model):
    slug = models.SlugField("short name", unique=True, help_text="Used in addresses and commands.")
    name = models.CharField(max_length=200)
    synthetic = models.BooleanField(default=False, help_text="The drawings were generated, not drawn by children.")
    middle_from_months = models.PositiveSmallIntegerField("middle age group starts at (months)", default=114)
    old_from_months = models.PositiveSmallIntegerField("old age group starts at (months)", default=150)
    nesting = models.JSONField(
        null=True,
        blank=True,
        help_text="Keys of the variables that drawings are nested in, lowest first. Null until a lead declares it.",
    )
    created = models.DateTimeField(auto_now_add=True)

    objects = StudyQuerySet.as_manager()

    class Meta:
        ordering = ["name", "id"]

    def __str__(self) -> str:
        return self.name

    @property
    def age_boundaries(self) -> tuple[int, int]:
        return self.middle_from_months, self.old_from_months

    def file_name(self, name: str) -> str:
        """A result's file says so when no child drew the drawings."""
        return f"synthetic-{name}" if self.synthetic else name


class Member(models.Model):
    study = models.ForeignKey(Study, models.CASCADE, related_name="members")
    user = models.ForeignKey(User, models.CASCADE, related_name="memberships")
    role = models.CharField(max_length=10, choices=Role)

    class Meta:
        ordering = ["id"]
        constraints = [models.UniqueConstraint(fields=["study", "user"], name="one_role_per_study")]

    def __str__(self) -> str:
        return f"{self.user} ({self.role})"


class Invitation(models.Model):
    """A link that makes one person a member. The row goes when the link is used."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="invitations")
    role = models.CharField(max_length=10, choices=Role)
    digest = models.CharField(max_length=64, unique=True)
    expires = models.DateTimeField()

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return f"Invitation as {self.role}"


class ApiToken(models.Model):
    user = models.ForeignKey(User, models.CASCADE, related_name="api_tokens")
    name = models.CharField(max_length=100)
    digest = models.CharField(max_length=64, unique=True)
    created = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return self.name


class LogEntry(models.Model):
    """An export, an erasure or a change of role. It names drawings by their neutral ids only."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="log")
    actor = models.CharField(max_length=150, blank=True, help_text="Empty for a command run on the server.")
    action = models.CharField(max_length=20)
    detail = models.TextField()
    created = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["-id"]

    def __str__(self) -> str:
        return f"{self.action}: {self.detail}"


class Job(models.Model):
    """Background work. This row is the truth; the broker only wakes workers up."""

    class Status(models.TextChoices):
        QUEUED = "queued"
        RUNNING = "running"
        WAITING = "waiting"  # for its parts, and holding no worker meanwhile
        DONE = "done"
        FAILED = "failed"
        CANCELLED = "cancelled"

    class Priority(models.IntegerChoices):
        AWAITED = 0
        BACKGROUND = 1

    UNFINISHED = (Status.QUEUED, Status.RUNNING, Status.WAITING)

    study = models.ForeignKey(Study, models.CASCADE, related_name="jobs")
    parent = models.ForeignKey("self", models.CASCADE, null=True, related_name="parts")
    label = models.CharField(max_length=200)
    task = models.CharField(max_length=200, help_text="The dotted name of a function of the job and its arguments.")
    arguments = models.JSONField(default=dict)
    status = models.CharField(max_length=10, choices=Status, default=Status.QUEUED)
    priority = models.PositiveSmallIntegerField(choices=Priority, default=Priority.AWAITED)
    not_before = models.DateTimeField(default=timezone.now)
    attempts = models.PositiveSmallIntegerField(default=0)
    claim = models.UUIDField(null=True, help_text="New for each attempt, so that a worker given up for lost stops.")
    last_beat = models.DateTimeField(null=True)
    progress = models.FloatField(default=0)
    message = models.CharField(max_length=200, blank=True)
    error = models.TextField(blank=True)
    result = models.JSONField(null=True)
    created = models.DateTimeField(auto_now_add=True)
    finished = models.DateTimeField(null=True)

    class Meta:
        ordering = ["-id"]
        indexes = [models.Index(fields=["status", "priority"])]

    def __str__(self) -> str:
        return self.label

    @property
    def public_status(self) -> str:
        """Being split into parts is no concern of users: to them the job is running."""
        return self.Status.RUNNING.value if self.status == self.Status.WAITING else self.status

    @property
    def unfinished(self) -> bool:
        return self.status in self.UNFINISHED

    def while_claimed(self) -> models.QuerySet[Job]:
        """This row, unless the job was cancelled or handed to another worker since it was read."""
        return Job.objects.filter(pk=self.pk, claim=self.claim, status=self.Status.RUNNING)

    def report(self, progress: float, message: str) -> None:
        self.while_claimed().update(progress=progress, message=message)


class WorkerQuerySet(models.QuerySet["Worker"]):
    def alive(self) -> Self:
        return self.filter(last_seen__gt=timezone.now() - timedelta(seconds=40))


class Worker(models.Model):
    """A worker process's sign of life."""

    name = models.CharField(max_length=300, unique=True, help_text="Its host and process id.")
    last_seen = models.DateTimeField(auto_now=True)

    objects = WorkerQuerySet.as_manager()

    def __str__(self) -> str:
        return self.name
