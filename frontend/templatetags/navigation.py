from typing import Any

from django import template

register = template.Library()


@register.inclusion_tag("tab.html", takes_context=True)
def tab(context: template.Context, name: str, label: str, sections: str) -> dict[str, Any]:
    """A link to a study's page, shown as current anywhere in the sections named."""
    current = context["section"] in sections.split(" ")
    return {"study": context["study"], "name": name, "label": label, "current": current}
