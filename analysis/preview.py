"""Before a launch: how many drawings a run would have, and why the others would drop out."""

from collections import Counter
from typing import Any

from analysis.features import NOT_MEASURED, read_features
from analysis.runs import checked_settings, chosen_drawings
from drawings.models import Drawing
from limner.blocks import BLOCKS
from limner.clustering import RunSettings
from limner.clustering.selection import lacking
from studies.jobs.awaited import in_child
from studies.models import Study

QUICK = 2000
"""Up to this many drawings take less time to read than a child process takes to start."""


def preview(study: Study, body: Any) -> dict[str, Any]:
    """Drawings that are not measured yet count as staying: the run will measure them."""
    settings = checked_settings(study, body)
    fronts = Drawing.objects.filter(study=study).fronts()
    total, included, chosen = (
        fronts.count(),
        fronts.in_analysis().count(),
        chosen_drawings(study, settings.filter).count(),
    )
    by_block = _by_block(study, settings) if chosen <= QUICK else in_child(_by_block, study, settings)
    return {"drawings": total, "excluded": total - included, "outside_filter": included - chosen, **by_block}


def _by_block(study: Study, settings: RunSettings) -> dict[str, Any]:
    found = read_features(
        study, chosen_drawings(study, settings.filter), settings.blocks, settings.recipe, settings.subject
    )
    blocks, dropped, unmeasured = [], set[int](), set[int]()
    for name in settings.blocks:
        gaps = found.gaps[name]
        if len(gaps) < len(found.ids):
            gaps = lacking(found.table, BLOCKS[name], settings) | gaps
        reasons = {row: reason for row, reason in gaps.items() if reason != NOT_MEASURED}
        dropped |= reasons.keys()
        unmeasured |= gaps.keys() - reasons.keys()
        left_out = dict(Counter(reasons.values()).most_common())
        blocks.append({"block": name, "remaining": len(found.ids) - len(reasons), "left_out": left_out})
    return {"blocks": blocks, "remaining": len(found.ids) - len(dropped), "unmeasured": len(unmeasured - dropped)}
