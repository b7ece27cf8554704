"""Experiments, for the study's leads."""

from django.http import StreamingHttpResponse
from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import mixins
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.serializers import Serializer

from experiments import managing
from experiments.api import serializers
from experiments.export import trials_csv
from experiments.models import Experiment, ExperimentQuerySet
from experiments.results import results
from studies.api.base import StudyView, download


@extend_schema(tags=["experiments"])
class ExperimentView(StudyView):
    serializer_class: type[Serializer] = serializers.ExperimentSerializer

    def get_queryset(self) -> ExperimentQuerySet:
        return Experiment.objects.visible_to(self.access).with_counts()

    def described(self, pk: int, status: int = 200) -> Response:
        return Response(self.get_serializer(self.get_queryset().get(pk=pk)).data, status)


class ExperimentList(mixins.ListModelMixin, ExperimentView):
    def get(self, request: Request, slug: str) -> Response:
        return self.list(request)

    @extend_schema(request=serializers.NewExperimentSerializer, responses={201: serializers.ExperimentSerializer})
    def post(self, request: Request, slug: str) -> Response:
        """Draw its images from the publishable drawings. It is closed unless `open` is true."""
        return self.described(managing.create(self.access, self.parsed(serializers.NewExperimentSerializer)).pk, 201)


class ExperimentDetail(ExperimentView):
    def get(self, request: Request, slug: str, pk: int) -> Response:
        return Response(self.get_serializer(self.get_object()).data)

    @extend_schema(request=serializers.ExperimentChangeSerializer)
    def patch(self, request: Request, slug: str, pk: int) -> Response:
        """Open, close, cap or rename it. Its consent text and questions are fixed once someone has started."""
        managing.change(
            self.access, self.get_object(), self.parsed(serializers.ExperimentChangeSerializer, partial=True)
        )
        return self.described(pk)

    def delete(self, request: Request, slug: str, pk: int) -> Response:
        managing.delete(self.access, self.get_object())
        return Response(status=204)


class ExperimentImages(ExperimentView):
    serializer_class = serializers.StimulusSerializer

    @extend_schema(responses=serializers.StimulusSerializer(many=True))
    def get(self, request: Request, slug: str, pk: int) -> Response:
        """All that the link can show today."""
        page = self.paginate_queryset(self.get_object().stimuli.showable())
        return self.get_paginated_response(self.get_serializer(page, many=True).data)


class ParticipantList(ExperimentView):
    serializer_class = serializers.ParticipantSerializer

    @extend_schema(responses=serializers.ParticipantSerializer(many=True))
    def get(self, request: Request, slug: str, pk: int) -> Response:
        page = self.paginate_queryset(self.get_object().participants.filter(preview=False))
        return self.get_paginated_response(self.get_serializer(page, many=True).data)


class ParticipantDetail(ExperimentView):
    def delete(self, request: Request, slug: str, pk: int, code: str) -> Response:
        """Delete a participant, with their answers."""
        managing.remove_participant(self.access, self.get_object(), code)
        return Response(status=204)


class ExperimentResults(ExperimentView):
    serializer_class = serializers.ExperimentResultsSerializer

    @extend_schema(parameters=[serializers.ResultsQuerySerializer])
    def get(self, request: Request, slug: str, pk: int) -> Response:
        query = serializers.ResultsQuerySerializer(data=request.query_params)
        query.is_valid(raise_exception=True)
        found = results(self.access, self.get_object(), query.validated_data.get("run"))
        return Response(self.get_serializer(found).data)


class ExperimentTrials(ExperimentView):
    @extend_schema(responses={(200, "text/csv"): str})
    def get(self, request: Request, slug: str, pk: int) -> StreamingHttpResponse:
        """A row for each answer."""
        chunks = trials_csv(self.access, self.get_object())
        return download(chunks, f"{slug}-experiment-{pk}-trials.csv", "text/csv; charset=utf-8")


urlpatterns = [
    path("experiments/", ExperimentList.as_view(), name="experiments"),
    path("experiments/<int:pk>/", ExperimentDetail.as_view(), name="experiment"),
    path("experiments/<int:pk>/images/", ExperimentImages.as_view(), name="experiment-images"),
    path("experiments/<int:pk>/participants/", ParticipantList.as_view(), name="participants"),
    path("experiments/<int:pk>/participants/<slug:code>/", ParticipantDetail.as_view(), name="participant"),
    path("experiments/<int:pk>/results/", ExperimentResults.as_view(), name="experiment-results"),
    path("experiments/<int:pk>/trials.csv", ExperimentTrials.as_view(), name="experiment-trials"),
]
