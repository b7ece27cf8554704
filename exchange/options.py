"""An export's options, declared once, and how a query becomes a selection."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from analysis.features import DESCRIPTIVE
from analysis.measuring import MEASURED
from exchange.formats import Format
from exchange.selection import Selection
from limner.errors import InputError
from limner.recipes import RECIPES
from studies.access import Access
from studies.models import Study

Choices = Mapping[str, str]


@dataclass(frozen=True)
class Option:
    label: str
    description: str
    choices: Choices | Callable[[Study], Choices]
    unset: str
    """What happens when it is not given. Where that is one of the choices, it has the same label."""
    hint: str = ""
    many: bool = False
    advanced: bool = False

    def usage(self, name: str) -> str:
        return f"{name}={'CODE' if callable(self.choices) else '|'.join(self.choices)}"

    def choices_in(self, study: Study) -> Choices:
        return self.choices(study) if callable(self.choices) else self.choices


OPTIONS = {
    "raters": Option(
        "Annotations",
        "Every rater’s submitted work, or only the annotations that count. COCO and YOLO take the latter by default.",
        {"all": "Every rater’s", "counted": "Only those that count"},
        "As suits the format",
        "One annotation counts for each drawing and task: the adjudicated one, else the first. "
        "COCO and YOLO usually hold only those, and other files every rater’s.",
    ),
    "from_task": Option(
        "Task",
        "Only this task’s annotations.",
        lambda study: dict(study.tasks.values_list("slug", "name")),
        "All tasks",
    ),
    "images": Option(
        "Images in ZIP files",
        "Add the upright images, masked, cropped and turned.",
        {"true": "With images", "false": "Without images"},
        "Without images",
    ),
    "recipe": Option(
        "Recipe",
        "How the features are measured.",
        {recipe: recipe.capitalize() for recipe in RECIPES},
        "Corrected",
        advanced=True,
    ),
    "main_figure": Option(
        "Main figure",
        "The code of a box item to take as the main figure, as a run’s `subject` does.",
        lambda study: dict(study.items.filter(kind="box").values_list("code", "name")),
        "As in the codebook",
        advanced=True,
    ),
    "blocks": Option(
        "Slower features",
        "A block to measure and add to the everyday ones.",
        {name: block.label for name, block in MEASURED.items() if name not in DESCRIPTIVE},
        "None",
        many=True,
        advanced=True,
    ),
}


def select(access: Access, chosen: Format, query: Mapping[str, Sequence[str]]) -> Selection:
    """What is not an option is a filter on the drawings. Nothing is ignored, since a slip would give the wrong data."""
    conditions = {key: list(values) for key, values in query.items() if key not in OPTIONS}
    if conditions and not chosen.filtered:
        raise InputError(f"{chosen.name} holds the whole study, so it takes no filter.", "filter")
    settings: dict[str, Any] = {}
    for name in OPTIONS.keys() & query.keys():
        # Features always come from the annotations that count, so one script can ask this of every table.
        if name not in chosen.options and not (
            name == "raters" and list(query[name]) == ["counted"] and chosen.has_features
        ):
            raise InputError(f"{chosen.name} does not take the option {name}.", name)
        choices = OPTIONS[name].choices_in(access.study)
        values = [
            {"1": "true", "0": "false"}.get(value, value.lower()) if name == "images" else value
            for value in query[name]
        ]
        if len(values) > 1 and not OPTIONS[name].many:
            raise InputError(f"Give {name} once.", name)
        if wrong := [value for value in values if value not in choices]:
            raise InputError(f"{name} cannot be “{wrong[0]}”. Choose from: {', '.join(choices) or 'nothing'}.", name)
        settings[name] = values if OPTIONS[name].many else values[0] == "true" if name == "images" else values[0]
    selection = Selection(access, conditions, **{**chosen.defaults, **settings})
    try:
        selection.drawings()
    except InputError as error:
        if error.field != "filter" or not chosen.options:
            raise
        raise InputError(f"{error} The options of {chosen.name} are {', '.join(chosen.options)}.", "filter") from error
    return selection
