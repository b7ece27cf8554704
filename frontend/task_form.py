"""The form for a task's settings."""

import re
from typing import Any

from django import forms
from django.db.models import Count
from django.utils.text import capfirst

from annotation.models import Task
from annotation.tasks import MAX_LISTED, MAX_RATERS, PLAIN_FIELDS
from annotation.tree import in_tree_order, with_ancestors
from annotation.validation import MAX_TEXT
from drawings.models import Variable
from drawings.variables import AGE, UNKNOWN, expression, in_order, tidy, value_label, variables_for
from studies.access import Access
from studies.models import Role

MAX_VALUES = 100
FILTER = "filter:"


class TaskForm(forms.Form):
    name = forms.CharField(max_length=200)
    instructions = forms.CharField(
        required=False, max_length=MAX_TEXT, widget=forms.Textarea({"rows": 4}), help_text="Shown in the editor."
    )
    show_back = forms.BooleanField(
        required=False, label="Let annotators see the back of the sheet", help_text="A back may bear the child’s name."
    )
    items = forms.MultipleChoiceField(error_messages={"required": "Choose at least one item."})
    overlap_percent = forms.IntegerField(label="% of drawings", min_value=0, max_value=100, initial=0)
    overlap_raters = forms.IntegerField(label="People for each", min_value=2, max_value=MAX_RATERS, initial=2)
    which_drawings = forms.ChoiceField(widget=forms.RadioSelect, initial="all")
    drawings = forms.CharField(
        required=False,
        label="Only these neutral ids",
        widget=forms.Textarea({"rows": 2}),
        help_text="With spaces, commas or lines between.",
    )
    sample = forms.IntegerField(required=False, min_value=1, label="Only so many, at random")
    which_annotators = forms.ChoiceField(
        widget=forms.RadioSelect,
        initial="all",
        choices=[("all", "All, also those who join later"), ("some", "Only some")],
    )
    annotators = forms.MultipleChoiceField(required=False, widget=forms.CheckboxSelectMultiple)
    closed = forms.BooleanField(
        required=False, label="Closed: hand out no more work", help_text="What was done still counts."
    )

    def __init__(self, data: Any, access: Access, task: Task | None) -> None:
        self.study = study = access.study
        super().__init__(data, initial=_settings_of(task) if task else self._loose_items())
        chosen = set(self.initial["items"])
        tree = in_tree_order(study.items.all())
        shown = {above for item, _ in tree if not item.retired or item.code in chosen for above in with_ancestors(item)}
        self.tree = [(item, depth) for item, depth in tree if item in shown]
        self._offer("items", [(item.code, item.name) for item, _ in tree])
        names = study.members.filter(role=Role.ANNOTATOR).values_list("user__username", flat=True)
        self._offer("annotators", [(name, name) for name in sorted(names, key=str.casefold)])
        kept = [("keep", f"The {task.drawings().count():,} already chosen")] if task and not task.all_drawings else []
        self._offer("which_drawings", [("all", "All, also those imported later"), *kept, ("some", "Choose some")])
        for variable in variables_for(access):
            if variable is not AGE and variable.type in (Variable.Type.CATEGORY, Variable.Type.NUMBER):
                self._offer_filter(variable)

    def _loose_items(self) -> dict[str, Any]:
        """A new task starts with the items that no task has."""
        return {"items": list(self.study.items.filter(tasks=None, retired=False).values_list("code", flat=True))}

    def _offer(self, name: str, choices: list[tuple[str, str]]) -> None:
        self.fields[name].choices = choices  # type: ignore[attr-defined]

    def _offer_filter(self, variable: Variable) -> None:
        values = self.study.drawings.in_analysis().order_by().values_list(expression(self.study, variable))
        counts = {tidy(value): count for value, count in values.annotate(Count("pk"))[: MAX_VALUES + 1]}
        if 1 < len(counts) <= MAX_VALUES:
            choices = [
                (UNKNOWN if value is None else value, f"{value_label(variable.key, value)} ({counts[value]:,})")
                for value in in_order(variable.key, counts)
            ]
            self.fields[FILTER + variable.key] = forms.MultipleChoiceField(
                label=capfirst(variable.label), choices=choices, required=False, widget=forms.CheckboxSelectMultiple
            )

    def filters(self) -> list[forms.BoundField]:
        return [self[name] for name in self.fields if name.startswith(FILTER)]

    def clean_drawings(self) -> list[int]:
        codes = set(re.findall(r"[^\s,;]+", self.cleaned_data["drawings"].lower()))
        if len(codes) > MAX_LISTED:
            raise forms.ValidationError(f"List at most {MAX_LISTED:,} drawings.")
        ids = dict(self.study.drawings.filter(code__in=codes).values_list("code", "pk"))
        if unknown := codes - ids.keys():
            raise forms.ValidationError(f"No drawing has the neutral id “{min(unknown)}”.")
        return list(ids.values())

    def changes(self) -> dict[str, Any]:
        """As `save_task` takes them."""
        data = self.cleaned_data
        changes = {name: data[name] for name in (*PLAIN_FIELDS, "items")}
        changes["annotators"] = None if data["which_annotators"] == "all" else data["annotators"]
        conditions = {field.name.removeprefix(FILTER): data[field.name] for field in self.filters() if data[field.name]}
        some = {"ids": data["drawings"] or None, "filter": conditions, "sample": data["sample"]}
        if data["which_drawings"] != "keep":
            changes["drawings"] = some if data["which_drawings"] == "some" else None
        return changes


def _settings_of(task: Task) -> dict[str, Any]:
    return {name: getattr(task, name) for name in PLAIN_FIELDS} | {
        "items": list(task.items.values_list("code", flat=True)),
        "which_drawings": "all" if task.all_drawings else "keep",
        "which_annotators": "all" if task.all_annotators else "some",
        "annotators": list(task.annotators.values_list("username", flat=True)),
    }
