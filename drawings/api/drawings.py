"""Drawings and their images."""

from django.http import FileResponse, HttpResponse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema, inline_serializer
from rest_framework import mixins, serializers
from rest_framework.parsers import JSONParser, MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from drawings import archive_jobs, files
from drawings.api.imports import OutcomeSerializer
from drawings.api.serializers import BulkChangesSerializer, DrawingChangesSerializer, DrawingSerializer
from drawings.api.uploads import on_disk
from drawings.archives import is_archive_name
from drawings.browsing import VIEWS, Selection
from drawings.editing import edit_drawings
from drawings.erasure import erase_drawing
from drawings.intake import import_file
from drawings.models import Drawing, DrawingQuerySet, Sex
from limner.ages import AGE_GROUPS
from limner.errors import InputError
from studies.access import MEMBERS
from studies.api.base import StudyView
from studies.api.jobs import JobSerializer

FILTERS = [
    OpenApiParameter("country", many=True, description="An ISO code such as CH, or `unknown`."),
    OpenApiParameter("sex", many=True, enum=[*Sex.values, "unknown"]),
    OpenApiParameter("age_group", many=True, enum=[*AGE_GROUPS, "unknown"]),
    OpenApiParameter("context", many=True, description="Any other variable filters in the same way, by its key."),
]
SELECTION = [
    *FILTERS,
    OpenApiParameter("q", description="Part of a neutral id or, for leads, of a file name."),
    OpenApiParameter("view", enum=[view for view in VIEWS if view]),
]
SORT = OpenApiParameter("sort", description="`id`, `file` or a variable's key, with a leading `-` to reverse it.")


class UploadSerializer(serializers.Serializer):
    file = serializers.FileField(allow_empty_file=True)
    name = serializers.CharField(required=False, max_length=1000, help_text="The file's name with its folders.")


class UploadedSerializer(DrawingSerializer):
    outcomes = OutcomeSerializer(many=True, help_text="One for each page of the file.")

    class Meta(DrawingSerializer.Meta):
        fields = [*DrawingSerializer.Meta.fields, "outcomes"]


@extend_schema(tags=["drawings"])
class DrawingView(StudyView):
    roles = {"GET": MEMBERS}
    serializer_class = DrawingSerializer

    def get_queryset(self) -> DrawingQuerySet:
        return Drawing.objects.visible_to(self.access)


class DrawingList(mixins.ListModelMixin, DrawingView):
    parser_classes = [MultiPartParser]

    def get_queryset(self) -> DrawingQuerySet:
        return Selection.from_query(self.request.query_params).in_order(self.access)

    @extend_schema(parameters=[*SELECTION, SORT])
    def get(self, request: Request, slug: str) -> Response:
        return self.list(request)

    @extend_schema(
        request=UploadSerializer, responses={200: UploadedSerializer, 201: UploadedSerializer, 202: JobSerializer}
    )
    def post(self, request: Request, slug: str) -> Response:
        """Add a drawing. A file that the study already holds gets 200 and the existing drawing.

        A file of several pages gets its first, with the others in `outcomes`. A ZIP gets 202 and a job.
        """
        body = self.parsed(UploadSerializer)
        name = body.get("name") or body["file"].name
        with on_disk(body["file"]) as path:
            if is_archive_name(name):
                return Response(JobSerializer(archive_jobs.start_import(self.access.study, path)).data, status=202)
            outcomes = import_file(self.access.study, path, name)
        first = next((outcome.drawing for outcome in outcomes if outcome.drawing), None)
        if first is None:
            raise InputError(f"{outcomes[0].name}: {outcomes[0].reason}", "file")
        answer = {**self.get_serializer(first).data, "outcomes": OutcomeSerializer(outcomes, many=True).data}
        return Response(answer, status=201 if any(outcome.status == "imported" for outcome in outcomes) else 200)


class DrawingDetail(DrawingView):
    parser_classes = [JSONParser]

    def get(self, request: Request, slug: str, pk: int) -> Response:
        return Response(self.get_serializer(self.get_object()).data)

    @extend_schema(request=DrawingChangesSerializer)
    def patch(self, request: Request, slug: str, pk: int) -> Response:
        drawing = self.get_queryset().filter(pk=self.get_object().pk)
        edit_drawings(self.access, drawing, self.parsed(DrawingChangesSerializer))
        return self.get(request, slug, pk)

    def delete(self, request: Request, slug: str, pk: int) -> Response:
        """Erase the drawing for good, with the back of its sheet and all that was made from them."""
        erase_drawing(self.access, self.get_object())
        return Response(status=204)


class BulkEdit(DrawingView):
    parser_classes = [JSONParser]

    @extend_schema(
        request=BulkChangesSerializer,
        responses=inline_serializer("BulkEdited", {"changed": serializers.IntegerField()}),
    )
    def post(self, request: Request, slug: str) -> Response:
        """Make the same changes to many drawings: to none of them, if the changes are refused."""
        body = self.parsed(BulkChangesSerializer)
        if "ids" in body:
            drawings = self.get_queryset().filter(pk__in=body["ids"])
            if drawings.count() < len(set(body["ids"])):
                raise InputError("Some of these drawings are not in the study.", "ids")
        else:
            drawings = Selection(body["filter"], body.get("q", ""), body.get("view", "")).drawings(self.access)
        return Response({"changed": edit_drawings(self.access, drawings, body)})


class DrawingImage(DrawingView):
    @extend_schema(
        parameters=[OpenApiParameter("size", enum=list(files.SIZES), default="display")],
        responses={(200, "image/jpeg"): OpenApiTypes.BINARY},
    )
    def get(self, request: Request, slug: str, pk: int) -> FileResponse:
        """The upright image with its edits and no metadata: 320 or 2,048 pixels at most, or in full."""
        drawing, size = self.get_object(), request.query_params.get("size", "display")
        if size not in files.SIZES:
            raise InputError(f"Choose a size from {', '.join(files.SIZES)}.", "size")
        response = FileResponse(files.open_rendition(drawing, size), filename=f"{drawing.code}.jpg")
        if request.query_params.get("v") == drawing.edit_stamp:
            response["Cache-Control"] = "private, max-age=3600"
        return response


class UneditedImage(DrawingView):
    roles = {}

    @extend_schema(responses={(200, "image/jpeg"): OpenApiTypes.BINARY})
    def get(self, request: Request, slug: str, pk: int) -> HttpResponse:
        """For leads only: the upright original at 2,048 pixels at most, with no rotation, crop or mask."""
        return HttpResponse(files.unedited_jpeg(self.get_object()), content_type="image/jpeg")
