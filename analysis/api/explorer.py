"""What the explorer shows of a run. Every endpoint takes the same view, so their answers agree."""

import numpy as np
from django.http import Http404
from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from analysis.api.runs import VIEW_PARAMETERS, RunView
from analysis.explorer.cards import clusters_of
from analysis.explorer.gallery import in_gallery_order, tiles
from analysis.explorer.map import map_of


class PlotSerializer(serializers.Serializer):
    """A figure for plotly.js."""

    def get_fields(self) -> dict[str, serializers.Field]:
        return {"data": serializers.ListField(child=serializers.DictField()), "layout": serializers.DictField()}


class MapFilterValueSerializer(serializers.Serializer):
    def get_fields(self) -> dict[str, serializers.Field]:
        return {"value": serializers.CharField(), "label": serializers.CharField(), "count": serializers.IntegerField()}


class MapFilterSerializer(serializers.Serializer):
    def get_fields(self) -> dict[str, serializers.Field]:
        values = MapFilterValueSerializer(many=True)
        return {"key": serializers.CharField(), "label": serializers.CharField(), "values": values}


class MapSerializer(serializers.Serializer):
    figure = PlotSerializer(help_text="A trace for each colour. Its `customdata` holds the drawings' ids.")
    clusters = serializers.IntegerField()
    drawings = serializers.IntegerField(help_text="In the run.")
    shown = serializers.IntegerField(help_text="After the filters.")
    selected = serializers.IntegerField(help_text="After the filters and the selection.")
    filters = MapFilterSerializer(many=True)


class RunDrawingSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    name = serializers.CharField(help_text="The file name for leads, and the neutral id for viewers.")
    thumbnail = serializers.CharField(allow_null=True)
    cluster = serializers.IntegerField()
    cluster_name = serializers.CharField()
    facts = serializers.ListField(child=serializers.CharField())


class RunClustersSerializer(serializers.Serializer):
    verdict = serializers.CharField()
    verdict_text = serializers.CharField()
    choice_text = serializers.CharField()
    composed_by = serializers.CharField()
    figures = serializers.DictField(child=PlotSerializer())


class RunMap(RunView):
    @extend_schema(parameters=VIEW_PARAMETERS, responses=MapSerializer)
    def get(self, request: Request, slug: str, pk: int) -> Response:
        """The map. Besides the parameters listed, any variable filters it: `?sex=female&country=CH&country=JP`."""
        return Response(map_of(self.view()))


class RunDrawingList(RunView):
    @extend_schema(parameters=VIEW_PARAMETERS, responses=RunDrawingSerializer(many=True))
    def get(self, request: Request, slug: str, pk: int) -> Response:
        """The gallery: the drawings that pass the filters and the selection."""
        view = self.view()
        return self.get_paginated_response(tiles(view, self.paginate_queryset(in_gallery_order(view).tolist()) or []))


class RunDrawing(RunView):
    @extend_schema(parameters=VIEW_PARAMETERS, responses=RunDrawingSerializer)
    def get(self, request: Request, slug: str, pk: int, drawing: int) -> Response:
        view = self.view()
        for tile in tiles(view, np.flatnonzero(view.snapshot.ids == drawing).tolist()):
            return Response(tile)
        raise Http404("That drawing is not in this run.")


class RunClusters(RunView):
    @extend_schema(parameters=VIEW_PARAMETERS, responses=RunClustersSerializer)
    def get(self, request: Request, slug: str, pk: int) -> Response:
        """The verdict, a card for each cluster, and the charts."""
        return Response(clusters_of(self.view()))


urlpatterns = [
    path("runs/<int:pk>/map/", RunMap.as_view(), name="run-map"),
    path("runs/<int:pk>/drawings/", RunDrawingList.as_view(), name="run-drawings"),
    path("runs/<int:pk>/drawings/<int:drawing>/", RunDrawing.as_view(), name="run-drawing"),
    path("runs/<int:pk>/clusters/", RunClusters.as_view(), name="run-clusters"),
]
