"""Uploading many files at once, and tables."""

from dataclasses import asdict
from functools import partial

from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework import mixins, serializers
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from drawings.api.uploads import on_disk
from drawings.describing import apply_table
from drawings.intake import import_files
from drawings.metadata import ROLES, Choices, Question
from drawings.models import WaitingRow
from limner.errors import InputError
from limner.tables.table import CellError
from studies.api.base import StudyView


class OutcomeSerializer(serializers.Serializer):
    name = serializers.CharField()
    status = serializers.CharField(help_text="imported, duplicate or failed")
    drawing = serializers.IntegerField(source="drawing.pk", allow_null=True)
    reason = serializers.CharField(allow_blank=True)


class FilesSerializer(serializers.Serializer):
    file = serializers.ListField(child=serializers.FileField(allow_empty_file=True), min_length=1, max_length=100)
    name = serializers.ListField(
        child=serializers.CharField(max_length=1000), required=False, help_text="Each file's name with its folders."
    )


class OutcomesSerializer(serializers.Serializer):
    outcomes = OutcomeSerializer(many=True)


@extend_schema(tags=["drawings"])
class Uploads(StudyView):
    parser_classes = [MultiPartParser]

    @extend_schema(request=FilesSerializer, responses=OutcomesSerializer)
    def post(self, request: Request, slug: str) -> Response:
        """Add up to 100 image files, which is quicker than one by one. Each file or page has its own outcome."""
        body = self.parsed(FilesSerializer)
        names = body.get("name") or [file.name for file in body["file"]]
        if len(names) != len(body["file"]):
            raise InputError("Give one name for each file, or none.", "name")
        sources = [(partial(on_disk, file), name) for file, name in zip(body["file"], names, strict=True)]
        outcomes = [outcome for file in import_files(self.access.study, sources) for outcome in file]
        return Response(OutcomesSerializer({"outcomes": outcomes}).data)


class TableSerializer(serializers.Serializer):
    file = serializers.FileField(allow_empty_file=True)
    preview = serializers.BooleanField(default=False, help_text="Report what would happen, and change nothing.")
    choices = serializers.JSONField(
        required=False, help_text="`roles` and `types` by header, `sex_codes`, `date_order` and `country_na`."
    )
    among = serializers.JSONField(
        required=False, help_text="Ids of the drawings that the table is about, should their names repeat in the study."
    )

    def validate_among(self, ids: object) -> object:
        if not isinstance(ids, list) or not all(isinstance(pk, int) for pk in ids):
            raise serializers.ValidationError("Give a list of ids.")
        return ids


class TableColumnSerializer(serializers.Serializer):
    header = serializers.CharField()
    role = serializers.CharField(help_text=", ".join(ROLES))
    key = serializers.CharField(allow_null=True)
    type = serializers.CharField(allow_null=True)
    examples = serializers.ListField(child=serializers.CharField())


class AmbiguousRowSerializer(serializers.Serializer):
    file = serializers.CharField()
    line = serializers.IntegerField()
    drawings = serializers.ListField(child=serializers.CharField())


class TableReportSerializer(serializers.Serializer):
    """Lists of names stop at 1,000; counts do not."""

    applied = serializers.BooleanField()
    columns = TableColumnSerializer(many=True)
    warnings = serializers.ListField(child=serializers.CharField())
    rows = serializers.IntegerField()
    matched = serializers.IntegerField()
    changed = serializers.IntegerField()
    unmatched_count = serializers.IntegerField()
    unmatched = serializers.ListField(child=serializers.CharField(), help_text="These wait for their drawings.")
    ambiguous_count = serializers.IntegerField()
    ambiguous = AmbiguousRowSerializer(many=True, help_text="These could mean several drawings, and are left out.")
    without_row_count = serializers.IntegerField()
    without_row = serializers.ListField(child=serializers.CharField())
    overwritten = serializers.IntegerField(help_text="Drawings that had another value before.")
    overwritten_examples = serializers.ListField(child=serializers.CharField())
    spanning_ages = serializers.IntegerField(help_text="Rows whose age spans the boundary of an age group.")


@extend_schema(tags=["drawings"])
class MetadataTable(StudyView):
    parser_classes = [MultiPartParser]

    @extend_schema(request=TableSerializer, responses=TableReportSerializer)
    def post(self, request: Request, slug: str) -> Response:
        """Give drawings the values in a table that has a column of file names.

        A table that can be read in several ways gets 400 with `options`: post it again with one option's `choices`.
        """
        body = self.parsed(TableSerializer)
        choices = Choices.from_json(body.get("choices") or {})
        try:
            with on_disk(body["file"]) as path:
                report = apply_table(
                    self.access, path, choices=choices, preview=body["preview"], among=body.get("among")
                )
        except Question as question:
            options = [{"label": option.label, "choices": option.choices.to_json()} for option in question.options]
            return Response({"detail": str(question), "options": options}, status=400)
        except CellError as error:
            return Response({"detail": str(error), "column": error.column}, status=400)
        return Response(asdict(report))


class WaitingRowSerializer(serializers.ModelSerializer):
    class Meta:
        model = WaitingRow
        fields = ["file", "fields", "variables"]


@extend_schema(tags=["drawings"])
class WaitingRows(mixins.ListModelMixin, StudyView):
    """Rows of tables that no drawing has matched yet."""

    serializer_class = WaitingRowSerializer

    def get_queryset(self) -> QuerySet[WaitingRow]:
        return self.access.study.waiting_rows.filter(drawing=None)

    def get(self, request: Request, slug: str) -> Response:
        return self.list(request)

    def delete(self, request: Request, slug: str) -> Response:
        self.access.study.waiting_rows.all().delete()
        return Response(status=204)
