"""The form that launches a run."""

from typing import Any, cast

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.text import capfirst
from django.views.decorators.http import require_POST

from analysis import runs
from analysis.models import Run
from analysis.presets import presets_for
from analysis.preview import preview
from analysis.variable_values import values_in_analysis
from annotation.models import Item
from drawings.models import Variable
from drawings.variables import AGE, in_order, value_label, variables_for
from frontend.pages import errors_into, study_page
from limner.blocks import BLOCKS, DEFAULT_BLOCKS
from limner.clustering import RunSettings
from limner.clustering.selection import FEWEST_DRAWINGS
from limner.clustering.settings import DEFAULT_THETA, LARGEST_SEED, LONGEST_NAME, MOST_CLUSTERS
from limner.errors import InputError
from studies.access import LEADS, Access

MOST_CHOICES = 100
TICKED = (Variable.Type.CATEGORY, Variable.Type.NUMBER)
PLAIN_SETTINGS = ("name", "recipe", "subject", "clusters", "max_clusters", "seed")


class LaunchForm(forms.Form):
    blocks = forms.MultipleChoiceField(error_messages={"required": "Tick at least one block."})
    name = forms.CharField(label="Name (optional)", max_length=LONGEST_NAME, required=False)
    recipe = forms.ChoiceField(
        choices=[("corrected", "Corrected (recommended)"), ("published", "As published by Cocco and Ceré")],
        help_text="The corrected recipe evens the paper, keeps pencil marks and leaves white out of the colours.",
    )
    subject = forms.ChoiceField(
        label="Main figure", required=False, help_text="The box whose position and parts count, such as a house."
    )
    clusters = forms.IntegerField(
        label="Number of clusters",
        min_value=2,
        max_value=MOST_CLUSTERS,
        required=False,
        help_text="Leave it empty for the recipe’s rule. You can try other numbers on the map.",
    )
    max_clusters = forms.IntegerField(label="Most clusters to try", min_value=2, max_value=MOST_CLUSTERS)
    seed = forms.IntegerField(min_value=0, max_value=LARGEST_SEED, help_text="The same seed gives the same result.")

    def __init__(self, access: Access, start: dict[str, Any], data: Any = None) -> None:
        """`start` holds the settings that the form opens with."""
        super().__init__(data, initial={**{key: start[key] for key in PLAIN_SETTINGS}, "blocks": list(start["blocks"])})
        boxes = access.study.items.filter(kind=Item.Kind.BOX).values_list("code", "name")
        cast(forms.ChoiceField, self.fields["subject"]).choices = [("", "As the codebook says"), *boxes]
        cast(forms.ChoiceField, self.fields["blocks"]).choices = [
            (block.name, block.label) for block in BLOCKS.values()
        ]
        for block in BLOCKS.values():
            self._add_number(f"weight-{block.name}", f"Weight of {block.label}", start["blocks"].get(block.name, 1))
            if block.geometry == "chi-square":
                label = f"{block.label}: weight of rare values (θ)"
                self._add_number(f"theta-{block.name}", label, start["theta"].get(block.name, DEFAULT_THETA))
        variables = variables_for(access)
        taken = values_in_analysis(access, [each for each in variables if each is not AGE and each.type in TICKED])
        for variable in variables:
            given = start["filter"].get(variable.key, [])
            chosen = [value_label("", value) for value in (given if isinstance(given, list) else [given])]
            choices = _filter_choices(variable.key, taken.get(variable.key, set()))
            if choices := choices | {value: value for value in chosen if value not in choices}:
                self.fields[f"only-{variable.key}"] = forms.MultipleChoiceField(
                    label=capfirst(variable.label),
                    choices=list(choices.items()),
                    initial=chosen,
                    required=False,
                    widget=forms.CheckboxSelectMultiple,
                )

    def _add_number(self, name: str, label: str, value: float) -> None:
        widget = forms.NumberInput({"aria-label": label})
        self.fields[name] = forms.FloatField(label=label, min_value=0, initial=f"{value:.15g}", widget=widget)

    def block_rows(self) -> list[tuple[Any, ...]]:
        ticked = self["blocks"].value() or []
        return [(block, block.name in ticked, self[f"weight-{block.name}"]) for block in BLOCKS.values()]

    def thetas(self) -> list[forms.BoundField]:
        return [self[name] for name in self.fields if name.startswith("theta-")]

    def filters(self) -> list[forms.BoundField]:
        return [self[name] for name in self.fields if name.startswith("only-")]

    def body(self) -> dict[str, Any]:
        """The body of `POST runs/`."""
        data = self.cleaned_data
        return {
            **{key: data[key] for key in PLAIN_SETTINGS},
            "blocks": {name: data[f"weight-{name}"] for name in data["blocks"]},
            "theta": {field.name.removeprefix("theta-"): data[field.name] for field in self.thetas()},
            "filter": {f.name.removeprefix("only-"): data[f.name] for f in self.filters() if data[f.name]},
        }


def _filter_choices(key: str, values: set[Any]) -> dict[str, str]:
    """Labels by value, if the drawings differ in this variable and its values are few enough to tick."""
    listed = in_order(key, values) if 1 < len(values) <= MOST_CHOICES else []
    return {value_label("", value): value_label(key, value) for value in listed}


def starting_settings(request: HttpRequest, access: Access) -> dict[str, Any]:
    copied = request.GET.get("copy", "")
    if not copied.isdecimal():
        return RunSettings.parse({"blocks": DEFAULT_BLOCKS}).as_dict()
    return get_object_or_404(Run.objects.visible_to(access), pk=copied[:18]).settings | {"name": ""}


def new_run(request: HttpRequest, access: Access) -> HttpResponse:
    form = LaunchForm(access, starting_settings(request, access), request.POST if request.method == "POST" else None)
    if form.is_valid():
        with errors_into(form):
            return redirect("run", access.study.slug, runs.launch(access, form.body()).pk)
    return render(request, "runs/new.html", {"form": form})


@require_POST
def preview_run(request: HttpRequest, access: Access) -> HttpResponse:
    """The part of the form that says how many drawings its settings leave."""
    form, context = LaunchForm(access, starting_settings(request, access), request.POST), {}
    if form.is_valid():
        with errors_into(form):
            found = preview(access.study, form.body())
            context = found | {"blocks": [(BLOCKS[row["block"]].label, row) for row in found["blocks"]]}
    return render(request, "runs/preview.html", context | {"form": form, "fewest": FEWEST_DRAWINGS})


@require_POST
def launch_preset(request: HttpRequest, access: Access) -> HttpResponse:
    name = request.POST.get("preset", "")
    blocks = next((preset.blocks for preset in presets_for(access.study) if preset.name == name), ())
    try:
        return redirect("run", access.study.slug, runs.launch(access, {"blocks": blocks, "name": name}).pk)
    except InputError as error:
        messages.error(request, str(error))
        return redirect("new-run", access.study.slug)


urlpatterns = [
    study_page("runs/new/", new_run, "new-run", LEADS),
    study_page("runs/new/preview/", preview_run, "preview-run", LEADS),
    study_page("runs/preset/", launch_preset, "launch-preset", LEADS),
]
