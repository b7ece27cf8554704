"""A study's preference items."""

from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework import mixins, serializers
from rest_framework.request import Request
from rest_framework.response import Response

from learning import items
from learning.models import PreferenceItem
from limner.clustering.settings import LARGEST_SEED
from studies.api.base import StudyView
from studies.api.jobs import JobSerializer


class PreferenceItemSerializer(serializers.ModelSerializer):
    drawings = serializers.ListField(source="drawing_ids", child=serializers.IntegerField())

    class Meta:
        model = PreferenceItem
        fields = ["id", "drawings", "key", "principle", "synthetic"]


class ItemTableSerializer(serializers.Serializer):
    file = serializers.FileField(help_text="With the columns first, second and key, and perhaps third and principle.")


class ItemCountsSerializer(serializers.Serializer):
    added = serializers.IntegerField()
    updated = serializers.IntegerField()


class DesignsSerializer(serializers.Serializer):
    count = serializers.IntegerField(min_value=1, max_value=items.MOST_DESIGNS, default=90)
    seed = serializers.IntegerField(min_value=0, max_value=LARGEST_SEED, default=0)


@extend_schema(tags=["models"])
class ItemView(StudyView):
    serializer_class = PreferenceItemSerializer

    def get_queryset(self) -> QuerySet[PreferenceItem]:
        return PreferenceItem.objects.visible_to(self.access)


class ItemList(mixins.ListModelMixin, ItemView):
    def get(self, request: Request, slug: str) -> Response:
        return self.list(request)

    @extend_schema(request={"multipart/form-data": ItemTableSerializer}, responses=ItemCountsSerializer)
    def post(self, request: Request, slug: str) -> Response:
        """Add items from a table. One with the same drawings as an earlier item replaces its key."""
        return Response(items.upload_items(self.access.study, self.parsed(ItemTableSerializer)["file"]))


class ItemDetail(ItemView):
    def delete(self, request: Request, slug: str, pk: int) -> Response:
        """Its drawings stay, and so do the results of earlier runs."""
        self.get_object().delete()
        return Response(status=204)


class Generate(ItemView):
    @extend_schema(request=DesignsSerializer, responses={202: JobSerializer})
    def post(self, request: Request, slug: str) -> Response:
        """Generate synthetic design items. Their plates are publishable, and stay out of tasks and clusters."""
        return Response(JobSerializer(items.request_designs(self.access, **self.parsed(DesignsSerializer))).data, 202)
