"""The codebook, item by item and as a spreadsheet."""

from dataclasses import asdict
from io import BytesIO
from typing import Any

from django.db.models import QuerySet
from django.http import StreamingHttpResponse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import mixins, serializers
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from annotation import spreadsheet
from annotation.codebook import MAX_ITEMS, delete_item, save_item
from annotation.items import FIELDS
from annotation.models import Item
from annotation.reach import item_for, task_for
from limner.tables import csv_chunks, write_xlsx
from studies.api.base import StudyView, download

XLSX = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"


class ItemSerializer(serializers.ModelSerializer):
    parent: Any = serializers.SlugRelatedField("code", read_only=True, allow_null=True)
    tasks: Any = serializers.SlugRelatedField("slug", read_only=True, many=True)
    role = serializers.CharField(required=False, allow_blank=True, help_text="subject, character or empty.")
    options = serializers.ListField(required=False, help_text="A choice's answers, or a rating's whole numbers.")

    class Meta:
        model = Item
        fields = [*FIELDS, "parent", "tasks"]


class ItemChangeSerializer(ItemSerializer):
    parent = serializers.CharField(required=False, allow_null=True, help_text="A code.")
    position = serializers.IntegerField(
        required=False, min_value=0, max_value=MAX_ITEMS, help_text="From 0, among the items under its parent."
    )
    tasks = serializers.ListField(child=serializers.CharField(), required=False, help_text="Their slugs.")

    class Meta(ItemSerializer.Meta):
        fields = [*ItemSerializer.Meta.fields, "position"]
        extra_kwargs = {"colour": {"required": False}}


class CodebookUploadSerializer(serializers.Serializer):
    file = serializers.FileField()
    replace = serializers.BooleanField(default=False, help_text="Remove the items that the table lacks.")
    task = serializers.SlugField(required=False, help_text="For new items that name none. By default one is made.")


class CodebookOutcomeSerializer(serializers.Serializer):
    added = serializers.IntegerField()
    updated = serializers.IntegerField()
    removed = serializers.IntegerField(help_text="Deleted or, if in use, retired.")
    new_tasks = serializers.ListField(child=serializers.CharField())
    ignored_columns = serializers.ListField(child=serializers.CharField())


@extend_schema(tags=["codebook"])
class CodebookView(StudyView):
    serializer_class = ItemSerializer

    def get_queryset(self) -> QuerySet[Item]:
        return self.access.study.items.select_related("parent").prefetch_related("tasks")


class ItemList(mixins.ListModelMixin, CodebookView):
    def get(self, request: Request, slug: str) -> Response:
        """In the order of the tree."""
        return self.list(request)

    @extend_schema(request=ItemChangeSerializer, responses={201: ItemSerializer})
    def post(self, request: Request, slug: str) -> Response:
        return Response(ItemSerializer(save_item(self.access.study, None, self.parsed(ItemChangeSerializer))).data, 201)


class ItemDetail(CodebookView):
    def get(self, request: Request, slug: str, code: str) -> Response:
        return Response(ItemSerializer(item_for(self.access, code)).data)

    @extend_schema(request=ItemChangeSerializer)
    def patch(self, request: Request, slug: str, code: str) -> Response:
        """Rename, move, retire or otherwise change an item. Stored marks stay as they are."""
        item = save_item(
            self.access.study, item_for(self.access, code).code, self.parsed(ItemChangeSerializer, partial=True)
        )
        return Response(ItemSerializer(item).data)

    def delete(self, request: Request, slug: str, code: str) -> Response:
        """Only an item that is not in use. Retire any other."""
        delete_item(item_for(self.access, code))
        return Response(status=204)


class CodebookImport(CodebookView):
    parser_classes = [MultiPartParser]

    @extend_schema(request=CodebookUploadSerializer, responses=CodebookOutcomeSerializer)
    def post(self, request: Request, slug: str) -> Response:
        """Add and update items from a spreadsheet with the columns of `codebook.csv`."""
        body = self.parsed(CodebookUploadSerializer)
        task = task_for(self.access, body["task"]) if "task" in body else None
        table = spreadsheet.read_codebook(body["file"])
        return Response(
            asdict(spreadsheet.import_codebook(self.access.study, table, replace=body["replace"], task=task))
        )


class CodebookCsv(CodebookView):
    @extend_schema(responses={(200, "text/csv"): OpenApiTypes.STR})
    def get(self, request: Request, slug: str) -> StreamingHttpResponse:
        chunks = csv_chunks(spreadsheet.COLUMNS, spreadsheet.codebook_rows(self.access.study))
        return download(chunks, f"{slug}-codebook.csv", "text/csv; charset=utf-8")


class CodebookXlsx(CodebookView):
    @extend_schema(responses={(200, XLSX): OpenApiTypes.BINARY})
    def get(self, request: Request, slug: str) -> StreamingHttpResponse:
        file = BytesIO()
        write_xlsx(file, {"Codebook": (spreadsheet.COLUMNS, spreadsheet.codebook_rows(self.access.study))})
        return download([file.getvalue()], f"{slug}-codebook.xlsx", XLSX)
