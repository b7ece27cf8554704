"""What the explorer shows of a run. The endpoints take the same view, so their answers agree."""

import numpy as np
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404
from django.urls import path
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from analysis import runs
from analysis.api.runs import CLUSTERS, VIEW_PARAMETERS, RunView
from analysis.explorer import serializers
from analysis.explorer.cards import by_typicality, cluster_mean, clusters_of
from analysis.explorer.gallery import in_gallery_order, left_out_rows, left_out_tiles, tiles
from analysis.explorer.map import map_of
from analysis.explorer.overlap import overlap
from analysis.explorer.takeaway import methods_of
from analysis.explorer.view import View
from analysis.snapshots import Snapshot
from drawings.models import Drawing


class RunMap(RunView):
    @extend_schema(parameters=VIEW_PARAMETERS, responses=serializers.Map)
    def get(self, request: Request, slug: str, pk: int) -> Response:
        """The map. Besides the parameters listed, any variable filters it: `?sex=female&country=CH&country=JP`."""
        return Response(map_of(self.view()))


class RunDrawingList(RunView):
    @extend_schema(parameters=VIEW_PARAMETERS, responses=serializers.RunDrawingSerializer(many=True))
    def get(self, request: Request, slug: str, pk: int) -> Response:
        """The gallery: the drawings that pass the filters and the selection."""
        view = self.view()
        return self.get_paginated_response(tiles(view, self.paginate_queryset(in_gallery_order(view).tolist()) or []))


class RunDrawing(RunView):
    @extend_schema(parameters=[CLUSTERS], responses=serializers.RunDrawingSerializer)
    def get(self, request: Request, slug: str, pk: int, drawing: int) -> Response:
        view = self.view()
        found = tiles(view, np.flatnonzero(view.snapshot.ids == drawing).tolist())
        if not found:
            raise Http404("That drawing is not in this run.")
        return Response(found[0])


class RunLeftOut(RunView):
    @extend_schema(parameters=[OpenApiParameter("reason")], responses=serializers.LeftOutDrawingSerializer(many=True))
    def get(self, request: Request, slug: str, pk: int) -> Response:
        """The drawings that are not in the run, and why."""
        snapshot = Snapshot.of(self.finished_run())
        rows = self.paginate_queryset(left_out_rows(snapshot, request.query_params.get("reason", "")))
        return self.get_paginated_response(left_out_tiles(self.access, snapshot, rows or []))


class RunPictures(RunView):
    @extend_schema(responses=serializers.RunPicturesSerializer)
    def get(self, request: Request, slug: str, pk: int) -> Response:
        """What is needed to draw the map with thumbnails, and to leave out those that may not be published."""
        self.finished_run()
        drawings = Drawing.objects.visible_to(self.access).in_analysis()
        stamps = Drawing.objects.visible_to(self.access).exclude(edit_stamp="").values_list("id", "edit_stamp")
        publishable = drawings.filter(publishable=True).values_list("id", flat=True)
        return Response({"edit_stamps": dict(stamps), "publishable": list(publishable)})


class RunClusters(RunView):
    @extend_schema(parameters=VIEW_PARAMETERS, responses=serializers.RunClustersSerializer)
    def get(self, request: Request, slug: str, pk: int) -> Response:
        """The verdict, a card for each cluster, the charts and the methods paragraph."""
        view = self.view()
        return Response(clusters_of(view) | {"methods": methods_of(view)})


class ClusterName(RunView):
    serializer_class = serializers.ClusterNameSerializer

    @extend_schema(parameters=[CLUSTERS])
    def put(self, request: Request, slug: str, pk: int, cluster: int) -> Response:
        """Name a cluster. The name holds for this number of clusters only."""
        view, body = self.whole_view(), self.parsed()
        if not 1 <= cluster <= view.clusters:
            raise Http404("There is no such cluster.")
        runs.name_cluster(view.run, view.clusters, cluster, body["name"])
        return Response(body)


class ClusterMean(RunView):
    @extend_schema(parameters=VIEW_PARAMETERS, responses={(200, "image/png"): OpenApiTypes.BINARY})
    def get(self, request: Request, slug: str, pk: int, cluster: int) -> HttpResponse:
        """The mean of a sample of the cluster's drawings in view, publishable or not. It is for the team's eyes."""
        view = self.view()
        members = by_typicality(view, cluster)
        if not len(members) or not (mean := cluster_mean(view, members, publishable_only=False)):
            raise Http404("This cluster has no drawing in view.")
        return HttpResponse(mean.png, content_type="image/png")


class RunOverlap(RunView):
    @extend_schema(
        parameters=[CLUSTERS, OpenApiParameter("other-clusters", int, description="The same, for the other run.")],
        responses=serializers.RunOverlapSerializer,
    )
    def get(self, request: Request, slug: str, pk: int, other: int) -> Response:
        """Two runs' clusters as a cross-table, with the adjusted Rand index."""
        second = get_object_or_404(self.get_queryset().finished(), pk=other)
        clusters = request.query_params.get("other-clusters", "")
        return Response(overlap(self.whole_view(), View.whole(self.access, second, clusters)))


urlpatterns = [
    path("runs/<int:pk>/map/", RunMap.as_view(), name="run-map"),
    path("runs/<int:pk>/drawings/", RunDrawingList.as_view(), name="run-drawings"),
    path("runs/<int:pk>/drawings/<int:drawing>/", RunDrawing.as_view(), name="run-drawing"),
    path("runs/<int:pk>/left-out/", RunLeftOut.as_view(), name="run-left-out"),
    path("runs/<int:pk>/pictures/", RunPictures.as_view(), name="run-pictures"),
    path("runs/<int:pk>/clusters/", RunClusters.as_view(), name="run-clusters"),
    path("runs/<int:pk>/clusters/<int:cluster>/", ClusterName.as_view(), name="run-cluster"),
    path("runs/<int:pk>/clusters/<int:cluster>/mean.png", ClusterMean.as_view(), name="run-cluster-mean"),
    path("runs/<int:pk>/against/<int:other>/", RunOverlap.as_view(), name="run-overlap"),
]
