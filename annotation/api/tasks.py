"""Tasks."""

from rest_framework.request import Request
from rest_framework.response import Response

from annotation.api import shapes
from annotation.reach import task_for
from annotation.sheets import task_description
from studies.access import ANNOTATORS
from studies.api.base import StudyView


class TaskDetail(StudyView):
    roles = {"GET": ANNOTATORS}
    serializer_class = shapes.TaskDescriptionSerializer

    def get(self, request: Request, slug: str, task: str) -> Response:
        return Response(task_description(task_for(self.access, task)))
