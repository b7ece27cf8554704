"""What other pages show of runs."""

from typing import Any

from django import template

from analysis.models import Run
from analysis.presets import Preset, presets_for
from studies.access import Access

RECENT = 5
register = template.Library()


@register.simple_tag
def run_presets(access: Access) -> list[Preset]:
    return presets_for(access.study)


@register.simple_tag
def recent_runs(access: Access) -> Any:
    return Run.objects.visible_to(access)[:RECENT]
