"""The list of runs, and a run's own page."""

from typing import Any

from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from analysis import runs
from analysis.explorer.cards import default_composition
from analysis.explorer.gallery import ORDERS
from analysis.explorer.view import View
from analysis.models import Run
from drawings.variables import STANDARD
from frontend.pages import study_page
from limner.blocks import BLOCKS
from limner.clustering.result import SUMMARY_AXES
from limner.figures import cluster_colour
from studies.access import LEADS, READERS, Access
from studies.models import Job

RUNS_PER_PAGE = 25


def run_list(request: HttpRequest, access: Access) -> HttpResponse:
    page = Paginator(Run.objects.visible_to(access), RUNS_PER_PAGE).get_page(request.GET.get("page"))
    return render(request, "runs/list.html", {"page": page})


def run_page(request: HttpRequest, access: Access, pk: int) -> HttpResponse:
    run = get_object_or_404(Run.objects.visible_to(access), pk=pk)
    blocks = [BLOCKS[name].label.lower() if name in BLOCKS else name for name in run.settings["blocks"]]
    context = {"run": run, "blocks": ", ".join(blocks).capitalize()}
    if run.job.status != Job.Status.DONE:
        return render(request, "runs/unfinished.html", context)
    return render(request, "runs/explorer.html", context | _explorer(View(access, run, QueryDict())))


def _explorer(view: View) -> dict[str, Any]:
    access, result, slug = view.access, view.result, view.access.study.slug
    defaults = {"clusters": result.clusters, "x": 1, "y": 2, "compose-by": default_composition(view)}
    return {
        "out_of_date": runs.is_out_of_date(view.run),
        "counts": sorted({result.clusters, *result.offered}),
        "axes": [f"{share:.0%}" for share in result.inertia_shares[:SUMMARY_AXES]],
        "variables": view.variables,
        "more_filters": list(view.variables.items())[len(STANDARD) :],
        "colourings": [],
        "orders": ORDERS,
        "page_data": {
            "run": view.run.pk,
            "api": reverse("api:run", args=[slug, view.run.pk]),
            "drawings_api": reverse("api:drawings", args=[slug]),
            "drawing_pages": f"{reverse('dashboard', args=[slug])}drawings/",
            "run_pages": reverse("runs", args=[slug]),
            "is_lead": access.is_lead,
            "variables": list(view.variables),
            "colours": [cluster_colour(label) for label in result.partitions],
            "defaults": {key: str(value) for key, value in defaults.items()} | {"show-as": "dots", "sort-by": "typical"},
        },
    }


@require_POST
def delete_run(request: HttpRequest, access: Access, pk: int) -> HttpResponse:
    runs.delete_run(get_object_or_404(Run.objects.visible_to(access), pk=pk))
    return redirect("runs", access.study.slug)


urlpatterns = [
    study_page("runs/", run_list, "runs", READERS),
    study_page("runs/<int:pk>/", run_page, "run", READERS),
    study_page("runs/<int:pk>/delete/", delete_run, "delete-run", LEADS),
]
