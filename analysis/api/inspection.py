"""What was measured on one drawing."""

from django.http import Http404, HttpResponse
from django.urls import path
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from analysis import inspection
from drawings.models import Drawing, DrawingQuerySet
from limner.pixels.views import VIEWS
from limner.recipes import DEFAULT_RECIPE, RECIPES, Recipe
from studies.access import READERS
from studies.api.base import StudyView


class RecipeQuery(serializers.Serializer):
    recipe = serializers.ChoiceField(RECIPES, default=DEFAULT_RECIPE)


class InspectionSerializer(serializers.Serializer):
    recipe = serializers.ChoiceField(RECIPES)
    width = serializers.IntegerField(help_text="Of the picture after a lead's edits, on which the marks are placed.")
    height = serializers.IntegerField()
    blank = serializers.BooleanField()
    evened = serializers.BooleanField(help_text="Whether the paper was corrected.")
    features = serializers.DictField(child=serializers.FloatField(allow_null=True))
    missing = serializers.DictField(child=serializers.CharField(), help_text="Blocks that it lacks, with reasons.")
    marks = serializers.ListField(child=serializers.DictField(), help_text="Those that count; a box has `colours`.")


@extend_schema(tags=["features"], parameters=[RecipeQuery])
class InspectionView(StudyView):
    roles = {"GET": READERS}
    serializer_class = InspectionSerializer

    def get_queryset(self) -> DrawingQuerySet:
        return Drawing.objects.visible_to(self.access)

    def recipe(self) -> Recipe:
        query = RecipeQuery(data=self.request.query_params)
        query.is_valid(raise_exception=True)
        return query.validated_data["recipe"]


class DrawingFeatures(InspectionView):
    def get(self, request: Request, slug: str, pk: int) -> Response:
        return Response(inspection.inspect(self.get_object(), self.recipe()))


class DrawingMask(InspectionView):
    @extend_schema(
        parameters=[OpenApiParameter("view", location="path", enum=list(VIEWS))],
        responses={(200, "image/png"): OpenApiTypes.BINARY},
    )
    def get(self, request: Request, slug: str, pk: int, view: str) -> HttpResponse:
        """The drawing with its paper evened, its marked pixels, or one colour's pixels."""
        if view not in VIEWS:
            raise Http404(f"Choose a view from {', '.join(VIEWS)}.")
        return HttpResponse(inspection.view_png(self.get_object(), self.recipe(), view), content_type="image/png")


urlpatterns = [
    path("drawings/<int:pk>/features/", DrawingFeatures.as_view(), name="drawing-features"),
    path("drawings/<int:pk>/features/<slug:view>.png", DrawingMask.as_view(), name="drawing-mask"),
]
