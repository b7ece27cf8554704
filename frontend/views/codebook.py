"""A lead's pages for the codebook."""

from collections import defaultdict
from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.http import urlencode

from annotation.codebook import delete_item, freest_colour, items_in_use, save_item
from annotation.items import FIELDS, parse_options, spell_options
from annotation.models import Item
from annotation.reach import item_for
from annotation.spreadsheet import DEFAULT_TASK, import_codebook, read_codebook
from annotation.tree import in_tree_order, with_ancestors
from frontend.pages import errors_into, study_page
from studies.access import LEADS, Access
from studies.models import Study

KINDS = [
    ("box", "Box"),
    ("point", "Point"),
    ("choice", "Question with a choice of answers"),
    ("rating", "Rating on a scale"),
    ("text", "Question answered in words"),
    ("group", "Heading for other items"),
]


class ItemForm(forms.Form):
    name = forms.CharField(max_length=200, widget=forms.TextInput({"autofocus": True}))
    code = forms.CharField(max_length=50, help_text="Names the item in exports, and never changes.")
    kind = forms.ChoiceField(choices=KINDS)
    parent = forms.ChoiceField(label="Under", required=False)
    options = forms.CharField(
        required=False,
        widget=forms.Textarea({"rows": 3}),
        help_text="For a choice, one answer on each line. For a rating, its scale, such as “1 to 5”.",
    )
    guidance = forms.CharField(
        required=False,
        widget=forms.Textarea({"rows": 3}),
        help_text="In view while the item is chosen. Say what counts and what does not.",
    )
    colour = forms.CharField(widget=forms.ColorInput)
    hotkey = forms.CharField(required=False, max_length=1)
    tasks = forms.MultipleChoiceField(
        required=False,
        widget=forms.CheckboxSelectMultiple,
        help_text="Annotators meet an item only in a task. Drawings that are already done are not handed out again.",
    )
    role = forms.ChoiceField(
        required=False,
        choices=[("", "None"), *((value, label.capitalize()) for value, label in Item.Role.choices)],
        help_text="The main figure gives a drawing its position. Characters tell whose part a mark is.",
    )
    count_label = forms.CharField(
        label="Counted as",
        required=False,
        max_length=50,
        help_text="Such as “eyes”. Items under it count for the same label.",
    )
    uncounted = forms.BooleanField(required=False, label="Do not count it, even under a counted item")
    retired = forms.BooleanField(required=False, label="Retired: no longer offered", help_text="Its marks are kept.")

    def __init__(self, data: Any, study: Study, item: Item | None) -> None:
        tree, tasks = in_tree_order(study.items.all()), list(study.tasks.all())
        super().__init__(data, initial={"colour": freest_colour(each for each, _ in tree)})
        open_tasks = [task.slug for task in tasks if not task.closed]
        self.initial["tasks"] = open_tasks if len(open_tasks) == 1 else []
        self.in_use = item is not None and item.pk in items_in_use(study)
        if item:
            self.initial = {name: getattr(item, name) for name in FIELDS} | {
                "options": spell_options(item, "\n"),
                "parent": item.parent and item.parent.code,
                "tasks": [task.slug for task in item.tasks.all()],
            }
        fields: dict[str, Any] = self.fields
        fields["code"].disabled, fields["kind"].disabled = item is not None, self.in_use
        if self.in_use:
            fields["kind"].help_text = "Fixed, since the item is in a task that has been begun."
        places = [(each.code, "\u2003" * depth + each.name) for each, depth in tree if item not in with_ancestors(each)]
        fields["parent"].choices = [("", "Nothing: at the top"), *places]
        fields["tasks"].choices = [(task.slug, task.name) for task in tasks]
        taken = sorted({each.hotkey.upper() for each, _ in tree if each.hotkey and each != item and not each.retired})
        fields["hotkey"].help_text = "A letter or a digit." + (f" Taken: {' '.join(taken)}" if taken else "")

    def changes(self) -> dict[str, Any]:
        return self.cleaned_data | {"options": parse_options(self.cleaned_data["options"], self.cleaned_data["kind"])}


class ImportForm(forms.Form):
    file = forms.FileField(label="Spreadsheet", help_text="XLSX, XLS, ODS or CSV.")
    replace = forms.BooleanField(
        required=False,
        label="Replace the present codebook",
        help_text="Items that the file lacks are deleted, or retired if they are in use. "
        "Tasks left with no items are deleted or closed. No mark is lost.",
    )
    task: forms.ModelChoiceField = forms.ModelChoiceField(
        None,
        required=False,
        label="Put new items in",
        empty_label=f"“{DEFAULT_TASK}”, made if need be",
        help_text="Unless the file names a task for them.",
    )


def codebook(request: HttpRequest, access: Access) -> HttpResponse:
    tree = in_tree_order(access.study.items.prefetch_related("tasks"))
    show_retired = bool(request.GET.get("retired"))
    shown = {above for item, _ in tree if show_retired or not item.retired for above in with_ancestors(item)}
    siblings = defaultdict(list)
    for item, _ in tree:
        if item in shown:
            siblings[item.parent_id].append(item)
    for item in shown:
        for direction, step in (("up", -1), ("down", 1)):
            if request.POST.get(direction) == item.code:
                _move(access.study, item, siblings[item.parent_id], step)
                return redirect(f"{request.path}?{urlencode({direction: item.code, 'retired': '1' * show_retired})}")
    rows = [
        {
            "item": item,
            "depth": depth,
            "first": item == siblings[item.parent_id][0],
            "last": item == siblings[item.parent_id][-1],
        }
        for item, depth in tree
        if item in shown
    ]
    context = {"rows": rows, "show_retired": show_retired, "retired": sum(item.retired for item, _ in tree)}
    return render(request, "teamwork/codebook.html", context)


def _move(study: Study, item: Item, shown: list[Item], step: int) -> None:
    """Past the next item in view, whatever retired ones lie between."""
    place = shown.index(item) + step
    if 0 <= place < len(shown):
        save_item(study, item.code, {"position": list(study.items.filter(parent=item.parent)).index(shown[place])})


def item_page(request: HttpRequest, access: Access, code: str | None = None) -> HttpResponse:
    study = access.study
    item = item_for(access, code) if code else None
    form = ItemForm(request.POST or None, study, item)
    with errors_into(form):
        if item and "delete" in request.POST:
            delete_item(item)
            return redirect("codebook", study.slug)
        if form.is_valid():
            saved = save_item(study, code, form.changes())
            messages.success(request, f"Saved “{saved.name}”.")
            return redirect("new-item" if "another" in request.POST else "codebook", study.slug)
    return render(request, "teamwork/item.html", {"item": item, "form": form})


def import_page(request: HttpRequest, access: Access) -> HttpResponse:
    form = ImportForm(request.POST or None, request.FILES or None)
    form.fields["task"].queryset = access.study.tasks.all()  # type: ignore[attr-defined]
    if form.is_valid():
        with errors_into(form):
            data = form.cleaned_data
            done = import_codebook(
                access.study, read_codebook(data["file"]), replace=data["replace"], task=data["task"]
            )
            tasks = f" New tasks: {', '.join(done.new_tasks)}." if done.new_tasks else ""
            messages.success(
                request, f"Items: {done.added} added, {done.updated} updated, {done.removed} removed.{tasks}"
            )
            if done.ignored_columns:
                messages.warning(request, f"These columns were not used: {', '.join(done.ignored_columns[:20])}.")
            return redirect("codebook", access.study.slug)
    return render(request, "teamwork/import.html", {"form": form})


urlpatterns = [
    study_page("codebook/", codebook, "codebook", LEADS),
    study_page("codebook/new/", item_page, "new-item", LEADS),
    study_page("codebook/import/", import_page, "import-codebook", LEADS),
    study_page("codebook/items/<str:code>/", item_page, "item", LEADS),
]
