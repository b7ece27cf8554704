"""What is being compared. Pages and API read it from the same query string."""

from dataclasses import dataclass, field
from urllib.parse import urlencode

from django.http import QueryDict

from drawings.models import Drawing, DrawingQuerySet
from drawings.variables import conditions_in, filter_drawings
from limner.errors import InputError
from limner.recipes import DEFAULT_RECIPE, RECIPES, Recipe
from studies.access import Access

PARAMETERS = (
    "outcome",
    "by",
    "allow",
    "reference",
    "recipe",
    "run",
    "clusters",
    "category",
    "group",
    "download",
    "measuring",
)
FILTER_PREFIX = "filter."
"""For a variable that has the name of a parameter."""


@dataclass(frozen=True)
class Question:
    outcome: str = ""
    by: str = ""
    allow: tuple[str, ...] = ()
    """The covariates."""
    reference: str = ""
    recipe: Recipe = DEFAULT_RECIPE
    run: int | None = None
    clusters: int | None = None
    category: str = ""
    """One answer or cluster, to look at alone."""
    conditions: dict[str, list[str]] = field(default_factory=dict)

    @classmethod
    def parse(cls, query: QueryDict) -> Question:
        if (recipe := query.get("recipe") or DEFAULT_RECIPE) not in RECIPES:
            raise InputError(f"The recipe must be {' or '.join(RECIPES)}.", "recipe")
        run, conditions = _whole_number(query, "run"), conditions_in(query, ignore=(*PARAMETERS, "format"))
        return cls(
            outcome=query.get("outcome") or ("cluster" if run else ""),
            by=query.get("by", ""),
            allow=tuple(dict.fromkeys(filter(None, query.getlist("allow")))),
            reference=query.get("reference", ""),
            recipe=recipe,
            run=run,
            clusters=_whole_number(query, "clusters"),
            category=query.get("category", ""),
            conditions={key.removeprefix(FILTER_PREFIX): values for key, values in conditions.items()},
        )

    def query(self) -> str:
        named = {"outcome": self.outcome, "run": self.run, "clusters": self.clusters, "by": self.by}
        named |= {"category": self.category, "reference": self.reference}
        named["recipe"] = "" if self.recipe == DEFAULT_RECIPE else self.recipe
        filters = {filter_name(key): values for key, values in self.conditions.items()}
        return urlencode(
            {name: value for name, value in {**named, "allow": self.allow, **filters}.items() if value}, True
        )

    def drawings(self, access: Access) -> DrawingQuerySet:
        return filter_drawings(access, Drawing.objects.visible_to(access).in_analysis(), self.conditions)


def filter_name(key: str) -> str:
    return FILTER_PREFIX + key if key in PARAMETERS else key


def _whole_number(query: QueryDict, name: str) -> int | None:
    text = query.get(name, "")
    if text and not (text.isdecimal() and len(text) < 10):
        raise InputError(f"“{name}” must be a whole number.", name)
    return int(text) if text else None
