"""An annotator's own work: taking drawings, saving, and looking back."""

from typing import Any, cast

from django.contrib.auth.models import User
from drf_spectacular.utils import OpenApiResponse, extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from annotation import holds
from annotation.api import shapes
from annotation.history import History
from annotation.models import Annotation, Task
from annotation.raters import rater_for
from annotation.reach import drawing_for, own_work, task_for
from annotation.saving import StaleRevision, as_json, save_annotation
from annotation.sheets import next_sheets, own_annotations, sheet
from drawings.files import image_url
from drawings.models import Drawing
from studies.access import ANNOTATORS
from studies.api.base import StudyView

SAVED = {
    200: shapes.AnnotationSerializer,
    409: OpenApiResponse(shapes.AnnotationSerializer, "The revision is stale. This is the current annotation."),
}


class SavingView(StudyView):
    checks_own_body = True  # a stray character in a comment is mended, so that it cannot cost the marks

    serializer_class: Any = shapes.AnnotationSerializer

    def saved(self, task: Task, drawing: Drawing, *, adjudication: bool = False) -> Response:
        rater = rater_for(self.access.study, cast(User, self.access.user))
        try:
            annotation = save_annotation(task, drawing, rater, self.request.data, adjudication=adjudication)
        except StaleRevision as stale:
            return Response(as_json(stale.current), status=409)
        return Response(as_json(annotation))

    def history(self, annotation: Annotation | None) -> Response:
        return self.get_paginated_response(self.paginate_queryset(History(annotation) if annotation else []))


@extend_schema(tags=["annotating"])
class AnnotatorView(SavingView):
    roles = dict.fromkeys(("GET", "PUT", "POST"), ANNOTATORS)

    def own(self, task: str, drawing: int) -> Annotation | None:
        found_task, found_drawing = own_work(self.access, task, drawing)
        return own_annotations(self.access, found_task).filter(drawing=found_drawing).first()


class OwnAnnotation(AnnotatorView):
    def get(self, request: Request, slug: str, task: str, drawing: int) -> Response:
        """The caller's own annotation of this drawing."""
        return Response(as_json(self.own(task, drawing)))

    @extend_schema(responses=SAVED)
    def put(self, request: Request, slug: str, task: str, drawing: int) -> Response:
        """Save it. Fields that are left out stay as they were."""
        return self.saved(*own_work(self.access, task, drawing))


class OwnHistory(AnnotatorView):
    @extend_schema(responses=shapes.PastStateSerializer(many=True))
    def get(self, request: Request, slug: str, task: str, drawing: int) -> Response:
        """Every state that it has been in, latest first. To restore one, PUT its marks and answers."""
        return self.history(self.own(task, drawing))


class OwnList(AnnotatorView):
    @extend_schema(responses=shapes.OwnWorkSerializer(many=True))
    def get(self, request: Request, slug: str, task: str) -> Response:
        """The caller's own annotations, latest first."""
        own = own_annotations(self.access, task_for(self.access, task))
        shown = own.filter(drawing__in=Drawing.objects.visible_to(self.access)).order_by("-updated", "-id")
        light = shown.select_related("drawing").only("status", "updated", "drawing__code", "drawing__edit_stamp")
        rows = [
            {
                "drawing": each.drawing_id,
                "code": each.drawing.code,
                "thumbnail": image_url(slug, each.drawing, "thumbnail"),
                "status": each.status,
                "updated": each.updated,
            }
            for each in self.paginate_queryset(light) or ()
        ]
        return self.get_paginated_response(rows)


class Sheet(AnnotatorView):
    serializer_class = shapes.SheetSerializer

    def get(self, request: Request, slug: str, task: str, drawing: int) -> Response:
        """A drawing with the caller's annotation of it."""
        found = task_for(self.access, task)
        return Response(sheet(self.access, found, drawing_for(found, drawing)))


class Next(AnnotatorView):
    serializer_class = shapes.NextSerializer

    @extend_schema(responses=shapes.HandedOutSerializer)
    def post(self, request: Request, slug: str, task: str) -> Response:
        """Returned work, then drafts, then new drawings. Each is held for the caller."""
        return Response(next_sheets(self.access, task_for(self.access, task), **self.parsed()))


class Release(AnnotatorView):
    serializer_class = shapes.ReleaseSerializer

    @extend_schema(responses={204: None})
    def post(self, request: Request, slug: str, task: str) -> Response:
        """Give back held drawings that have no work on them."""
        holds.release(self.access, task_for(self.access, task), self.parsed()["drawings"])
        return Response(status=204)
