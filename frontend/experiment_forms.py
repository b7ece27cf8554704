"""The forms that make and edit an experiment."""

from typing import Any

from django import forms

from experiments import managing, places, pools, questions
from studies.access import Access


class ExperimentForm(forms.Form):
    name = forms.CharField(max_length=200, help_text="For your team. Participants never see it.")
    consent = forms.CharField(
        label="Consent text",
        max_length=managing.LONGEST_CONSENT,
        widget=forms.Textarea({"rows": 6}),
        help_text="The first thing that participants read. Say who runs the study, and how to reach them.",
    )
    questions = forms.CharField(
        label="Opening questions",
        required=False,
        initial=questions.as_text(questions.STANDARD),
        widget=forms.Textarea({"rows": 15}),
        help_text="A question on one line, its options on the lines below, and an empty line before the next.",
    )
    cap = forms.IntegerField(
        label="Most participants",
        required=False,
        min_value=1,
        max_value=places.MOST_PARTICIPANTS,
        help_text=f"Everyone who gives an answer keeps a place. If empty: {places.MOST_PARTICIPANTS:,}.",
    )

    def clean_questions(self) -> list[dict[str, Any]]:
        return questions.from_text(self.cleaned_data["questions"])


class DesignForm(ExperimentForm):
    trials = forms.IntegerField(
        label="Trials for each participant",
        required=False,
        min_value=1,
        max_value=pools.MOST_TRIALS,
        help_text=f"If empty: {pools.TRIALS}, or as many as the images allow.",
    )


class AttributionForm(DesignForm):
    field_order = ["name", "variable", "consent", "classes", "references", "trials", "cap"]
    variable = forms.ChoiceField(label="What participants must tell", help_text="They see its classes only as letters.")
    classes = forms.CharField(
        required=False,
        widget=forms.Textarea({"rows": 3}),
        help_text="One on each line. If empty: the largest, up to eight.",
    )
    references = forms.IntegerField(
        label="Examples of each class",
        required=False,
        min_value=1,
        max_value=pools.MOST_REFERENCES,
        help_text=f"If empty: {pools.REFERENCES}, or half of the smallest class.",
    )

    def offer_variables(self, access: Access) -> None:
        field: Any = self.fields["variable"]
        field.choices = [(variable.key, variable.label) for variable in pools.class_variables(access)]

    def clean_classes(self) -> list[str]:
        return [line.strip() for line in self.cleaned_data["classes"].splitlines() if line.strip()]
