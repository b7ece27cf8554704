"""The form that launches a run."""

from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from analysis import runs
from analysis.models import Run
from analysis.presets import offered_blocks, presets_for
from annotation.models import Item
from drawings.models import Drawing
from drawings.variables import STANDARD, UNKNOWN, expression, in_order, value_label, variables_for
from frontend.pages import errors_into, study_page
from limner.blocks import DEFAULT_BLOCKS
from limner.clustering import RunSettings
from limner.clustering.settings import DEFAULT_THETA, LARGEST_SEED, LONGEST_NAME, MOST_CLUSTERS
from limner.errors import InputError
from studies.access import LEADS, Access

MOST_CHOICES = 60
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
        self.offered = offered_blocks(access.study)
        boxes = access.study.items.filter(kind=Item.Kind.BOX).values_list("code", "name")
        self.fields["subject"].choices = [("", "As the codebook says"), *boxes]  # type: ignore[attr-defined]
        self.fields["blocks"].choices = [(block.name, block.label) for block in self.offered]  # type: ignore[attr-defined]
        for block in self.offered:
            self._add_number(f"weight-{block.name}", f"Weight of {block.label}", start["blocks"].get(block.name, 1))
            if block.geometry == "chi-square":
                label = f"{block.label}: weight of rare values (θ)"
                self._add_number(f"theta-{block.name}", label, start["theta"].get(block.name, DEFAULT_THETA))
        drawings = Drawing.objects.filter(study=access.study).in_analysis().order_by()
        for variable in variables_for(access):
            given = start["filter"].get(variable.key, [])
            chosen = [UNKNOWN if v is None else str(v) for v in (given if isinstance(given, list) else [given])]
            choices = {}
            if variable.type == variable.Type.CATEGORY or (variable.pk and variable.type == variable.Type.NUMBER):
                values = drawings.values_list(expression(access.study, variable), flat=True).distinct()
                found = in_order(variable.key, values[: MOST_CHOICES + 1] if variable.pk else values)
                if 1 < len(found) <= MOST_CHOICES or any(variable.key == v.key for v in STANDARD) and len(found) > 1:
                    choices = {value_label("", value): value_label(variable.key, value) for value in found}
            if choices := choices | {value: value for value in chosen if value not in choices}:
                self.fields[f"only-{variable.key}"] = forms.MultipleChoiceField(
                    label=variable.label,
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
        return [(block, block.name in ticked, self[f"weight-{block.name}"]) for block in self.offered]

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
    study_page("runs/preset/", launch_preset, "launch-preset", LEADS),
]
