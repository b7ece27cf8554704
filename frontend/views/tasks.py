"""A lead's pages for tasks: the list, progress, everyone's annotations, and settings."""

from django import forms
from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import Count, Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from annotation import review
from annotation.holds import live_holds, release_all
from annotation.models import Task
from annotation.progress import progress_of
from annotation.reach import task_for
from annotation.tasks import delete_task, save_task
from drawings.files import image_url
from frontend.pages import errors_into, study_page
from frontend.task_form import TaskForm
from limner.errors import InputError
from studies.access import LEADS, Access

PAGE_SIZE = 25
KIND_LABELS = {kind: kind.capitalize() for kind in review.KINDS} | {"returned": "Sent back"}


class WorkFilter(forms.Form):
    kind = forms.ChoiceField(label="Show", required=False, choices=[("", "All"), *KIND_LABELS.items()])
    rater: forms.ModelChoiceField = forms.ModelChoiceField(None, label="By", required=False, empty_label="Everyone")


class UnflagForm(forms.Form):
    unflag = forms.IntegerField()


def task_list(request: HttpRequest, access: Access) -> HttpResponse:
    tasks = Task.objects.visible_to(access).annotate(offered=Count("items", filter=Q(items__retired=False)))
    progress = progress_of(access, list(tasks.order_by("closed", "id")))
    return render(request, "teamwork/tasks.html", {"tasks": progress})


def task_progress(request: HttpRequest, access: Access, task: str) -> HttpResponse:
    found = task_for(access, task)
    if request.method == "POST":
        release_all(found)
        return redirect(request.path)
    (progress,), (everyone, people) = progress_of(access, [found]), review.efforts(found)
    context = {
        "task": found,
        "progress": progress,
        "kinds": KIND_LABELS.values(),
        "everyone": everyone,
        "people": [*people, everyone] if len(people) > 1 else people,
        "seconds_left": (progress.required - progress.submitted) * (everyone.median_seconds or 0),
        "held": live_holds(found).count(),
        "short_handed": found.overlap_percent and progress.share < 1 and found.workers().count() < found.overlap_raters,
    }
    return render(request, "teamwork/progress.html", context)


def work(request: HttpRequest, access: Access, task: str) -> HttpResponse:
    found = task_for(access, task)
    if (unflag := UnflagForm(request.POST or None)).is_valid():
        review.clear_flag(found, unflag.cleaned_data["unflag"])
        return redirect(request.get_full_path())
    form = WorkFilter(request.GET)
    form.fields["rater"].queryset = access.study.raters.all()  # type: ignore[attr-defined]
    annotations = review.work(found).none()
    if form.is_valid():
        rater = form.cleaned_data["rater"]
        annotations = review.work(found, form.cleaned_data["kind"], rater and rater.pk)
    page = Paginator(annotations.order_by("-id").values_list("pk", flat=True), PAGE_SIZE).get_page(
        request.GET.get("page")
    )
    shown = found.annotations.filter(pk__in=list(page)).select_related("rater", "drawing").order_by("-id")
    rows = [
        (each, each.drawing.name_for(access), image_url(access.study.slug, each.drawing, "thumbnail")) for each in shown
    ]
    return render(request, "teamwork/work.html", {"task": found, "form": form, "page": page, "rows": rows})


def task_settings(request: HttpRequest, access: Access, task: str | None = None) -> HttpResponse:
    found = task_for(access, task) if task else None
    if found and "delete" in request.POST:
        try:
            delete_task(found)
        except InputError as error:
            messages.error(request, str(error))
            return redirect(request.path)
        return redirect("tasks", access.study.slug)
    form = TaskForm(request.POST or None, access, found)
    if form.is_valid():
        with errors_into(form):
            # A copy, so that a refused name does not show in the page's heading.
            saved = save_task(access, task_for(access, task) if task else None, form.changes())
            messages.success(request, "Saved.")
            return redirect("task", access.study.slug, saved.slug)
    return render(request, "teamwork/task_form.html", {"task": found, "form": form})


urlpatterns = [
    study_page("tasks/", task_list, "tasks", LEADS),
    study_page("tasks/new/", task_settings, "new-task", LEADS),
    study_page("tasks/<slug:task>/progress/", task_progress, "task", LEADS),
    study_page("tasks/<slug:task>/annotations/", work, "work", LEADS),
    study_page("tasks/<slug:task>/settings/", task_settings, "task-settings", LEADS),
]
