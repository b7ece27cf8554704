"""Taking data out of a study, and bringing annotations or a whole study in."""

from itertools import groupby
from typing import Any
from urllib.parse import urlencode

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import path, reverse

from analysis.features import DESCRIPTIVE
from analysis.measuring import unmeasured
from annotation.tree import in_tree_order
from drawings.browsing import Selection as Browsing
from drawings.models import Variable
from drawings.variables import STANDARD, UNKNOWN, conditions_in, in_order, value_label, variables_for
from exchange.exporting import measuring_job
from exchange.formats import FORMATS, Format
from exchange.options import OPTIONS, select
from frontend.pages import study_page
from limner.errors import InputError
from studies.access import LEADS, Access
from studies.models import Job

MOST_VALUES = 200
WITH_EVERY_OPTION = FORMATS["deidentified.zip"]
Query = dict[str, list[str]]


def export(request: HttpRequest, access: Access) -> HttpResponse:
    query = conditions_in(request.GET, ignore=["also-by"])
    try:
        selection = select(access, WITH_EVERY_OPTION, query)
    except InputError as error:
        return render(request, "exchange/export.html", {"error": error}, status=400)
    if request.method == "POST":
        measuring_job(selection)
        return redirect(request.get_full_path())
    selection.deidentified = False
    waiting = unmeasured(
        selection.drawings().in_analysis(), [*DESCRIPTIVE, *selection.blocks], selection.recipe
    ).count()
    jobs = access.study.jobs.filter(task__startswith="analysis.measuring.", status__in=Job.UNFINISHED, parent=None)
    variables = [
        variable
        for variable in variables_for(access)
        if variable.type == Variable.Type.CATEGORY or variable.key in query
    ]
    shown = [each for each in variables if each in STANDARD or each.key in (*query, request.GET.get("also-by"))]
    context = {
        "drawings": selection.drawings().count(),
        "is_empty": not access.study.drawings.exists(),
        "filtered": bool(selection.conditions),
        "unmeasured": waiting,
        "job": jobs.first() if waiting else None,
        "filters": [_filter(access, variable, query.get(variable.key, [])) for variable in shown],
        "other_variables": [variable for variable in variables if variable not in shown],
        "options": [
            {"name": name, "option": option, "choices": choices.items(), "chosen": query.get(name, [])}
            for name, option in OPTIONS.items()
            if (choices := option.choices_in(access.study))
        ],
        "rows": [_row(access, list(alike), query) for _, alike in groupby(FORMATS.values(), lambda each: each.label)],
    }
    return render(request, "exchange/export.html", context)


def _filter(access: Access, variable: Variable, chosen: list[str]) -> dict[str, Any]:
    common = (value for value, _ in Browsing().counts(access, variable).most_common(MOST_VALUES))
    labels = {
        UNKNOWN if value is None else str(value): value_label(variable.key, value)
        for value in in_order(variable.key, common)
    }
    labels |= {value: value for value in chosen if value not in labels}
    return {"variable": variable, "values": labels.items(), "chosen": chosen}


def _row(access: Access, formats: list[Format], query: Query) -> dict[str, Any]:
    """Each link carries only the choices that its format takes."""

    def address(name: str, declared: Format) -> str:
        taken = {
            key: values
            for key, values in query.items()
            if (key in declared.options if key in OPTIONS else declared.filtered)
        }
        return f"{reverse(name, args=[access.study.slug, declared.name])}?{urlencode(taken, doseq=True)}".rstrip("?")

    first = formats[0]
    links = [(declared, address("api:export", declared)) for declared in formats]
    return {"format": first, "links": links, "summary": first.survey and address("api:export-summary", first)}


def import_annotations(request: HttpRequest, access: Access) -> HttpResponse:
    items = [
        {"code": item.code, "name": item.name, "kind": item.kind} for item, _ in in_tree_order(access.study.items.all())
    ]
    return render(request, "exchange/import_annotations.html", {"items": items, "tasks": access.study.tasks.all()})


def import_study(request: HttpRequest) -> HttpResponse:
    return render(request, "exchange/import_study.html")


urlpatterns = [
    study_page("export/", export, "export", LEADS),
    study_page("import/annotations/", import_annotations, "import-annotations", LEADS),
    path("import-study/", import_study, name="import-study"),
]
