from typing import Any

from django.contrib.auth.decorators import login_required
from django.urls import include, path, re_path
from drf_spectacular.views import SpectacularJSONAPIView, SpectacularSwaggerSplitView

import studies.api.urls
from studies.api.conventions import no_such_call

study_apps = ("drawings", "annotation", "analysis", "learning", "experiments", "exchange")
study_api = [path("", include(f"{app}.api.urls")) for app in study_apps]
api: list[Any] = [
    *studies.api.urls.urlpatterns,
    path("studies/<slug:slug>/", include(study_api)),
    path("schema/", SpectacularJSONAPIView.as_view(), name="schema"),
    path("docs/", login_required(SpectacularSwaggerSplitView.as_view(url_name="api:schema")), name="docs"),
    re_path("", no_such_call, name="unknown"),
]

urlpatterns = [
    path("api/v1/", include((api, "api"))),
    path("", include("frontend.urls")),
]
