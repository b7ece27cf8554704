"""A lead's pages for experiments with people."""

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from drawings.files import image_url
from drawings.models import Drawing
from drawings.variables import value_label
from experiments import managing, questions
from experiments.models import Experiment, Stimulus
from experiments.results import class_of, comparable_runs, results
from experiments.taking import trial_pools
from frontend.experiment_forms import AttributionForm, DesignForm, ExperimentForm
from frontend.pages import errors_into, is_local, study_page
from limner.errors import InputError
from studies.access import LEADS, Access

TABS = [("experiment", "Overview"), ("experiment-images", "Images"), ("experiment-results", "Results")]
PAGE_SIZE = 96


def experiment_list(request: HttpRequest, access: Access) -> HttpResponse:
    experiments = Paginator(Experiment.objects.visible_to(access).with_counts(), PAGE_SIZE)
    return render(request, "experiments/list.html", {"page": experiments.get_page(request.GET.get("page"))})


def new_attribution(request: HttpRequest, access: Access) -> HttpResponse:
    form = AttributionForm(request.POST or None)
    form.offer_variables(access)
    return _new(request, access, form, Experiment.Kind.ATTRIBUTION)


def new_design_judgement(request: HttpRequest, access: Access) -> HttpResponse:
    return _new(request, access, DesignForm(request.POST or None), Experiment.Kind.DESIGN)


def _new(request: HttpRequest, access: Access, form: ExperimentForm, kind: str) -> HttpResponse:
    if form.is_valid():
        with errors_into(form):
            experiment = managing.create(access, form.cleaned_data | {"kind": kind})
            return redirect("experiment", access.study.slug, experiment.pk)
    publishable = access.study.drawings.in_analysis().filter(publishable=True).exists()
    context = {"form": form, "items": access.study.preference_items.count(), "publishable": publishable}
    return render(request, "experiments/new.html", context)


def _found(access: Access, pk: int) -> Experiment:
    return get_object_or_404(Experiment.objects.visible_to(access).with_counts(), pk=pk)


def overview(request: HttpRequest, access: Access, pk: int) -> HttpResponse:
    experiment = _found(access, pk)
    if action := request.POST.get("action"):
        return _act(request, access, experiment, action)
    initial = {name: getattr(experiment, name) for name in ("name", "consent", "cap")}
    form = ExperimentForm(
        request.POST or None, initial=initial | {"questions": questions.as_text(experiment.questions)}
    )
    if experiment.participants.filter(preview=False).exists():
        form.fields["consent"].widget.attrs["readonly"] = form.fields["questions"].widget.attrs["readonly"] = True
    if form.is_valid():
        with errors_into(form):
            managing.change(access, experiment, form.cleaned_data)
            messages.success(request, "Saved.")
            return redirect(request.path)
    context = {
        "experiment": experiment,
        "tabs": TABS,
        "form": form,
        "link": managing.link(request, experiment),
        "local": is_local(request),
        "classes": [value_label(experiment.variable, value) for value in experiment.classes],
        "images": experiment.stimuli.showable().count(),
        "ready": bool(trial_pools(experiment)),
    }
    return render(request, "experiments/overview.html", context)


def _act(request: HttpRequest, access: Access, experiment: Experiment, action: str) -> HttpResponse:
    if action == "delete":
        managing.delete(access, experiment)
        return redirect("experiments", access.study.slug)
    if action == "remove":
        code = request.POST.get("code", "").strip().lower()
        if code.isalnum() and experiment.participants.filter(code=code).exists():
            managing.remove_participant(access, experiment, code)
            messages.success(request, "That participant’s answers were deleted.")
        else:
            messages.error(request, "No participant of this experiment has that id.")
    elif action in ("open", "close"):
        try:
            managing.change(access, experiment, {"open": action == "open"})
        except InputError as error:
            messages.error(request, str(error))
    return redirect(request.path)


def _pictures(access: Access, stimulus: Stimulus) -> list[tuple[Drawing, str]]:
    return [(drawing, image_url(access.study.slug, drawing, "thumbnail")) for drawing in stimulus.drawings]


def images(request: HttpRequest, access: Access, pk: int) -> HttpResponse:
    experiment = _found(access, pk)
    page = Paginator(experiment.stimuli.showable().with_drawings(), PAGE_SIZE).get_page(request.GET.get("page"))
    stimuli = [(stimulus, class_of(experiment, stimulus), _pictures(access, stimulus)) for stimulus in page]
    context = {"experiment": experiment, "tabs": TABS, "page": page, "stimuli": stimuli}
    return render(request, "experiments/images.html", context)


def results_page(request: HttpRequest, access: Access, pk: int) -> HttpResponse:
    experiment = _found(access, pk)
    runs = comparable_runs(access, experiment)
    chosen = [run for run in runs if str(run.pk) == request.GET.get("run")] or runs
    found = results(access, experiment, chosen[0].pk if chosen else None)
    confusion = zip(found["confusion"]["labels"], found["confusion"]["counts"], strict=True)
    found["confusion_rows"] = [(label, counts, sum(counts)) for label, counts in confusion]
    found["hardest"] = [(row, _pictures(access, row["stimulus"])) for row in found["hardest"]]
    return render(request, "experiments/results.html", found | {"experiment": experiment, "tabs": TABS, "runs": runs})


urlpatterns = [
    study_page("experiments/", experiment_list, "experiments", LEADS),
    study_page("experiments/new/attribution/", new_attribution, "new-attribution", LEADS),
    study_page("experiments/new/design/", new_design_judgement, "new-design-judgement", LEADS),
    study_page("experiments/<int:pk>/", overview, "experiment", LEADS),
    study_page("experiments/<int:pk>/images/", images, "experiment-images", LEADS),
    study_page("experiments/<int:pk>/results/", results_page, "experiment-results", LEADS),
]
