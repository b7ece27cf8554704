"""The list of runs, and a run's own pages."""

from typing import Any

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from analysis import runs
from analysis.api.runs import RunNameSerializer
from analysis.explorer.composition import composed_by
from analysis.explorer.gallery import ORDERS, left_out_rows, left_out_tiles
from analysis.explorer.map import usual_filters
from analysis.explorer.overlap import overlap
from analysis.explorer.serializers import LONGEST_CLUSTER_NAME
from analysis.explorer.view import View
from analysis.kinds import all_runs
from analysis.models import Run
from analysis.snapshots import Snapshot
from drawings.variables import value_label
from frontend.pages import study_page
from limner.blocks import BLOCKS, column_label
from limner.clustering.result import SUMMARY_AXES
from limner.errors import InputError
from limner.feature_table import is_feature
from limner.figures import cluster_colour
from limner.report import CITATION
from studies.access import LEADS, READERS, Access
from studies.models import Job

RUNS_PER_PAGE = 25
DRAWINGS_PER_PAGE = 60
MOST_VALUES_TOLD = 4


def run_list(request: HttpRequest, access: Access) -> HttpResponse:
    page = Paginator(all_runs(access), RUNS_PER_PAGE).get_page(request.GET.get("page"))
    return render(request, "runs/list.html", {"page": page})


def run_page(request: HttpRequest, access: Access, pk: int) -> HttpResponse:
    run = get_object_or_404(Run.objects.visible_to(access), pk=pk)
    blocks = [BLOCKS[name].label.lower() if name in BLOCKS else name for name in run.settings["blocks"]]
    conditions = runs.filter_for(access, run.settings["filter"])
    context = {
        "run": run,
        "blocks": ", ".join(blocks).capitalize(),
        "restricted": "; ".join(_condition_text(key, wanted) for key, wanted in conditions.items()),
    }
    if run.job.status != Job.Status.DONE:
        return render(request, "runs/unfinished.html", context | {"error": runs.error_for(access, run)})
    return render(request, "runs/explorer.html", context | _explorer(View.whole(access, run)))


def _condition_text(key: str, wanted: Any) -> str:
    values = [value_label(key, value) for value in (wanted if isinstance(wanted, list) else [wanted])]
    told = ", ".join(values) if len(values) <= MOST_VALUES_TOLD else f"{len(values)} values"
    return key.replace("_", " ") + (f" ({told})" if told else "")


def _explorer(view: View) -> dict[str, Any]:
    access, result, slug = view.access, view.result, view.access.study.slug
    defaults = {"clusters": result.clusters, "x": 1, "y": 2, "compose-by": composed_by(view)}
    too_many = tuple(f"{name}_" for name, block in BLOCKS.items() if block.on_request)
    listed = (name for name in view.snapshot.features if is_feature(name) and not name.startswith(too_many))
    features = [(name, column_label(name)) for name in listed]
    usual = usual_filters(view)
    return {
        "out_of_date": runs.is_out_of_date(view.run),
        "counts": sorted({result.clusters, *result.offered}),
        "axes": [f"{share:.0%}" for share in result.inertia_shares[:SUMMARY_AXES]],
        "variables": view.variables,
        "more_filters": [(key, label) for key, label in view.variables.items() if key not in usual],
        "colourings": [("Variables", view.variables.items()), ("Features", features)],
        "orders": ORDERS,
        "retold": result is not view.snapshot.result,
        "left_out": _reasons(view.run),
        "citation": CITATION,
        "page_data": {
            "run": view.run.pk,
            "api": reverse("api:run", args=[slug, view.run.pk]),
            "drawings_api": reverse("api:drawings", args=[slug]),
            "drawing_pages": reverse("gallery", args=[slug]),
            "run_pages": reverse("runs", args=[slug]),
            "is_lead": access.is_lead,
            "longest_name": LONGEST_CLUSTER_NAME,
            "variables": list(view.variables),
            "colours": [cluster_colour(label) for label in result.partitions],
            "defaults": {key: str(value) for key, value in defaults.items()}
            | {"show-as": "dots", "sort-by": "typical"},
        },
    }


def _reasons(run: Run) -> list[tuple[str, int]]:
    return sorted((run.summary or {})["left_out"].items(), key=lambda reason: -reason[1])


def left_out(request: HttpRequest, access: Access, pk: int) -> HttpResponse:
    run = get_object_or_404(Run.objects.visible_to(access).finished(), pk=pk)
    snapshot, reason = Snapshot.of(run), request.GET.get("reason", "")
    page = Paginator(left_out_rows(snapshot, reason), DRAWINGS_PER_PAGE).get_page(request.GET.get("page"))
    context = {"run": run, "reasons": _reasons(run), "reason": reason, "page": page}
    return render(request, "runs/left_out.html", context | {"tiles": left_out_tiles(access, snapshot, list(page))})


def against(request: HttpRequest, access: Access, pk: int) -> HttpResponse:
    """Two runs' clusters as a cross-table. The other run is the latest one until another is chosen."""
    finished = Run.objects.visible_to(access).finished()
    run, others = get_object_or_404(finished, pk=pk), finished.exclude(pk=pk).defer("summary")
    other = next((other for other in others if request.GET.get("other", "") in ("", str(other.pk))), None)
    context: dict[str, Any] = {"run": run, "others": others}
    if other is None and request.GET.get("other"):
        raise Http404("No such run.")
    if other:
        first = _view_at(access, run, request.GET.get("clusters", ""))
        second = _view_at(access, other, request.GET.get("other-clusters", ""))
        found = overlap(first, second)
        rows = [
            (name, cluster_colour(label), [(count, f"{0.3 * count / max(sum(counts), 1):.3f}") for count in counts])
            for label, (name, counts) in enumerate(zip(found["rows"], found["table"], strict=True), 1)
        ]
        columns = [(name, cluster_colour(label)) for label, name in enumerate(found["columns"], 1)]
        context |= {"first": first, "second": second, "overlap": found, "rows": rows, "columns": columns}
    return render(request, "runs/against.html", context)


def _view_at(access: Access, run: Run, clusters: str) -> View:
    """The number may have been chosen for the run that was in this place before."""
    try:
        return View.whole(access, run, clusters)
    except InputError:
        return View.whole(access, run)


@require_POST
def rename_run(request: HttpRequest, access: Access, pk: int) -> HttpResponse:
    run, form = get_object_or_404(Run.objects.visible_to(access), pk=pk), RunNameSerializer(data=request.POST)
    if form.is_valid():
        runs.rename(run, form.validated_data["name"])
    else:
        messages.error(request, f"The run was not renamed. {form.errors['name'][0]}")
    return redirect("run", access.study.slug, pk)


@require_POST
def delete_run(request: HttpRequest, access: Access, pk: int) -> HttpResponse:
    runs.delete_run(get_object_or_404(Run.objects.visible_to(access), pk=pk))
    return redirect("runs", access.study.slug)


urlpatterns = [
    study_page("runs/", run_list, "runs", READERS),
    study_page("runs/<int:pk>/", run_page, "run", READERS),
    study_page("runs/<int:pk>/left-out/", left_out, "run-left-out", READERS),
    study_page("runs/<int:pk>/against/", against, "run-against", READERS),
    study_page("runs/<int:pk>/rename/", rename_run, "rename-run", LEADS),
    study_page("runs/<int:pk>/delete/", delete_run, "delete-run", LEADS),
]
