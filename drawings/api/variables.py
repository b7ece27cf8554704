"""A study's own variables, and how many drawings have each value of any variable."""

from django.db.models import QuerySet
from django.http import Http404
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import mixins, serializers
from rest_framework.request import Request
from rest_framework.response import Response

from drawings.api.drawings import SELECTION
from drawings.browsing import Selection
from drawings.models import Variable
from drawings.names import as_text
from drawings.variable_changes import delete_variable, edit_variable
from drawings.variables import in_order, value_label, variables_for
from studies.access import READERS
from studies.api.base import StudyView


class VariableSerializer(serializers.ModelSerializer):
    class Meta:
        model = Variable
        fields = ["key", "label", "type", "open_to_viewers"]
        read_only_fields = ["key"]
        extra_kwargs = {"label": {"max_length": 200}}


class ValueCountSerializer(serializers.Serializer):
    value = serializers.JSONField(allow_null=True)
    name = serializers.CharField()
    drawings = serializers.IntegerField()


@extend_schema(tags=["variables"])
class VariableView(StudyView):
    roles = {"GET": READERS}
    serializer_class = VariableSerializer

    def get_queryset(self) -> QuerySet[Variable]:
        return Variable.objects.visible_to(self.access)

    def get_object(self) -> Variable:
        return get_object_or_404(self.get_queryset(), key=as_text(self.kwargs["key"]))


class VariableList(mixins.ListModelMixin, VariableView):
    def get(self, request: Request, slug: str) -> Response:
        """The variables beyond country, sex, age and context."""
        return self.list(request)


class VariableDetail(VariableView):
    def get(self, request: Request, slug: str, key: str) -> Response:
        return Response(VariableSerializer(self.get_object()).data)

    def patch(self, request: Request, slug: str, key: str) -> Response:
        variable = edit_variable(self.access, self.get_object(), self.parsed(partial=True))
        return Response(VariableSerializer(variable).data)

    def delete(self, request: Request, slug: str, key: str) -> Response:
        """Delete the variable, and its values in every drawing and every past run."""
        delete_variable(self.access, self.get_object())
        return Response(status=204)


class VariableValues(VariableView):
    @extend_schema(parameters=SELECTION, responses=ValueCountSerializer(many=True))
    def get(self, request: Request, slug: str, key: str) -> Response:
        """Each value with its number of drawings, under every filter but this variable's own."""
        variable = next((variable for variable in variables_for(self.access) if variable.key == key), None)
        if variable is None:
            raise Http404
        counts = Selection.from_query(request.query_params).counts(self.access, variable)
        values = self.paginate_queryset(in_order(key, counts)) or []
        return self.get_paginated_response(
            [{"value": value, "name": value_label(key, value), "drawings": counts[value]} for value in values]
        )
