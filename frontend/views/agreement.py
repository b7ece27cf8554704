"""A lead's pages for agreement and for the drawings that raters disagree on."""

from collections.abc import Iterable
from datetime import timedelta
from typing import Any

from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils import timezone

from annotation import agreement
from annotation.adjudication import disagreements
from annotation.models import QueueEntry, Task
from annotation.reach import task_for
from drawings.files import image_url
from frontend.agreement_tables import lay_out
from frontend.pages import study_page
from studies.access import LEADS, Access

GLIMPSES = 6
PAGE_SIZE = 48
REST = timedelta(minutes=1)
"""The page reloads when a job ends. While work keeps coming in, that must not start the next one."""


def agreement_page(request: HttpRequest, access: Access, task: str) -> HttpResponse:
    found = task_for(access, task)
    if request.method == "POST":
        return _compute(request, found)
    context = _state(found)
    pairs = list(found.agreements.exclude(first=None).select_related("first", "second").defer("figures"))
    wanted = (pair for pair in pairs if f"{pair.first_id}-{pair.second_id}" == request.GET.get("pair"))
    if shown := next(wanted, context["overall"]):
        context |= lay_out(shown.figures, dict(access.study.items.values_list("code", "name")))
    worst = disagreements(found).filter(adjudicated=False).select_related("drawing")[:GLIMPSES]
    context |= {"pairs": pairs, "shown": shown, "disputed": _tiles(access, worst)}
    return render(request, "teamwork/agreement.html", context)


def disagreements_page(request: HttpRequest, access: Access, task: str) -> HttpResponse:
    found, settled = task_for(access, task), bool(request.GET.get("adjudicated"))
    if request.method == "POST":
        return _compute(request, found)
    entries = disagreements(found).filter(adjudicated=settled).prefetch_related("drawing")
    page = Paginator(entries, PAGE_SIZE).get_page(request.GET.get("page"))
    context = _state(found) | {"page": page, "settled": settled, "disputed": _tiles(access, page)}
    return render(request, "teamwork/disagreements.html", context)


def _compute(request: HttpRequest, task: Task) -> HttpResponse:
    agreement.start(task)
    return redirect(request.get_full_path())


def _state(task: Task) -> dict[str, Any]:
    """What is stored, and the job that brings it up to date, which a visit starts when it is due."""
    # The job is read first: one that ends in between then shows as running, and the page reloads.
    job, overall = agreement.latest_job(task), agreement.overall(task)
    shared, up_to_date = agreement.shared_entries(task).exists(), agreement.is_up_to_date(task, overall)
    if shared and not up_to_date and (job is None or (job.finished and timezone.now() - job.finished > REST)):
        job = agreement.start(task)
    worst = disagreements(task).filter(adjudicated=False).first()
    return {"task": task, "job": job, "overall": overall, "shared": shared, "up_to_date": up_to_date, "worst": worst}


def _tiles(access: Access, entries: Iterable[QueueEntry]) -> list[tuple[QueueEntry, str, str, str]]:
    names = dict(access.study.items.values_list("code", "name"))
    return [
        (
            entry,
            entry.drawing.name_for(access),
            image_url(access.study.slug, entry.drawing, "thumbnail"),
            ", ".join(names.get(code, code) for code in entry.disputed_items or ()),
        )
        for entry in entries
    ]


urlpatterns = [
    study_page("tasks/<slug:task>/agreement/", agreement_page, "agreement", LEADS),
    study_page("tasks/<slug:task>/disagreements/", disagreements_page, "disagreements", LEADS),
]
