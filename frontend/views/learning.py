"""Models: launching them, their results, and the items of preference runs."""

from collections.abc import Iterable, Mapping
from typing import Any
from urllib.parse import urlencode

from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import F
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from analysis.models import Run
from analysis.runs import delete_run, error_for
from drawings.files import image_url
from drawings.variables import value_label
from frontend.model_forms import ADVANCED, DesignsForm, ItemTableForm, ModelForm
from frontend.pages import errors_into, study_page
from learning import items, predictions, runs
from learning.labelling import request_labels
from learning.models import Alternatives, ItemPrediction, Prediction, PreferenceItem, TrainedModel
from limner.blocks import BLOCKS
from limner.errors import InputError
from limner.figures.learning import importance_figure
from limner.learning import wording
from limner.learning.settings import CLASSIFICATION, PREFERENCE
from studies.access import LEADS, READERS, Access
from studies.models import Job

RUNS_PER_PAGE, TILES_PER_PAGE, ITEMS_PER_PAGE, MISTAKES, SHADES = 25, 60, 12, 10, 4
HEADINGS = {"mistakes": "Mistakes", "new": "Predicted labels"}


def model_list(request: HttpRequest, access: Access) -> HttpResponse:
    page = Paginator(runs.model_runs(access), RUNS_PER_PAGE).get_page(request.GET.get("page"))
    return render(request, "learning/list.html", {"page": page})


def new_model(request: HttpRequest, access: Access) -> HttpResponse:
    copied = _run(access, _id(request.GET["copy"])).settings if "copy" in request.GET else {}
    kind = PREFERENCE if PREFERENCE in (request.GET.get("kind"), copied.get("kind")) else CLASSIFICATION
    initial = copied | {"name": "", "classes": "\n".join(copied.get("classes", []))}
    form = ModelForm(access, kind, request.POST or None, initial=initial)
    if form.is_valid():
        with errors_into(form):
            kept = {key: copied.get(key) for key in ("filter", "recipe")}
            return redirect(
                "model", access.study.slug, runs.launch(access, {"kind": kind, **kept, **form.cleaned_data}).pk
            )
    unavailable = [reason for block in BLOCKS.values() if (reason := block.unavailable())]
    context = {"form": form, "kind": kind, "advanced": ADVANCED, "unavailable": unavailable, "copied": copied}
    return render(request, "learning/new.html", context)


def _id(text: str) -> int:
    return int(text[:18]) if text.isdecimal() else 0


def _run(access: Access, pk: int) -> Run:
    return get_object_or_404(runs.model_runs(access), pk=pk)


def model_page(request: HttpRequest, access: Access, pk: int) -> HttpResponse:
    run = _run(access, pk)
    if run.job.status != Job.Status.DONE or not (summary := run.summary):
        return render(request, "learning/run.html", {"run": run, "error": error_for(access, run)})
    context = {"run": run, "summary": summary, "out_of_date": runs.is_out_of_date(run)}
    context |= {"verdict": wording.verdict(summary), "method": wording.method_text(summary)}
    if run.kind == PREFERENCE:
        return render(request, "learning/preference.html", context | _preference(request, access, run, summary))
    return render(request, "learning/classification.html", context | _classification(access, run, summary))


def _score(scores: Mapping[str, Any], name: str) -> tuple[str, str]:
    interval = scores.get(f"{name}_interval", ())
    return f"{scores[name]:.1%}", " to ".join(f"{end:.1%}" for end in interval)


def _classification(access: Access, run: Run, summary: dict[str, Any]) -> dict[str, Any]:
    balanced = f"Each class counts equally, so chance is {summary['chance']:.1%}."
    return {
        "scores": [
            ("Accuracy", *_score(summary, "accuracy"), f"On {summary['drawings']:,} held-out drawings."),
            ("Balanced accuracy", *_score(summary, "balanced_accuracy"), balanced),
            ("Majority baseline", *_score(summary, "majority_baseline"), "Always naming the largest class."),
        ],
        "beats_chance": wording.beats_chance(summary),
        "scanner": wording.scanner_text(summary),
        "scanner_tells": wording.scanner_tells(summary),
        "confusion": [_confusion_row(run, summary, index) for index in range(len(summary["classes"]))],
        "figures": summary["importance"] and {"importance": importance_figure(summary["importance"])},
        "tiles": _tiles(access, run, predictions.selected(access, run, {"show": "mistakes"})[:MISTAKES]),
        "trained": TrainedModel.objects.filter(run=run).select_related("labelling").defer("arrays").first(),
        "labelled": predictions.selected(access, run, {"show": "new"}).count(),
    }


def _label(run: Run, name: str) -> str:
    return value_label(run.settings["target"], name)


def _confusion_row(run: Run, summary: dict[str, Any], index: int) -> dict[str, Any]:
    actual, counts = summary["classes"][index], summary["confusion"][index]
    size = sum(counts) or 1
    cells = [
        {"count": count, "label": _label(run, name), "shade": round(SHADES * count / size)}
        | {"query": urlencode({"actual": actual, "predicted": name})}
        for name, count in zip(summary["classes"], counts, strict=True)
    ]
    return {"label": _label(run, actual), "cells": cells, "right": f"{counts[index] / size:.0%}"}


def _tiles(access: Access, run: Run, rows: Iterable[Prediction]) -> list[dict[str, Any]]:
    labels = [_label(run, name) for name in (run.summary or {}).get("classes", [])]
    return [
        {
            "drawing": row.drawing,
            "image": image_url(access.study.slug, row.drawing, "thumbnail"),
            "actual": None if row.actual is None else labels[row.actual],
            "predicted": labels[row.predicted],
            "confidence": f"{row.confidence:.0%}",
        }
        for row in rows
    ]


def _preference(request: HttpRequest, access: Access, run: Run, summary: dict[str, Any]) -> dict[str, Any]:
    mistakes = ItemPrediction.objects.visible_to(access).filter(run=run).exclude(chosen=F("key"))
    if not access.is_lead:
        # Generated plates are outside the analysis, so viewers cannot open their images.
        mistakes = mistakes.filter(first__exclusion="")
    ordered = mistakes.with_drawings().order_by("-confidence", "id")
    page = Paginator(ordered, ITEMS_PER_PAGE).get_page(request.GET.get("page"))
    return {
        "scores": [
            ("Accuracy per item", *_score(summary, "accuracy"), f"On {summary['items']:,} held-out items."),
            ("Accuracy per pair", *_score(summary, "pair_accuracy"), f"On {summary['pairs']:,} pairs; chance is 50%."),
            ("Chance per item", *_score(summary, "chance"), "Choosing at random among an item’s images."),
        ],
        "principles": [(row["principle"], *_score(row, "accuracy"), row["count"]) for row in summary["principles"]],
        "page": page,
        "items": [(row, _plates(access, row, row.chosen)) for row in page],
    }


def _plates(access: Access, item: Alternatives, chosen: int | None = None) -> list[dict[str, Any]]:
    return [
        {"image": image_url(access.study.slug, drawing, "thumbnail"), "code": drawing.code}
        | {"preferred": place == item.key, "chosen": place == chosen}
        for place, drawing in enumerate(item.drawings)
    ]


def model_drawings(request: HttpRequest, access: Access, pk: int) -> HttpResponse:
    run, query = _run(access, pk), request.GET.dict()
    try:
        page = Paginator(predictions.selected(access, run, query), TILES_PER_PAGE).get_page(query.get("page"))
    except InputError as error:
        raise Http404(str(error)) from error
    heading = HEADINGS.get(query.get("show", ""), "Predictions")
    if query.get("actual") and query.get("predicted"):
        heading = f"“{_label(run, query['actual'])}” predicted as “{_label(run, query['predicted'])}”"
    context = {"run": run, "page": page, "heading": heading, "tiles": _tiles(access, run, page)}
    return render(request, "learning/drawings.html", context)


@require_POST
def label_drawings(request: HttpRequest, access: Access, pk: int) -> HttpResponse:
    try:
        request_labels(_run(access, pk))
    except InputError as error:
        messages.error(request, str(error))
    return redirect("model", access.study.slug, pk)


@require_POST
def delete_model(request: HttpRequest, access: Access, pk: int) -> HttpResponse:
    delete_run(_run(access, pk))
    return redirect("models", access.study.slug)


def preference_items(request: HttpRequest, access: Access) -> HttpResponse:
    known = PreferenceItem.objects.visible_to(access)
    table = ItemTableForm(request.POST, request.FILES) if "upload" in request.POST else ItemTableForm()
    designs = DesignsForm(request.POST if "generate" in request.POST else None)
    if "remove" in request.POST:
        known.filter(pk=_id(request.POST["remove"])).delete()
    elif designs.is_valid():
        items.request_designs(access, **designs.cleaned_data)
    elif table.is_valid():
        with errors_into(table):
            counts = items.upload_items(access.study, table.cleaned_data["file"])
            messages.success(request, f"Items added: {counts['added']:,}. Updated: {counts['updated']:,}.")
    if request.method == "POST" and not (table.errors or designs.errors):
        return redirect(request.get_full_path())
    page = Paginator(known.with_drawings(), ITEMS_PER_PAGE).get_page(request.GET.get("page"))
    context = {"page": page, "table": table, "designs": designs, "job": items.generating(access.study)}
    return render(request, "learning/items.html", context | {"items": [(row, _plates(access, row)) for row in page]})


urlpatterns = [
    study_page("models/", model_list, "models", READERS),
    study_page("models/new/", new_model, "new-model", LEADS),
    study_page("models/items/", preference_items, "preference-items", LEADS),
    study_page("models/<int:pk>/", model_page, "model", READERS),
    study_page("models/<int:pk>/drawings/", model_drawings, "model-drawings", READERS),
    study_page("models/<int:pk>/label/", label_drawings, "label-drawings", LEADS),
    study_page("models/<int:pk>/delete/", delete_model, "delete-model", LEADS),
]
