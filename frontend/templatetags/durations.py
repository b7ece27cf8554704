from django import template

register = template.Library()


@register.filter
def duration(seconds: float | None) -> str:
    if not seconds:
        return "–"
    if seconds < 100:
        return f"{max(seconds, 1):.0f}\N{NO-BREAK SPACE}s"
    return f"{seconds / 60:.0f}\N{NO-BREAK SPACE}min" if seconds < 6000 else f"{seconds / 3600:,.1f}\N{NO-BREAK SPACE}h"
