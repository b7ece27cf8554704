from typing import Any

from django import template

from limner.figures.style import SYNTHETIC_TITLE

register = template.Library()


@register.simple_tag
def synthetic_title() -> dict[str, Any]:
    return SYNTHETIC_TITLE
