"""The editor: annotating a task's drawings, and adjudicating between their raters."""

from pathlib import Path
from typing import Any

from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.models import User
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.urls import path, reverse
from django.views.decorators.csrf import ensure_csrf_cookie

from annotation import sheets
from annotation.adjudication import drawing_to_adjudicate
from annotation.models import Task
from annotation.reach import drawing_for, task_for
from frontend.pages import signed_in_user, study_page
from studies.access import ANNOTATORS, LEADS, Access

# Listed in the page, so that the browser fetches them all at once and not import by import.
SCRIPTS = Path(__file__).parent.parent / "static" / "js"
MODULES = ["js/api.js", "js/dom.js", *(f"js/editor/{file.name}" for file in sorted(SCRIPTS.glob("editor/*.js")))]


@ensure_csrf_cookie
def annotate(request: HttpRequest, access: Access, task: str) -> HttpResponse:
    found, asked = task_for(access, task), request.GET.get("drawing")
    if asked is None:
        sheet = next(iter(sheets.next_sheets(access, found, 1)["sheets"]), None)
    elif asked.isdecimal() and len(asked) < 20:
        sheet = sheets.sheet(access, found, drawing_for(found, int(asked)))
    else:
        raise Http404("This task has no such drawing.")
    state = {"sheet": sheet, "asked": asked is not None, "adjudicating": False}
    return _editor(request, found, request.path, state)


@ensure_csrf_cookie
def adjudicate(request: HttpRequest, access: Access, task: str, drawing: int) -> HttpResponse:
    found = task_for(access, task)
    described = sheets.drawing_description(access, found, drawing_to_adjudicate(found, drawing))
    state = {"sheet": {"drawing": described}, "adjudicating": True}
    return _editor(request, found, request.path.rsplit("/", 2)[0] + "/", state)


def adjudicated_drawing(request: HttpRequest, access: Access, task: str, drawing: int) -> HttpResponse:
    """Unlike a sheet, this does not hold the drawing, which a rater may still need."""
    found = task_for(access, task)
    return JsonResponse(sheets.drawing_description(access, found, drawing_to_adjudicate(found, drawing)))


@login_not_required
@ensure_csrf_cookie
def current_user(request: HttpRequest) -> HttpResponse:
    """An open editor asks this after a sign-in, so that it never saves one person's marks as another's."""
    return JsonResponse({"user": _user_key(request.user) if isinstance(request.user, User) else None})


def _user_key(user: User) -> str:
    """Ids start again in a new data folder, which may be served at the same address."""
    return f"{user.pk}-{user.date_joined.timestamp():.0f}"


def _editor(request: HttpRequest, task: Task, page: str, state: dict[str, Any]) -> HttpResponse:
    urls = {
        "api": reverse("api:task", args=[task.study.slug, task.slug]),
        "page": page,
        "user": reverse("editor-user"),
        "signIn": reverse("sign-in"),
    }
    items = sheets.task_description(task)["items"]
    data = state | {"user": _user_key(signed_in_user(request)), "urls": urls, "items": items}
    has_marks = any(item["offered"] and item["kind"] in ("box", "point") for item in items)
    context = {"task": task, "data": data, "modules": MODULES, "has_marks": has_marks}
    return render(request, "editor/editor.html", context)


urlpatterns = [
    study_page("annotate/<slug:task>/", annotate, "annotate", ANNOTATORS),
    study_page("adjudicate/<slug:task>/<int:drawing>/", adjudicate, "adjudicate", LEADS),
    study_page("adjudicate/<slug:task>/<int:drawing>/drawing/", adjudicated_drawing, "adjudicated-drawing", LEADS),
    path("editor/user/", current_user, name="editor-user"),
]
