"""The gallery, and the page of one drawing."""

from collections import Counter
from dataclasses import asdict, replace
from typing import Any

from django.core.paginator import Paginator
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.utils.text import capfirst
from django_countries import countries

from drawings.browsing import VIEWS, Selection, sort_orders
from drawings.files import image_url
from drawings.models import Drawing, Sex, Variable
from drawings.variables import STANDARD, UNKNOWN, in_order, value_label, variables_for
from frontend.pages import study_page
from limner.errors import InputError
from studies.access import READERS, Access

PAGE_SIZE = 60
MOST_VALUES = 200


def gallery(request: HttpRequest, access: Access) -> HttpResponse:
    selection = _selection(request, access)
    try:
        ids = Paginator(selection.in_order(access).values_list("id", flat=True), PAGE_SIZE)
    except InputError as error:
        return render(request, "drawings/refused.html", {"error": error}, status=400)
    page = ids.get_page(request.GET.get("page"))
    drawings = Drawing.objects.in_bulk(list(page))
    # A study's own variables are counted when their filter is unfolded, as each takes a pass over all drawings.
    filters = [
        one for one in variables_for(access) if one.type != Variable.Type.TEXT or one.key in selection.conditions
    ]
    counts = selection.counts_together(
        access, [one for one in filters if one in STANDARD or one.key in selection.conditions]
    )
    context = {
        "page": page,
        "tiles": [_tile(access, drawings[pk], "thumbnail") for pk in page if pk in drawings],
        "facets": [_facet(selection, variable, counts.get(variable.key)) for variable in filters],
        "selection": selection,
        "has_backs": not drawings and Drawing.objects.visible_to(access).exists(),
        "narrowed": bool(selection.conditions or selection.search or selection.view),
        "matching": {"filter": selection.conditions, "q": selection.search, "view": selection.view},
        "views": [(key, label) for key, (label, _) in VIEWS.items()],
        "orders": [(key, label) for key, (label, _) in sort_orders(access).items()],
        "fields": _fields(access, Drawing()) if access.is_lead else [],
        "countries": countries,
    }
    return render(request, "drawings/gallery.html", context)


def values(request: HttpRequest, access: Access, key: str) -> HttpResponse:
    """One filter's choices, for the gallery to put in place."""
    try:
        variable = next(variable for variable in variables_for(access) if variable.key == key)
        selection = _selection(request, access)
        facet = _facet(selection, variable, selection.counts(access, variable))
    except (StopIteration, InputError) as error:
        raise Http404 from error
    return render(request, "drawings/values.html", {"facet": facet})


def _selection(request: HttpRequest, access: Access) -> Selection:
    """By name unless asked otherwise, since files that are uploaded together arrive in no particular order."""
    selection = Selection.from_query(request.GET)
    return replace(selection, sort=selection.sort or "file")


def _facet(selection: Selection, variable: Variable, counts: Counter[Any] | None) -> dict[str, Any]:
    facet = {"key": variable.key, "label": capfirst(variable.label), "counted": counts is not None}
    if counts is None:
        return facet
    chosen = selection.conditions.get(variable.key, [])
    shown = {value for value, _ in counts.most_common(MOST_VALUES)} | {v for v in counts if str(v) in chosen}
    options = {
        UNKNOWN if value is None else str(value): (value_label(variable.key, value), counts[value])
        for value in in_order(variable.key, shown)
    }
    # A chosen value stays in the list when no drawing has it, so that it can be unticked.
    options |= {value: (value_label(variable.key, value), 0) for value in chosen if value not in options}
    rows = [(value, label, count, value in chosen) for value, (label, count) in options.items()]
    return facet | {"options": rows, "hidden": len(counts) - len(shown)}


def _tile(access: Access, drawing: Drawing, size: str) -> dict[str, Any]:
    return {"drawing": drawing, "name": drawing.name_for(access), "image": image_url(access.study.slug, drawing, size)}


def _fields(access: Access, drawing: Drawing) -> list[dict[str, Any]]:
    """What a lead can edit and a viewer can read, each with its value as it would be typed."""
    age = drawing.age
    return [
        {"name": "country", "label": "Country", "value": countries.name(drawing.country), "list": "countries"},
        {"name": "sex", "label": "Sex", "value": drawing.sex, "options": Sex.values},
        {"name": "age", "label": "Age", "value": str(age or ""), "hint": "such as 9 or 9;6"},
        {"name": "context", "label": "Context", "value": drawing.context},
        *(
            {
                "name": f"variables.{variable.key}",
                "label": capfirst(variable.label),
                "value": str(drawing.variables.get(variable.key, "")),
                "type": "date" if variable.type == Variable.Type.DATE else "text",
            }
            for variable in Variable.objects.visible_to(access)
        ),
    ]


def drawing_page(request: HttpRequest, access: Access, pk: int) -> HttpResponse:
    visible = Drawing.objects.visible_to(access)
    drawing = get_object_or_404(visible, pk=pk)
    drawing.study = access.study
    other_side = visible.filter(**{"back" if drawing.is_back else "front": drawing}).first()
    context = {
        **_tile(access, drawing, "display"),
        "full_image": image_url(access.study.slug, drawing, "full"),
        "size": drawing.edits.size,
        "other_side": other_side and _tile(access, other_side, "thumbnail"),
        "fields": _fields(access, drawing),
        "countries": countries,
        "picture": {"width": drawing.width, "height": drawing.height, **asdict(drawing.edits)},
        **_neighbours(request, access, drawing),
    }
    return render(request, "drawings/drawing.html", context)


def _neighbours(request: HttpRequest, access: Access, drawing: Drawing) -> dict[str, Any]:
    """The drawings before and after this one in the gallery that it was opened from."""
    try:
        ids = list(_selection(request, access).in_order(access).values_list("id", flat=True))
        place = ids.index(drawing.pk)
    except ValueError:
        return {}
    return {
        "previous": ids[place - 1] if place else None,
        "next": ids[place + 1] if place + 1 < len(ids) else None,
        "place": place + 1,
        "total": len(ids),
        "gallery_page": place // PAGE_SIZE + 1 if place >= PAGE_SIZE else None,
    }


urlpatterns = [
    study_page("drawings/", gallery, "gallery", READERS),
    study_page("drawings/values/<str:key>/", values, "gallery-values", READERS),
    study_page("drawings/<int:pk>/", drawing_page, "drawing", READERS),
]
