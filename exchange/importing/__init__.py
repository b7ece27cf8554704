"""Importing annotations: read the files, make a plan, show it, and carry it out."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from exchange.importing.plan import Choices, make_plan
from exchange.importing.reporting import report_of
from exchange.importing.storing import carry_out
from exchange.packed import open_files
from exchange.readers import read_files
from exchange.steps import Progress, Steps, stepwise
from studies.access import Access

__all__ = ["Choices", "import_annotations"]


def import_annotations(
    access: Access, files: Mapping[str, Path], choices: Choices, *, preview: bool
) -> Steps[dict[str, Any]]:
    """What was done, or with `preview` what would be. An import that was interrupted continues when repeated."""
    yield Progress(0, "Reading the annotations")
    return (yield from stepwise(_import, access, files, choices, preview))


def _import(access: Access, files: Mapping[str, Path], choices: Choices, preview: bool) -> Steps[dict[str, Any]]:
    with open_files(files, limited=access.user is not None) as packed:
        reading = read_files(packed)
    yield Progress(0, "Finding the drawings, and comparing with earlier work")
    plan = make_plan(access.study, reading, choices)
    report = report_of(access.study, plan)
    if not preview:
        yield Progress(0, "Saving the annotations")
        yield from carry_out(access, plan)
    return report
