"""The base of every endpoint below `studies/{slug}/`."""

from collections.abc import Iterable, Mapping
from typing import Any, cast

from django.contrib.auth.models import User
from django.http import StreamingHttpResponse
from django.utils.http import content_disposition_header
from rest_framework.generics import GenericAPIView
from rest_framework.request import Request

from studies.access import LEADS, Access, access_to
from studies.api.bodies import refuse_unstorable
from studies.models import Role


class StudyView(GenericAPIView):
    """Only leads get in, unless `roles` opens a method to others."""

    roles: Mapping[str, tuple[Role, ...]] = {}
    checks_own_body = False
    access: Access

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        super().initial(request, *args, **kwargs)
        method = "GET" if request.method == "HEAD" else str(request.method)
        self.access = access_to(self.kwargs["slug"], cast(User, request.user), self.roles.get(method, LEADS))
        if not self.checks_own_body:
            refuse_unstorable(request.data)

    def get_serializer_context(self) -> dict[str, Any]:
        # The schema generator asks for serializers outside any study.
        return {**super().get_serializer_context(), "access": getattr(self, "access", None)}

    def parsed(self, serializer_class: Any = None, **options: Any) -> dict[str, Any]:
        """The request's body, validated."""
        serializer_class = serializer_class or self.get_serializer_class()
        serializer = serializer_class(data=self.request.data, context=self.get_serializer_context(), **options)
        serializer.is_valid(raise_exception=True)
        refuse_unstorable(serializer.validated_data)  # a form's field may hold JSON
        return serializer.validated_data


def download(chunks: Iterable[bytes], file_name: str, content_type: str) -> StreamingHttpResponse:
    disposition = str(content_disposition_header(as_attachment=True, filename=file_name))
    return StreamingHttpResponse(chunks, content_type=content_type, headers={"Content-Disposition": disposition})
