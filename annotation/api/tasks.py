"""Tasks, and how far they have come."""

from dataclasses import asdict
from typing import Any

from django.http import Http404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotation import review
from annotation.api.shapes import MAX_KEY, TaskDescriptionSerializer, drawing_ids
from annotation.holds import live_holds, release_all
from annotation.models import Annotation, Task
from annotation.progress import progress_of
from annotation.reach import task_for
from annotation.sheets import task_description
from annotation.tasks import MAX_LISTED, MAX_RATERS, delete_task, save_task
from annotation.validation import MAX_TEXT
from studies.access import ANNOTATORS
from studies.api.base import StudyView

SETTINGS = ("closed", "overlap_percent", "overlap_raters", "all_drawings")


class DrawingChoiceSerializer(serializers.Serializer):
    ids = drawing_ids(required=False, max_length=MAX_LISTED)
    filter = serializers.DictField(required=False, help_text="Variable to a value, or to a list of values.")
    sample = serializers.IntegerField(required=False, min_value=1, help_text="So many at random, of those that fit.")


class TaskChangeSerializer(serializers.Serializer):
    name = serializers.CharField(max_length=200)
    instructions = serializers.CharField(required=False, allow_blank=True, max_length=MAX_TEXT)
    items = serializers.ListField(child=serializers.CharField(), help_text="Item codes.")
    drawings = DrawingChoiceSerializer(required=False, allow_null=True, help_text="Null for all, also later ones.")
    annotators = serializers.ListField(
        child=serializers.CharField(), required=False, allow_null=True, help_text="User names, or null for all."
    )
    overlap_percent = serializers.IntegerField(required=False, min_value=0, max_value=100)
    overlap_raters = serializers.IntegerField(required=False, min_value=2, max_value=MAX_RATERS)
    show_back = serializers.BooleanField(required=False)
    closed = serializers.BooleanField(required=False)


class NewTaskSerializer(TaskChangeSerializer):
    slug = serializers.SlugField(required=False, max_length=50, help_text="Made from the name when absent.")


class TaskSerializer(TaskDescriptionSerializer):
    """Only leads get the settings: an annotator should not know how much is checked, or by whom."""

    closed = serializers.BooleanField(required=False)
    overlap_percent = serializers.IntegerField(required=False)
    overlap_raters = serializers.IntegerField(required=False)
    all_drawings = serializers.BooleanField(required=False)
    annotators = serializers.ListField(child=serializers.CharField(), required=False, allow_null=True)


class TaskNameSerializer(serializers.ModelSerializer):
    class Meta:
        model = Task
        fields = ["slug", "name", "closed"]


class EffortSerializer(serializers.Serializer):
    rater = serializers.IntegerField(allow_null=True)
    name = serializers.CharField()
    counts = serializers.DictField(child=serializers.IntegerField(), help_text=", ".join(review.KINDS))
    median_seconds = serializers.FloatField(allow_null=True)
    total_seconds = serializers.FloatField()


class TaskProgressSerializer(serializers.Serializer):
    drawings = serializers.IntegerField()
    done = serializers.IntegerField(help_text="Drawings that have all the annotations that they need.")
    required = serializers.IntegerField()  # type: ignore[assignment]
    submitted = serializers.IntegerField()
    held = serializers.IntegerField()
    everyone = EffortSerializer()
    people = EffortSerializer(many=True)


class WorkFilterSerializer(serializers.Serializer):
    kind = serializers.ChoiceField(list(review.KINDS), required=False)
    rater = serializers.IntegerField(required=False, min_value=1, max_value=MAX_KEY)


class WorkSerializer(serializers.ModelSerializer):
    name = serializers.CharField(source="rater.name")
    mark_comments = serializers.SerializerMethodField()

    class Meta:
        model = Annotation
        fields = [
            "id",
            "drawing",
            "rater",
            "name",
            "status",
            "flagged",
            "comment",
            "mark_comments",
            "note",
            "seconds",
            "updated",
        ]

    def get_mark_comments(self, annotation: Annotation) -> list[str]:
        return [mark["comment"] for mark in annotation.marks if "comment" in mark]


@extend_schema(tags=["tasks"])
class TaskView(StudyView):
    serializer_class: Any = TaskSerializer

    @property
    def task(self) -> Task:
        return task_for(self.access, self.kwargs["task"])

    def described(self, task: Task, status: int = 200) -> Response:
        description = task_description(task)
        if self.access.is_lead:
            names = None if task.all_annotators else list(task.annotators.values_list("username", flat=True))
            description |= {name: getattr(task, name) for name in SETTINGS} | {"annotators": names}
        return Response(description, status)


class TaskList(TaskView):
    roles = {"GET": ANNOTATORS}

    @extend_schema(responses=TaskNameSerializer(many=True))
    def get(self, request: Request, slug: str) -> Response:
        page = self.paginate_queryset(Task.objects.visible_to(self.access))
        return self.get_paginated_response(TaskNameSerializer(page, many=True).data)

    @extend_schema(request=NewTaskSerializer, responses={201: TaskSerializer})
    def post(self, request: Request, slug: str) -> Response:
        return self.described(save_task(self.access, None, self.parsed(NewTaskSerializer)), 201)


class TaskDetail(TaskView):
    roles = {"GET": ANNOTATORS}

    def get(self, request: Request, slug: str, task: str) -> Response:
        return self.described(self.task)

    @extend_schema(request=TaskChangeSerializer)
    def patch(self, request: Request, slug: str, task: str) -> Response:
        return self.described(save_task(self.access, self.task, self.parsed(TaskChangeSerializer, partial=True)))

    def delete(self, request: Request, slug: str, task: str) -> Response:
        """Only a task with no annotations. Close any other."""
        delete_task(self.task)
        return Response(status=204)


class Progress(TaskView):
    serializer_class = TaskProgressSerializer

    def get(self, request: Request, slug: str, task: str) -> Response:
        """Progress and working time, in all and by person."""
        (progress,) = progress_of(self.access, [self.task])
        everyone, people = review.efforts(progress.task)
        totals = {name: getattr(progress, name) for name in ("drawings", "done", "required", "submitted")}
        held = live_holds(progress.task).count()
        return Response(totals | {"held": held, "everyone": asdict(everyone), "people": list(map(asdict, people))})


class Holds(TaskView):
    def delete(self, request: Request, slug: str, task: str) -> Response:
        """Free every drawing that is held for someone. Drafts are kept."""
        release_all(self.task)
        return Response(status=204)


class WorkList(TaskView):
    @extend_schema(parameters=[WorkFilterSerializer], responses=WorkSerializer(many=True))
    def get(self, request: Request, slug: str, task: str) -> Response:
        """Everyone's annotations, or those that are flagged, skipped, commented and so on."""
        wanted = WorkFilterSerializer(data=request.query_params)
        wanted.is_valid(raise_exception=True)
        page = self.paginate_queryset(review.work(self.task, **wanted.validated_data).prefetch_related("rater"))
        return self.get_paginated_response(WorkSerializer(page, many=True).data)


class Flag(TaskView):
    def delete(self, request: Request, slug: str, task: str, annotation: int) -> Response:
        """Take down a flag that has been dealt with."""
        if not review.clear_flag(self.task, annotation):
            raise Http404("This task has no such annotation.")
        return Response(status=204)
