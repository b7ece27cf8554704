"""Background jobs, to watch, cancel and retry, and the log."""

from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework import mixins, serializers
from rest_framework.request import Request
from rest_framework.response import Response

from studies.api.base import StudyView
from studies.jobs import queue
from studies.models import Job, LogEntry


class JobSerializer(serializers.ModelSerializer):
    status = serializers.CharField(source="public_status", help_text="queued, running, done, failed or cancelled")

    class Meta:
        model = Job
        fields = ["id", "label", "status", "progress", "message", "error", "result", "created", "finished"]


@extend_schema(tags=["jobs"])
class JobView(StudyView):
    serializer_class = JobSerializer

    def get_queryset(self) -> QuerySet[Job]:
        return self.access.study.jobs.filter(parent=None)

    def answer(self) -> Response:
        return Response(JobSerializer(self.get_object()).data)


class JobList(mixins.ListModelMixin, JobView):
    def get(self, request: Request, slug: str) -> Response:
        return self.list(request)


class JobDetail(JobView):
    def get(self, request: Request, slug: str, pk: int) -> Response:
        return self.answer()


class JobCancel(JobView):
    @extend_schema(request=None)
    def post(self, request: Request, slug: str, pk: int) -> Response:
        queue.cancel(self.get_object())
        return self.answer()


class JobRetry(JobView):
    @extend_schema(request=None)
    def post(self, request: Request, slug: str, pk: int) -> Response:
        queue.retry(self.get_object())
        return self.answer()


class LogEntrySerializer(serializers.ModelSerializer):
    class Meta:
        model = LogEntry
        fields = ["created", "actor", "action", "detail"]


@extend_schema(tags=["studies"])
class Log(mixins.ListModelMixin, StudyView):
    serializer_class = LogEntrySerializer

    def get_queryset(self) -> QuerySet[LogEntry]:
        return self.access.study.log.all()

    def get(self, request: Request, slug: str) -> Response:
        """Exports, erasures and changes of role, latest first."""
        return self.list(request)
