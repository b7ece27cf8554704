"""Drawings and their images."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from django.core.files.uploadedfile import TemporaryUploadedFile, UploadedFile
from django.http import FileResponse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import mixins, serializers
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from drawings import files
from drawings.intake import import_file
from drawings.models import Drawing, DrawingQuerySet, Sex
from drawings.variables import conditions_in, filter_drawings, variables_for
from limner.ages import AGE_GROUPS
from limner.errors import InputError
from studies.access import MEMBERS
from studies.api.base import StudyView

FILTERS = [
    OpenApiParameter("country", many=True, description="An ISO code such as CH, or `unknown`."),
    OpenApiParameter("sex", many=True, enum=[*Sex.values, "unknown"]),
    OpenApiParameter("age_group", many=True, enum=[*AGE_GROUPS, "unknown"]),
    OpenApiParameter("context", many=True, description="Any other variable filters in the same way, by its key."),
]
FOR_READERS = ("country", "sex", "age_months", "age_span", "age_group", "context", "variables", "publishable", "dpi")
FOR_LEADS = ("file_name", "page", "exclusion")


class DrawingSerializer(serializers.ModelSerializer):
    """Annotators get no variables, and only leads get file names."""

    age_group = serializers.CharField(allow_null=True)
    variables = serializers.SerializerMethodField()

    class Meta:
        model = Drawing
        fields = ["id", "code", "width", "height", "is_back", "back", *FOR_READERS, *FOR_LEADS]

    def get_fields(self) -> dict[str, serializers.Field]:
        fields, access = super().get_fields(), self.context.get("access")
        for name in (*FOR_READERS, *FOR_LEADS):
            fields[name].required = False
        for name in ("country", "sex", "context"):
            fields[name].allow_null = True
        if access is None or access.is_lead:
            hidden: tuple[str, ...] = ()
        else:
            hidden = FOR_LEADS if access.can_read_results else FOR_LEADS + FOR_READERS
        self.variable_keys = [variable.key for variable in variables_for(access) if variable.pk] if access else []
        return {name: field for name, field in fields.items() if name not in hidden}

    def get_variables(self, drawing: Drawing) -> dict[str, Any]:
        return {key: drawing.variables.get(key) for key in self.variable_keys}

    def to_representation(self, instance: Drawing) -> dict[str, Any]:
        instance.study = self.context["access"].study
        shown = super().to_representation(instance)
        return shown | {name: None for name in ("country", "sex", "context") if shown.get(name) == ""}


class UploadSerializer(serializers.Serializer):
    file = serializers.FileField(allow_empty_file=True)
    name = serializers.CharField(required=False, max_length=1000, help_text="The file's name with its folders.")


@contextmanager
def on_disk(upload: UploadedFile) -> Iterator[Path]:
    """A child process can only be handed a path."""
    if isinstance(upload, TemporaryUploadedFile):
        yield Path(upload.temporary_file_path())
        return
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "upload"
        path.write_bytes(upload.read())
        yield path


@extend_schema(tags=["drawings"])
class DrawingView(StudyView):
    roles = {"GET": MEMBERS}
    serializer_class = DrawingSerializer

    def get_queryset(self) -> DrawingQuerySet:
        drawings = Drawing.objects.visible_to(self.access)
        # The order of import follows the file names, and so the countries and schools.
        return drawings if self.access.can_read_results else drawings.order_by("code")


class DrawingList(mixins.ListModelMixin, DrawingView):
    parser_classes = [MultiPartParser]

    def get_queryset(self) -> DrawingQuerySet:
        conditions = conditions_in(self.request.query_params, ignore=("page", "page_size"))
        return filter_drawings(self.access, super().get_queryset().fronts(), conditions)

    @extend_schema(parameters=FILTERS)
    def get(self, request: Request, slug: str) -> Response:
        return self.list(request)

    @extend_schema(request=UploadSerializer, responses={200: DrawingSerializer, 201: DrawingSerializer})
    def post(self, request: Request, slug: str) -> Response:
        """Add a drawing. A file that the study already holds gets 200 and the existing drawing."""
        body = self.parsed(UploadSerializer)
        with on_disk(body["file"]) as path:
            outcome = import_file(self.access.study, path, body.get("name") or body["file"].name)[0]
        if outcome.drawing is None:
            raise InputError(f"{outcome.name}: {outcome.reason}", "file")
        return Response(self.get_serializer(outcome.drawing).data, status=201 if outcome.status == "imported" else 200)


class DrawingDetail(DrawingView):
    def get(self, request: Request, slug: str, pk: int) -> Response:
        return Response(self.get_serializer(self.get_object()).data)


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
