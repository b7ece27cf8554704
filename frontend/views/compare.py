"""Comparing groups: the tests, the groups side by side, the sample table and the declaration of nesting."""

import re
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import redirect, render
from django.urls import reverse

from analysis.comparing import nesting, outcomes
from analysis.comparing.answers import answer
from analysis.comparing.frame import value_text, variable_choices
from analysis.comparing.question import Question, filter_name
from analysis.comparing.sample_table import crossed, sample_table
from analysis.comparing.side_by_side import side_by_side
from analysis.mean_images import MOST_DRAWINGS
from drawings.variables import value_label, variables_for
from frontend.pages import study_page
from limner.errors import InputError
from limner.recipes import RECIPES
from studies.access import LEADS, READERS, Access
from studies.jobs.awaited import in_child
from studies.models import Job


def compare(request: HttpRequest, access: Access) -> HttpResponse:
    levels = nesting.declared(access.study)
    # With no drawings, all that could be declared is independence, and it would stand once they came.
    empty = not access.study.drawings.exists()
    if levels is None and access.is_lead and not empty:
        return redirect(f"{reverse('compare-nesting', args=[access.study.slug])}?{request.GET.urlencode()}")
    context = _form(access, request.GET)
    question = context["question"]
    context |= {
        "empty": empty,
        "levels": None if levels is None else nesting.visible_levels(access, levels),
        "outcomes": outcomes.offered(access, question.recipe),
        "runs": outcomes.finished_runs(access).only("name", "job"),
    }
    # A block whose columns are not known in advance is offered whole, and its rows link to single columns.
    context["unlisted"] = not any(question.outcome in group for group in context["outcomes"].values())
    ready = levels is not None and question.outcome and question.by
    return _answered(request, access, "compare/tests.html", context, answer if ready else None)


def groups(request: HttpRequest, access: Access) -> HttpResponse:
    context = _form(access, request.GET)
    context["most_averaged"] = MOST_DRAWINGS
    return _answered(request, access, "compare/groups.html", context, side_by_side if context["question"].by else None)


def sample(request: HttpRequest, access: Access) -> HttpResponse:
    context = _form(access, request.GET)
    try:
        table = sample_table(access, context["question"])
        context |= {"table": crossed(table, context["question"]), "exclusions": table.exclusions}
    except InputError as error:
        context["error"] = str(error)
    return render(request, "compare/sample.html", context, status=400 if "error" in context else 200)


def declare_nesting(request: HttpRequest, access: Access) -> HttpResponse:
    study, error = access.study, ""
    levels = nesting.declared(study)
    chosen = nesting.suggested(study) if levels is None else nesting.by_level(levels)
    keys = {level: variable.key for level, variable in chosen.items()}
    if request.method == "POST":
        keys = {level: request.POST.get(level, "") for level in nesting.LEVELS}
        try:
            if not any(keys.values()) and not request.POST.get("independent"):
                raise InputError("Choose at least one variable, or confirm that the drawings are independent.")
            in_child(nesting.declare, study, list(filter(None, keys.values())))
            return redirect(f"{reverse('compare', args=[study.slug])}?{request.GET.urlencode()}")
        except InputError as refusal:
            error = str(refusal)
    context = {
        "fields": [(level, keys.get(level, "")) for level in nesting.LEVELS],
        "variables": study.variables.all(),
        "levels": levels,
        "suggesting": levels is None and chosen,
        "error": error,
        "query": request.GET.urlencode(),
    }
    return render(request, "compare/nesting.html", context, status=400 if error else 200)


def _form(access: Access, query: QueryDict) -> dict[str, Any]:
    try:
        question = Question.parse(query)
        question.drawings(access)
        context: dict[str, Any] = {}
    except InputError as error:
        question, context = Question(), {"error": str(error)}
    variables, values = variable_choices(access)
    filters = []
    for variable in variables_for(access):
        wanted = question.conditions.get(variable.key, [])
        options = {value_text(value): value_label(variable.key, value) for value in values.get(variable.key, [])}
        options |= {value: value for value in wanted if value not in options}
        if len(options) > 1 or wanted:
            filters.append(
                {"name": filter_name(variable.key), "label": variable.label, "options": options, "wanted": wanted}
            )
    choices = {"variables": variables, "filters": filters, "recipes": RECIPES}
    return {**context, **choices, "question": question, "query": question.query()}


def _answered(
    request: HttpRequest, access: Access, template: str, context: dict[str, Any], work: Callable[..., Any] | None
) -> HttpResponse:
    """The page with the work's result, or with the progress of the measuring that it needs first."""
    if work is None:
        return render(request, template, context, status=400 if "error" in context else 200)
    question = context["question"]
    # The job is named in the address, so that one that was cancelled is not started again by the reload.
    awaited = request.GET.get("measuring", "")
    job = outcomes.measuring_jobs(access).filter(pk=awaited).first() if re.fullmatch("[0-9]{1,9}", awaited) else None
    if job and job.status != Job.Status.DONE:
        name = "api:job" if access.is_lead else "api:comparison-measuring"
        return render(
            request, template, {**context, "job": job, "address": reverse(name, args=[access.study.slug, job.pk])}
        )
    if needed := outcomes.measuring_job(access, question):
        return redirect(f"{request.path}?{question.query()}&measuring={needed.pk}")
    if awaited:
        return redirect(f"{request.path}?{question.query()}")
    try:
        found = in_child(work, access, question)
    except InputError as error:
        return render(request, template, {**context, "error": str(error)}, status=400)
    allowing = replace(question, allow=tuple(dict.fromkeys([*question.allow, *found.scanner])))
    return render(request, template, {**context, "found": found, "allowing_for_scanner": allowing})


urlpatterns = [
    study_page("compare/", compare, "compare", READERS),
    study_page("compare/groups/", groups, "compare-groups", READERS),
    study_page("compare/sample/", sample, "compare-sample", READERS),
    study_page("compare/nesting/", declare_nesting, "compare-nesting", LEADS),
]
