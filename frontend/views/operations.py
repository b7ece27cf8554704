"""A study's jobs and its log, and the server's health."""

from django.contrib.auth.decorators import login_not_required
from django.core.paginator import Paginator
from django.db import DatabaseError
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path
from django.views.decorators.http import require_POST, require_safe

from frontend.pages import study_page
from studies.access import LEADS, Access
from studies.jobs import queue
from studies.models import Worker

PAGE_SIZE = 50
MOST_FOLLOWED = 5  # The page asks after each of these every second.


def jobs(request: HttpRequest, access: Access) -> HttpResponse:
    page = Paginator(access.study.jobs.filter(parent=None), PAGE_SIZE).get_page(request.GET.get("page"))
    followed = [job for job in page if job.unfinished][-MOST_FOLLOWED:]
    context = {"page": page, "followed": followed, "workers": Worker.objects.alive().count()}
    return render(request, "studies/jobs.html", context)


@require_POST
def change_job(request: HttpRequest, access: Access, pk: int) -> HttpResponse:
    job = get_object_or_404(access.study.jobs, pk=pk, parent=None)
    (queue.retry if "retry" in request.POST else queue.cancel)(job)
    return redirect("jobs", access.study.slug)


def log(request: HttpRequest, access: Access) -> HttpResponse:
    page = Paginator(access.study.log.all(), PAGE_SIZE).get_page(request.GET.get("page"))
    return render(request, "studies/log.html", {"page": page})


@login_not_required
@require_safe
def health(request: HttpRequest) -> JsonResponse:
    """200 while the database answers. People can annotate with no worker, so that alone is no failure."""
    try:
        return JsonResponse({"database": True, "workers": Worker.objects.alive().count()})
    except DatabaseError:
        return JsonResponse({"database": False, "workers": 0}, status=503)


urlpatterns = [
    path("health/", health, name="health"),
    study_page("jobs/", jobs, "jobs", LEADS),
    study_page("jobs/<int:pk>/", change_job, "change-job", LEADS),
    study_page("log/", log, "log", LEADS),
]
