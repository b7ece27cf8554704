"""Studies and their members."""

from typing import Any, cast

from django.contrib.auth.models import User
from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from django.urls import reverse
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import generics, mixins, serializers
from rest_framework.request import Request
from rest_framework.response import Response

from studies import membership
from studies.access import MEMBERS
from studies.accounts import user_named
from studies.api.base import StudyView
from studies.deletion import delete_study
from studies.models import Invitation, Member, Role, Study


class StudySerializer(serializers.ModelSerializer):
    class Meta:
        model = Study
        fields = ["slug", "name", "synthetic", "middle_from_months", "old_from_months", "created"]
        read_only_fields = ["synthetic", "middle_from_months", "old_from_months"]


class StudyChangeSerializer(serializers.ModelSerializer):
    class Meta:
        model = Study
        fields = ["name", "middle_from_months", "old_from_months"]


class MemberSerializer(serializers.Serializer):
    user = serializers.CharField(max_length=150, help_text="The user's name.")
    role = serializers.ChoiceField(Role.choices)


class InvitationSerializer(serializers.Serializer):
    role = serializers.ChoiceField(Role.choices)
    link = serializers.CharField(read_only=True, help_text="Works once, for seven days.")


class OpenInvitationSerializer(serializers.ModelSerializer):
    class Meta:
        model = Invitation
        fields = ["role", "expires"]


@extend_schema(tags=["studies"])
class StudyList(generics.ListCreateAPIView):
    """The caller's studies. Whoever creates one becomes its lead."""

    serializer_class = StudySerializer

    def get_queryset(self) -> QuerySet[Study]:
        return Study.objects.visible_to(cast(User, self.request.user))

    def perform_create(self, serializer: serializers.BaseSerializer) -> None:
        serializer.instance = membership.create_study(**serializer.validated_data, lead=cast(User, self.request.user))


@extend_schema(tags=["studies"])
class StudyDetail(StudyView):
    roles = {"GET": MEMBERS}
    serializer_class = StudySerializer

    def get(self, request: Request, slug: str) -> Response:
        return Response(StudySerializer(self.access.study).data)

    @extend_schema(request=StudyChangeSerializer)
    def patch(self, request: Request, slug: str) -> Response:
        for field, value in self.parsed(StudyChangeSerializer, partial=True).items():
            setattr(self.access.study, field, value)
        return Response(StudySerializer(membership.save_study(self.access.study)).data)

    @extend_schema(parameters=[OpenApiParameter("confirm", required=True, description="The study's slug again.")])
    def delete(self, request: Request, slug: str) -> Response:
        """Delete the study for good, with its drawings, annotations and runs."""
        delete_study(self.access.study, request.query_params.get("confirm", ""))
        return Response(status=204)


@extend_schema(tags=["members"])
class MemberList(mixins.ListModelMixin, StudyView):
    serializer_class = MemberSerializer

    def get_queryset(self) -> QuerySet[Member]:
        return self.access.study.members.select_related("user")

    def get(self, request: Request, slug: str) -> Response:
        return self.list(request)

    @extend_schema(responses={201: MemberSerializer})
    def post(self, request: Request, slug: str) -> Response:
        """Add a member, or change a member's role."""
        body = self.parsed()
        member = membership.set_role(self.access, user_named(body["user"]), body["role"])
        return Response(MemberSerializer(member).data, status=201)


@extend_schema(tags=["members"])
class MemberDetail(StudyView):
    serializer_class = MemberSerializer

    def delete(self, request: Request, slug: str, name: str) -> Response:
        """Remove a member. Their annotations stay."""
        membership.remove_member(self.access, get_object_or_404(self.access.study.members, user__username=name).user)
        return Response(status=204)


@extend_schema(tags=["members"])
class InvitationList(mixins.ListModelMixin, StudyView):
    serializer_class = OpenInvitationSerializer

    def get_queryset(self) -> QuerySet[Invitation]:
        return membership.open_invitations().filter(study=self.access.study).order_by("expires")

    def get(self, request: Request, slug: str) -> Response:
        """Those that are still open. A link is shown only when it is made."""
        return self.list(request)

    def delete(self, request: Request, slug: str) -> Response:
        """Revoke every open invitation."""
        membership.revoke_invitations(self.access)
        return Response(status=204)

    @extend_schema(request=InvitationSerializer, responses={201: InvitationSerializer})
    def post(self, request: Request, slug: str) -> Response:
        body: dict[str, Any] = self.parsed(InvitationSerializer)
        link = reverse("invitation", args=[membership.invite(self.access, body["role"])])
        return Response({**body, "link": request.build_absolute_uri(link)}, status=201)
