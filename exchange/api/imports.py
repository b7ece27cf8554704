"""Importing annotations, and restoring a study from its archive."""

from contextlib import ExitStack
from typing import Any, cast

import orjson
from django.contrib.auth.models import User
from django.core.files.uploadedfile import UploadedFile
from django.http import HttpResponseBase
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.generics import GenericAPIView
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request

from annotation.raters import MAX_NAME
from drawings.api.uploads import on_disk
from exchange.api.following import LINES, FollowedSerializer, answer
from exchange.archive.restoring import restore
from exchange.importing import Choices, import_annotations
from exchange.steps import Steps
from limner.errors import InputError
from studies.api.base import StudyView
from studies.api.studies import StudySerializer


class AnnotationImportSerializer(FollowedSerializer):
    file = serializers.ListField(
        child=serializers.FileField(allow_empty_file=True),
        min_length=1,
        help_text="A COCO, Label Studio, Gauntlet, YOLO or Limner file, or a ZIP of them. Repeat it for up to 100.",
    )
    annotator = serializers.CharField(
        default="",
        allow_blank=True,
        max_length=MAX_NAME,
        help_text="Who gets the credit, unless the files name several.",
    )
    task = serializers.CharField(default="", allow_blank=True, max_length=200, help_text="Made if the study lacks it.")
    labels = serializers.CharField(
        default="", allow_blank=True, help_text="A JSON object from labels to item codes, `:new` or `:skip`."
    )
    replace = serializers.BooleanField(default=False, help_text="Replace an annotator’s earlier work where it differs.")
    preview = serializers.BooleanField(default=False, help_text="Only say what would happen.")

    def validate_labels(self, text: str) -> dict[str, str]:
        try:
            labels = orjson.loads(text or "{}")
        except orjson.JSONDecodeError:
            labels = None
        if not isinstance(labels, dict) or not all(isinstance(code, str) for code in labels.values()):
            raise serializers.ValidationError('Send a JSON object such as {"Person": "C1"}.')
        return labels


class ImportedTaskSerializer(serializers.Serializer):
    slug = serializers.CharField()
    name = serializers.CharField()
    new = serializers.BooleanField()


class ImportedLabelSerializer(serializers.Serializer):
    label = serializers.CharField(allow_blank=True)  # type: ignore[assignment]
    kind = serializers.CharField()
    count = serializers.IntegerField()
    item = serializers.CharField(allow_null=True, help_text="Its code, or null if the label is skipped.")
    new = serializers.BooleanField()


class ImportSampleSerializer(serializers.Serializer):
    name = serializers.CharField()
    image = serializers.CharField()
    width = serializers.IntegerField()
    height = serializers.IntegerField()
    marks = serializers.ListField(child=serializers.DictField())


class AnnotationImportReportSerializer(serializers.Serializer):
    formats = serializers.ListField(child=serializers.CharField())
    drawings = serializers.IntegerField(help_text="Those that were found.")
    new = serializers.IntegerField(help_text="Annotations added.")
    unchanged = serializers.IntegerField(help_text="Annotations that the study already has.")
    replaced = serializers.IntegerField()
    conflicting = serializers.IntegerField(help_text="Annotations not imported, as they differ from earlier ones.")
    marks = serializers.IntegerField()
    answers = serializers.IntegerField()
    annotators = serializers.ListField(child=serializers.CharField())
    tasks = ImportedTaskSerializer(many=True)
    labels = ImportedLabelSerializer(many=True)
    notes = serializers.ListField(child=serializers.CharField(), help_text="What was changed or left out.")
    problem_count = serializers.IntegerField()
    problems = serializers.ListField(child=serializers.CharField(), help_text="The first 200 not imported, and why.")
    samples = ImportSampleSerializer(many=True, help_text="A few drawings, to see that the marks fit.")


class AnnotationImport(StudyView):
    parser_classes = [MultiPartParser]
    serializer_class = AnnotationImportSerializer

    @extend_schema(tags=["exchange"], responses={200: AnnotationImportReportSerializer, **LINES})
    def post(self, request: Request, slug: str) -> HttpResponseBase:
        """Import annotations of drawings that the study has. Importing the same files again adds nothing."""
        body = self.parsed()
        return answer(self._steps(body), 200, progress=body["progress"])

    def _steps(self, body: dict[str, Any]) -> Steps[dict[str, Any]]:
        choices = Choices(body["annotator"], body["task"], body["labels"], body["replace"])
        with ExitStack() as stack:
            files = {upload.name: stack.enter_context(on_disk(upload)) for upload in body["file"]}
            if len(files) < len(body["file"]):
                raise InputError("Two of the files have one name. Send a ZIP of their folders instead.", "file")
            return (yield from import_annotations(self.access, files, choices, preview=body["preview"]))


class StudyArchiveSerializer(FollowedSerializer):
    file = serializers.FileField(help_text="An export in the format archive.zip.")


class StudyRestore(GenericAPIView):
    parser_classes = [MultiPartParser]
    serializer_class = StudyArchiveSerializer

    @extend_schema(tags=["exchange"], responses={201: StudySerializer, **LINES})
    def post(self, request: Request, slug: str) -> HttpResponseBase:
        """Restore an archive as a new study with this short name, which the caller leads."""
        serializer = self.get_serializer(data=request.data)
        serializer.is_valid(raise_exception=True)
        body: dict[str, Any] = serializer.validated_data
        return answer(self._steps(body["file"], slug), 201, progress=body["progress"])

    def _steps(self, upload: UploadedFile, slug: str) -> Steps[dict[str, Any]]:
        with on_disk(upload) as path:
            study = yield from restore(path, slug, cast(User, self.request.user), limited=True)
        return StudySerializer(study, context=self.get_serializer_context()).data
