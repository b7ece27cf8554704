"""The forms of the Models pages."""

from typing import Any

from django import forms
from django.utils.html import format_html

from learning.items import MOST_DESIGNS
from learning.targets import targets_for
from limner.blocks import BLOCKS
from limner.clustering.settings import LARGEST_SEED, LONGEST_NAME
from limner.learning.settings import PREFERENCE
from studies.access import Access

ADVANCED = ("classes", "metrics", "seed", "name")
MODELS = {"best": "Best: a blend of classifiers that tunes itself", "paper": "Paper: the network of Castro et al."}
METRICS = {
    "": "The model’s default",
    "246": "All 246",
    "41": "41: the whole image only",
    "60": "60: brightness only",
    "20": "20: brightness, in the whole image and its centre",
}


class ModelForm(forms.Form):
    target = forms.ChoiceField(label="What to predict")
    blocks = forms.MultipleChoiceField(label="From", initial=["complexity"], widget=forms.CheckboxSelectMultiple)
    model = forms.ChoiceField(choices=MODELS.items(), initial="best", required=False, widget=forms.RadioSelect)
    classes = forms.CharField(
        label="Only these classes",
        required=False,
        widget=forms.Textarea({"rows": 3}),
        help_text="One to a line, such as female or CH. Leave this empty for all.",
    )
    metrics = forms.TypedChoiceField(
        label="Complexity metrics", choices=METRICS.items(), coerce=int, empty_value=None, required=False
    )
    seed = forms.IntegerField(min_value=0, max_value=LARGEST_SEED, initial=0, required=False)
    name = forms.CharField(max_length=LONGEST_NAME, required=False)

    def __init__(self, access: Access, kind: str, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        fields: dict[str, Any] = self.fields
        fields["target"].choices = [("", "Choose a variable"), *targets_for(access).items()]
        fields["blocks"].choices = [
            (name, format_html('{} <span class="hint">{}</span>', block.label, block.description))
            for name, block in BLOCKS.items()
            if not block.unavailable()
        ]
        if kind == PREFERENCE:
            del fields["target"], fields["classes"]

    def clean_classes(self) -> list[str]:
        return [line.strip() for line in self.cleaned_data["classes"].splitlines() if line.strip()]

    def clean_model(self) -> str | None:
        return self.cleaned_data["model"] or None


class ItemTableForm(forms.Form):
    file = forms.FileField(label="Table (CSV or a spreadsheet)")


class DesignsForm(forms.Form):
    count = forms.IntegerField(label="Items", min_value=1, max_value=MOST_DESIGNS, initial=90)
    seed = forms.IntegerField(min_value=0, max_value=LARGEST_SEED, initial=0)
