"""What other pages show of runs."""

from django import template

from analysis.kinds import all_runs
from analysis.models import Run
from analysis.presets import Preset, presets_for
from studies.access import Access

RECENT = 5
register = template.Library()


@register.simple_tag
def run_presets(access: Access) -> list[Preset]:
    return presets_for(access.study)


@register.simple_tag
def recent_runs(access: Access) -> list[Run]:
    return list(all_runs(access)[:RECENT])


@register.simple_tag
def finished_runs(access: Access, first: str) -> list[Run]:
    """The latest first, apart from the one whose id is `first`."""
    return sorted(Run.objects.visible_to(access).finished().defer("summary"), key=lambda run: str(run.pk) != first)
