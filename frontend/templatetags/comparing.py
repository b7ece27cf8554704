"""Statistics in templates, written as they are in the sentences."""

from dataclasses import replace
from typing import Any

from django import template

from analysis.comparing.question import Question
from limner.figures.profiles import CRAYONS
from limner.statistics import Comparison, Effect, notation
from limner.statistics.wording import in_sentence

register = template.Library()

for _name in ("amount", "overall_text", "p_value", "statistic_text", "standardised_text", "interval_text", "in_points"):
    register.filter(_name, getattr(notation, _name))
register.filter(in_sentence)
register.simple_tag(notation.effect_value, name="effect_value")


@register.filter
def at(collection: Any, key: Any) -> Any:
    return collection.get(key) if isinstance(collection, dict) else collection[key]


@register.filter
def pairs(mapping: dict[Any, Any]) -> list[tuple[Any, Any]]:
    """In a template, `.items` would find a key of that name first."""
    return list(mapping.items())


@register.filter
def sole_effect(comparisons: list[Comparison]) -> Effect | None:
    """The first outcome's effect, if every outcome that was tested has just one, of the same two groups."""
    found = [comparison.finding.effects for comparison in comparisons if comparison.finding]
    return found[0][0] if len({effect.label for effects in found for effect in effects}) == 1 else None


@register.filter
def sole_scale(comparisons: list[Comparison]) -> str:
    """Outcomes on different scales are headed as plain numbers."""
    return comparisons[0].scale if len({comparison.scale for comparison in comparisons}) == 1 else "number"


@register.filter
def crayon(outcome: str) -> str:
    """The colour that an outcome such as `colour_red` or `has_red` is about."""
    block, _, colour = outcome.partition("_")
    return CRAYONS.get(colour, "") if block in ("colour", "has") else ""


@register.simple_tag
def query_with(question: Question, **changes: Any) -> str:
    return replace(question, **changes).query()
